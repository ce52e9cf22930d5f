package agent

import (
	"path/filepath"
	"slices"
	"strings"

	"errand/core/message"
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
	Program string // where Command was found
	Rules   string // Errand's standing instructions, for a CLI that takes them apart from the prompt
	Prompt  string
	Session string // to resume
	Dir     string // where the invocation's files go
	MaxUSD  float64
	// Attended opens the CLI's own interface, in the user's terminal. There is no prompt, and the limits are the same.
	Attended bool

	Title, TaskID, ScheduledFor string

	NoSandbox bool         // the sandbox for its commands cannot start here
	Superuser bool         // the CLI runs as root
	Home      string       // the CLI's own folder, as Traits.Files has it
	View      sandbox.View // through which the adapter reads files
	// Beside starts the user's MCP servers, hooks and the like. It is nil if they are to start as they are.
	Beside *sandbox.Beside
	// Shell confines commands, where the CLI's sandbox is Borrowed and one is called for.
	Shell *sandbox.Shell
	// Outer and Inner are the sandbox's variables for MCP servers, and for commands.
	Outer, Inner map[string]string
	TaskEnv      map[string]string // what the task and the settings add to the user's variables
	Aside        []string          // keys that the CLI is not given, and commands are; see AsidePrefix
	// FreshRules is true if Rules hold what is new in this run, so that a resumed session must get them too.
	FreshRules bool
	Getenv     func(name string) string
}

// Invocation is how to start a CLI for one round.
type Invocation struct {
	Args    []string
	Stdin   string
	Listens bool // Stdin is the first of a Listener's messages
	Env     map[string]string
	Files   map[string]string // to write first, by path
	Notes   []message.Phrase  // where the CLI cannot do as the task asks
	Record  Record            // where it is attended
	Refusal error             // why it must not be started at all
}

// Invoke builds the round's command line.
func Invoke(r Request) Invocation {
	call := Invocation{Env: map[string]string{RunMark: "1"}, Files: map[string]string{}}
	r.Adapter.Invoke(r, &call)
	if title := r.Traits().Title; r.Adapter != Plain && r.Level != task.Full {
		if len(r.Commands) > 0 && !r.RunsGranted() {
			call.Note("agent.no-grants", title)
		}
		if r.Level == task.ReadOnly && len(r.Paths) > 0 && !r.Traits().ReadOnlyPaths {
			call.Note("agent.no-read-only-paths", title)
		}
	}
	if r.PromptsByInput() {
		call.Stdin = r.Prompt
	}
	return call
}

// PromptsByInput is false where the template puts the prompt among the arguments.
func (r Request) PromptsByInput() bool { return !r.Attended && !slices.ContainsFunc(r.Args, hasPrompt) }

// Option adds a flag with a value, unless that is empty or the template has the flag under
// one of its names.
func (c *Invocation) Option(r Request, value string, names ...string) {
	given := slices.ContainsFunc(r.Args, func(word string) bool {
		name, _, _ := strings.Cut(word, "=")
		return slices.Contains(names, name)
	})
	if value != "" && !given {
		c.Add(names[0], value)
	}
}

// Add appends arguments.
func (c *Invocation) Add(args ...string) { c.Args = append(c.Args, args...) }

// AddPrompt ends the flags first, since a prompt may start with a dash.
func (c *Invocation) AddPrompt(prompt []string) {
	if len(prompt) > 0 {
		c.Add("--", strings.Join(prompt, " "))
	}
}

// Note tells the user where the CLI cannot do as the task asks.
func (c *Invocation) Note(code message.Code, args ...any) {
	c.Notes = append(c.Notes, message.New(code, args...))
}

// File has a file written for the round, and gives its path.
func (c *Invocation) File(r Request, name, content string) string {
	path := filepath.Join(r.Dir, name)
	c.Files[path] = content
	return path
}

// RunsCommands is false where commands cannot be confined, so that the stricter level
// applies: none run but those that the task allows by name.
func (r Request) RunsCommands() bool {
	return r.Level == task.Full || r.Traits().Sandbox != nil && !r.NoSandbox
}

// RunsGranted is false where a command: entry adds nothing, since the CLI confines every command.
func (r Request) RunsGranted() bool {
	own := r.Traits().Sandbox
	return own == nil || own.Grants
}
