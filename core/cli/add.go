package cli

import (
	"io"
	"os"
	"slices"
	"time"

	"github.com/spf13/cobra"

	"errand/core/message"
	"errand/core/ops"
	"errand/core/task"
	"errand/core/taskfile"
)

var _ = register(onTasks, 10, (*cli).add)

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
	dry := cmd.Flags().Bool("dry-run", false, "save nothing: check it, and show what its each line would start")
	input := c.declareInput(cmd)
	flags := c.declareFields(cmd)
	cmd.RunE = c.verb(func(args []string) (err error) {
		if path != "" && len(args) > 0 {
			return misuse("usage.file-and-work")
		}
		words, program := splitAtDash(cmd, args)
		if request.Task, err = c.patch(flags, words, program); err != nil {
			return err
		}
		if request.Input, err = input(); err != nil {
			return err
		}
		if path != "" {
			return c.addFile(path, request, *dry)
		}
		if request.Task["prompt"] == nil && request.Task["command"] == nil {
			return misuse("usage.no-work")
		}
		return c.create(request, *dry)
	})
	return cmd
}

func (c *cli) create(request ops.NewTask, dry bool) error {
	if _, given := request.Task["workdir"]; !given {
		request.Task["workdir"] = "."
	}
	if err := c.anchor(request.Task); err != nil {
		return err
	}
	if dry {
		return c.dryAdd(request)
	}
	return ask(c, ops.TaskCreate, request, func(t task.Task) {
		done := "cli.added"
		if t.UpdatedAt != t.CreatedAt {
			done = "cli.updated"
		}
		c.announce(done, &t)
		if request.Task["name"] == nil && request.FileName != "" && done == "cli.added" && t.Name != request.FileName {
			c.note("cli.other-folder", request.FileName)
		}
		if at, err := time.Parse(time.RFC3339, t.At); err == nil && c.now.Sub(at) > time.Minute {
			c.note("cli.time-passed", c.calendar(task.At(at).Std()))
		}
	})
}

// addFile adds the task in a file. The request's fields, from flags, override the file's.
func (c *cli) addFile(path string, request ops.NewTask, dry bool) error {
	file, err := readTaskFile(path)
	if err != nil {
		return err
	}
	flags := request.Task
	if slices.ContainsFunc(task.ScheduleFields(), func(f task.Field) bool { return flags[f.Name] != nil }) {
		for _, f := range task.ScheduleFields() {
			delete(file.Patch, f.Name)
		}
	}
	file.Overrule(flags)
	if err = c.fit(file); err == nil {
		var addition ops.NewTask
		if addition, err = file.Addition(path); err == nil {
			addition.Paused = addition.Paused || request.Paused
			addition.Input = request.Input
			err = c.create(addition, dry)
		}
	}
	if err == nil {
		c.noteAll(file.Notes())
	}
	if err == nil || flags[task.AsError(err).Field] != nil {
		return err
	}
	return inFile(path, file.Explain(err))
}

// fit tells a file where it runs, as create would, and then fits it to the settings.
func (c *cli) fit(file *taskfile.File) error {
	if !file.NeedsSettings() {
		return nil
	}
	if _, given := file.Patch["workdir"]; !given {
		file.Patch["workdir"] = "."
	}
	config, err := call(c, ops.SettingsGet, ops.None{})
	if err != nil {
		return err
	}
	return file.Fit(&config)
}

// readTaskFile reads standard input for a path of -.
func readTaskFile(path string) (*taskfile.File, error) {
	var source io.Reader = os.Stdin
	if path != "-" {
		opened, err := os.Open(path)
		if err != nil {
			return nil, task.Refusal(task.Invalid, message.Of(err))
		}
		defer opened.Close()
		source = opened
	}
	file, err := taskfile.Read(source)
	return file, inFile(path, err)
}

// inFile puts the file's name before a refusal of its content.
func inFile(path string, err error) error {
	if path == "-" || !task.HasCode(err, task.Invalid) && !task.HasCode(err, task.TooLarge) {
		return err
	}
	refusal := task.AsError(err)
	return refusal.Reword("common.about", path, refusal)
}
