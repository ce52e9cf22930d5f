package task

import (
	"fmt"
	"strings"
	"testing"
)

func TestEntriesOfAllow(t *testing.T) {
	for valid, entries := range map[bool][]string{
		true:  {"host:example.com", "host:*.example.com", "host:127.0.0.1", "env:NPM_TOKEN", "path:~/.aws", AllowUnconfined},
		false: {"host:*", "host:*.com", "host:https://example.com", "host:example.com:443", "host:a,b", "host:", "env:A=hunter", "env:AWS_*", "env:$A", "check:yes", "network"},
	} {
		for _, entry := range entries {
			if err := (&Spec{Allow: []string{entry}}).ValidateFields(); (err == nil) != valid || strings.Contains(fmt.Sprint(err), "hunter") {
				t.Errorf("%s: %v", entry, err)
			}
		}
	}
}
