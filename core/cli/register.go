package cli

import (
	"slices"

	"github.com/spf13/cobra"
)

// The groups under which the help lists the verbs.
const (
	onTasks     = "Tasks"
	onRuns      = "Runs"
	onSchedules = "Schedules and the queue"
	onApp       = "The app"
)

type registration struct {
	group string
	rank  int
	build func(*cli) *cobra.Command
}

var registered []registration

// register adds a verb from its own file, so that a new one touches no other. The help lists a
// group's verbs by rank.
func register(group string, rank int, build func(*cli) *cobra.Command) struct{} {
	registered = append(registered, registration{group, rank, build})
	return struct{}{}
}

func (c *cli) addVerbs(root *cobra.Command) {
	slices.SortStableFunc(registered, func(a, b registration) int { return a.rank - b.rank })
	for _, group := range []string{onTasks, onRuns, onSchedules, onApp} {
		root.AddGroup(&cobra.Group{ID: group, Title: group + ":"})
		for _, r := range registered {
			if r.group != group {
				continue
			}
			verb := r.build(c)
			if verb.GroupID = group; verb.ValidArgsFunction == nil && verb.ValidArgs == nil && !verb.HasSubCommands() {
				verb.ValidArgsFunction = cobra.NoFileCompletions
			}
			root.AddCommand(verb)
		}
	}
}
