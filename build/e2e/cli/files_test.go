package cli_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"errand/build/e2e/rig"
	"errand/core/ops"
	"errand/core/task"
)

func putFiles(t testing.TB, folder string, files map[string]string) {
	t.Helper()
	for name, text := range files {
		if err := os.WriteFile(filepath.Join(folder, name), []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
	}
}

func filesIn(t testing.TB, folder string) map[string]string {
	t.Helper()
	files := map[string]string{}
	entries, _ := os.ReadDir(folder)
	for _, entry := range entries {
		data, err := os.ReadFile(filepath.Join(folder, entry.Name()))
		if err != nil {
			t.Fatal(err)
		}
		files[entry.Name()] = string(data)
	}
	return files
}

func TestExportedTasksComeBackWithoutRunningOrLeaking(t *testing.T) {
	s := serve(t)
	s.OK("add", "--name", "once", "--", "true")
	s.OK("add", "--name", "shot", "--at", "now", "--", "true")
	s.OK("wait", "once")
	s.OK("wait", "shot")
	s.OK("add", "--name", "nul", "--cron", "weekdays 9:00", "--paused", "--env", "API_TOKEN=hunter22", "--env", "LEVEL=2", "--webhook", "http://127.0.0.1:1/hunter22", "--", "true")
	s.OK("add", "--name", "a-later", "--every", "1w", "--after", "nul", "--", "true")
	folder, again := t.TempDir(), t.TempDir()
	s.expect(0, `Exported 4 tasks.*_nul.md leaves out what may be secret: webhook, env.API_TOKEN`, "export", "--all", folder)
	if text := fmt.Sprint(filesIn(t, folder)); strings.Contains(text, "hunter22") {
		t.Fatal(text)
	}
	before := s.OK("ls", "--json")
	s.expect(0, `0 created, 0 updated, 4 unchanged`, "apply", folder)
	same(t, s.OK("ls", "--json"), before)
	s.expect(0, `0 files changed`, "export", "--all", folder)
	s.expect(1, `errand apply`, "add", "-f", filepath.Join(folder, "_nul.md"))

	other := shell{rig.Serve(t)}
	other.expect(0, `4 created.*dry run`, "apply", folder, "--dry-run")
	same(t, len(get[ops.Export](other, "export", "--all", again).Files), 0)
	other.expect(0, `lacks what the file leaves out: webhook, env.API_TOKEN.*4 created`, "apply", folder)
	other.OK("edit", "nul", "--env", "API_TOKEN=other-one", "--webhook", "http://127.0.0.1:1/other")
	other.OK("export", "--all", again)
	same(t, filesIn(t, again), filesIn(t, folder))
	for _, name := range []string{"once", "shot"} {
		if found := get[task.Task](other, "show", name); found.LastRun != nil || found.NextRunAt != 0 {
			t.Errorf("%s runs again: %+v", name, found)
		}
	}

	files := filesIn(t, folder)
	putFiles(t, folder, map[string]string{
		"_nul.md": strings.NewReplacer("LEVEL: 2", "LEVEL: 3", "paused: true", "paused: false").Replace(files["_nul.md"]),
		"once.md": files["once.md"] + "A note.\n",
	})
	s.expect(0, `env, paused.*description.*0 created, 2 updated`, "apply", folder)
	edited := get[task.Task](s, "show", "nul")
	same(t, []any{edited.Env, edited.Webhook, edited.Paused}, []any{object{"API_TOKEN": "hunter22", "LEVEL": "3"}, "http://127.0.0.1:1/hunter22", false})
	same(t, get[task.Task](s, "show", "once").LastRun.ID, 1)
}

func TestAVariableIsExportedOnlyIfHarmlessOrInItsFile(t *testing.T) {
	s, folder := serve(t), t.TempDir()
	s.OK("add", "--name", "a", "--every", "1d", "--env", "DB=tiger", "--env", "SHOP=north", "--env", "CI=1", "--", "true")
	s.expect(0, `may be secret: env.DB, env.SHOP`, "export", "--all", folder)
	s.expect(0, `1 unchanged`, "apply", folder)
	putFiles(t, folder, map[string]string{"a.md": strings.Replace(filesIn(t, folder)["a.md"], "  CI: 1\n", "  CI: 1\n  SHOP: north\n", 1)})
	s.expect(0, `may be secret: env.DB\.`, "export", "--all", folder)
	if text := filesIn(t, folder)["a.md"]; strings.Contains(text, "tiger") || !strings.Contains(text, "SHOP: north") {
		t.Error(text)
	}
	other := shell{rig.Serve(t)}
	other.expect(0, `env.DB.*It is paused`, "apply", folder)
	same(t, get[task.Task](other, "show", "a").Paused, true)
	other.OK("resume", "a")
	other.expect(0, `1 unchanged`, "apply", folder)

	s.OK("edit", "a", "--env", "SHOP=lion")
	s.expect(0, `may be secret: env.DB, env.SHOP`, "export", "--all", folder)
}

func TestApplyIsAllOrNothing(t *testing.T) {
	s := serve(t)
	s.OK("add", "--name", "kept", "--every", "1d", "--", "true")
	command := func(header string) string { return "---\ncommand: echo hi\n" + header + "\n---\n" }
	good := map[string]string{"a.md": command("after: b"), "b.md": command("workdir: ."), "old.md": command("at: 2020-01-01 09:00"), "README.md": "# Our tasks"}
	for text, want := range map[string]string{
		command("corn: 0 8 * * *"):   `z.md: line 3: .*did you mean cron`,
		command("after: nobody"):     `z.md: line 3: after: .*nobody`,
		command("after: z"):          `z after z`,
		command("name: B"):           `also the task of b.md`,
		command("at: tomorrow 9am"):  `another time whenever`,
		command("workdir: ./absent"): `z.md: line 3: workdir`,
	} {
		folder := t.TempDir()
		putFiles(t, folder, good)
		putFiles(t, folder, map[string]string{"z.md": text})
		s.expect(1, `nothing was changed.*`+want, "apply", folder)
		s.expect(1, `no task`, "show", "b")
	}
	folder := t.TempDir()
	putFiles(t, folder, good)
	s.expect(0, `joins the queue.*has passed.*3 created.*no file there.*kept`, "apply", folder)
	s.OK("wait", "a")
	s.expect(0, `0 created, 0 updated, 3 unchanged`, "apply", folder)
	same(t, get[task.Task](s, "show", "old").LastRun, nil)

	putFiles(t, folder, map[string]string{"kept.md": "My notes"})
	s.expect(1, `nothing was written.*kept.md`, "export", "--all", folder)
}

func TestValuesAndFilesAsPeopleWriteThem(t *testing.T) {
	s := serve(t)
	s.expect(0, `"0 9 \* \* 1-5".*no summer time`, "add", "--name", "a", "--paused", "--cron", "weekdays 9:00", "--timezone", "est", "--agent", "Claude", "--budget", "1,000,000 tokens", "Go")
	added := get[task.Task](s, "show", "a")
	same(t, []string{added.Cron, added.Timezone, added.Agent}, []string{"0 9 * * 1-5", "EST", "claude"})
	s.expect(0, `every minute.*"0 9 \* \* \*"`, "edit", "a", "--cron", "* 9 * * *")

	folder := t.TempDir()
	text := "---\nname: a\nallowed-tools: Read\nevery: 2 hours\n---\nReview"
	putFiles(t, folder, map[string]string{"review.md": strings.Replace(text, "name: a\n", "", 1)})
	s.expect(0, `Passed over.*allowed-tools.*access: read-only`, "add", "-f", filepath.Join(folder, "review.md"))
	same(t, get[task.Task](s, "show", "review").Access, task.ReadOnly)

	inbox := filepath.Join(string(s.Home), "inbox")
	putFiles(t, inbox, map[string]string{"rule.mdc": "---\nname: a\nglobs: *.go\ndisabled: true\n---\nTidy"})
	s.OK("scan")
	same(t, []any{get[task.Task](s, "show", "a").Prompt, get[task.Task](s, "show", "a-own").Paused}, []any{"Go", true})
	if note := filesIn(t, filepath.Join(inbox, "accepted"))["rule.note.txt"]; !strings.Contains(note, "globs, disabled") {
		t.Error(note)
	}
}

func TestCronJobsIgnoreDefaultsAndOnlyChosenRowsStart(t *testing.T) {
	s := serve(t)
	for key, value := range map[string]string{"timezone": "Asia/Kathmandu", "check": "false", "only-if": "false"} {
		s.OK("config", "set", key, value)
	}
	const lines = "0 3 * * * echo one\n0 4 * * * echo two\n"
	rows := decode[ops.ImportReport](t, s.CLIWithInput(lines, "import", "crontab", "-", "--json").Stdout).Rows
	same(t, rows[0].Line, "0 3 * * * echo one")
	if _, err := ops.Import.Call(t.Context(), s.Client, ops.ImportRequest{Text: lines, Activate: true, Only: []string{rows[1].ID}}); err != nil {
		t.Fatal(err)
	}
	one, two := get[ops.TaskDetail](s, "show", "echo-one"), get[ops.TaskDetail](s, "show", "echo-two")
	same(t, []any{one.Paused, two.Paused, two.Effective.Timezone + two.Effective.Check + two.Effective.OnlyIf, two.NextRunAt}, []any{true, false, "", rows[1].NextRunAt})
	if listed := s.OK("ls"); strings.Contains(listed, "Kathmandu") || strings.Contains(listed, "system") {
		t.Error(listed)
	}
}

// BenchmarkFiles times whole processes on 10,000 tasks, each of which follows the next.
func BenchmarkFiles(b *testing.B) {
	const count = 10_000
	folder, files := b.TempDir(), map[string]string{}
	for i := range count {
		files[fmt.Sprintf("t%d.md", i)] = fmt.Sprintf("---\ncron: 0 3 1 1 *\nafter: t%d\nenv:\n  A: 1\n---\n%s", i+1, strings.Repeat("Check the shop, and report what broke.\n", 10))
	}
	files[fmt.Sprintf("t%d.md", count)] = "---\ncron: 0 3 1 1 *\n---\nGo"
	putFiles(b, folder, files)
	a := rig.New(b)
	a.Start()
	measure := func(name string, args ...string) {
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				a.OK(args...)
			}
		})
	}
	measure("create-dry-run", "apply", folder, "--dry-run")
	a.OK("apply", folder)
	measure("unchanged", "apply", folder)
	measure("export", "export", "--all", b.TempDir())
}
