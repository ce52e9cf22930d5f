package cli

import (
	"fmt"
	"reflect"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"errand/core/host"
	"errand/core/message"
	"errand/core/ops"
	"errand/core/settings"
	"errand/core/task"
)

var _ = register(onApp, 50, (*cli).config)

func (c *cli) config() *cobra.Command {
	get := &cobra.Command{
		Use: "get [KEY]", Aliases: []string{"list"}, Short: "Show one setting, or all", Args: takes(0, 1),
		Example: "  errand config get\n  errand config get max-concurrent",
		RunE:    c.verb(c.getSetting),
	}
	set := &cobra.Command{
		Use: "set KEY VALUE", Short: "Change a setting",
		Example: fmt.Sprintf(`  errand config set max-concurrent 4
  errand config set timeout 2h
  errand config set workspaces.shop ~/code/shop
  errand config set agents.%s.command /opt/%[1]s/bin/%[1]s`, settings.BuiltInAgents[0]),
	}
	set.Flags().SetInterspersed(false) // a value may start with a dash, as an argument template does
	adopt := set.Flags().Bool("take-existing", false, "for inbox: run and move the Markdown files that the folder holds")
	set.RunE = c.verb(func(args []string) error {
		if len(args) > 2 && args[1] == "--" {
			args = slices.Delete(args, 1, 2)
		}
		for len(args) > 2 && (args[2] == "--json" || args[2] == "--take-existing") {
			c.json, *adopt = c.json || args[2] == "--json", *adopt || args[2] != "--json"
			args = slices.Delete(args, 2, 3)
		}
		if err := takes(2, 2)(set, args); err != nil {
			return usageError{err}
		}
		if err := checkText(args[0], args[1:]); err != nil {
			return err
		}
		if *adopt && !task.SameKey(args[0], "inbox") {
			return misuse("usage.take-existing")
		} else if *adopt {
			config, err := call(c, ops.InboxAdopt, ops.InboxFolder{Folder: c.absolute(args[1])})
			return c.saySetting(args[0], config, err)
		}
		return c.setSetting(args[0], c.anchorSetting(args[0], args[1]))
	})
	unset := &cobra.Command{
		Use: "unset KEY", Short: "Restore a default, or remove a preset or workspace", Args: takes(1, 1),
		Example: "  errand config unset workspaces.shop",
		RunE:    c.verb(func(args []string) error { return c.setSetting(args[0], nil) }),
	}
	rename := &cobra.Command{
		Use: "rename KEY NAME", Short: "Rename a preset or workspace; its tasks follow", Args: takes(2, 2),
		Example: "  errand config rename workspaces.shop store",
		RunE:    c.verb(c.renameSetting), ValidArgsFunction: c.completeSettings,
	}
	cmd := &cobra.Command{
		Use: "config", Short: "Show or change settings", SuggestFor: []string{"settings"},
		Long:    "Show or change settings. They take effect at once. A task field's name stands for its default.",
		Example: get.Example + "\n" + set.Example,
		Args:    subcommandOnly, SuggestionsMinimumDistance: 2, RunE: get.RunE,
	}
	get.ValidArgsFunction, set.ValidArgsFunction, unset.ValidArgsFunction = c.completeSettings, c.completeSettings, c.completeSettings
	cmd.AddCommand(get, set, unset, rename)
	return cmd
}

func (c *cli) getSetting(args []string) error {
	config, err := call(c, ops.SettingsGet, ops.None{})
	if err != nil {
		return err
	}
	var value any = config
	key := strings.Join(args, "")
	if key != "" {
		if value, err = config.Get(key); err != nil {
			return suggestSetting(key, err)
		}
	}
	return c.print(value, func() {
		entries := flatten(key, reflect.ValueOf(value), "", false)
		if len(entries) == 1 && entries[0].key == key {
			c.write(entries[0].value + "\n")
			return
		}
		t := newTable("listing.column-key", "listing.column-value", "listing.column-meaning")
		for _, entry := range entries {
			t.add(text(entry.key), cell{entry.value, bold}, cell{c.meaning(entry), dim})
		}
		c.draw(t)
	})
}

func (c *cli) setSetting(key string, value any) error {
	config, err := call(c, ops.SettingsSet, ops.SettingsChange{Values: map[string]any{key: value}})
	return c.saySetting(key, config, err)
}

func (c *cli) renameSetting(args []string) error {
	config, err := call(c, ops.SettingsRename, ops.NewName{From: args[0], To: args[1]})
	if err != nil {
		return err
	}
	return c.print(config, func() { c.say("settings.renamed", args[0], args[1]) })
}

func (c *cli) saySetting(key string, config settings.Settings, err error) error {
	if err != nil {
		return suggestSetting(key, err)
	}
	c.spoken = host.LanguageIn(config.Language, c.getenv) // the reply came with the one from before
	now, err := config.Get(key)
	if err != nil {
		return err
	}
	return c.print(now, func() {
		entries := flatten(key, reflect.ValueOf(now), "", false)
		for _, entry := range entries {
			if entry.value != "" {
				c.say("cli.setting-is", entry.key, entry.value)
			} else if len(entries) == 1 {
				entries = nil
			}
		}
		if len(entries) == 0 {
			c.say("cli.setting-unset", key)
		}
	})
}

// anchorSetting completes the relative path in a setting that takes one.
func (c *cli) anchorSetting(key, value string) string {
	switch path := strings.Split(strings.ToLower(key), "."); {
	case path[0] == "inbox", path[0] == "workspaces" && (len(path) == 2 || path[len(path)-1] == "workdir"):
		return c.absolute(value)
	case path[len(path)-1] == "workdir" && (len(path) == 1 || path[0] == "defaults") && !mayBeWorkspace(value):
		return c.absolute(value)
	case path[0] == "agents" && (len(path) == 2 || path[len(path)-1] == "command"):
		return c.anchorProgram(value)
	}
	return value
}

type setting struct{ key, value, help string }

func (c *cli) meaning(s setting) string { return settings.Fill(c.language().Help(s.help)) }

// flatten lists the settings in and below v. Unset fields of a task or an agent are left
// out, unless all is true.
func flatten(key string, v reflect.Value, help string, all bool) (entries []setting) {
	switch v.Kind() {
	case reflect.Pointer:
		if v.IsNil() {
			return []setting{{key, "", help}}
		}
		return flatten(key, v.Elem(), help, all)
	case reflect.Struct:
		for field, inner := range v.Fields() {
			name, options, _ := strings.Cut(field.Tag.Get("json"), ",")
			if _, own := field.Tag.Lookup("own"); !own && (all || options == "" || !inner.IsZero()) {
				entries = append(entries, flatten(joined(".", key, task.Kebab(name)), inner, field.Tag.Get("help"), all)...)
			}
		}
		return entries
	case reflect.Map:
		names := v.MapKeys()
		slices.SortFunc(names, func(a, b reflect.Value) int { return strings.Compare(a.String(), b.String()) })
		for _, name := range names {
			entries = append(entries, flatten(key+"."+name.String(), v.MapIndex(name), help, all)...)
		}
		return entries
	case reflect.Slice:
		return []setting{{key, strings.Join(valueLines(v.Interface()), ", "), help}}
	}
	return []setting{{key, fmt.Sprint(v.Interface()), help}}
}

// allSettings lists every key that can be set beside those of config.
func allSettings(config *settings.Settings) []setting {
	for _, name := range settings.BuiltInAgents {
		if _, there := config.Agents[name]; !there {
			config.Agents[name] = settings.Agent{}
		}
	}
	return flatten("", reflect.ValueOf(config), "", true)
}

func suggestSetting(key string, err error) error {
	config := settings.Default()
	if _, unknown := config.Get(key); unknown == nil || !task.HasCode(err, task.Invalid) {
		return err
	}
	var keys []string
	for _, entry := range allSettings(config) {
		keys = append(keys, entry.key, strings.TrimPrefix(entry.key, "defaults."))
	}
	if likely := task.Closest(key, slices.Values(keys)); likely != "" {
		return task.Refusal(task.Invalid, didYouMean(message.New("usage.no-setting", message.Quote(key, 80)), likely))
	}
	return err
}

func (c *cli) completeSettings(_ *cobra.Command, args []string, typed string) (keys []string, _ cobra.ShellCompDirective) {
	if len(args) > 0 {
		return nil, cobra.ShellCompDirectiveDefault
	}
	defer c.forCompletion()()
	config := settings.Default()
	_ = c.client.Call(c.ctx, ops.SettingsGet.Name, ops.None{}, config) // without the app, the standard keys will do
	for _, entry := range allSettings(config) {
		if strings.HasPrefix(entry.key, typed) {
			keys = append(keys, cobra.CompletionWithDesc(entry.key, settings.Fill(entry.help)))
		}
	}
	return keys, cobra.ShellCompDirectiveNoFileComp
}
