// Package agent is what all coding-agent CLIs have in common: the request for a round, the events
// that come back, and the interface behind which each CLI has a folder of its own.
package agent

import (
	"errand/core/message"
	"errand/core/sandbox"
)

// Adapter is all that Errand knows of one CLI. Package builtin lists them.
type Adapter interface {
	Traits() Traits
	// Fit adds to a round's sandbox what this CLI calls for, or refuses to start it there.
	Fit(r Request, box *sandbox.Sandbox) error
	// Invoke gives every flag each time, because the CLIs forget most of them when they resume.
	Invoke(r Request, call *Invocation)
	// Dialect starts to read one round's output.
	Dialect() Dialect
}

// Dialect turns one CLI's output into calls on a Reader.
type Dialect interface {
	Stdout(r *Reader, line []byte)
	Stderr(r *Reader, line string)
	End(r *Reader)
}

// Listener is the Adapter of a CLI that can take more messages while it works. Its Dialect
// adds each one's id to Reader.Heard once the CLI has taken it.
type Listener interface {
	// Input is a message as the CLI reads it. The prompt has the id 0.
	Input(id int64, text string) string
}

// Journaler is the Dialect of a CLI that has a Traits.Journal.
type Journaler interface {
	Journal(r *Reader, line []byte)
}

// Traits is what a CLI can do and enforce. The zero value of each is the cautious one.
type Traits struct {
	Name          string // of the agent, and of its program
	Title         string
	Install       string         // the command that installs it
	SignInCommand string         // and the one that signs in
	SignIn        message.Phrase // what to do when it is not signed in
	Version       Version

	Cost      bool // it reports dollars
	Tokens    bool
	Interrupt bool // it reports a round's cost only if that is ended by an interrupt
	// ShowsRetries is true if it tells of each wait for a rate limit, where others may fall silent for hours.
	ShowsRetries bool
	// Journal is a pattern, below its home, for the file in which it records the session {{session}}.
	Journal string

	SystemPrompt bool     // it takes Request.Rules apart from the prompt
	Guidance     []string // the files of a trusted folder that it passes to the model itself; a name that ends in / is a folder of them
	Skills       []string // the folders of skills that it reads only in a trusted folder, and that the rules must list otherwise
	Commands     Commands
	// Config are the names of the files and folders by which a project sets it up, beside the folder .NAME.
	Config []string
	// Instructions is its own name for AGENTS.md, less the ending.
	Instructions string

	Hosts         bool     // it can keep a run to certain hosts
	WebByHost     bool     // and its web tools too
	ReadOnlyPaths bool     // it can write to an allowed path under read-only access
	Bypass        []string // the arguments that switch its permission checks off
	Files         sandbox.AgentFiles
	Sandbox       *Sandbox // nil without an adapter
}

// Sandbox describes how a CLI's commands are confined.
type Sandbox struct {
	// Borrowed is true if it has no sandbox of its own, and passes its commands to Request.Shell.
	Borrowed bool
	// Bundled is true if it brings its own programs. If not, it needs the system's, and on Linux those in Needs too.
	Bundled bool
	Needs   []string
	Nests   bool // on Linux it makes a second user namespace inside bubblewrap's

	Grants       bool // a granted command runs outside it
	ChecksPaths  bool // it refuses outright a command that names a hidden file
	OwnLocalhost bool // even with the network
	Flat         bool // it cannot make a part of a hidden folder readable

	// The placeholders that it may leave in a working folder and in a git folder, each list parted by spaces.
	Litter, GitLitter string
	// Devices are names in a working folder that it fills with a device, if they are free.
	Devices string
	// IgnoreLitter is true if git must be told to ignore the placeholders.
	IgnoreLitter bool
}
