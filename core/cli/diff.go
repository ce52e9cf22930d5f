package cli

import (
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"errand/core/ops"
	"errand/core/task"
)

func (c *cli) diff() *cobra.Command {
	var ref ops.RunRef
	cmd := &cobra.Command{
		Use: "diff NAME", Short: "Show what a run changed",
		Long:    "Show one run's own work, committed or not. A reply's diff has only what the reply changed.",
		Example: "  errand diff upgrade --stat\n  errand diff upgrade | git apply",
	}
	declareRun(cmd, &ref.Run)
	stat := cmd.Flags().Bool("stat", false, "only list the files")
	return c.onTask(cmd, func(args []string) error {
		ref.Name = args[0]
		return ask(c, ops.RunDiff, ref, func(diff ops.Diff) {
			run, _ := call(c, ops.RunGet, ref) // it only adds notes
			defer c.noteWhatADiffLacks(&run)
			switch {
			case len(diff.Files) == 0:
				c.explainNoChanges(&run)
			case *stat:
				c.drawChangedFiles(diff.Files)
			default:
				c.drawPatch(diff)
			}
		})
	})
}

func (c *cli) explainNoChanges(run *ops.RunDetail) {
	switch {
	case run.Spec != nil && !task.Value(run.Spec.Worktree) && run.Checkpoint == nil && run.Rounds > 0:
		c.note("The run had no worktree and no checkpoint, so its changes are not known. Give it a copy with: %s", command("edit", run.Task, "--worktree"))
	case run.Spec != nil && task.Value(run.Spec.Worktree) && run.Copy == nil && run.Branch == "" && run.Rounds == 0:
		c.note("The run has had no copy to work in; its report says why.")
	case run.Branch != "":
		c.note("This run changed nothing. The branch %s has the work of the runs that it followed.", cleanLine(run.Branch))
	default:
		c.note("The run changed nothing that git would commit.")
	}
}

func (c *cli) noteWhatADiffLacks(run *ops.RunDetail) {
	checkpoint, copied := task.Value(run.Checkpoint), task.Value(run.Copy)
	ignored := checkpoint.Ignored
	for _, file := range copied.Ignored {
		ignored = append(ignored, file.Path)
	}
	if len(ignored) > 0 {
		c.note("It also wrote files that git ignores: %s", cleanLine(task.Shorten(strings.Join(ignored, ", "), 300)))
	}
	if len(checkpoint.NotHeld) > 0 {
		c.note("Its checkpoint could not hold these, so changes to them are not shown: %s", cleanLine(task.Shorten(strings.Join(checkpoint.NotHeld, ", "), 300)))
	}
	if copied.Kept != "" {
		c.note("More of its work is kept in %s; its report says why.", cleanLine(copied.Kept))
	}
}

func (c *cli) drawChangedFiles(files []ops.ChangedFile) {
	t := newTable("ADDED", "REMOVED", "FILE")
	t.keepLong = true
	for _, file := range files {
		if file.Binary {
			t.add(cell{"binary", dim}, cell{}, text(file.Path))
		} else {
			t.add(cell{fmt.Sprint("+", file.Added), green}, cell{fmt.Sprint("-", file.Removed), red}, text(file.Path))
		}
	}
	c.draw(t)
}

func (c *cli) drawPatch(diff ops.Diff) {
	shades := map[byte]tint{'+': green, '-': red, '@': cyan, 'd': bold}
	patch := diff.Patch
	if exact, err := ops.Exact(diff.Patch, diff.Raw); err == nil && !c.screen.terminal {
		patch = exact
	}
	for line := range strings.Lines(patch) {
		if c.screen.terminal {
			c.say("%s", c.screen.paint(shades[line[0]], strings.TrimSuffix(cleanText(line), "\n")))
		} else {
			c.write(line)
		}
	}
	if diff.Truncated {
		c.note("The diff is cut short here; errand report names the branch that has all of it.")
	}
}
