package upkeep

import (
	"context"
	"os"
	"path/filepath"
	"testing"
	"time"

	"errand/core/host"
	"errand/core/store"
	"errand/core/task"
	"errand/core/workcopy"
)

// files reports each sweep's end, and what it was told to forget.
type files struct {
	swept     chan struct{}
	forgotten map[int64]*workcopy.Copy
}

func (*files) CloseAbandoned(context.Context) {}
func (*files) Trim(context.Context)           {}
func (f *files) EmptyTrash(context.Context)   { f.swept <- struct{}{} }
func (f *files) Forget(_ context.Context, run int64, c *workcopy.Copy) {
	f.forgotten[run] = c
}

func TestADeletedTasksFilesGoAndAnEmptyHomeIsNotBackedUp(t *testing.T) {
	home := host.Home(t.TempDir())
	db, err := store.Open(home)
	if err != nil {
		t.Fatal(err)
	}
	defer db.Close()
	f := &files{make(chan struct{}), map[int64]*workcopy.Copy{}}
	day := time.Date(2027, 3, 1, 12, 0, 0, 0, time.UTC)
	s := New(Options{Home: home, Store: db, Files: f, Now: func() time.Time { return day }, Prune: func() error { return nil }, Failed: func() { t.Error("upkeep failed") }, GiveWay: func(time.Duration) {}})
	go s.Run(t.Context())
	after := func(change func(*store.Tx)) (backups []string) {
		if err := db.Update(func(tx *store.Tx) error { change(tx); return nil }); err != nil {
			t.Fatal(err)
		}
		day = day.AddDate(0, 0, 1)
		s.Hourly()
		<-f.swept
		backups, _ = filepath.Glob(filepath.Join(home.Backups(), "errand-*.db"))
		return backups
	}

	job := &store.Task{Task: task.Task{ID: "id", Spec: task.Spec{Name: "job", Prompt: "work"}}}
	if err := os.MkdirAll(home.Round(1, 1), 0o700); err != nil {
		t.Fatal(err)
	}
	backups := after(func(tx *store.Tx) {
		tx.SaveDefinition(job)
		tx.AddRun(&store.Run{Run: task.Run{ID: 1, TaskKey: job.Key, State: task.Done, EndedAt: 1}})
		tx.SaveDetails(1, &store.Details{Snapshot: []byte(`{"worktree":{"branch":"errand/job-1"}}`)})
	})
	if _, err := os.Stat(home.Run(1)); err != nil || len(backups) != 1 {
		t.Errorf("with a task: %v, backups %q", err, backups)
	}
	backups = after(func(tx *store.Tx) { tx.DeleteTask(job.Key) })
	if _, err := os.Stat(home.Run(1)); err == nil || len(backups) != 1 || task.Value(f.forgotten[1]).Branch != "errand/job-1" {
		t.Errorf("without: %v, backups %q, forgotten %v", err, backups, f.forgotten)
	}
}
