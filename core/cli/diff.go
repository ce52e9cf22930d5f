package cli

import (
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"errand/core/ops"
	"errand/core/task"
)

var _ = register(onRuns, 70, (*cli).diff)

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
		c.note("cli.changes-unknown", command("edit", run.Task, "--worktree"))
	case run.Spec != nil && task.Value(run.Spec.Worktree) && run.Copy == nil && run.Branch == "" && run.Rounds == 0:
		c.note("cli.no-copy")
	case run.Branch != "":
		c.note("cli.only-earlier-work", cleanLine(run.Branch))
	default:
		c.note("cli.no-changes")
	}
}

func (c *cli) noteWhatADiffLacks(run *ops.RunDetail) {
	checkpoint, copied := task.Value(run.Checkpoint), task.Value(run.Copy)
	ignored := checkpoint.Ignored
	for _, file := range copied.Ignored {
		ignored = append(ignored, file.Path)
	}
	if len(ignored) > 0 {
		c.note("cli.wrote-ignored", cleanLine(task.Shorten(strings.Join(ignored, ", "), 300)))
	}
	if len(checkpoint.NotHeld) > 0 {
		c.note("cli.not-held", cleanLine(task.Shorten(strings.Join(checkpoint.NotHeld, ", "), 300)))
	}
	if copied.Kept != "" {
		c.note("cli.more-kept", cleanLine(copied.Kept))
	}
}

func (c *cli) drawChangedFiles(files []ops.ChangedFile) {
	t := newTable("listing.column-added", "listing.column-removed", "listing.column-file")
	t.keepLong = true
	for _, file := range files {
		name := file.Path
		if file.From != "" {
			name = file.From + " → " + name
		}
		if file.Binary {
			t.add(cell{c.words("listing.binary"), dim}, cell{}, text(name))
		} else {
			t.add(cell{fmt.Sprint("+", file.Added), green}, cell{fmt.Sprint("-", file.Removed), red}, text(name))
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
			c.line(c.screen.paint(shades[line[0]], strings.TrimSuffix(cleanText(line), "\n")))
		} else {
			c.write(line)
		}
	}
	if diff.Truncated {
		c.note("cli.diff-cut")
	}
}
