package cli

import (
	"cmp"
	"errors"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"errand/core/message"
	"errand/core/ops"
	"errand/core/task"
	"errand/core/taskfile"
)

var _ = register(onTasks, 50, (*cli).export)

func (c *cli) export() *cobra.Command {
	cmd := &cobra.Command{
		Use: "export NAME | --all DIR", Short: "Print a task as a task file, or write all tasks to a folder",
		Long: `Print one task whole, with its secrets. With --all, write every task to a file in DIR that is
fit to commit: without secrets, and with ~ for your home. errand apply reads them back.`,
		Example: `  errand export nightly > nightly.md
  errand add -f nightly.md
  errand export --all tasks`,
	}
	all := cmd.Flags().Bool("all", false, "write every task to the folder that is named")
	return c.onTask(cmd, func(args []string) error {
		if *all {
			return c.exportAll(args[0])
		}
		t, err := call(c, ops.TaskGet, ops.Name{Name: args[0]})
		if err != nil {
			return err
		}
		if len(t.Warnings) > 0 { // its definition cannot be read, and a file of the rest would pass for a copy
			return task.Refuse(task.Conflict, "common.about", t.Name, message.Sentences(t.WarningPhrases...))
		}
		spec := taskfile.Definition(t.Spec)
		return c.print(spec, func() { c.write(string(taskfile.Format(spec))) })
	})
}

// exported is what export --all did.
type exported struct {
	ops.Export
	Written int      `json:"written"` // the others were as they should be
	Strays  []string `json:"strays"`  // task files whose tasks are not here
}

func (c *cli) exportAll(folder string) error {
	there, err := readExportFolder(folder)
	if err != nil {
		return task.Refusal(task.Invalid, message.Of(err))
	}
	export, err := call(c, ops.TaskExport, ops.ExportRequest{Keep: there.variables})
	if err != nil {
		return err
	}
	done := exported{Export: export}
	if err := done.writeTo(folder, there); err != nil {
		return task.Refusal(task.Invalid, message.Of(err))
	}
	err = c.print(done, func() {
		c.say("apply.exported", len(done.Files), folder, done.Written)
		for _, file := range done.Files {
			if file.LeftOut != nil {
				c.say("apply.left-out", file.File, strings.Join(file.LeftOut, ", "))
			}
		}
		if slices.ContainsFunc(done.Files, leavesOutVariable) {
			c.note("apply.variables")
		}
		if len(done.Strays) > 0 {
			c.note("apply.strays", message.Some(done.Strays))
		}
		if done.Unreadable != nil {
			c.note("apply.unreadable", message.Some(done.Unreadable))
		}
	})
	if err == nil && done.Unreadable != nil {
		return exitStatus(exitFailed)
	}
	return err
}

func leavesOutVariable(file ops.ExportedFile) bool {
	return slices.ContainsFunc(file.LeftOut, func(place string) bool { return strings.HasPrefix(place, "env.") })
}

// exportFolder is what a folder holds before an export.
type exportFolder struct {
	fileOf    map[string]string // by a task's folded name
	texts     map[string]string // by file
	variables []string          // as NAME=value; whoever wrote one there takes it for no secret
}

func readExportFolder(folder string) (exportFolder, error) {
	there := exportFolder{fileOf: map[string]string{}, texts: map[string]string{}}
	if err := os.MkdirAll(folder, 0o777); err != nil {
		return there, err
	}
	_, names, err := taskFilesAt(folder)
	for _, name := range names {
		there.texts[name], _ = taskfile.ReadText(filepath.Join(folder, name)) // what cannot be read is no task's file
		if file, err := taskfile.Read(strings.NewReader(there.texts[name])); err == nil && file.HasOwnHeader() {
			given, _ := file.Patch["name"].(string)
			there.fileOf[task.FoldName(cmp.Or(given, file.Name(name)))] = name
			var spec task.Spec
			_ = spec.Apply(task.Patch{"env": file.Patch["env"]}) // what is refused keeps nothing
			for variable, value := range spec.Env {
				there.variables = append(there.variables, variable+"="+value)
			}
		}
	}
	return there, err
}

// writeTo keeps each task in the file that it has there, and writes over no other file.
func (e *exported) writeTo(folder string, there exportFolder) error {
	fileOf, texts := there.fileOf, there.texts
	for i := range e.Files {
		file := &e.Files[i]
		if present, has := fileOf[task.FoldName(file.Name)]; has {
			file.File = present
			delete(fileOf, task.FoldName(file.Name))
		} else if _, err := os.Lstat(filepath.Join(folder, file.File)); !errors.Is(err, fs.ErrNotExist) {
			return message.Error("apply.in-the-way", filepath.Join(folder, file.File), file.Name)
		}
	}
	e.Strays = slices.AppendSeq([]string{}, maps.Values(fileOf))
	slices.Sort(e.Strays)
	for i := range e.Files {
		file := &e.Files[i]
		if texts[file.File] != file.Text {
			if err := replaceFile(filepath.Join(folder, file.File), file.Text); err != nil {
				return err
			}
			e.Written++
		}
		file.Text = ""
	}
	return nil
}

// replaceFile leaves no half of a task behind, which could still be applied.
func replaceFile(path, text string) error {
	draft := filepath.Join(filepath.Dir(path), ".errand-export")
	err := os.WriteFile(draft, []byte(text), 0o666)
	if err == nil {
		err = os.Rename(draft, path)
	}
	if err != nil {
		_ = os.Remove(draft)
	}
	return err
}
