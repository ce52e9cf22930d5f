package cli

import (
	"cmp"
	"io"
	"maps"
	"os"
	"slices"

	"github.com/spf13/cobra"

	"errand/core/ops"
	"errand/core/settings"
	"errand/core/task"
)

var _ = register(onApp, 55, (*cli).channel)

func (c *cli) channel() *cobra.Command {
	list := &cobra.Command{
		Use: "ls", Aliases: []string{"list"}, Short: "List the channels, with how each is doing", Args: takes(0, 0),
		Example: "  errand channel ls",
		RunE:    c.verb(func([]string) error { return ask(c, ops.ChannelList, ops.None{}, c.drawChannels) }),
	}
	var fresh settings.Channel
	add := &cobra.Command{
		Use: "add NAME [URL]", Short: "Add a channel", Args: takes(1, 2),
		Long: "Add a channel: an ntfy, Slack, Discord, Telegram or mail URL, or a command.\nWith - for the URL it is read from standard input, which keeps it out of the shell's history.",
		Example: `  errand channel add phone https://ntfy.sh/TOPIC
  errand channel add team - --digest 08:00 < slack-url.txt
  errand channel add log --command 'cat >> ~/errand.txt'`,
		RunE: c.verb(func(args []string) error { return c.addChannel(args, fresh) }),
	}
	add.Flags().StringVar(&fresh.Command, "command", "", "a shell `LINE` that gets the message on standard input")
	add.Flags().StringVar(&fresh.Digest, "digest", "", "send one digest a day at `TIME`, in place of single results")
	remove := &cobra.Command{
		Use: "rm NAME", Aliases: []string{"remove"}, Short: "Remove a channel, and what waits for it", Args: takes(1, 1),
		Example: "  errand channel rm phone", RunE: c.verb(c.removeChannel), ValidArgsFunction: c.completeChannels,
	}
	test := &cobra.Command{
		Use: "test [NAME]", Short: "Send a test to one channel, or to all; exit with 1 if one is not delivered", Args: takes(0, 1),
		Example: "  errand channel test phone", RunE: c.verb(c.testChannels), ValidArgsFunction: c.completeChannels,
	}
	cmd := &cobra.Command{
		Use: "channel", Aliases: []string{"channels"}, Short: "Send results to your phone, a chat or mail", SuggestFor: []string{"notify"},
		Example: add.Example + "\n" + test.Example,
		Args:    subcommandOnly, SuggestionsMinimumDistance: 2, RunE: list.RunE,
	}
	cmd.AddCommand(list, add, remove, test)
	return cmd
}

func (c *cli) drawChannels(list ops.Channels) {
	if len(list.Channels) == 0 {
		c.say("channel.none")
		return
	}
	shades := map[string]tint{"untried": dim, "works": green, "fails": red}
	t := newTable("listing.column-name", "channel.column-target", "channel.column-digest", "listing.column-state")
	t.keepLong = true
	for _, channel := range list.Channels {
		t.add(cell{channel.Name, bold}, text(task.Shorten(task.OneLine(channel.Target), 40)), text(channel.Digest), cell{c.in(channel.Note.Phrase), shades[channel.State]})
	}
	c.draw(t)
}

func (c *cli) hasChannel(name string) (bool, error) {
	if err := settings.CheckChannelName(name); err != nil {
		return false, err
	}
	config, err := call(c, ops.SettingsGet, ops.None{})
	_, has := config.Channels[name]
	return has, err
}

func (c *cli) addChannel(args []string, channel settings.Channel) error {
	name := args[0]
	if (len(args) == 2) == (channel.Command != "") {
		return misuse("channel.url-or-command")
	}
	if has, err := c.hasChannel(name); err != nil || has {
		return cmp.Or(err, task.Refuse(task.Conflict, "channel.exists", name))
	}
	if len(args) == 2 {
		channel.URL = args[1]
	}
	if channel.URL == "-" {
		piped, err := io.ReadAll(io.LimitReader(os.Stdin, 1<<16))
		if err != nil {
			return err
		}
		channel.URL = string(piped)
	}
	if channel.URL+channel.Command == "" {
		return misuse("channel.url-or-command")
	}
	config, err := call(c, ops.SettingsSet, ops.SettingsChange{Values: map[string]any{"channels." + name: channel}})
	if err != nil {
		return err
	}
	added := config.Channels[name]
	return c.print(added, func() {
		c.say("channel.added", name, cleanLine(cmp.Or(added.URL, added.Command)), command("channel", "test", name))
	})
}

func (c *cli) removeChannel(args []string) error {
	if has, err := c.hasChannel(args[0]); err != nil || !has {
		return cmp.Or(err, task.Refuse(task.NotFound, "channel.unknown", args[0]))
	}
	if _, err := call(c, ops.SettingsSet, ops.SettingsChange{Values: map[string]any{"channels." + args[0]: nil}}); err != nil {
		return err
	}
	return c.print(ops.ChannelRef{Name: args[0]}, func() { c.say("channel.removed", args[0]) })
}

func (c *cli) testChannels(names []string) error {
	if len(names) == 0 {
		config, err := call(c, ops.SettingsGet, ops.None{})
		if err != nil {
			return err
		}
		if names = slices.Sorted(maps.Keys(config.Channels)); len(names) == 0 {
			return task.Refuse(task.NotFound, "channel.none")
		}
	}
	var status error
	for _, name := range names {
		trial, err := call(c, ops.ChannelTest, ops.ChannelRef{Name: name})
		if err == nil {
			err = c.print(trial, func() { c.line(c.in(trial.Note.Phrase)) })
		}
		if err != nil {
			return err
		} else if !trial.Delivered {
			status = exitStatus(exitFailed)
		}
	}
	return status
}

func (c *cli) completeChannels(_ *cobra.Command, args []string, _ string) ([]string, cobra.ShellCompDirective) {
	var config settings.Settings
	if len(args) == 0 {
		defer c.forCompletion()()
		config, _ = call(c, ops.SettingsGet, ops.None{}) // without the app, there are none
	}
	return slices.Sorted(maps.Keys(config.Channels)), cobra.ShellCompDirectiveNoFileComp
}
