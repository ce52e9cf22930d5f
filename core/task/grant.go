package task

import (
	"slices"
	"strings"

	"errand/core/lazy"
	"errand/core/message"
)

// AllowUnconfined is the entry that lets an agent's check run where nothing can confine it.
const AllowUnconfined = "check:unconfined"

// Granted gives the values of the allow field's entries of one kind.
func (s *Spec) Granted(kind string) (values []string) {
	for _, entry := range s.Allow {
		if value, ok := strings.CutPrefix(entry, kind+":"); ok {
			values = append(values, strings.TrimSpace(value))
		}
	}
	return values
}

var (
	hostName     = lazy.Regexp(`^(\*\.[\w-]+\.)?[\w-]+(\.[\w-]+)*$`)
	variableName = lazy.Regexp(`^[^\s=*$]+$`)
)

// IsHost is true of a host's name or IPv4 address, and of *.DOMAIN.
func IsHost(name string) bool { return len(name) <= 253 && hostName().MatchString(name) }

func checkGrant(entry string) error {
	kind, what, _ := strings.Cut(entry, ":")
	switch what = strings.TrimSpace(what); {
	case entry == AllowUnconfined:
	case what == "" || !slices.Contains([]string{"command", "path", "tool", "host", "env"}, kind):
		return message.Error("task.bad-grant", message.Quote(entry, 40), AllowUnconfined)
	case kind == "host" && !IsHost(what):
		return message.Error("task.bad-host", message.Quote(what, 60))
	case kind == "env" && !variableName().MatchString(what):
		name, _, _ := strings.Cut(what, "=") // the rest may be the secret itself
		return message.Error("task.bad-env-grant", message.Quote(name, 40))
	}
	return nil
}
