//go:build linux

package board

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"errand/build/e2e/desk"
	mock "errand/build/e2e/mockmodel"
	"errand/build/e2e/rig"
	"errand/core/ops"
	"errand/core/task"
)

// worker is a task for the real Claude Code, whose model runs one shell line, and another when it is replied to.
func worker(t *testing.T, app *rig.App, name, first, second string) task.Patch {
	cli := mock.Start(t, mock.Shell(first), mock.Done("Did it."), mock.Shell(second), mock.Done("Mended it.")).CLI(t, "claude")
	app.Set("agents.claude.command", cli.Path)
	return task.Patch{"name": name, "prompt": "Work on " + name, "agent": "claude", "maxAttempts": 1, "env": cli.EnvMap()}
}

func TestTwentyResultsLandOnAMainThatHasMoved(t *testing.T) {
	t.Parallel()
	d := desk.Start(t, desk.Options{NoPanel: true, NoNotifications: true})
	app := d.NewApp()
	app.Launch()
	u := &user{app.Page(), t, app, d}
	const check = `! grep -rq '^<<<<<<<' notes && test "$(cat ports/* | sort | uniq -d)" = ""`
	app.Write("shop/ports/web", "80\n")
	shop := repository(app.App, "shop", "notes/greeting", "hello\n")
	shell(app.App, shop, "git branch -M main; git config user.name test; git config user.email test@example.com")

	var names []string
	for n := range 20 {
		name := fmt.Sprint("job-", n)
		first, second := "echo done >notes/"+name, "true"
		switch n {
		case 3:
			first, second = "echo good morning >notes/greeting", "echo good morning, all >notes/greeting"
		case 6, 14:
			first, second = "echo 8080 >ports/"+name, "echo 9090 >ports/"+name
		}
		names = append(names, app.Add(with(worker(t, app.App, name, first, second), "workdir", shop, "worktree", true, "check", check)).Name)
	}
	for _, name := range names {
		if run := app.Wait(name); run.Reason != task.ReasonVerified {
			t.Fatalf("%s: %s %s", name, run.State, run.Message)
		}
	}
	shell(app.App, shop, "echo hello, all >notes/greeting; git commit -qam 'Greet everyone'")
	waiting := func() []ops.Result { return rig.Do(app.App, ops.ReviewList, ops.None{}).Results }

	// Each is seen before its key is pressed, and no key waits for a landing.
	began := time.Now()
	u.Keys("r")
	u.sees("total", "20")
	for _, result := range waiting() {
		u.Find(fmt.Sprintf(`%s[data-run="%d"] .line.added`, desk.ID("result"), result.Run))
		u.Keys("M")
	}
	u.shoot("twenty")
	u.sees("tally", "18 merged · 2 held up")
	u.outcome("job-3", "sent-back")
	u.until("both to be back from their agents", func() bool {
		return !slices.ContainsFunc(waiting(), func(r ops.Result) bool { return r.Stage != "waiting" || !r.Revised })
	})
	u.Until(`document.querySelectorAll(".results [data-stage=waiting]").length == 2`)
	u.shoot("twenty-back")
	u.Keys("MM")
	u.sees("tally", "20 merged")
	u.sees("empty", "Nothing waits")
	t.Log("twenty results landed in", time.Since(began).Round(time.Millisecond))

	got := shell(app.App, shop, check+" || echo red; git status --short; git rev-list --count main; git rev-list --merges main; git branch --format='%(refname:short)'; cat notes/greeting; sort ports/*")
	if want := "22|main|good morning, all|80|8080|9090"; strings.ReplaceAll(got, "\n", "|") != want {
		t.Errorf("the checkout has %q, want %q", got, want)
	}
}
