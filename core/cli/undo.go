package cli

import (
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"errand/core/message"
	"errand/core/ops"
)

var _ = register(onRuns, 80, (*cli).undo)

func (c *cli) undo() *cobra.Command {
	var request ops.UndoRequest
	cmd := &cobra.Command{
		Use: "undo NAME", Short: "Take back a run's changes to your checkout, a merge or a discard", SuggestFor: []string{"revert", "redo", "rollback"},
		Long: `Take back what an agent changed in a git checkout, in a run without a worktree. What you have
done since is kept, and its commits are reverted by a new one. On a terminal you see the files
and are asked. Undo the same run again to bring its changes back.

For a task with a worktree, take back its latest merge, by a new commit, or its latest discard.`,
		Example: "  errand undo tidy --dry-run\n  errand undo tidy",
	}
	declareRun(cmd, &request.Run)
	yes := cmd.Flags().BoolP("yes", "y", false, "do not ask")
	cmd.Flags().BoolVar(&request.Preview, "dry-run", false, "only list what would be done")
	return c.onTask(cmd, func(args []string) error {
		request.Name = args[0]
		attended, err := c.attended()
		if err != nil {
			return err
		}
		listed := attended && !*yes && !request.Preview
		if listed {
			plan, err := call(c, ops.RunUndo, ops.UndoRequest{RunRef: request.RunRef, Preview: true})
			if err != nil {
				return err
			}
			if c.drawUndo(plan); !plan.Nothing {
				if err := c.confirm("cli.confirm-undo"); err != nil {
					return err
				}
			}
			request.Run, request.Plan = plan.Run, plan.Plan
		}
		return ask(c, ops.RunUndo, request, func(done ops.Undo) {
			if !listed {
				c.drawUndo(done)
			}
			again := command("undo", request.Name, "--run", fmt.Sprint(done.Run))
			switch {
			case done.Nothing:
			case request.Preview:
				c.note("cli.unchanged")
			case done.Takes == "discard":
				c.say("review.undone-discard")
			case done.Redo:
				c.say("cli.redone", done.Run, again)
			case len(done.Left) > 0 || done.FilesOnly:
				c.say("cli.undone-in-part", done.Run, again)
			default:
				c.say("cli.undone", done.Run, again)
			}
		})
	})
}

var undoShades = map[string]tint{"restore": green, "delete": red, "merge": yellow, "index": dim}

func (c *cli) drawUndo(u ops.Undo) {
	if u.Takes == "discard" {
		c.say("review.undoing-discard", u.Run, u.Branch)
		return
	}
	heading := "cli.undoing"
	switch {
	case u.Nothing && len(u.Left) > 0:
		heading = "cli.undo-impossible"
	case u.Nothing:
		heading = "cli.undo-nothing"
	case u.Resumed:
		heading = "cli.undo-resumed"
	case u.Redo:
		heading = "cli.redoing"
	}
	c.say(heading, u.Run, u.Checkout)
	t := newList(2)
	t.keepLong = true
	add := func(action message.Code, shade tint, items ...string) {
		for _, item := range items {
			t.add(cell{c.recurring(action, ""), shade}, text(item))
		}
	}
	for _, file := range u.Files {
		add("listing.undo-"+file.Action, undoShades[file.Action], file.Path)
	}
	add("listing.undo-revert", yellow, u.Commits...)
	if u.Branch != "" {
		add("listing.undo-commit", cyan, u.Branch)
	}
	if u.SwitchTo != "" {
		add("listing.undo-switch", cyan, u.SwitchTo)
	}
	add("listing.undo-bring-back", green, u.Refs...)
	add("listing.undo-left", red, u.Left...)
	c.draw(t)
	if len(u.NotHeld) > 0 {
		c.say("cli.undo-not-held", strings.Join(u.NotHeld, ", "))
	}
	if u.FilesOnly {
		c.say("cli.undo-files-only")
	}
}
