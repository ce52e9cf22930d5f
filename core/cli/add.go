package cli

import (
	"io"
	"maps"
	"os"
	"time"

	"github.com/spf13/cobra"

	"errand/core/ops"
	"errand/core/task"
	"errand/core/taskfile"
)

func (c *cli) add() *cobra.Command {
	var path string
	var request ops.NewTask
	cmd := &cobra.Command{
		Use:   `add [flags] "PROMPT" | -- PROGRAM ARGS... | -f FILE.md`,
		Short: "Add a task: a prompt for an agent, or a command",
		Long: `Add a task. Without --cron, --every, --at or --after it joins the queue at once.
It runs in the current folder, unless --workdir names another or a workspace.
A prompt or file of - is read from standard input. TIME reads 90s, 10m, 2h or 1d.`,
		Example: `  errand add --check "go test ./..." "Fix the flaky login test"
  errand add --cron "0 8 * * mon-fri" --access read-only "Summarise yesterday's commits"
  errand add --at "tomorrow 02:00" --worktree --budget '$2' "Upgrade the dependencies"
  errand add --name backup --every 6h -- restic backup .
  errand add --cron @daily --shell "du -sh * > sizes.txt"
  errand add -f nightly.md`,
		SuggestFor: []string{"create", "new"},
	}
	cmd.Flags().StringVarP(&path, "file", "f", "", "add the task in `FILE`, or replace the one of its name and folder")
	cmd.Flags().BoolVar(&request.Paused, "paused", false, "add it paused")
	flags := c.declareFields(cmd)
	cmd.RunE = c.verb(func(args []string) (err error) {
		if path != "" && len(args) > 0 {
			return usagef("give a file, or a prompt or command, not both")
		}
		if request.Task, err = flags.patch(splitAtDash(cmd, args)); err != nil {
			return err
		}
		if path != "" {
			return c.addFile(path, request)
		}
		if request.Task["prompt"] == nil && request.Task["command"] == nil {
			return usagef(`say what to run: errand add "PROMPT", errand add -- PROGRAM ARGS... or errand add -f FILE.md`)
		}
		return c.create(request)
	})
	return cmd
}

func (c *cli) create(request ops.NewTask) error {
	if _, given := request.Task["workdir"]; !given {
		request.Task["workdir"] = "."
	}
	if err := c.anchor(request.Task); err != nil {
		return err
	}
	return ask(c, ops.TaskCreate, request, func(t task.Task) {
		done := "Added"
		if t.UpdatedAt != t.CreatedAt {
			done = "Updated"
		}
		c.announce(done, &t)
		if request.Task["name"] == nil && request.FileName != "" && done == "Added" && t.Name != request.FileName {
			c.note("Note: the task %s runs in another folder, and was left as it is. To replace it instead, give --name.", request.FileName)
		}
		c.noteHints(t.Cron)
		if at, err := time.Parse(time.RFC3339, t.At); err == nil && c.now.Sub(at) > time.Minute {
			c.note("Note: %s has passed, so that time is due at once.", calendar(task.At(at).Std()))
		}
	})
}

// addFile adds the task in a file. The request's fields, from flags, override the file's.
func (c *cli) addFile(path string, request ops.NewTask) error {
	file, err := readTaskFile(path)
	if err != nil {
		return err
	}
	flags := request.Task
	if flags["cron"] != nil || flags["every"] != nil || flags["at"] != nil {
		maps.DeleteFunc(file.Patch, func(name string, _ any) bool { return name == "cron" || name == "every" || name == "at" })
	}
	maps.Copy(file.Patch, flags)
	if path != "-" {
		request.FileName = taskfile.NameOf(path)
	}
	request.Task, request.Replace = file.Patch, true
	err = c.create(request)
	if err == nil || flags[task.AsError(err).Field] != nil {
		return err
	}
	return inFile(path, file.Explain(err))
}

// readTaskFile reads standard input for a path of -.
func readTaskFile(path string) (*taskfile.File, error) {
	var source io.Reader = os.Stdin
	if path != "-" {
		opened, err := os.Open(path)
		if err != nil {
			return nil, task.Errorf(task.Invalid, "%v", err)
		}
		defer opened.Close()
		source = opened
	}
	file, err := taskfile.Read(source)
	return file, inFile(path, err)
}

// inFile puts the file's name before a refusal of its content.
func inFile(path string, err error) error {
	if path == "-" || !hasCode(err, task.Invalid) && !hasCode(err, task.TooLarge) {
		return err
	}
	refusal := *task.AsError(err)
	refusal.Message = path + ": " + refusal.Message
	return &refusal
}
