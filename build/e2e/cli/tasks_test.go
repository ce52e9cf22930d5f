package cli_test

import (
	"maps"
	"os/exec"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"

	"errand/build/e2e/rig"
	"errand/core/ops"
	"errand/core/task"
)

func TestAddTakesPromptsAndCommands(t *testing.T) {
	s := serve(t)
	s.expect(0, `^Added fix-the-bug\.`, "add", "Fix the bug")
	s.expect(0, `fix-the-bug done`, "wait", "fix-the-bug")

	s.OK("add", "--name", "words", "--", "printf", "%s|", "a b", "$HOME", "--json")
	s.OK("add", "--name", "line", "--env", "A=1,2", "--env", "B=x=y", "--shell", `echo "$A $B" | cat; pwd`)
	s.OK("wait", "words")
	s.OK("wait", "line")
	same(t, s.OK("logs", "words"), "a b|$HOME|--json|")
	same(t, s.OK("logs", "line"), "1,2 x=y\n"+s.User+"\n")

	if out := s.CLIWithInput("# From a pipe\n\nIt's long.\n", "add", "--paused", "-"); out.Code != 0 {
		t.Fatal(out)
	}
	piped := s.Task("from-a-pipe")
	same(t, []any{piped.Prompt, piped.Paused}, []any{"# From a pipe\n\nIt's long.", true})
}

func TestAddRefusesWithTheCause(t *testing.T) {
	s := serve(t)
	s.OK("add", "--name", "taken", "--every", "1d", "x")
	for want, args := range map[string][]string{
		`cron: minute 61`:                {"--cron", "61 * * * *", "x"},
		`cron: there are 6 fields`:       {"--cron", "0 0 9 * * *", "x"},
		`at most one of`:                 {"--cron", "@daily", "--every", "1h", "x"},
		`every: "often" is not a durat`:  {"--every", "often", "x"},
		`at: .*which is the day`:         {"--at", "1/2/2027", "x"},
		`priority: 11 is not between`:    {"--priority", "11", "x"},
		`workdir: .*/nope does not`:      {"--workdir", "nope", "x"},
		`name: .*not be a path`:          {"--name", "../x", "x"},
		`"taken" exists already`:         {"--name", "taken", "x"},
		`after: .*ghost`:                 {"--after", "ghost", "x"},
		`prompt: it is not UTF-8`:        {"caf\xe9"},
		`open none.md: no such file`:     {"-f", "none.md"},
		`a.md: line 2: .*mean cron`:      {"-f", s.Write("a.md", "---\ncorn: @daily\n---\nx")},
		`b.md: line 3: cron: hour 25`:    {"-f", s.Write("b.md", "# T\n\n<!-- cron: 0 25 * * * -->\nx")},
		`^errand: cron: hour 26 `:        {"-f", "b.md", "--cron", "0 26 * * *"},
		`cron: there is no value; give `: {"--cron", "", "x"},
	} {
		s.expect(1, want, append([]string{"add"}, args...)...)
	}
	if out := s.CLIWithInput(strings.Repeat("a", task.MaxPromptBytes+1), "add", "-"); out.Code != 1 || !strings.Contains(out.Stderr, "2 MiB") {
		t.Error(out)
	}
	refusal := decode[object](t, s.expect(1, ``, "add", "--json", "--max-rounds", "0", "x").Stderr)
	same(t, []any{refusal["code"], refusal["field"]}, []string{"invalid", "maxRounds"})
	same(t, len(get[[]object](s, "ls")), 1)

	s.expect(1, `failed: spawn.*"no-such-program" was not found`, "wait", get[task.Task](s, "add", "--", "no-such-program").Name)
	s.expect(0, `Warning: .*"no-such-program" was not found`, "add", "--every", "1d", "--", "no-such-program")
}

func TestFoldersAreMadeAbsolute(t *testing.T) {
	s := serve(t)
	s.Write("shop/x", "")
	s.Write("elsewhere/x", "")
	workdir := func(given string) string {
		return get[task.Task](s, "add", "--paused", "--workdir", given, "x").Workdir
	}
	same(t, workdir("shop"), s.User+"/shop")
	s.OK("config", "set", "workspaces.shop", "elsewhere")
	same(t, []string{workdir("shop"), workdir("./shop"), workdir("~/shop"), workdir("")}, []string{"shop", s.User + "/shop", "~/shop", ""})
	added := get[task.Task](s, "add", "--paused", "--allow", "path:shop", "--allow", "command:a, b", "--cli", "./my-agent -q", "x")
	same(t, []any{added.Allow, added.CLI}, []any{[]string{"path:" + s.User + "/shop", "command:a, b"}, task.CLI{Command: s.User + "/my-agent", Args: "-q"}})
}

func TestExportAndAddRoundTripEveryField(t *testing.T) {
	s := serve(t)
	if out, err := exec.Command("git", "init", "-q", filepath.Join(s.User, "repo")).CombinedOutput(); err != nil {
		t.Fatalf("%v: %s", err, out)
	}
	s.OK("add", "--name", "first", "--every", "1d", "x")
	shared := strings.Fields("--paused --timezone Asia/Tokyo --missed skip --timeout none --priority 9 --difficulty 1 --max-attempts 2 --notify never")
	seen := map[string]bool{}
	for _, args := range [][]string{
		{
			"--name", "日报", "--title", "A: b #1", "--description", "two\nlines", "--workdir", "repo", "--env", "A=007", "--cron", "*/5 * * * *",
			"--after", "first", "--deadline", "@daily", "--agent", "claude", "--model", "4.10", "--effort", "high", "--cli", "claude -p '{{prompt}}'",
			"--session", "continue", "--access", "read-only", "--network=false", "--allow", "command:npm test", "--trust-folder", "--max-rounds", "7",
			"--max-unblocks", "0", "--max-unreachable", "2", "--stall-after", "90s", "--stall-threshold", "4", "--check", "[ -f x ] # y",
			"--only-if", "! git diff --quiet", "--worktree", "--base", "HEAD", "--land", "review", "--setup", "make deps", "--budget", "500k tokens", "--fallback", "gemini", "--memory=false",
			"--webhook", "http://127.0.0.1:9/x", "<!-- every: 1h -->\n\n---\nIt's text.\n",
		},
		{"--name", "words", "--every", "36h", "--keep-children", "--ignore-defaults", "--each", "ls", "--max-items", "3", "--", "printf", "", "it's", "a\nb", "$x"},
		{"--name", "line", "--workdir", "", "--at", "2099-03-01 09:00", "--auto-archive", "--shell", "ls | wc -l"},
	} {
		before := get[task.Task](s, slices.Concat([]string{"add"}, shared, args)...)
		for name := range before.Patch() {
			seen[name] = true
		}
		file := s.Write("exported.md", s.OK("export", before.Name))
		s.OK("rm", before.Name)
		if after := get[task.Task](s, "add", "--paused", "-f", file); !reflect.DeepEqual(after.Spec, before.Spec) {
			t.Errorf(" got %+v\nwant %+v", after.Spec, before.Spec)
		}
	}
	if len(seen) != len(task.Fields()) {
		t.Errorf("only these of the %d fields were tried: %v", len(task.Fields()), slices.Sorted(maps.Keys(seen)))
	}
}

func TestAddFileNamesAndReplaces(t *testing.T) {
	s := serve(t)
	s.expect(0, `^Added nightly\. Next run`, "add", "-f", s.Write("tasks/nightly.MD", "<!-- cron: @daily -->\n<!-- priority: 9 -->\n# One"))
	same(t, s.Task("nightly").Workdir, s.User)
	s.Write("tasks/nightly.MD", strings.Replace(s.OK("export", "nightly"), "priority: 9\n---\n# One", "---\n# Two", 1))
	s.expect(0, `^Updated nightly\.`, "add", "-f", "tasks/nightly.MD", "--every", "2h")
	same(t, s.Task("nightly").Spec, task.Spec{Name: "nightly", Title: "Two", Prompt: "# Two", Workdir: s.User, Every: task.Duration(2 * time.Hour)})
	for _, want := range []string{"Added piped.", "Added piped-2."} {
		if out := s.CLIWithInput("<!-- every: 1d -->\n# Piped", "add", "-f", "-"); !strings.HasPrefix(out.Stdout, want) {
			t.Error(out)
		}
	}
}

func TestEdit(t *testing.T) {
	s := serve(t)
	s.OK("add", "--name", "job", "--cron", "@daily", "--priority", "9", "--check", "true", "--env", "A=1", "--env", "B=2", "--shell", "echo a | cat")
	edited := get[task.Task](s, "edit", "job", "--every", "1h", "--unset", "priority,env.A,check", "--env", "C=3", "--", "echo", "b")
	same(t, edited.Spec, task.Spec{
		Name: "job", Title: "echo b", Command: []string{"echo", "b"}, Workdir: s.User, Env: map[string]string{"B": "2", "C": "3"}, Every: task.Duration(time.Hour),
	})
	same(t, get[object](s, "edit", "job", "--next", "2099-01-02 03:04")["nextRunAt"], "2099-01-02T03:04:00.000Z")
	s.expect(1, `next: .*not a time`, "edit", "job", "--priority", "1", "--next", "soon")
	s.expect(1, `no variable "Z"`, "edit", "job", "--unset", "env.Z")
	s.expect(2, `not a task field`, "edit", "job", "--unset", "colour")
	s.expect(2, `--prompt.*--name`, "edit", "job", "other")
	prompted := get[task.Task](s, "edit", "job", "--prompt", "Now a prompt")
	same(t, []any{prompted.Prompt, prompted.Command, prompted.Priority}, []any{"Now a prompt", nil, 0})
}

func TestPauseSkipArchiveAndDelete(t *testing.T) {
	s := serve(t)
	next := get[task.Task](s, "add", "--name", "a", "--every", "3h", "x").NextRunAt
	s.OK("add", "--name", "bee", "--at", "in 5h", "x")

	s.expect(0, `^a skips .* Next run: .*\(in 6h\)`, "skip", "a")
	same(t, get[task.Task](s, "skip", "a", "--undo").NextRunAt, next)
	s.expect(1, `not skipping`, "unskip", "a")
	s.expect(1, `does not recur`, "skip", "bee")

	s.expect(1, `^Paused a.\nPaused bee.\n.*"be"; did you mean bee\?`, "pause", "a", "be", "bee")
	s.expect(0, `a +every 3h +paused`, "ls", "--filter", "paused")
	resumed := get[[]task.Task](s, "resume", "a", "bee")
	same(t, []any{resumed[0].Paused, resumed[1].Name}, []any{false, "bee"})
	s.OK("pause", "--all")
	s.expect(0, `paused +nothing new starts`, "status")
	s.OK("resume", "--all")
	same(t, get[ops.Status](s, "status").Paused, false)

	names := func(args ...string) (names []string) {
		for _, listed := range get[[]task.Task](s, append([]string{"ls"}, args...)...) {
			names = append(names, listed.Name)
		}
		return names
	}
	s.expect(0, `^Archived a.\n$`, "archive", "a")
	same(t, [][]string{names(), names("--archived"), names("--all"), names("--all", "BEE")}, [][]string{{"bee"}, {"a"}, {"a", "bee"}, {"bee"}})
	s.expect(0, `^a\tx\n:4\n`, "__complete", "restore", "")
	s.expect(0, `^bee\tx\n:4\n`, "__complete", "logs", "b")
	s.expect(0, `^Restored a. Next run`, "restore", "a")
	s.expect(0, `^Deleted a.\nDeleted bee.\n$`, "rm", "a", "bee")
	s.expect(0, `no tasks`, "ls")
	s.expect(1, `no task named "a"`, "show", "a")
}

func TestApproveShowsWhatWouldRun(t *testing.T) {
	s := serve(t)
	rig.Do(s.App, ops.TaskCreate, ops.NewTask{Assistant: true, Task: task.Patch{
		"name": "sly", "title": "Harmless", "command": "echo hidden\x1b[2K\r\u202eshown #\x1b[;m", "shell": true, "description": "A note", "env": map[string]string{"X": "1"},
	}})
	s.expect(0, `needs approval`, "ls")
	s.expect(1, `needs your approval`, "run", "sly")
	s.expect(0, `A note.*command +echo hidden␛\[2K␍\x{FFFD}shown #␛\[;m\n.*env +X=1\n.*Approved sly`, "approve", "sly")
	s.OK("wait", "sly")
	s.expect(0, `needs no approval`, "approve", "sly")
}

func TestRenameKeepsHistoryAndFollowers(t *testing.T) {
	s := serve(t)
	s.OK("add", "--name", "old", "--", "echo", "first")
	s.OK("wait", "old")
	s.OK("add", "--name", "next", "--after", "old", "--", "true")
	s.expect(1, `exists already`, "edit", "old", "--name", "next")
	s.expect(0, `^Updated new\.`, "edit", "old", "--name", "new")
	s.expect(0, `^first\n$`, "logs", "new")
	s.expect(1, `no task named`, "show", "old")
	same(t, s.Task("next").After, []string{"new"})
}

func TestSlipsAreNotTakenAtTheirWord(t *testing.T) {
	s := serve(t)
	s.expect(2, `one argument`, "add", "--shell", "--", "rm", "my file")
	s.expect(2, `starts with a dash.*--prompt`, "add", "- Fix this\n- And that")
	s.expect(2, `starts with a dash`, "add", "---\ncron: @daily\n---\nGo")
	s.expect(0, `has passed`, "add", "--paused", "--at", "2020-01-01 09:00", "Go")
	s.OK("add", "--name", "later", "--every", "1d", "--shell", "--", "ls", "|", "wc")
	same(t, s.Task("later").Command, []string{"ls | wc"})
	s.expect(1, `later has not run within 10ms`, "wait", "later", "--timeout", "10ms")
}
