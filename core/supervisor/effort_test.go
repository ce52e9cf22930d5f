package supervisor

import (
	"testing"
	"time"
)

func TestWhatCountsAsWork(t *testing.T) {
	cli, command, another := process{PID: 1}, process{PID: 2}, process{PID: 3}
	type tree = map[process]usage
	for name, c := range map[string]struct {
		after  tree
		relays bool
		want   bool
	}{
		"nothing":                      {tree{cli: {isJob: true}, command: {}}, true, false},
		"a command computes":           {tree{cli: {isJob: true}, command: {cpu: time.Second}}, true, true},
		"a command idles":              {tree{cli: {isJob: true}, command: {cpu: 20 * time.Millisecond}}, true, false},
		"a command prints":             {tree{cli: {isJob: true}, command: {written: 1}}, true, true},
		"a new process":                {tree{cli: {isJob: true}, command: {}, another: {}}, true, true},
		"commands came and went":       {tree{cli: {isJob: true, children: time.Second}}, true, true},
		"the CLI spins and logs":       {tree{cli: {isJob: true, cpu: 9 * time.Second, written: 99}, command: {}}, true, false},
		"a plain program does its own": {tree{cli: {isJob: true, cpu: 9 * time.Second}}, false, true},
	} {
		var e effort
		if e.advance(tree{cli: {isJob: true}, command: {}}, time.Second, c.relays) {
			t.Errorf("%s: the first look found work", name)
		}
		if got := e.advance(c.after, 11*time.Second, c.relays); got != c.want {
			t.Errorf("%s: work is %t", name, got)
		}
	}
}
