//go:build linux

// Package results tests how a run's end reaches the user.
package results

import (
	"encoding/json"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"errand/build/e2e/rig"
	"errand/core/ops"
	"errand/core/task"
)

func TestADenialShowsWhereverTheResultDoes(t *testing.T) {
	const denied = "deny Write /etc/motd\n"
	for name, c := range map[string]struct {
		script string
		flags  []string
		shows  bool
	}{
		"done":     {denied + "done", nil, true},
		"nothing":  {denied + "say STATUS: nothing", []string{"--every", "1h"}, true},
		"verified": {denied + "done", []string{"--check", "true"}, false},
		"clean":    {"done", nil, false},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			a := rig.Serve(t)
			calls := make(chan bool, 1)
			receiver := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
				var body struct{ Denied bool }
				_ = json.NewDecoder(r.Body).Decode(&body)
				calls <- body.Denied
			}))
			defer receiver.Close()
			a.Write("fake-agent.script", c.script)
			a.OK(append([]string{"add", "--name", "job", "--agent", "claude", "--paused", "--notify", "failure", "--webhook", receiver.URL, "Work"}, c.flags...)...)
			a.OK("run", "job")
			if run := rig.Do(a, ops.RunWait, ops.RunRef{Name: "job"}); run.State != task.Done {
				t.Fatalf("%+v", run)
			}
			for _, args := range [][]string{{"status"}, {"digest", "--peek"}, {"ls"}, {"runs"}, {"wait", "job"}, {"show", "job"}} {
				if out := a.OK(args...); strings.Contains(out, "denied") != c.shows {
					t.Errorf("errand %s:\n%s", args[0], out)
				}
			}
			if out := a.OK("wait", "job"); strings.Contains(out, "done: denied") != c.shows {
				t.Errorf("errand wait:\n%s", out)
			}
			if out := a.OK("report", "job"); strings.Contains(out, "Done, but something was denied") != c.shows {
				t.Errorf("errand report:\n%s", out)
			}
			if digest := rig.Do(a, ops.AppDigest, ops.DigestQuery{}); (len(digest.NeedsYou) == 1) != c.shows || <-calls != c.shows {
				t.Errorf("the digest or the webhook is wrong: %+v", digest)
			}
		})
	}
}
