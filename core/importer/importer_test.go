package importer

import (
	"encoding/binary"
	"fmt"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"
	"unicode/utf16"

	"errand/core/ops"
	"errand/core/settings"
	"errand/core/task"
)

func mustRead(t testing.TB, path string) source {
	t.Helper()
	sources, err := read(t.Context(), ops.ImportRequest{Path: path}, settings.Default())
	if err != nil {
		t.Fatal(err)
	}
	return sources[0]
}

func sample(t testing.TB, name string) string {
	t.Helper()
	data, err := os.ReadFile(filepath.Join("testdata", name))
	if err != nil {
		t.Fatal(err)
	}
	return string(data)
}

func put(t testing.TB, path, text string) string {
	t.Helper()
	if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

func specOf(t testing.TB, e entry) task.Spec {
	t.Helper()
	var spec task.Spec
	if err := spec.Apply(e.task.Task); err != nil {
		t.Fatalf("%s: %v", e.where, err)
	}
	return spec
}

// outline is one line for each row: what would become of it.
func outline(s source) string {
	var out strings.Builder
	for _, e := range s.entries {
		fmt.Fprint(&out, task.Shorten(e.where.String(), 20), ":")
		if e.err != nil {
			fmt.Fprintln(&out, " refused:", task.Shorten(e.err.Error(), 24))
			continue
		}
		for i, set := range []bool{e.enabled, e.task.Queued, e.task.Archived, e.notes != nil} {
			if set {
				fmt.Fprint(&out, " ", [...]string{"enabled", "queued", "archived", "noted"}[i])
			}
		}
		for _, run := range e.task.Runs {
			fmt.Fprintf(&out, " %s/%s", run.State, run.Reason)
		}
		fmt.Fprintln(&out)
	}
	return out.String()
}

func equal[T any](t *testing.T, got, want T) {
	t.Helper()
	if !reflect.DeepEqual(got, want) {
		t.Errorf("got:\n%+v\nwant:\n%+v", got, want)
	}
}

func TestTimerAgent(t *testing.T) {
	s := mustRead(t, "testdata/timer-agent")
	equal(t, outline(s), `0b1f6a52-7c1e-4d0a-…: enabled noted failed/timeout done/
copy:
later: enabled
spent:
waiting: enabled queued
stuck: failed/interrupted
shelved: archived
bad-cron: noted
odd: refused: kind: "python" is neith…
row 10: refused: id: it is missing
`)
	equal(t, s.entries[0].task.ID, "0b1f6a52-7c1e-4d0a-9a55-3f1c2d4e5a60")
	equal(t, specOf(t, s.entries[0]), task.Spec{
		Title: "Weekday summary", Description: "For the stand-up", Prompt: "Sum up yesterday's commits.", Workdir: "/srv/shop",
		Cron: "0 9 * * 1-5", Session: "5e1d77aa", Model: "some-model", Effort: "high", MaxAttempts: 1, Timeout: new(task.Duration(900e9)),
		CLI: &task.CLI{Command: "/nowhere/claude", Args: "--print --resume {{session}}"},
	})
	equal(t, specOf(t, s.entries[1]).Command, []string{"/usr/bin/rsync", "-a", "/srv/My Photos", "--exclude=#tmp", "$dest"})
	later := specOf(t, s.entries[2])
	equal(t, []any{later.At, later.Agent, later.CLI, later.Model}, []any{"2100-01-01T00:00:00Z", "codex", (*task.CLI)(nil), ""})
	waiting := specOf(t, s.entries[4])
	equal(t, []any{waiting.Priority, waiting.Difficulty, waiting.Workdir, waiting.Timeout.String()}, []any{7, 2, "/", "10m"})
	equal(t, []string{bypass(s.entries[0].task.Task), bypass(s.entries[3].task.Task)}, []string{"", "--dangerously-skip-permissions"})
	equal(t, s.warnings[1].String(), "Errand's settings were left as they are. To match timer-agent's: "+
		"errand config set difficulty-bias hard-first; errand config set max-concurrent 1")
}

func TestInboxJobStaysPausedWhenDispatchWasOff(t *testing.T) {
	dir := t.TempDir()
	put(t, filepath.Join(dir, "jobs.json"), sample(t, "timer-agent/jobs.json"))
	put(t, filepath.Join(dir, "dispatch.json"), `{"enabled":false}`)
	if got := outline(mustRead(t, dir)); !strings.Contains(got, "waiting: queued noted\n") {
		t.Error(got)
	}
}

func TestAutoQueue(t *testing.T) {
	s := mustRead(t, "testdata/autoqueue")
	equal(t, outline(s), `spelling: failed/exit done/
new-year: enabled
once: archived
elsewhere: enabled queued
mistyped: refused: priority: expected a wh…
tasks/翻译.md: enabled queued
`)
	equal(t, specOf(t, s.entries[0]), task.Spec{
		Name: "spelling", Prompt: "# Check spelling", Deadline: "0 22 * * *", Priority: 7, MaxUnblocks: new(0), Timeout: new(task.Duration(60e9)),
	})
	if s.entries[2].task.LastTriggeredAt == 0 {
		t.Error("a one-shot that has run is not marked as spent")
	}
	// A file that the plugin takes up between two imports is still the same task.
	later, _, err := parseLedger([]byte(`{"tasks":[{"key":"翻译","status":"running","body":"x"}]}`), settings.Default())
	if err != nil {
		t.Fatal(err)
	}
	equal(t, later[0].task.ID, s.entries[5].task.ID)
}

func TestCrontab(t *testing.T) {
	s := mustRead(t, "testdata/crontab")
	got := strings.Split(outline(s), "\n")
	equal(t, got[:4], []string{"line 6: enabled", "line 9: enabled noted", "line 11: enabled noted", "line 12: refused: @reboot is no time on a…"})
	if !strings.HasPrefix(got[4], "line 13: refused") || !strings.HasPrefix(got[5], "line 14: refused") {
		t.Error(got)
	}
	line := `backup --to "/mnt/$(date +%F)" >/dev/null 2>&1`
	equal(t, specOf(t, s.entries[0]), task.Spec{
		Name: "backup-mnt", Title: line, Description: "Back up the café's till", Command: []string{line}, Shell: true, Cron: "30 2 * * *",
		Workdir: "~", Env: map[string]string{"GREETING": "good morning"}, Missed: "skip", KeepChildren: new(true), IgnoreDefaults: true,
	})
	piped := specOf(t, s.entries[1])
	equal(t, []string{piped.Timezone, piped.Description}, []string{"Asia/Shanghai", ""})
	equal(t, specOf(t, s.entries[2]).Command, []string{"/bin/bash", "-c", `echo "$GREETING" # cron passes this to the shell`})
}

func TestCrontabIDsSurviveEditsElsewhere(t *testing.T) {
	before := crontabOf(t, "0 1 * * * a\n0 1 * * * a\n").entries
	after := crontabOf(t, "# new\nX=1\n5 5 * * * b\n0  1\t* * *   a\n0 1 * * * a").entries
	equal(t, []string{after[1].task.ID, after[2].task.ID}, []string{before[0].task.ID, before[1].task.ID})
	if before[0].task.ID == before[1].task.ID {
		t.Error("two identical lines became one task")
	}
}

func TestFilesAsPeopleSaveThem(t *testing.T) {
	forms := map[string]func(string) string{
		"BOM":  func(s string) string { return "\ufeff" + s },
		"CRLF": func(s string) string { return strings.ReplaceAll(s, "\n", " \r\n") },
		"UTF-16": func(s string) string {
			data, _ := binary.Append(nil, binary.LittleEndian, utf16.Encode([]rune("\ufeff"+s)))
			return string(data)
		},
	}
	for _, name := range []string{"crontab", "timer-agent/jobs.json", "autoqueue/queue-ledger.json"} {
		path := filepath.Join(t.TempDir(), filepath.Base(name))
		want := mustRead(t, put(t, path, sample(t, name)))
		for form, save := range forms {
			t.Run(name+"/"+form, func(t *testing.T) { equal(t, mustRead(t, put(t, path, save(sample(t, name)))), want) })
		}
	}
}

func TestUnreadableSourcesAreRefusedWithTheCause(t *testing.T) {
	dir := t.TempDir()
	t.Setenv("TIMER_AGENT_HOME", filepath.Join(dir, "none"))
	t.Setenv("DSH_HOME", filepath.Join(dir, "none"))
	for want, request := range map[string]ops.ImportRequest{
		"line 2: invalid character": {Path: put(t, filepath.Join(dir, "broken.json"), "[\n{,}]")},
		"expected a list":           {Path: put(t, filepath.Join(dir, "object.json"), "{}")},
		"not UTF-8":                 {Path: put(t, filepath.Join(dir, "latin.json"), "[\"caf\xe9\"]")},
		"tasks: it is missing":      {Path: put(t, filepath.Join(dir, "queue-ledger.json"), "{}")},
		"larger than 1 MiB":         {Text: strings.Repeat("#", maxCrontabBytes+1)},
		"system crontab":            {Path: filepath.Join(dir, "cron.d", "backup")},
		"nothing of crontab":        {Path: filepath.Join(dir, "absent")},
		"nothing to import in":      {},
		"is not one of":             {Source: "launchd"},
	} {
		if _, err := read(t.Context(), request, settings.Default()); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func TestOldSchedulers(t *testing.T) {
	dir := t.TempDir()
	t.Setenv("TIMER_AGENT_HOME", dir)
	const unused = 1 << 30 // on Windows a process that has just ended can still be found
	equal(t, len(OldSchedulers()), 0)
	for pid, want := range map[int]int{os.Getpid(): 1, unused: 0, -1: 0} {
		put(t, filepath.Join(dir, "server.lock"), fmt.Sprintf(`{"pid":%d}`, pid))
		equal(t, len(OldSchedulers()), want)
	}
}

// checkEntries holds for any input: a row is refused, or is whole enough to offer to the service.
func checkEntries(t *testing.T, entries []entry) {
	ids := map[string]bool{}
	for _, e := range entries {
		if e.err != nil {
			continue
		}
		if e.where.IsZero() || e.task.ID == "" || ids[e.task.ID] || e.enabled && e.task.Archived {
			t.Fatalf("%+v", e)
		}
		ids[e.task.ID] = true
		for _, run := range e.task.Runs {
			if run.State.Live() || run.State == "" || run.EndedAt == 0 {
				t.Fatalf("%s has a run that has not ended: %+v", e.where, run)
			}
		}
	}
}

func FuzzCrontab(f *testing.F) {
	f.Add(sample(f, "crontab"))
	f.Fuzz(func(t *testing.T, text string) {
		entries := crontabOf(t, text).entries
		checkEntries(t, entries)
		for _, e := range entries {
			if e.err != nil {
				continue
			}
			if spec := specOf(t, e); spec.Cron == "" || spec.IsAgent() || e.task.Queued {
				t.Fatalf("%s would run at once, or as a prompt: %+v", e.where, spec)
			}
		}
	})
}

func FuzzPluginFiles(f *testing.F) {
	f.Add(sample(f, "timer-agent/jobs.json"))
	f.Add(sample(f, "autoqueue/queue-ledger.json"))
	f.Fuzz(func(t *testing.T, text string) {
		jobs, _ := parseJobs([]byte(text), profile{}, true)
		checkEntries(t, jobs)
		rows, _, _ := parseLedger([]byte(text), settings.Default())
		checkEntries(t, rows)
	})
}

func TestCrontabJobsGetShortNames(t *testing.T) {
	for command, want := range map[string]string{
		"cd /srv/shop && ./bin/backup.sh --all > /var/log/b.log 2>&1": "backup-sh",
		"LANG=C /usr/bin/python3 -u /home/me/sync.py | logger":        "python3-sync-py",
		"docker system prune -f --volumes now":                        "docker-system-prune",
		"> /tmp/empty":                                                "tmp-empty",
	} {
		equal(t, specOf(t, crontabOf(t, "@daily "+command).entries[0]).Name, want)
	}
}
