package cli

import (
	"context"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"errand/core/ops"
	"errand/core/settings"
)

// forCompletion readies the client for a shell that must not be kept waiting.
func (c *cli) forCompletion() (done func()) {
	c.ctx, done = context.WithTimeout(c.ctx, 2*time.Second)
	_ = c.connect() // without a home there is simply nothing to offer
	return done
}

func (c *cli) completeTasks(cmd *cobra.Command, _ []string, typed string) (names []string, _ cobra.ShellCompDirective) {
	defer c.forCompletion()()
	query := ops.TaskQuery{Archived: "also", Order: "name"}
	switch cmd.Name() {
	case "restore":
		query.Archived = "only"
	case "approve":
		query.Filter = "approval"
	case "archive", "pause", "resume", "skip", "unskip", "stop":
		query.Archived = "no"
	}
	page, _ := call(c, ops.TaskRows, query)
	for _, row := range page.Rows {
		if strings.HasPrefix(row.Name, typed) {
			names = append(names, cobra.CompletionWithDesc(row.Name, cleanLine(row.Title)))
		}
	}
	return names, cobra.ShellCompDirectiveNoFileComp
}

// offer completes a flag. That fails only for a flag that is not declared.
func (c *cli) offer(cmd *cobra.Command, flag string, complete cobra.CompletionFunc) {
	if c.inApp { // cobra would keep it for good
		return
	}
	if err := cmd.RegisterFlagCompletionFunc(flag, complete); err != nil {
		panic(err)
	}
}

func choices(words ...string) cobra.CompletionFunc {
	return cobra.FixedCompletions(words, cobra.ShellCompDirectiveNoFileComp)
}

func (c *cli) completeAgents(*cobra.Command, []string, string) ([]string, cobra.ShellCompDirective) {
	defer c.forCompletion()()
	config, _ := call(c, ops.SettingsGet, ops.None{})
	names := slices.AppendSeq(slices.Clone(settings.BuiltInAgents), maps.Keys(config.Agents))
	slices.Sort(names)
	return slices.Compact(names), cobra.ShellCompDirectiveNoFileComp
}
