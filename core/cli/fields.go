package cli

import (
	"errors"
	"fmt"
	"io"
	"maps"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/spf13/cobra"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"errand/core/message"
	"errand/core/ops"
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

func (c *cli) completeAgents(*cobra.Command, []string, string) ([]string, cobra.ShellCompDirective) {
	defer c.forCompletion()()
	config, _ := call(c, ops.SettingsGet, ops.None{})
	names := slices.AppendSeq(slices.Clone(settings.BuiltInAgents), maps.Keys(config.Agents))
	slices.Sort(names)
	return slices.Compact(names), cobra.ShellCompDirectiveNoFileComp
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

// checkText refuses what JSON would quietly change on its way to the app.
func checkText(field string, texts []string) error {
	if !utf8.ValidString(strings.Join(texts, " ")) {
		return task.RefuseField(field, "usage.not-utf8")
	}
	return nil
}

// readStdin reads up to so many bytes of text.
func (c *cli) readStdin(most int64) ([]byte, error) {
	if err := c.needCaller(); err != nil {
		return nil, err
	}
	return io.ReadAll(io.LimitReader(transform.NewReader(os.Stdin, unicode.BOMOverride(transform.Nop)), most))
}

// readInput reads a prompt or a reply from standard input.
func (c *cli) readInput(field string) (string, error) {
	data, err := c.readStdin(task.MaxPromptBytes + 1)
	if len(data) > task.MaxPromptBytes {
		return "", task.RefuseField(field, "usage.input-too-large", task.MaxPromptBytes>>20)
	}
	return strings.TrimRight(string(data), " \t\r\n"), errors.Join(err, checkText(field, []string{string(data)}))
}

// anchor makes a patch's relative paths mean the same to the app, which has another
// current folder. A bare word that names a workspace stays.
func (c *cli) anchor(patch task.Patch) error {
	if allow, ok := patch["allow"].([]string); ok {
		c.anchorAllow(allow)
	}
	if program, ok := patch["cli"].(task.CLI); ok {
		patch["cli"] = task.CLI{Command: c.anchorProgram(program.Command), Args: program.Args}
	}
	workdir, _ := patch["workdir"].(string)
	if workdir == "" || settings.IsPath(workdir) {
		return nil
	}
	if mayBeWorkspace(workdir) {
		config, err := call(c, ops.SettingsGet, ops.None{})
		if _, isWorkspace := config.Workspaces[workdir]; err != nil || isWorkspace {
			return err
		}
	}
	patch["workdir"] = c.absolute(workdir)
	return nil
}

func mayBeWorkspace(workdir string) bool { return !strings.ContainsAny(workdir, `./\`) }

func (c *cli) anchorAllow(entries []string) {
	for i, entry := range entries {
		if folder, ok := strings.CutPrefix(entry, "path:"); ok {
			entries[i] = "path:" + c.absolute(folder)
		}
	}
}

// anchorProgram leaves a bare name to be found on the PATH.
func (c *cli) anchorProgram(program string) string {
	if filepath.Base(program) == program {
		return program
	}
	return c.absolute(program)
}

// absolute leaves a path that it cannot complete for the app to refuse.
func (c *cli) absolute(path string) string {
	if path == "" || settings.IsPath(path) {
		return path
	}
	full, err := filepath.Abs(filepath.Join(c.dir, path))
	if err != nil {
		return path
	}
	return full
}

func (c *cli) noteAll(notes []message.Phrase) {
	for _, note := range notes {
		c.note("cli.note", note)
	}
}
