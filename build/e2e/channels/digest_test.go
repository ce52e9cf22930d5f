//go:build linux

package channels

import (
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"errand/build/e2e/assert"
	"errand/build/e2e/rig"
	"errand/core/power"
	"errand/core/store"
	"errand/core/task"
)

// hoursAhead is a time of day that the test will not reach.
func hoursAhead(n int) string {
	return time.Now().UTC().Add(time.Duration(n) * time.Hour).Format("15:04")
}

// oversleep ends the app, and starts it as if the digest's time had passed two days ago.
func oversleep(a *rig.App, lost ...power.Loss) {
	a.T.Helper()
	a.Kill()
	db, err := store.Open(a.Home)
	if err == nil {
		err = db.Update(func(tx *store.Tx) error {
			tx.ReschedulePending(store.ToDigest+"morning", task.At(time.Now().Add(-48*time.Hour)))
			if len(lost) > 0 {
				tx.Save("sleep", lost)
			}
			return nil
		})
		_ = db.Close()
	}
	if err != nil {
		a.T.Fatal(err)
	}
	a.Start()
}

func TestEachResultIsInOneDigest(t *testing.T) {
	a := serve(t)
	web, got := webServer(t, nil)
	a.Set("channels.morning.url", web+"/"+secret, "channels.morning.digest", hoursAhead(6))
	shop := filepath.Dir(a.Write("shop/file", ""))
	git := exec.Command("sh", "-ec", "git config --global user.name User; git config --global user.email user@localhost; git init -qb main; git add .; git commit -qm Start")
	git.Dir, git.Env = shop, a.Env
	if out, err := git.CombinedOutput(); err != nil {
		t.Fatal(err, string(out))
	}
	a.Add(task.Patch{"name": "edit", "command": "touch new", "workdir": shop, "worktree": true, "notify": "always"})
	a.Wait("edit")
	run(a, "broken", "false")
	run(a, "private", "true", "notify", "never")
	a.Set("channels.morning.digest", hoursAhead(7))
	if s := state(a, "morning"); s.Held != 2 || s.Waiting+len(got.all()) != 0 {
		t.Fatalf("%+v, %q", s, got.all())
	}

	woke := task.At(time.Now())
	oversleep(a, power.Loss{From: woke.Add(-time.Hour), To: woke, Cause: "unplugged"})
	assert.Has(t, got.await(t, 1)[0], "Errand digest: 2 results, 1 for you to look at\n1 result waits for review.\nWork lost 1 h 0 min to sleep",
		"leave it plugged in.\n- broken: failed", "\n- edit: done")
	drained(a, "morning")
	oversleep(a)

	run(a, "later", "true")
	a.Write(".errand/inbox/bad.md", "---\ncorn: x\n---\nWork\n")
	assert.Has(t, got.await(t, 2)[1], "bad.md: not accepted") // a notice does not wait
	a.Set("channels.morning.digest", nil)
	assert.Has(t, got.await(t, 3)[2], "Errand digest: 1 result\n1 result waits for review.\n- later: done") // and the sleep is not named again
	if drained(a, "morning"); len(got.all()) != 3 || strings.Contains(strings.Join(got.all(), ""), "private") {
		t.Errorf("%q", got.all())
	}
}
