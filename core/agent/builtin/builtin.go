// Package builtin lists the CLIs that have an adapter. Nothing else names one.
package builtin

import (
	"slices"
	"strings"

	"errand/core/agent"
	"errand/core/agent/claude"
	"errand/core/agent/codex"
	"errand/core/agent/gemini"
	"errand/core/agent/opencode"
	"errand/core/sandbox"
)

// All are the adapters, in order of preference.
var All = []agent.Adapter{
	claude.Adapter{},
	codex.Adapter{},
	gemini.Adapter{},
	opencode.Adapter{},
}

// Names are those of All.
func Names() []string { return each(func(t agent.Traits) string { return t.Name }) }

// Files says where each keeps its secrets. A run of one must not see those of another.
func Files() []sandbox.AgentFiles {
	return each(func(t agent.Traits) sandbox.AgentFiles { return t.Files })
}

// Config are the names of the files and folders by which a project sets up any of them.
func Config() []string {
	return slices.Concat(each(func(t agent.Traits) []string { return append([]string{"." + t.Name}, t.Config...) })...)
}

// Instructions are the names of the Markdown files that instruct any of them, less the ending.
func Instructions() []string {
	own := each(func(t agent.Traits) string { return t.Instructions })
	return append(slices.DeleteFunc(own, func(name string) bool { return name == "" }), "AGENTS")
}

func each[T any](part func(agent.Traits) T) (parts []T) {
	for _, adapter := range All {
		parts = append(parts, part(adapter.Traits()))
	}
	return parts
}

// Named gives agent.Plain for a name that no adapter has.
func Named(name string) agent.Adapter {
	for _, adapter := range All {
		if adapter.Traits().Name == name {
			return adapter
		}
	}
	return agent.Plain
}

// ForProgram knows a CLI by its program's name, under any system's spelling.
func ForProgram(command string) agent.Adapter {
	name := strings.ToLower(agent.ProgramName(command))
	for _, suffix := range []string{".exe", ".cmd", ".bat"} {
		name = strings.TrimSuffix(name, suffix)
	}
	return Named(name)
}
