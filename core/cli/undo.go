package cli

import (
	"fmt"
	"os"
	"strings"

	"github.com/spf13/cobra"

	"errand/core/ops"
)

func (c *cli) undo() *cobra.Command {
	var request ops.UndoRequest
	cmd := &cobra.Command{
		Use: "undo NAME", Short: "Take back what an agent's run changed in your checkout", SuggestFor: []string{"revert", "redo", "rollback"},
		Long: `Take back what an agent changed in a git checkout, in a run without a worktree. What you have
done since is kept, and its commits are reverted by a new one. On a terminal you see the files
and are asked. Undo the same run again to bring its changes back.`,
		Example: "  errand undo tidy --dry-run\n  errand undo tidy",
	}
	declareRun(cmd, &request.Run)
	yes := cmd.Flags().BoolP("yes", "y", false, "do not ask")
	cmd.Flags().BoolVar(&request.Preview, "dry-run", false, "only list what would be done")
	return c.onTask(cmd, func(args []string) error {
		request.Name = args[0]
		listed := !*yes && !request.Preview && c.screen.terminal && isTerminal(os.Stdin)
		if listed {
			plan, err := call(c, ops.RunUndo, ops.UndoRequest{RunRef: request.RunRef, Preview: true})
			if err != nil {
				return err
			}
			if c.drawUndo(plan); !plan.Nothing {
				if err := c.confirm("Anything that you edited during the run is among these. Go ahead?"); err != nil {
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
				c.note("Nothing was changed.")
			case done.Redo:
				c.say("The changes of run %d are back. To take them out again: %s", done.Run, cleanLine(again))
			case len(done.Left) > 0 || done.FilesOnly:
				c.say("Run %d is undone in part. To bring its changes back: %s", done.Run, cleanLine(again))
			default:
				c.say("Run %d is undone. To bring its changes back: %s", done.Run, cleanLine(again))
			}
		})
	})
}

var undoActions = map[string]cell{
	"restore": {"restore", green}, "delete": {"delete", red}, "merge": {"merge", yellow}, "index": {"git only", dim},
}

func (c *cli) drawUndo(u ops.Undo) {
	heading := "Undoing run %d in %s:"
	switch {
	case u.Nothing && len(u.Left) > 0:
		heading = "None of the changes of run %d can be taken back in %s:"
	case u.Nothing:
		heading = "Run %d has nothing to take back in %s."
	case u.Resumed:
		heading = "Finishing the undo of run %d that was cut short, in %s:"
	case u.Redo:
		heading = "Taking back the undo of run %d in %s:"
	}
	c.say(heading, u.Run, cleanLine(u.Checkout))
	t := newList(2)
	t.keepLong = true
	add := func(action cell, items ...string) {
		for _, item := range items {
			t.add(action, text(item))
		}
	}
	for _, file := range u.Files {
		add(undoActions[file.Action], file.Path)
	}
	add(cell{"revert", yellow}, u.Commits...)
	if u.Branch != "" {
		add(cell{"commit on", cyan}, u.Branch)
	}
	if u.SwitchTo != "" {
		add(cell{"switch to", cyan}, u.SwitchTo)
	}
	add(cell{"bring back", green}, u.Refs...)
	add(cell{"not undone", red}, u.Left...)
	c.draw(t)
	if len(u.NotHeld) > 0 {
		c.say("Not in the checkpoint, so left as it is: %s", cleanLine(strings.Join(u.NotHeld, ", ")))
	}
	if u.FilesOnly {
		c.say("The .git folder is damaged or was replaced, so commits and the index are left as they are.")
	}
}
