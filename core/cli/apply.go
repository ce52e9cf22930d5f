package cli

import (
	"os"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"errand/core/message"
	"errand/core/ops"
	"errand/core/task"
	"errand/core/taskfile"
)

var _ = register(onTasks, 51, (*cli).apply)

func (c *cli) apply() *cobra.Command {
	var request ops.Application
	cmd := &cobra.Command{
		Use: "apply DIR", Short: "Create and update tasks from a folder of task files", Args: takes(1, 1),
		Long: `Create and update tasks from the task files in a folder, or from one file: all of them, or none.
A task that exists is not run again, and keeps the secrets that its file leaves out. Nothing is deleted.`,
		Example: `  errand export --all tasks
  errand apply tasks --dry-run
  errand apply tasks`,
		ValidArgsFunction: cobra.FixedCompletions(nil, cobra.ShellCompDirectiveDefault),
	}
	cmd.Flags().BoolVar(&request.DryRun, "dry-run", false, "show what would happen, and change nothing")
	cmd.RunE = c.verb(func(args []string) error {
		folder, names, err := taskFilesAt(args[0])
		if err != nil {
			return err
		}
		if names == nil {
			return task.Refuse(task.NotFound, "apply.no-files", args[0])
		}
		request.Folder = c.absolute(folder)
		for _, name := range names {
			text, err := taskfile.ReadText(filepath.Join(folder, name))
			if err != nil {
				return task.Refuse(task.Invalid, "common.about", name, err)
			}
			request.Files = append(request.Files, ops.TaskFile{File: name, Text: text})
		}
		return ask(c, ops.TaskApply, request, c.drawApplied)
	})
	return cmd
}

// taskFilesAt lists a folder's task files, or the one file that the path names.
func taskFilesAt(path string) (folder string, names []string, err error) {
	if info, err := os.Stat(path); err == nil && info.Mode().IsRegular() {
		return filepath.Dir(path), []string{filepath.Base(path)}, nil
	}
	entries, err := os.ReadDir(path)
	if err != nil {
		return "", nil, task.Refusal(task.Invalid, message.Of(err))
	}
	for _, entry := range entries {
		if (entry.Type().IsRegular() || entry.Type() == os.ModeSymlink) && taskfile.IsApplied(entry.Name()) {
			names = append(names, entry.Name())
		}
	}
	return path, names, nil
}

func (c *cli) drawApplied(applied ops.Applied) {
	t, counts := newTable("listing.column-outcome", "listing.column-name", "listing.column-note"), map[string]int{}
	t.keepLong = true
	for _, row := range applied.Rows {
		var notes []message.Phrase
		if row.Changed != nil {
			notes = append(notes, message.New("apply.changed", strings.Join(row.Changed, ", ")))
		}
		if row.Queued {
			notes = append(notes, message.New("apply.queued"))
		}
		if row.Missing != nil {
			notes = append(notes, message.New("apply.missing", strings.Join(row.Missing, ", "), command("edit", row.Name)))
		}
		if counts[row.Outcome]++; row.Outcome != "unchanged" || notes != nil {
			t.add(text(c.named("apply.outcome-", row.Outcome)), cell{row.Name, bold}, text(c.in(message.Sentences(append(notes, row.NotePhrase)...))))
		}
	}
	c.draw(t)
	c.say("apply.counts", counts["created"], counts["updated"], counts["unchanged"])
	if len(applied.Others) > 0 {
		c.note("apply.others", len(applied.Others), message.Some(applied.Others))
	}
	if applied.DryRun {
		c.note("cli.dry-run")
	}
}
