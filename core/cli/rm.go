package cli

import (
	"strings"

	"github.com/spf13/cobra"

	"errand/core/ops"
)

var _ = register(onTasks, 90, (*cli).rm)

func (c *cli) rm() *cobra.Command {
	cmd := &cobra.Command{
		Use: "rm NAME...", Aliases: []string{"delete"}, Short: "Delete tasks and their history", Args: takes(1, anyNumber),
		Long:       "Delete tasks with their runs and logs, stopping them first. On a terminal you are asked. To keep the history, archive instead.",
		Example:    "  errand rm old-report --yes",
		SuggestFor: []string{"remove"},
	}
	yes := cmd.Flags().BoolP("yes", "y", false, "do not ask")
	type deleted struct {
		Name string `json:"deleted"`
	}
	return c.onTask(cmd, func(names []string) error {
		if !*yes && c.screen.terminal {
			if _, err := call(c, ops.TaskGet, ops.Name{Name: names[0]}); err != nil {
				return err
			}
			if err := c.confirm("cli.confirm-delete", strings.Join(names, ", ")); err != nil {
				return err
			}
		}
		return each(c, names, func(name string) (deleted, error) {
			_, err := call(c, ops.TaskDelete, ops.Name{Name: name})
			return deleted{name}, err
		}, func(d deleted) { c.say("cli.deleted", d.Name) })
	})
}
