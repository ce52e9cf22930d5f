package agent

import (
	"maps"
	"slices"
	"strings"

	"errand/core/message"
)

// Hooks are a user's or a plugin's commands by event, in the form that several CLIs share.
type Hooks map[string][]struct {
	Hooks []struct {
		Command string
		Args    *[]string // if given, Command is a program and no shell line
	}
}

// HookSet is the hooks of one file, with the variables that they get.
type HookSet struct {
	Hooks     Hooks
	Variables []string `json:"-"`
}

func (s HookSet) expand(word string) string {
	for _, entry := range s.Variables {
		name, value, _ := strings.Cut(entry, "=")
		word = strings.ReplaceAll(word, "${"+name+"}", value)
	}
	return word
}

// MustDropHooks is for hooks that the CLI cannot be made to start through Request.Beside: all of
// them, or all but the shell lines. If one may run the agent's code, the CLI must switch hooks off.
// That would also lose those that guard its tools, so where there are any the round is refused.
func (c *Invocation) MustDropHooks(r Request, sets []HookSet, linesAreSafe bool) bool {
	unsafe, guards := "", false
	for _, set := range sets {
		for _, event := range slices.Sorted(maps.Keys(set.Hooks)) {
			for _, group := range set.Hooks[event] {
				for _, hook := range group.Hooks {
					guards = guards || event == "PreToolUse" || event == "PermissionRequest"
					argv := []string{"/bin/sh", "-c", hook.Command}
					if hook.Args != nil {
						argv = append([]string{hook.Command}, *hook.Args...)
						for i := range argv {
							argv[i] = set.expand(argv[i])
						}
					} else if linesAreSafe {
						continue
					}
					if hook.Command != "" && r.Beside.MayRunAgentsCode(argv, set.Variables...) {
						unsafe = Head(hook.Command, 100)
					}
				}
			}
		}
	}
	if unsafe != "" && guards {
		c.Refusal = message.Error("agent.unsafe-hook", r.Traits().Title, unsafe)
	} else if unsafe != "" {
		c.Note("agent.hooks-off", r.Traits().Title, unsafe)
	}
	return unsafe != ""
}
