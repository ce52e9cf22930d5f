package task

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"sync"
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
	hostName     = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^(\*\.[\w-]+\.)?[\w-]+(\.[\w-]+)*$`) })
	variableName = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^[^\s=*$]+$`) })
)

// IsHost is true of a host's name or IPv4 address, and of *.DOMAIN.
func IsHost(name string) bool { return len(name) <= 253 && hostName().MatchString(name) }

func checkGrant(entry string) error {
	kind, what, _ := strings.Cut(entry, ":")
	switch what = strings.TrimSpace(what); {
	case entry == AllowUnconfined:
	case what == "" || !slices.Contains([]string{"command", "path", "tool", "host", "env"}, kind):
		return fmt.Errorf("%.40q is not command:PREFIX, path:FOLDER, host:NAME, env:NAME, tool:NAME or %s", entry, AllowUnconfined)
	case kind == "host" && !IsHost(what):
		return fmt.Errorf("%.60q is not a host; give a name alone, such as example.com or *.example.com", what)
	case kind == "env" && !variableName().MatchString(what):
		name, _, _ := strings.Cut(what, "=") // the rest may be the secret itself
		return fmt.Errorf("env: takes one variable's name, with no value, pattern or $ (%.40q)", name)
	}
	return nil
}
