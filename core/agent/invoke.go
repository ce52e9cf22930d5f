package agent

import (
	"encoding/json"
	"path/filepath"
	"slices"
	"strings"

	"errand/core/sandbox"
	"errand/core/task"
)

// RunMark is set in the environment of everything that an agent may start. Errand's own
// MCP server refuses to serve under it.
const RunMark = "ERRAND_RUN"

// Request is one round of an agent.
type Request struct {
	Profile
	sandbox.Policy
	Rules   string // Errand's standing instructions, for a CLI that takes them apart from the prompt
	Prompt  string
	Session string // to resume
	Dir     string // where the invocation's files go
	MaxUSD  float64

	Title, TaskID, ScheduledFor string

	NoSandbox  bool     // the CLI's own sandbox cannot start here
	Superuser  bool     // the CLI runs as root
	MCPServers []string // Codex: the user's own, which are started as programs
	Policies   string   // Gemini CLI: the user's own policy folder, if there is one
	Excluded   []string // Codex: the variables that the user's own settings keep from commands
	Filtered   bool     // Codex: those settings have a table of filters in place of that list
	// Outer and Inner are the sandbox's variables for MCP servers, and for commands.
	Outer, Inner map[string]string
	Getenv       func(name string) string
}

// Invocation is how to start a CLI for one round.
type Invocation struct {
	Args  []string
	Stdin string
	Env   map[string]string
	Files map[string]string // to write first, by path
	Notes []string          // where the CLI cannot do as the task asks
}

// Invoke builds the round's command line. Every flag is given each time, because the CLIs
// forget most of them when they resume.
func Invoke(r Request) Invocation {
	call := Invocation{Env: map[string]string{RunMark: "1"}, Files: map[string]string{}}
	switch r.Adapter {
	case Claude:
		invokeClaude(r, &call)
	case Codex:
		invokeCodex(r, &call)
	case Gemini:
		invokeGemini(r, &call)
	case OpenCode:
		invokeOpenCode(r, &call)
	default:
		invokePlain(r, &call)
	}
	if !slices.ContainsFunc(r.Args, hasPrompt) {
		call.Stdin = r.Prompt
	}
	return call
}

func hasPrompt(word string) bool { return strings.Contains(word, "{{prompt}}") }

// fill replaces placeholders in one pass, so that their values are never read again.
func (r Request) fill(words []string) []string {
	replacer := strings.NewReplacer("{{prompt}}", r.Prompt, "{{workdir}}", r.Folder, "{{title}}", r.Title,
		"{{taskId}}", r.TaskID, "{{session}}", r.Session, "{{scheduledFor}}", r.ScheduledFor)
	filled := make([]string, len(words))
	for i, word := range words {
		filled[i] = replacer.Replace(word)
	}
	return filled
}

// ownArgs fills in the template for a CLI with an adapter, less what the adapter says
// itself: the given words, the given flags with their values, and the session. The word
// with the prompt is given apart, since it must come last.
func (r Request) ownArgs(words, flags []string) (args, prompt []string) {
	for i := 0; i < len(r.Args); i++ {
		word := r.Args[i]
		name, _, joined := strings.Cut(word, "=")
		switch {
		case slices.Contains(words, word), strings.Contains(word, "{{session}}"):
		case slices.Contains(flags, name):
			if !joined {
				i++
			}
		case i+1 < len(r.Args) && r.Args[i+1] == "{{session}}" && slices.Contains([]string{"--resume", "-r", "resume", "--session", "-s", "--session-id"}, word):
		case hasPrompt(word) && !strings.HasPrefix(word, "-"):
			prompt = append(prompt, word)
		default:
			args = append(args, word)
		}
	}
	return r.fill(args), r.fill(prompt)
}

// option adds a flag with a value, unless that is empty or the template has the flag under
// one of its names.
func (c *Invocation) option(r Request, value string, names ...string) {
	given := slices.ContainsFunc(r.Args, func(word string) bool {
		name, _, _ := strings.Cut(word, "=")
		return slices.Contains(names, name)
	})
	if value != "" && !given {
		c.add(names[0], value)
	}
}

func (c *Invocation) add(args ...string) { c.Args = append(c.Args, args...) }

// addPrompt ends the flags first, since a prompt may start with a dash.
func (c *Invocation) addPrompt(prompt []string) {
	if len(prompt) > 0 {
		c.add("--", strings.Join(prompt, " "))
	}
}

func (c *Invocation) file(r Request, name, content string) string {
	path := filepath.Join(r.Dir, name)
	c.Files[path] = content
	return path
}

// RunsCommands is false where commands cannot be confined, so that the stricter level
// applies: none run but those that the task allows by name.
func (r Request) RunsCommands() bool {
	return r.Level == task.Full || r.Adapter == Codex || r.Adapter == Claude && !r.NoSandbox
}

// Confined is false without an adapter, or if the profile's own arguments switch the CLI's
// permission checks off.
func (p Profile) Confined() bool {
	return p.Adapter != Plain && !slices.ContainsFunc(p.Args, func(word string) bool {
		_, value, _ := strings.Cut(word, "=")
		wide := []string{"bypassPermissions", "danger-full-access", "yolo", "--yolo", "-y", "--auto"}
		return strings.HasPrefix(word, "--dangerously-") || slices.Contains(wide, word) || slices.Contains(wide, value)
	})
}

type object = map[string]any

// encode gives JSON. For text and lists of text that is also TOML.
func encode(value any) string {
	data, _ := json.Marshal(value) // only maps, lists and text
	return string(data)
}
