// Package inbox_test drops files in a running Errand's inbox.
package inbox_test

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"golang.org/x/text/encoding/unicode"

	"errand/build/e2e/rig"
	"errand/core/ops"
	"errand/core/task"
)

type inbox struct{ *rig.App }

func serve(t *testing.T) inbox {
	t.Helper()
	t.Parallel()
	return inbox{rig.Serve(t)}
}

func (in inbox) path(name string) string { return filepath.Join(in.Home.Inbox(""), name) }

func (in inbox) drop(name, text string) {
	in.T.Helper()
	in.Write(filepath.Join(".errand", "inbox", name), text)
}

func (in inbox) read(name string) string {
	data, _ := os.ReadFile(in.path(name))
	return string(data)
}

func (in inbox) list(folder string) (names []string) {
	entries, _ := os.ReadDir(in.path(folder))
	for _, entry := range entries {
		names = append(names, entry.Name())
	}
	return names
}

// await waits, by file events alone, until a folder holds so many files.
func (in inbox) await(folder string, files int) {
	in.T.Helper()
	rig.Until(in.T, fmt.Sprint(files, " files in ", folder), func() bool { return len(in.list(folder)) >= files })
}

func (in inbox) tasks() []task.Task {
	return rig.Do(in.App, ops.TaskList, ops.TaskQuery{Archived: "also", Order: "name"}).Tasks
}

func TestADroppedFileRunsAndReplacesItsTask(t *testing.T) {
	in := serve(t)
	const first = "<!-- priority: 9 -->\n# Write the daily report\n"
	in.drop("daily.md", first)
	in.await("accepted", 1)
	if run := in.Wait("daily"); run.State != task.Done || run.Title != "Write the daily report" || run.Folder != in.Home.Work("daily") {
		t.Fatalf("got %+v", run)
	}

	in.OK("archive", "daily")
	in.drop("daily.md", "# Again")
	in.await("accepted", 2)
	in.Wait("daily")
	if got := in.Task("daily"); got.Archived || got.Priority != 0 || got.Prompt != "# Again" {
		t.Errorf("the definition was not replaced whole: %+v", got.Task)
	}
	if earlier := in.list("accepted")[0]; in.read("accepted/daily.md") != "# Again" || in.read("accepted/"+earlier) != first {
		t.Errorf("accepted holds %q", in.list("accepted"))
	}

	if err := os.Rename(in.path("accepted/daily.md"), in.path("daily.md")); err != nil {
		t.Fatal(err)
	}
	in.OK("scan")
	if runs := in.Runs("daily"); len(runs) != 3 {
		t.Errorf("after three drops there are %d runs", len(runs))
	}
}

func TestAFileForARunningTaskRunsAfterIt(t *testing.T) {
	in := serve(t)
	in.drop("job.md", "---\nworkdir: ~\nshell: true\ncommand: until [ -e go ]; do sleep 0.05; done; echo old >> log\n---")
	in.WaitFor("job", task.Running, "")
	in.drop("job.md", "---\nworkdir: ~\nshell: true\ncommand: echo new >> log\n---")
	in.await("accepted", 2)
	in.Write("go", "")
	in.WaitFor("job", task.Done, "")
	if log, _ := os.ReadFile(filepath.Join(in.User, "log")); string(log) != "old\nnew\n" {
		t.Errorf("got %q", log)
	}
}

func TestFilesAsPeopleSaveThemAreScheduledNotRun(t *testing.T) {
	in := serve(t)
	const text = "<!-- cron: 0 8 29 2 * -->\r\n# 写日报\r\n"
	wide, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(text)
	files := map[string]string{
		"bom.md": "\ufeff" + text, "powershell.md": wide, "UPPER.MD": text, "日报.md": text, "two words.markdown": text,
		"title.md": "\n\n# 写日报\n\n<!-- Cron: 0 8 29 2 * -->\n", "front.md": "---\nCRON: 0 8 29 feb *\n---\n# 写日报",
		"star.md": "---\ncron: */60 8 29 2 *\n---\n# 写日报", "date.md": "<!-- schedule: 2096/2/29 8:00 -->\n# 写日报",
	}
	for name, content := range files {
		in.drop(name, content)
	}
	in.await("accepted", len(files))
	for name := range files {
		got := in.Task(strings.TrimSuffix(name, filepath.Ext(name)))
		if got.Prompt != "# 写日报" || got.LastRun != nil || got.NextRunAt.Std().UTC().Format("01-02 15:04") != "02-29 08:00" {
			t.Errorf("%s became %+v", name, got.Task)
		}
	}
}

func TestBadFilesAreRejectedWithLineAndCause(t *testing.T) {
	in := serve(t)
	cases := map[string][2]string{
		"typo":    {"# T\n<!-- corn: 0 8 * * * -->\nGo", `line 2: .*did you mean cron`},
		"unknown": {"---\npriority: 2\nbuget: $2\n---\nGo", `line 3: .*did you mean budget`},
		"cron":    {"---\npriority: 2\ncron: 0 0 30 2 *\n---\nGo", `line 3: cron: .*never fires`},
		"date":    {"<!-- schedule: 03/01/2027 -->\nGo", `line 1: at: .*which is the day`},
		"folder":  {"\n<!-- workdir: ~/nope -->\nGo", `line 2: workdir: .*does not exist`},
		"path":    {"<!-- name: ../x -->\nGo", `line 1: name: .*not be a path`},
		"after":   {"<!-- after: ghost -->\nGo", `line 1: after: .*ghost`},
		"egg":     {"<!-- after: hen -->\nGo", `line 1: after: `},
		"hen":     {"<!-- after: egg -->\nGo", `line 1: after: `},
		"latin1":  {"caf\xe9", `line 1: .*UTF-8`},
		"long":    {strings.Repeat("a", task.MaxPromptBytes+1), `2 MiB`},
		"huge":    {"Go", `5 MiB`},
	}
	for name, c := range cases {
		in.drop(name+".md", c[0])
	}
	if err := os.Truncate(in.path("huge.md"), 8<<30); err != nil {
		t.Fatal(err)
	}
	in.await("rejected", 2*len(cases))
	in.drop("typo.md", "<!-- evrey: 1h -->\nGo")
	in.OK("scan")
	for name, c := range cases {
		if name == "typo" { // the earlier one has moved aside, with its error
			if got := in.read("rejected/typo.error.txt"); !strings.Contains(got, "did you mean every") {
				t.Errorf("the newer error reads %q", got)
			}
			aside, _ := filepath.Glob(in.path("rejected/typo.*.md"))
			name = strings.TrimSuffix(filepath.Base(strings.Join(aside, "")), ".md")
		}
		if got := in.read("rejected/" + name + ".error.txt"); !regexp.MustCompile(c[1]).MatchString(got) {
			t.Errorf("%s: got %q, want %s", name, got, c[1])
		}
		if name != "huge" && in.read("rejected/"+name+".md") != c[0] {
			t.Errorf("%s was not kept as it was", name)
		}
	}
	if tasks := in.tasks(); len(tasks) > 0 {
		t.Errorf("%s became a task", tasks[0].Name)
	}
}

func TestAFileIsTakenOnlyOnceItIsWhole(t *testing.T) {
	in := serve(t)
	in.drop("empty.md", "")
	growing, err := os.Create(in.path("growing.md"))
	if err != nil {
		t.Fatal(err)
	}
	defer growing.Close()
	var text string
	for line := range 50 {
		time.Sleep(50 * time.Millisecond)
		text += fmt.Sprintln("Step", line)
		_, _ = fmt.Fprintln(growing, "Step", line)
	}
	growing.Close()
	in.drop("empty.md", "Filled late")
	in.await("accepted", 2)
	if got := in.Task("empty").Prompt; got != "Filled late" {
		t.Errorf("got %q", got)
	}
	if got := in.Task("growing").Prompt + "\n"; got != text {
		t.Errorf("got %q", got)
	}
	if runs := rig.Do(in.App, ops.RunList, ops.RunQuery{}); runs.Total != 2 {
		t.Errorf("there are %d runs", runs.Total)
	}
}

func TestOtherFilesAreLeftAlone(t *testing.T) {
	in := serve(t)
	others := []string{"#a.md#", ".#a.md", ".a.md.swp", ".hidden.md", "4913", "a.md.crdownload", "a.md.tmp", "a.md~", "notes.txt", "~$a.md"}
	for _, name := range others {
		in.drop(name, "Go")
	}
	if err := syscall.Mkfifo(in.path("pipe.md"), 0o600); err != nil {
		t.Fatal(err)
	}
	in.OK("scan")
	if got := in.list("."); len(got) != len(others)+1 || len(in.tasks()) > 0 {
		t.Errorf("the inbox holds %q", got)
	}
	if err := os.Rename(in.path("a.md.tmp"), in.path("a.md")); err != nil { // as editors save
		t.Fatal(err)
	}
	in.WaitFor("a", task.Done, "")
}

func TestSubfoldersAreWorkspaces(t *testing.T) {
	in := serve(t)
	shop := filepath.Dir(in.Write("code/shop/x", ""))
	in.Set("workspaces.shop", shop, "workspaces.shop.priority", 8)
	in.drop("shop/tidy.md", "Go")
	in.drop("shop/torn.md", "<!-- workdir: ~ -->\nGo")
	in.drop("shpo/lost.md", "Go")
	in.await("rejected", 4)
	in.WaitFor("tidy", task.Done, "")
	in.OK("scan")
	if run := in.Wait("tidy"); run.Folder != shop || run.Spec.Priority != 8 {
		t.Errorf("ran in %s as %+v", run.Folder, run.Spec)
	}
	if got := in.read("rejected/lost.error.txt") + in.read("rejected/torn.error.txt"); !regexp.MustCompile(`not a workspace.*\n.*line 1: workdir`).MatchString(got) {
		t.Errorf("got %q", got)
	}
}

func TestAChainMayBeDroppedInAnyOrder(t *testing.T) {
	in := serve(t)
	in.Quit() // so that all three are there at once, however slowly this test runs
	in.drop("a.md", "<!-- after: b -->\nGo")
	in.drop("b.md", "<!-- after: c -->\nGo")
	in.drop("c.md", "Go")
	in.Start()
	in.WaitFor("a", task.Done, "")
}

func TestTheInboxCanBeMovedAndDeleted(t *testing.T) {
	in := serve(t)
	in.OK("config", "set", "inbox", "drop")
	in.Write("drop/moved.md", "Go")
	in.WaitFor("moved", task.Done, "")
	in.OK("scan")
	if err := os.RemoveAll(filepath.Join(in.User, "drop")); err != nil {
		t.Fatal(err)
	}
	in.Write("drop/again.md", "Go")
	in.WaitFor("again", task.Done, "")
}

// Each file queues a run that cannot start, so a repeat would show as an update.
func TestAThousandFilesMakeAThousandTasksThroughCrashes(t *testing.T) {
	in := serve(t)
	in.Set("dispatch", false)
	const files = 1000
	for n := range files {
		in.drop(fmt.Sprintf("t%04d.md", n), fmt.Sprint("Task ", n))
	}
	for _, reached := range []int{1, 200, 400, 600} {
		in.await("accepted", reached)
		in.Kill()
		in.Start()
	}
	in.await("accepted", files)

	// A crash between accepting a file and moving it, made certain by barring the move.
	in.OK("scan")
	if err := os.Rename(in.path("accepted"), in.path(".kept")); err != nil {
		t.Fatal(err)
	}
	in.drop("accepted", "in the way")
	in.drop("last.md", "Last")
	in.WaitFor("last", task.Pending, task.ReasonHeld)
	in.Kill()
	if os.Remove(in.path("accepted")) != nil || os.Rename(in.path(".kept"), in.path("accepted")) != nil {
		t.Fatal("cannot put the folder back")
	}
	in.Start()
	in.OK("scan")

	tasks, runs := in.tasks(), rig.Do(in.App, ops.RunList, ops.RunQuery{})
	if len(tasks) != files+1 || runs.Total != files+1 || len(in.list("accepted")) != files+1 || !slices.Equal(in.list("."), []string{"accepted"}) {
		t.Fatalf("%d tasks, %d runs, %d accepted files; the inbox holds %q", len(tasks), runs.Total, len(in.list("accepted")), in.list("."))
	}
	for n, made := range tasks {
		if made.UpdatedAt != made.CreatedAt || n > 0 && made.Prompt != fmt.Sprint("Task ", n-1) {
			t.Fatalf("%+v was taken twice, or wrongly", made)
		}
	}
}

func TestAFileThatNotepadNamedIsTaken(t *testing.T) {
	in := serve(t)
	in.drop("daily.MD.txt", "# Write the daily report")
	in.drop("notes.txt", "Not a task")
	in.OK("scan")
	if tasks := in.tasks(); len(tasks) != 1 || tasks[0].Name != "daily" {
		t.Errorf("got %+v", tasks)
	}
}
