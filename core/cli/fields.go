package cli

import (
	"errors"
	"fmt"
	"reflect"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"errand/core/message"
	"errand/core/settings"
	"errand/core/task"
)

// fieldFlag gathers what was typed for one task field.
type fieldFlag struct {
	field task.Field
	texts []string
}

func (f *fieldFlag) String() string { return "" }

func (f *fieldFlag) Set(text string) error {
	if f.field.Name == "after" {
		f.texts = append(f.texts, strings.Split(text, ",")...)
	} else {
		f.texts = append(f.texts, text)
	}
	return nil
}

// Type is the placeholder that the help shows.
func (f *fieldFlag) Type() string {
	switch f.field.Type.Kind() {
	case reflect.Bool:
		return "bool"
	case reflect.Int:
		return "N"
	case reflect.Int64:
		return "TIME"
	default:
		return "TEXT"
	}
}

type fieldFlags []fieldFlag

// declareFields gives a verb one flag for each task field.
func (c *cli) declareFields(cmd *cobra.Command) fieldFlags {
	cmd.Flags().SortFlags = false
	flags := make(fieldFlags, len(task.Fields()))
	for i, field := range task.Fields() {
		flags[i].field = field
		flag := cmd.Flags().VarPF(&flags[i], field.Key, "", settings.Fill(field.Help))
		switch kind := field.Type.Kind(); {
		case kind == reflect.Bool:
			flag.NoOptDefVal, flag.DefValue = "true", "false"
		case field.Enum != nil:
			flag.Usage += ": " + strings.Join(field.Enum, ", ")
			c.offer(cmd, field.Key, choices(field.Enum...))
		case field.Max > 0:
			flag.Usage += fmt.Sprintf(" (%d-%d)", field.Min, field.Max)
		case kind == reflect.Map || kind == reflect.Slice && field.Name != "command":
			flag.Usage += "; repeatable"
		}
	}
	c.offer(cmd, "after", c.completeTasks)
	c.offer(cmd, "agent", c.completeAgents)
	c.offer(cmd, "fallback", c.completeAgents)
	c.offer(cmd, "workdir", cobra.FixedCompletions(nil, cobra.ShellCompDirectiveFilterDirs))
	return flags
}

// patch gives the fields that the flags and the words after them set. Words after -- are
// a command; one word before it is the prompt or, with --shell, the shell line.
func (c *cli) patch(flags fieldFlags, words, program []string) (task.Patch, error) {
	patch := task.Patch{}
	for _, flag := range flags {
		if flag.texts == nil {
			continue
		}
		value, err := flag.field.ParseAll(flag.texts)
		if err = errors.Join(err, checkText(flag.field.Name, flag.texts)); err != nil {
			return nil, err
		}
		patch[flag.field.Name] = value
	}
	switch given := len(words) + min(1, len(program)); {
	case len(words) > 1:
		return nil, misuse("usage.extra-word", message.Quote(words[1], 40))
	case given > 1 || given == 1 && (patch["prompt"] != nil || patch["command"] != nil):
		return nil, misuse("usage.one-work")
	case patch["shell"] == true && len(program) > 1 && slices.ContainsFunc(program, wasQuoted):
		return nil, misuse("usage.shell-line")
	case given == 1 && patch["shell"] == true:
		patch["command"] = strings.Join(slices.Concat(words, program), " ")
	case len(program) > 0:
		patch["command"] = program
	case given == 1:
		patch["prompt"] = words[0]
	}
	if patch["prompt"] == "-" {
		prompt, err := c.readInput("prompt")
		if patch["prompt"] = prompt; err != nil {
			return nil, err
		}
	}
	return patch, errors.Join(checkText("prompt", words), checkText("command", program))
}

func wasQuoted(word string) bool { return word == "" || strings.ContainsAny(word, " \t\n") }

// splitAtDash separates the arguments before -- from those after it.
func splitAtDash(cmd *cobra.Command, args []string) (before, after []string) {
	if at := cmd.ArgsLenAtDash(); at >= 0 {
		return args[:at], args[at:]
	}
	return args, nil
}
