package taskfile

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"testing"
	"time"

	"errand/core/message"
	"errand/core/ops"
	"errand/core/task"
)

// These tests break the service at chosen moments. The inbox meets the real one in
// build/e2e/inbox.

// flakyService records what it is offered, and fails while it has errors left.
type flakyService struct {
	mu       sync.Mutex
	failures []error
	offers   chan ops.NewTask
}

func newFlakyService(failures ...error) *flakyService {
	return &flakyService{failures: failures, offers: make(chan ops.NewTask, 10)}
}

func (s *flakyService) Call(_ context.Context, name string, request, _ any) (err error) {
	if name == ops.SettingsGet.Name {
		return nil
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	s.offers <- request.(ops.NewTask)
	if len(s.failures) > 0 {
		err, s.failures = s.failures[0], s.failures[1:]
	}
	return err
}

func (s *flakyService) nextOffer(t *testing.T) ops.NewTask {
	t.Helper()
	select {
	case offer := <-s.offers:
		return offer
	case <-time.After(30 * time.Second):
		t.Fatal("no file was offered")
		return ops.NewTask{}
	}
}

func watch(t *testing.T, service *flakyService, dir string) *Inbox {
	t.Helper()
	in, err := NewInbox(service, dir, func(notice task.Notice) { t.Errorf("a file was rejected: %+v", notice) })
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(in.Close)
	return in
}

func drop(t *testing.T, path, text string) {
	t.Helper()
	if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
}

func expectOnly(t *testing.T, in *Inbox, folder string, want ...string) {
	t.Helper()
	if err := in.Scan(t.Context()); err != nil {
		t.Fatal(err)
	}
	entries, _ := os.ReadDir(filepath.Join(in.dir, folder))
	var got []string
	for _, entry := range entries {
		got = append(got, entry.Name())
	}
	if !slices.Equal(got, want) {
		t.Fatalf("%s holds %q, want %q", folder, got, want)
	}
}

func TestTroubleInTheServiceRejectsNothing(t *testing.T) {
	t.Parallel()
	service, dir := newFlakyService(errors.New("the disk is full")), t.TempDir()
	in := watch(t, service, dir)
	drop(t, filepath.Join(dir, "a.md"), "Go")
	if first, second := service.nextOffer(t), service.nextOffer(t); first.RequestID == "" || first.RequestID != second.RequestID {
		t.Errorf("offered as %q, then as %q", first.RequestID, second.RequestID)
	}
	expectOnly(t, in, acceptedDir, "a.md")
	expectOnly(t, in, ".", acceptedDir)
}

func TestOnlyAnInterruptedFileKeepsItsRequestID(t *testing.T) {
	t.Parallel()
	quitting := task.ErrQuitting
	dying, dir := newFlakyService(quitting, quitting, quitting, quitting), t.TempDir()
	drop(t, filepath.Join(dir, "a.md"), "Go")
	in := watch(t, dying, dir)
	before := dying.nextOffer(t)
	in.Close()

	service := newFlakyService()
	in = watch(t, service, dir)
	if after := service.nextOffer(t); asJSON(t, after) != asJSON(t, before) {
		t.Errorf("after a restart the request is %+v, was %+v", after, before)
	}
	expectOnly(t, in, acceptedDir, "a.md")

	// Moved back, it has the same content, time and inode, and still counts as new.
	if err := os.Rename(filepath.Join(dir, acceptedDir, "a.md"), filepath.Join(dir, "a.md")); err != nil {
		t.Fatal(err)
	}
	if again := service.nextOffer(t); again.RequestID == before.RequestID {
		t.Error("a file that was dropped again would not run again")
	}
}

func TestNoTimerIsSetWhileIdle(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	for name, text := range map[string]string{"a.md": "Go", "empty.md": "", "blank.md": "\ufeff\r\n", "notes.txt": "Go"} {
		drop(t, filepath.Join(dir, name), text)
	}
	in := watch(t, newFlakyService(), dir)
	expectOnly(t, in, ".", acceptedDir, "blank.md", "empty.md", "notes.txt")
	if in.Close(); !in.nextDue().IsZero() {
		t.Errorf("the inbox would wake at %v", in.nextDue())
	}
}

func TestARefusalRaisesANotice(t *testing.T) {
	t.Parallel()
	dir, notices := t.TempDir(), make(chan task.Notice, 1)
	drop(t, filepath.Join(dir, "a.md"), "\n<!-- agent: nobody -->\nGo")
	in, err := NewInbox(newFlakyService(task.Blame("agent", errors.New("unknown"))), dir, func(notice task.Notice) { notices <- notice })
	if err != nil {
		t.Fatal(err)
	}
	defer in.Close()
	expectOnly(t, in, rejectedDir, "a.error.txt", "a.md")
	got := <-notices
	if got.Kind != "rejected" || got.Title != "a.md" || got.Message != "line 2: agent: unknown" || got.Phrase.In(message.Chinese) != "第 2 行：agent：unknown" {
		t.Errorf("got %+v", got)
	}
}
