package store

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"
	"testing/fstest"
	"time"

	"errand/core/host"
	"errand/core/message"
	"errand/core/ops"
	"errand/core/task"
)

func open(t testing.TB, names ...string) *Store {
	t.Helper()
	odd := "odd #% 名"
	if runtime.GOOS != "windows" {
		odd += "?"
	}
	home := host.Home(filepath.Join(t.TempDir(), odd))
	if err := os.Mkdir(string(home), 0o700); err != nil {
		t.Fatal(err)
	}
	s, err := Open(home)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = s.Close() })
	for _, name := range names {
		write(t, s, func(tx *Tx) {
			tx.SaveDefinition(&Task{Task: task.Task{ID: name, Spec: task.Spec{Name: name, Prompt: "Heading\nthe body of " + name}}})
		})
	}
	return s
}

func try(s *Store, change func(*Tx)) error {
	return s.Update(func(tx *Tx) error { change(tx); return nil })
}

func write(t testing.TB, s *Store, change func(*Tx)) {
	t.Helper()
	if err := try(s, change); err != nil {
		t.Fatal(err)
	}
}

func newRun(id int64, state task.State, reason task.Reason) *Run {
	run := &Run{Run: task.Run{ID: id, TaskKey: 1, State: state, Reason: reason}}
	if !state.Live() {
		run.EndedAt = 1
	}
	return run
}

func TestTheSchemaAllowsExactlyTheDeclaredStates(t *testing.T) {
	s := open(t, "a")
	var id int64
	for state, allowed := range task.Reasons {
		for _, reasons := range task.Reasons {
			for _, reason := range reasons {
				id++
				if err := try(s, func(tx *Tx) { tx.AddRun(newRun(id, state, reason)) }); (err == nil) != slices.Contains(allowed, reason) {
					t.Errorf("%s %q: %v", state, reason, err)
				}
			}
		}
	}
}

func TestARunHappensOnceAndEndsOnce(t *testing.T) {
	s := open(t, "a")
	first, second := newRun(1, task.Done, ""), newRun(2, task.Running, "")
	first.ScheduledFor, second.ScheduledFor = 5, 5
	write(t, s, func(tx *Tx) { tx.AddRun(first) })
	if try(s, func(tx *Tx) { tx.Save("k", 1); tx.AddRun(second) }) == nil {
		t.Error("one due time got two runs")
	}
	var kept int
	if err := s.Load("k", &kept); err != nil || kept != 0 {
		t.Errorf("half a transaction was kept (%v)", err)
	}
	if try(s, func(tx *Tx) { tx.SaveRun(newRun(1, task.Running, "")) }) == nil {
		t.Error("an ended run came back to life")
	}
}

func TestCommitsAreSyncedThroughTheDrivesCache(t *testing.T) {
	var level, full int
	if err := open(t).writer.db.DB.QueryRow(`SELECT * FROM pragma_synchronous, pragma_fullfsync`).Scan(&level, &full); err != nil || level != 2 || full != 1 {
		t.Errorf("synchronous %d, fullfsync %d, %v", level, full, err)
	}
}

func TestHistoryIsInOrderOfTime(t *testing.T) {
	s := open(t, "a")
	recent, imported := newRun(1, task.Done, ""), newRun(2, task.Done, "")
	recent.QueuedAt, imported.QueuedAt = 9, 5
	write(t, s, func(tx *Tx) { tx.AddRun(recent); tx.AddRun(imported) })
	if runs, total, err := s.ListRuns(RunFilter{}, ops.Page{Limit: 1}); err != nil || total != 2 || runs[0].ID != 1 {
		t.Errorf("%+v of %d, %v", runs, total, err)
	}
}

func TestSearchTextStaysText(t *testing.T) {
	s := open(t, "100%", "a_b", "Ärger", "x' OR '1")
	for text, want := range map[string]int{"%": 1, "_": 1, "äRGER": 1, "' OR '": 1, "BODY": 4, "prompt": 0} {
		if rows, total, err := s.ListRows(ops.TaskQuery{Text: text, Limit: 1}); err != nil || total != want || len(rows) != min(want, 1) {
			t.Errorf("%q: %d rows of %d, %v", text, len(rows), total, err)
		}
	}
}

func TestMigrationsAreAllOrNothingAfterABackup(t *testing.T) {
	s := open(t, "a")
	files := fstest.MapFS{}
	known, _ := fs.Glob(migrations, "migrations/*.sql")
	for _, name := range known {
		files[name] = &fstest.MapFile{}
	}
	files["migrations/998.sql"] = &fstest.MapFile{Data: []byte("DELETE FROM tasks; nonsense")}
	if s.migrate(files) == nil {
		t.Fatal("a broken migration passed")
	}
	files["migrations/998.sql"].Data = []byte("ALTER TABLE tasks ADD COLUMN extra TEXT")
	if err := s.migrate(files); err != nil {
		t.Fatal(err)
	}
	if _, err := s.Task("a"); err != nil {
		t.Error(err)
	}
	if _, err := os.Stat(s.home.Path("backups", fmt.Sprintf("before-format-%d.db", len(known)+1))); err != nil {
		t.Error(err)
	}
	_ = s.Close()
	refusedAndUntouched(t, s.home, "newer Errand")
}

func refusedAndUntouched(t *testing.T, home host.Home, words string) {
	t.Helper()
	before, _ := os.ReadFile(home.Database())
	if _, err := Open(home); err == nil || !strings.Contains(err.Error(), words) {
		t.Errorf("got %v, want %q", err, words)
	}
	if after, _ := os.ReadFile(home.Database()); !bytes.Equal(before, after) {
		t.Error("the file changed")
	}
}

func TestADamagedDatabaseIsRefused(t *testing.T) {
	for name, damage := range map[string]func([]byte) []byte{
		"emptied":   func([]byte) []byte { return nil },
		"cut":       func(b []byte) []byte { return b[:len(b)/2] },
		"text":      func([]byte) []byte { return bytes.Repeat([]byte("hello "), 999) },
		"scribbled": func(b []byte) []byte { copy(b[8192:], bytes.Repeat([]byte{0xab}, 8192)); return b },
	} {
		t.Run(name, func(t *testing.T) {
			s := open(t, "a")
			err := errors.Join(s.Backup(time.Now()), s.Close())
			data, _ := os.ReadFile(s.home.Database())
			if err := errors.Join(err, os.WriteFile(s.home.Database(), damage(data), 0o600)); err != nil {
				t.Fatal(err)
			}
			refusedAndUntouched(t, s.home, "is damaged")
		})
	}
}

func TestAWeekOfBackupsIsKept(t *testing.T) {
	s := open(t, "a")
	for day := range 9 {
		if err := s.Backup(time.Date(2030, 1, 1+day, 0, 0, 0, 0, time.UTC)); err != nil {
			t.Fatal(err)
		}
	}
	if names := s.dailyBackups(); len(names) != 7 || names[0] != "errand-2030-01-03.db" {
		t.Error(names)
	}
}

func TestAMessageIsKeptInEveryLanguage(t *testing.T) {
	s := open(t, "a")
	worded, english, damaged := newRun(1, task.Done, ""), newRun(2, task.Done, ""), newRun(3, task.Done, "")
	worded.SetMessage(message.New("common.files", 2))
	damaged.SetMessage(message.New("common.files", 3))
	english.Message = "As stored."
	write(t, s, func(tx *Tx) {
		for _, run := range []*Run{worded, english, damaged} {
			tx.AddRun(run)
		}
		tx.exec(`UPDATE runs SET phrase = '{"code":' WHERE id = 3`)
	})
	runs, err := s.RunsByID([]int64{1, 2, 3})
	if err != nil {
		t.Fatal(err)
	}
	for id, want := range map[int64][2]string{1: {"2 files", "2 个文件"}, 2: {"As stored.", "As stored."}, 3: {"3 files", "3 files"}} {
		if got := [2]string{runs[id].Message, runs[id].Says().In(message.Chinese)}; got != want {
			t.Errorf("run %d: got %q, want %q", id, got, want)
		}
	}
}

func TestDrainLogSparesTheNextCommit(t *testing.T) {
	s := open(t)
	write(t, s, func(tx *Tx) { tx.Save("large", strings.Repeat("x", 1_400_000)) }) // with its spare, most of a log
	size := func() int64 {
		info, err := os.Stat(s.home.Database())
		if err != nil {
			t.Fatal(err)
		}
		return info.Size()
	}
	before, filled := size(), s.LogFills()
	if s.DrainLog(); size() < before+2<<20 || !filled || s.LogFills() {
		t.Errorf("the database had %d bytes, and has %d; the log filled: %v, and fills: %v", before, size(), filled, s.LogFills())
	}
}

func TestAStepEndsEarlyAtLargeDefinitions(t *testing.T) {
	s := open(t)
	write(t, s, func(tx *Tx) {
		for i, size := range []int{1, 2 << 20, 2 << 20, 1, 1, 1, 1} {
			tx.SaveDefinition(&Task{Task: task.Task{ID: fmt.Sprint(i), Spec: task.Spec{Name: fmt.Sprint("t", i), Prompt: strings.Repeat("x", size)}}})
		}
	})
	var steps []int
	for after, more := int64(0), true; more; {
		page, left, err := s.FewTasksAfter(after, 3)
		if err != nil {
			t.Fatal(err)
		}
		steps, after, more = append(steps, len(page)), after+int64(len(page)), left
	}
	if !slices.Equal(steps, []int{2, 1, 3, 1}) {
		t.Error(steps)
	}
}
