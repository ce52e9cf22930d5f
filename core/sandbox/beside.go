package sandbox

import (
	"cmp"
	"context"
	"encoding/json"
	"maps"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"errand/core/host"
	"errand/core/lazy"
	"errand/core/message"
	"errand/core/task"
)

// Role is why a CLI starts one of the user's programs outside its sandbox.
type Role = string

// The roles.
const (
	Server Role = "server" // an MCP server, which needs the user's secrets and network
	Hook   Role = "hook"   // it is there to act on the folder
	Helper Role = "helper" // it gives a key or sends a notice, and has no use for the folder
)

// Beside keeps the programs that a CLI starts by itself from running the agent's code with the
// user's rights. The CLI is made to start each through this program, which reads Beside from a file.
type Beside struct {
	Folder    string   // the run's
	Writable  []string // what the run can write
	Code      []string // those of them that hold the agent's code, and not all of the user's too
	Elsewhere string   // a folder with nothing of the run's in it or above it

	Confine  []string // empty if nothing can
	Inner    map[string]string
	Withheld []string
	Passed   []string // variables that commands get, though they may look like secrets

	file string
	view View
	env  []string
}

// Beside gives nil where the user's programs start as they are: with full access, in a trusted
// folder, and on Windows. round is a folder of Errand's own that goes with the run.
func (s *Sandbox) Beside(ctx context.Context, round string) (*Beside, error) {
	if s.Trust || s.Level == task.Full || runtime.GOOS == "windows" {
		return nil, nil
	}
	b := &Beside{
		Folder: s.Folder, Writable: s.Writable(), Code: s.agentsCode(), Elsewhere: s.View.Resolve(filepath.Join(round, "elsewhere")),
		Confine: s.confine(ctx, s.View, s.OuterEnv(), !s.Network), Inner: s.Inner, Withheld: s.Withheld,
		Passed: slices.AppendSeq(s.grounds.Spec.Granted("env"), maps.Keys(s.grounds.Spec.Env)),
		file:   private(s.Cache, "beside.json"), view: s.View, env: s.OuterEnv(),
	}
	if Inside(b.Elsewhere, b.Writable...) {
		b.Elsewhere = "/"
	}
	data, _ := json.Marshal(b) // only text and lists of it
	if err := cmp.Or(os.WriteFile(b.file, data, 0o600), os.WriteFile(b.npxShell(), []byte(npxShell), 0o700)); err != nil {
		return nil, message.Error("sandbox.cache-not-ready", err)
	}
	return b, nil
}

// Start gives the command line that starts argv in the given role.
func (b *Beside) Start(role Role, argv ...string) []string {
	return helper("beside", append([]string{b.file, role}, argv...)...)
}

// Line is Start for a CLI that takes a shell line.
func (b *Beside) Line(role Role, argv ...string) string {
	return quoteAll(b.Start(role, argv...))
}

// MayRunAgentsCode is for a program that the CLI cannot be made to start by Start.
func (b *Beside) MayRunAgentsCode(argv []string, variables ...string) bool {
	at := start{Beside: b, here: b.Folder, env: host.Setenv(b.env, variables...)}
	return at.namesCode(argv) || at.loadsFromHere(argv)
}

// start is one program's start: where the CLI put it, and with what.
type start struct {
	*Beside
	here string
	env  []string
}

func (s start) search(here string) *codeSearch {
	box := &Sandbox{Policy: Policy{Folder: s.Folder}, View: s.view, user: user{env: s.env}}
	return &codeSearch{Sandbox: box, folders: s.Code, here: here}
}

// loadsFromHere is true of a program that may find code in the folder that it starts in.
func (s start) loadsFromHere(argv []string) bool {
	c := s.search(s.here)
	c.folders, c.followed = append(slices.Clip(s.Code), s.here), map[string]bool{}
	c.command(argv)
	// One that is not known may be there to start another.
	for i := 1; i < len(argv) && !among(interpreters, programName(argv[0])); i++ {
		if words := strings.Fields(argv[i]); len(words) > 0 && isLauncher(words[0]) {
			c.command(append(words, argv[i+1:]...))
		}
	}
	return Inside(s.view.Resolve(s.here), s.Writable...) && (c.found || among(fetchers, programName(argv[0])))
}

// relativePath is a word that can only be a path from the working folder, or a mount of one.
var relativePath = lazy.Regexp(`^\.\.?(?:[/:]|$)`)

// namesCode is true of a command line that points at something of the agent's other than as data to
// work on: its program, any file, or a folder that a launcher is to run from.
func (s start) namesCode(argv []string) bool {
	c := s.search(s.here)
	pathOf := func(word string) string {
		if _, value, joined := strings.Cut(word, "="); joined {
			word = value
		}
		if word = strings.TrimPrefix(word, "file://"); (filepath.IsAbs(word) || relativePath().MatchString(word)) && c.inside(c.absolute(word)) {
			return c.absolute(word)
		}
		return ""
	}
	if program, err := host.LookPath(argv[0], s.view.Real(s.here), s.env); err == nil && c.inside(program) || strings.Contains(argv[0], "/") && c.inside(c.absolute(argv[0])) {
		return true
	}
	launching := false // the words are still a launcher's own
	for i, word := range slices.Concat(argv, strings.Fields(host.Getenv(s.env, "NODE_OPTIONS"))) {
		if path := pathOf(word); path != "" {
			if info, err := os.Stat(s.view.Real(path)); launching || i >= len(argv) || err == nil && !info.IsDir() {
				return true
			}
		}
		switch {
		case i >= len(argv), strings.HasPrefix(word, "-"), among("run exec dlx x tool", word):
		case isLauncher(word):
			launching = true
		case launching && strings.HasSuffix(argv[i-1], "c") && strings.HasPrefix(argv[i-1], "-"): // a shell's line
			far := s.search(s.Elsewhere)
			far.line(word)
			return far.found
		case i > 0 && (!strings.HasPrefix(argv[i-1], "-") || strings.Contains(argv[i-1], "=") || among("-y --yes -m -u -q --quiet --", argv[i-1])):
			launching = false // else it may be a flag's value
		}
	}
	return false
}

// fetchers are launchers that install what they run apart from the folder.
const fetchers = "uvx pipx"

func isLauncher(word string) bool {
	name := programName(word)
	return name != "." && (among(runners, name) || among(interpreters, name) || among(fetchers, name))
}

// Many servers take their working folder for the project. The three usual launchers can find their
// code from elsewhere, and go to that folder only then. This variable names it.
const folderVariable = "ERRAND_SERVER_FOLDER"

// npx finds its program, and has this shell start it.
const npxShell = `#!/bin/sh
[ "$npm_lifecycle_event" != npx ] || cd "$` + folderVariable + `" || exit
exec /bin/sh "$@"
`

func (b *Beside) npxShell() string { return filepath.Join(filepath.Dir(b.file), "npx-shell") }
