package agent

import (
	"slices"
	"strings"

	"errand/core/message"
)

// Profile is an agent's name resolved to what runs.
type Profile struct {
	Name    string
	Command string
	Args    []string // the template, split but not filled in
	Adapter Adapter
	Model   string
	Effort  string
	Remedy  message.Phrase // what to do when the program cannot be found
}

// Traits describes the profile's CLI.
func (p Profile) Traits() Traits {
	if p.Adapter == Plain {
		return Traits{Title: ProgramName(p.Command)}
	}
	return p.Adapter.Traits()
}

// ProgramName is the last part of a path, under any system's spelling.
func ProgramName(command string) string { return command[strings.LastIndexAny(command, `/\`)+1:] }

// Confined is false without an adapter, or if the profile's own arguments switch the CLI's
// permission checks off.
func (p Profile) Confined() bool {
	wide := p.Traits().Bypass
	return p.Adapter != Plain && !slices.ContainsFunc(p.Args, func(word string) bool {
		_, value, _ := strings.Cut(word, "=")
		return strings.HasPrefix(word, "--dangerously-") || slices.Contains(wide, word) || slices.Contains(wide, value)
	})
}
