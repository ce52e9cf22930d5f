package timeragent

import (
	"cmp"
	"fmt"
	"math"
	"strings"
	"time"

	"errand/core/api/wire"
	"errand/core/host"
	"errand/core/lazy"
	"errand/core/message"
	"errand/core/task"
)

// DefaultTimeout is a job's, unless it or the profile gives one.
const DefaultTimeout = task.Duration(10 * time.Minute)

// Definition translates all but the schedule of a job, in a request or in jobs.json, into
// a change to current. A new job starts from the zero Spec.
func Definition(f wire.Fields, current task.Spec, scheduled bool) task.Patch {
	patch := task.Patch{}
	copyText(f, patch, "title", "title")
	copyText(f, patch, "description", "description")
	if patch["title"] == "" {
		f.Refuse("title", "timeragent.blank")
	}
	// targetProject is where the inbox sends a job; with a schedule, workdir has the say.
	workdir, target := f.Text("workdir"), f.Text("targetProject")
	if !scheduled && (f.Has("workdir") || f.Has("targetProject")) {
		patch["workdir"] = cmp.Or(target, workdir)
	} else if f.Has("workdir") || target != "" {
		patch["workdir"] = cmp.Or(workdir, target)
	}
	if p := rank(f, "priority"); p != 0 {
		patch["priority"] = 2*p - 1
	}
	if d := rank(f, "difficulty"); d != 0 {
		patch["difficulty"] = d
	}
	timeout := cmp.Or(f.Duration("timeoutMs", time.Millisecond), f.Object("cli").Duration("timeoutMs", time.Millisecond))
	if timeout != 0 {
		patch["timeout"] = timeout
	}
	// The other kind's fields are passed over, as the plugin's form sends all; their types still count.
	for _, name := range []string{"prompt", "session", "model", "effort", "tool", "command", "args"} {
		f.Text(name)
	}
	switch kind := f.Text("kind"); {
	case kind == "command", kind == "" && !current.IsAgent():
		defineCommand(f, current, patch)
	case kind == "agent", kind == "":
		defineAgent(f, current, patch)
	default:
		f.Refuse("kind", "timeragent.unknown-kind", fmt.Sprintf("%.40q", kind))
	}
	return patch
}

func copyText(f wire.Fields, patch task.Patch, from, to string) {
	if f.Has(from) {
		patch[to] = f.Text(from)
	}
}

func rank(f wire.Fields, name string) int {
	n := wire.Get[*float64](f, name)
	if n == nil {
		return 0
	}
	if *n < 1 || *n > 5 || *n != math.Trunc(*n) {
		f.Refuse(name, "timeragent.bad-rank", fmt.Sprint(*n))
	}
	return int(*n)
}

func defineCommand(f wire.Fields, current task.Spec, patch task.Patch) {
	if current.IsAgent() {
		for _, field := range task.Fields() {
			if field.AgentOnly && !field.In(&current).IsZero() {
				patch[field.Name] = nil
			}
		}
	} else if !f.Has("command") && !f.Has("args") {
		return
	}
	program, args := commandOf(current)
	if f.Has("command") {
		program = f.Text("command")
	}
	if f.Has("args") {
		args = f.Text("args")
	}
	words, err := splitArgs(args)
	if err != nil {
		f.Refuse("args", "common.plain", err)
	}
	if program == "" {
		f.Refuse("command", "timeragent.needs-command")
	}
	patch["command"], patch["shell"] = append([]string{program}, words...), nil
}

func defineAgent(f wire.Fields, current task.Spec, patch task.Patch) {
	for _, name := range []string{"prompt", "session", "model", "effort"} {
		copyText(f, patch, name, name)
	}
	copyText(f, patch, "tool", "agent")
	if patch["prompt"] == "" || patch["prompt"] == nil && current.Prompt == "" {
		f.Refuse("prompt", "timeragent.needs-prompt")
	}
	if current.KeepChildren != nil {
		patch["keepChildren"] = nil
	}
	if f.Has("cli") {
		patch["cli"] = nil
		if cli := ReadCLI(f.Object("cli")); cli != (task.CLI{}) {
			patch["cli"] = cli
		}
	}
}

var spacedPlaceholder = lazy.Regexp(`\{\{\s*(\w+)\s*\}\}`)

// ReadCLI reads a profile's, or a job's own, program and argument template.
func ReadCLI(f wire.Fields) task.CLI {
	args := spacedPlaceholder().ReplaceAllString(f.Text("args"), "{{$1}}")
	words, err := splitArgs(args)
	if err != nil {
		f.Refuse("args", "common.plain", err)
	}
	// The text is kept as it was written wherever Errand reads it the same way.
	if ours, err := task.SplitWords(args); err != nil || task.JoinWords(ours) != task.JoinWords(words) {
		args = task.JoinWords(words)
	}
	return task.CLI{Command: f.Text("command"), Args: args}
}

func commandOf(spec task.Spec) (program, args string) {
	argv := spec.Command
	if spec.Shell {
		argv = host.ShellCommand(spec.CommandLine())
	}
	if len(argv) == 0 {
		return "", ""
	}
	return argv[0], task.JoinWords(argv[1:])
}

// splitArgs follows timer-agent, where only spaces and quotes are special: $, |, # and a
// backslash outside double quotes are plain characters, unlike in task.SplitWords.
func splitArgs(line string) ([]string, error) {
	var words []string
	var word []byte // nil between words
	var quote byte
	for i := 0; i < len(line); i++ {
		switch c := line[i]; {
		case quote == 0 && strings.IndexByte(" \t\r\n", c) >= 0:
			if word != nil {
				words, word = append(words, string(word)), nil
			}
		case quote == 0 && (c == '"' || c == '\''):
			if quote = c; word == nil {
				word = []byte{}
			}
		case quote != 0 && c == quote:
			quote = 0
		case quote == '"' && (strings.HasPrefix(line[i:], `\"`) || strings.HasPrefix(line[i:], `\\`)):
			i++
			word = append(word, line[i])
		default:
			word = append(word, c)
		}
	}
	if quote != 0 {
		return nil, message.Error("timeragent.open-quote")
	}
	if word != nil {
		words = append(words, string(word))
	}
	return words, nil
}
