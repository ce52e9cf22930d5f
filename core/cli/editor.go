package cli

import (
	"bytes"
	"cmp"
	"maps"
	"os"
	"os/exec"
	"reflect"
	"strconv"
	"time"

	"errand/core/message"
	"errand/core/ops"
	"errand/core/task"
	"errand/core/taskfile"
)

// editInEditor keeps the edited file if it is refused, so that no typing is lost.
func (c *cli) editInEditor(t *task.Task) error {
	draft, err := os.CreateTemp("", "errand-*.md")
	if err != nil {
		return err
	}
	path, before := draft.Name(), taskfile.Format(taskfile.Definition(t.Spec))
	if err := cmp.Or(draft.Close(), os.WriteFile(path, before, 0o600), runEditor(path)); err != nil {
		_ = os.Remove(path)
		return err
	}
	c.now = time.Now()
	if after, _ := os.ReadFile(path); bytes.Equal(before, after) {
		c.note("cli.unchanged")
		return os.Remove(path)
	}
	file, err := readTaskFile(path)
	if err == nil && file.PassedOver != nil { // nobody but the user has written this file
		err = inFile(path, task.Refuse(task.Invalid, "taskfile.unknown-field", strconv.Quote(file.PassedOver[0])))
	}
	if err == nil {
		err = inFile(path, file.Explain(c.saveEdits(t, before, file.Patch)))
	}
	if err != nil {
		c.note("cli.draft-kept", path)
		return err
	}
	return os.Remove(path)
}

// saveEdits sends only what was typed, since the task may have changed while the editor was open.
func (c *cli) saveEdits(t *task.Task, before []byte, edited task.Patch) error {
	shown, err := taskfile.Parse(before)
	if err != nil {
		shown = t.Patch() // it holds what is no longer accepted, which has now been mended
	}
	patch := maps.Clone(edited)
	for name, value := range shown {
		if patch[name] = edited[name]; reflect.DeepEqual(value, edited[name]) || name == "name" && edited[name] == nil {
			delete(patch, name)
		}
	}
	_, newCommand := patch["command"]
	if _, newShell := patch["shell"]; newCommand || newShell { // each says how to read the other
		patch["command"], patch["shell"] = edited["command"], edited["shell"]
	}
	seen := &task.Spec{Env: t.Env, Allow: t.Allow, After: t.After}
	return c.update(&ops.TaskDetail{Task: *t}, ops.TaskChange{Task: patch, Amendment: task.Amendment{Seen: seen}}, "")
}

func runEditor(path string) error {
	line := cmp.Or(os.Getenv("VISUAL"), os.Getenv("EDITOR"), defaultEditor)
	words, err := task.SplitWords(line)
	if err != nil || len(words) == 0 {
		return message.Error("usage.bad-editor", strconv.Quote(line))
	}
	editor := exec.Command(words[0], append(words[1:], path)...)
	editor.Stdin, editor.Stdout, editor.Stderr = os.Stdin, os.Stdout, os.Stderr
	if err := editor.Run(); err != nil {
		return message.Error("usage.editor-failed", words[0], err)
	}
	return nil
}
