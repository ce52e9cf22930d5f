package cli

import (
	"github.com/spf13/cobra"

	"errand/core/message"
	"errand/core/ops"
	"errand/core/settings"
)

var _ = register(onSchedules, 10, (*cli).pause)

func (c *cli) pause() *cobra.Command {
	return c.orAll(&cobra.Command{
		Use: "pause NAME... | --all", Short: "Hold tasks, or everything", SuggestFor: []string{"disable"},
		Long:    "Hold tasks. A run that has started carries on. With --all nothing new starts, except by hand.",
		Example: "  errand pause nightly\n  errand pause --all",
	}, c.act(ops.TaskPause, "cli.paused"), true, "cli.all-paused")
}

var _ = register(onSchedules, 20, (*cli).resume)

func (c *cli) resume() *cobra.Command {
	return c.orAll(&cobra.Command{
		Use: "resume NAME... | --all", Short: "Let paused tasks run again", SuggestFor: []string{"enable", "unpause"},
		Long:    "Resume tasks from their next future time. --all undoes pause --all; tasks that were paused by name stay paused.",
		Example: "  errand resume nightly\n  errand resume --all",
	}, c.act(ops.TaskResume, "cli.resumed"), false, "cli.all-resumed")
}

// orAll lets pause and resume take --all in place of names.
func (c *cli) orAll(cmd *cobra.Command, byName func([]string) error, paused bool, done message.Code) *cobra.Command {
	all := cmd.Flags().Bool("all", false, cmd.Name()+" the whole app")
	cmd.Args = cobra.ArbitraryArgs
	return c.onTask(cmd, func(names []string) error {
		if *all == (len(names) > 0) {
			return misuse("usage.name-or-all")
		}
		if !*all {
			return byName(names)
		}
		return ask(c, ops.SettingsSet, ops.SettingsChange{Values: map[string]any{"paused": paused}}, func(settings.Settings) { c.say(done) })
	})
}
