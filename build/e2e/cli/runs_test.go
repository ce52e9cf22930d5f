package cli_test

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"errand/build/e2e/rig"
	"errand/core/ops"
	"errand/core/task"
)

func TestJSONHasTheDocumentedShapes(t *testing.T) {
	s := serve(t)
	s.OK("add", "--name", "job", "--cron", "0 0 1 1 *", "--", "true")
	same(t, get[[]object](s, "runs", "job"), []object{})
	fresh := get[object](s, "show", "job")
	if last, there := fresh["lastRun"]; !there || last != nil || fresh["paused"] != false || fresh["archived"] != false || fresh["cron"] != "0 0 1 1 *" {
		t.Errorf("show gave %v", fresh)
	}
	s.OK("run", "job", "--wait")
	second := get[object](s, "run", "job", "--wait")

	runs := get[[]object](s, "runs", "job")
	same(t, []any{len(runs), runs[0]["id"], runs[0]["trigger"], runs[0]["exitCode"]}, []any{2, second["id"], "manual", 0})
	for key := range strings.FieldsSeq("id state reason message trigger scheduledFor startedAt endedAt waitUntil exitCode attempts rounds unblocks sessionId costUsd tokens") {
		if _, there := runs[0][key]; !there {
			t.Errorf("a run has no %s", key)
		}
	}
	listed := get[[]object](s, "ls")[0]
	same(t, listed["lastRun"], runs[0])
	for _, at := range []any{listed["nextRunAt"], runs[0]["startedAt"]} {
		if !regexp.MustCompile(`^\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d\.\d+Z$`).MatchString(fmt.Sprint(at)) {
			t.Errorf("%v is not RFC 3339 with a fraction", at)
		}
	}
	s.expect(0, `^RUN +STATE .*\n2 +done .*newest 1 of 2`, "runs", "job", "-n", "1")
	s.expect(0, `no such runs`, "runs", "--state", "failed")
}

func TestWaitExitsZeroOnlyIfDone(t *testing.T) {
	s := serve(t)
	s.OK("add", "--name", "bad", "--shell", "echo oops >&2; exit 7")
	s.expect(1, `^bad failed: exit .*7`, "wait", "bad")
	same(t, decode[task.Run](t, s.expect(1, ``, "wait", "bad", "--json").Stdout).ExitCode, 7)

	s.OK("add", "--name", "slow", "--shell", gated)
	s.WaitFor("slow", task.Running, "")
	s.expect(1, `not ended after`, "wait", "slow", "--timeout", "50ms")
	s.expect(1, `running already`, "run", "slow")
	same(t, get[task.Task](s, "stop", "slow").LastRun.State, task.Stopped)
	s.expect(1, `stopped: user`, "wait", "slow")
	s.expect(1, `did you mean slow\?`, "wait", "slwo")

	s.OK("add", "--name", "soon", "--at", "in 1s", "--", "true")
	s.expect(0, `soon done`, "wait", "soon")
}

func TestLogs(t *testing.T) {
	s := serve(t)
	s.OK("add", "--name", "long", "--shell", `seq 100000; printf '\033[31m日报\033[0m'`)
	first := get[task.Run](s, "wait", "long")
	var want strings.Builder
	for n := range 100000 {
		fmt.Fprintln(&want, n+1)
	}
	want.WriteString("\x1b[31m日报\x1b[0m")
	if s.OK("logs", "long") != want.String() || s.OK("logs", "-f", "long") != want.String() {
		t.Error("the output did not come back as it was printed")
	}
	var pieces strings.Builder
	for line := range strings.Lines(s.OK("logs", "long", "--json")) {
		pieces.WriteString(decode[ops.LogChunk](t, line).Text)
	}
	same(t, pieces.Len(), want.Len())

	s.OK("edit", "long", "--", "echo", "new")
	s.expect(0, `^new\nlong done`, "run", "long", "--follow")
	same(t, s.OK("logs", "long", "--run", fmt.Sprint(first.ID), "--tail", "2"), "100000\n\x1b[31m日报\x1b[0m")
}

func TestReportReplyAndDigest(t *testing.T) {
	s := serve(t)
	s.Write("fake-agent.script", "deny Bash npm install\nusage 0.25 900\nsay \x1b]0;owned\aNo npm.\\nSTATUS: blocked: no npm\n---\ndone\n")
	s.OK("add", "--name", "job", "--max-attempts", "1", "--max-unblocks", "0", "Install it")
	s.expect(1, `failed: blocked .*\$0\.25`, "wait", "job")
	s.expect(0, `^1 run since .*\$0\.25.*Needs you\n  job +failed: blocked`, "digest", "--peek")

	same(t, get[ops.RunDetail](s, "report", "job").Unread, true)
	s.expect(0, `␛\]0;owned␇No npm.*errand reply job --allow 'command:npm install'`, "report", "job")
	same(t, get[[]object](s, "runs", "--unread"), []object{})
	s.expect(0, `> Bash npm install\ndenied Bash`, "logs", "job", "--transcript")

	session := s.Runs("job")[0].SessionID
	replied := get[task.Run](s, "reply", "job", "--allow", "command:npm install", "--always", "--wait")
	same(t, []any{replied.Trigger, replied.SessionID, s.Task("job").Allow}, []any{"reply", session, []string{"command:npm install"}})
	s.expect(0, `^Started job|^Queued job`, "reply", "job", "Thanks")
	s.OK("wait", "job")
	s.expect(0, `Done\n  job +done +2 runs`, "digest")
	s.expect(0, `^No run has ended`, "digest")
	same(t, get[ops.Digest](s, "digest", "--since", "1h").Done[0].Count, 2)
}

func TestQueueSaysWhatIsNextAndWhy(t *testing.T) {
	s := serve(t)
	s.Set("dispatch", false)
	s.OK("add", "--name", "low", "--priority", "1", "--", "true")
	s.OK("add", "--name", "high", "--priority", "9", "--", "true")
	s.expect(0, `2 waiting.*1 +high +530 = 500\+30\+0 .*held.*2 +low +130`, "queue")
	same(t, get[ops.Queue](s, "queue").Waiting[0].Run.Task, "high")
}

func TestDiff(t *testing.T) {
	s := serve(t)
	s.Write("repo/a.txt", "old\n")
	git := exec.Command("sh", "-c", "git init -q && git add . && git -c user.name=t -c user.email=t@example.com commit -qm first")
	git.Dir, git.Env = s.User+"/repo", s.Env
	if out, err := git.CombinedOutput(); err != nil {
		t.Fatalf("%v: %s", err, out)
	}
	s.OK("add", "--name", "edit", "--workdir", "repo", "--worktree", "--shell", "echo new > a.txt")
	s.OK("add", "--name", "plain", "--", "true")
	s.OK("wait", "edit")
	s.OK("wait", "plain")
	s.expect(0, `^diff --git .*\n-old\n\+new\n$`, "diff", "edit")
	s.expect(0, `\+1 +-1 +a.txt`, "diff", "edit", "--stat")
	s.expect(0, `had no worktree`, "diff", "plain")
}

func TestATailMayBeLongerThanOneCallGives(t *testing.T) {
	s := serve(t)
	s.OK("add", "--name", "long", "--", "seq", "-f", "%0999.0f", "6000")
	s.OK("wait", "long")
	whole := s.OK("logs", "long")
	for _, lines := range []int{0, 2, 4195, 5000, 7000} { // the 4195th begins before the last 4 MiB
		if got, want := s.OK("logs", "long", "--tail", fmt.Sprint(lines)), whole[1000*max(0, 6000-lines):]; got != want {
			t.Errorf("%d lines: got %d bytes, want %d", lines, len(got), len(want))
		}
	}
}

func TestStopWaitsForTheRunOfEveryItem(t *testing.T) {
	s := serve(t)
	dir := filepath.Dir(s.Write("shop/file", "text"))
	s.OK("add", "--name", "git", "--workdir", dir, "--shell", "git init -q && git -c user.name=U -c user.email=u@localhost commit -qm Start --allow-empty")
	s.OK("wait", "git")
	s.OK("add", "--name", "items", "--workdir", dir, "--worktree", "--each", "echo quick; echo slow", "--shell",
		`read item; [ $item = quick ] || trap 'sleep 0.7; exit' TERM; echo $item >>~/ready; while :; do sleep 0.05; done`)
	rig.Until(t, "both items", func() bool {
		ready, _ := os.ReadFile(filepath.Join(s.User, "ready"))
		return len(strings.Fields(string(ready))) == 2
	})
	s.expect(0, `^Stopped items`, "stop", "items")
	same(t, len(get[[]object](s, "runs", "items", "--state", "stopped")), 2)
}
