package taskfile

import (
	"cmp"
	"context"
	"errors"
	"io/fs"
	"log/slog"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/fsnotify/fsnotify"

	"errand/core/message"
	"errand/core/ops"
	"errand/core/reach"
	"errand/core/task"
)

// The inbox's own subfolders.
const (
	acceptedDir = "accepted"
	rejectedDir = "rejected"
	takingDir   = ".taking"
)

const (
	quietTime    = time.Second // how long a file must stay unchanged
	longestRetry = time.Minute
)

// Inbox makes tasks of the files that appear in a folder. One goroutine does all its
// work, and no timer is set while nothing waits.
type Inbox struct {
	caller  ops.Caller
	dir     string
	notify  func(task.Notice)
	watcher *fsnotify.Watcher
	scans   chan chan<- error
	cancel  context.CancelFunc
	done    chan struct{}

	arriving map[string]sighting // by path below dir
	waiters  []waiter
	retryAt  time.Time // when to scan again after trouble; zero if there was none
	backoff  time.Duration
}

// sighting is how a file last looked, and when it is due if it stays so.
type sighting struct {
	size     int64
	modified time.Time
	due      time.Time
}

// waiter is a Scan that ends once the files that it found have stayed unchanged for long enough.
type waiter struct {
	due    time.Time
	answer chan<- error
}

// NewInbox makes the folder, starts watching it, and takes the files that are there.
func NewInbox(caller ops.Caller, dir string, notify func(task.Notice)) (*Inbox, error) {
	// A folder that hangs is watched from when it answers.
	if _, err := reach.Look(dir, func() (any, error) { return nil, os.MkdirAll(dir, 0o700) }); err != nil && !errors.Is(err, reach.ErrHung) {
		return nil, message.Error("taskfile.no-inbox", err)
	}
	watcher, err := fsnotify.NewWatcher()
	if err != nil {
		return nil, message.Error("taskfile.inbox-unwatched", dir, err)
	}
	ctx, cancel := context.WithCancel(context.Background())
	in := &Inbox{
		caller: caller, dir: filepath.Clean(dir), notify: notify, watcher: watcher, cancel: cancel,
		scans: make(chan chan<- error), done: make(chan struct{}), arriving: map[string]sighting{},
	}
	go in.loop(ctx)
	return in, nil
}

// Scan looks at the folder now, for file systems that send no events. It returns when
// every file that is not still being written has been accepted or rejected.
func (in *Inbox) Scan(ctx context.Context) error {
	answer := make(chan error, 1)
	for scans := in.scans; ; {
		select {
		case scans <- answer:
			scans = nil
		case err := <-answer:
			return err
		case <-time.After(quietTime): // many files may rightly take long
			if err := in.Check(); err != nil {
				return err
			}
		case <-in.done:
			return task.Refuse(task.Unavailable, "taskfile.closed")
		case <-ctx.Done():
			return ctx.Err()
		}
	}
}

// Check refuses a folder that has hung.
func (in *Inbox) Check() error {
	if _, err := reach.Stat(in.dir); errors.Is(err, reach.ErrHung) {
		return task.Refusal(task.Conflict, message.Of(err))
	}
	return nil
}

// Close stops watching. What was not finished is picked up by the next inbox on the folder.
func (in *Inbox) Close() {
	in.cancel()
	select {
	case <-in.done:
	case <-time.After(reach.Limit): // its folder has hung; if that comes back, it takes nothing more
	}
}

func (in *Inbox) loop(ctx context.Context) {
	defer close(in.done)
	defer func() { _ = in.watcher.Close() }()
	in.retryAt = time.Now()
	for next := in.retryAt; ; {
		// Nothing that an event adds is due within a second, so a flood needs no recounting.
		if next.IsZero() || time.Until(next) > quietTime {
			next = in.nextDue()
		}
		var wake <-chan time.Time
		if !next.IsZero() {
			wake = time.After(time.Until(next))
		}
		select {
		case <-ctx.Done():
			return
		case event := <-in.watcher.Events:
			in.handle(event)
		case err := <-in.watcher.Errors:
			slog.Warn("the inbox lost file events, and will look again", "error", err)
			in.retryAt = time.Now().Add(quietTime)
		case answer := <-in.scans:
			if err := in.scan("."); err != nil {
				answer <- err
				continue
			}
			w := waiter{time.Now(), answer}
			for _, seen := range in.arriving {
				if seen.due.After(w.due) {
					w.due = seen.due
				}
			}
			in.waiters = append(in.waiters, w)
			next = in.nextDue()
		case <-wake:
			in.pass(ctx)
			next = in.nextDue()
		}
	}
}

func (in *Inbox) nextDue() time.Time {
	next := in.retryAt
	consider := func(due time.Time) {
		if next.IsZero() || due.Before(next) {
			next = due
		}
	}
	for _, seen := range in.arriving {
		consider(seen.due)
	}
	for _, w := range in.waiters {
		consider(w.due)
	}
	return next
}

// pass does all that is due.
func (in *Inbox) pass(ctx context.Context) {
	now := time.Now()
	var scanErr error
	if !in.retryAt.IsZero() && !in.retryAt.After(now) {
		in.retryAt = time.Time{}
		scanErr = in.scan(".")
	}
	err := errors.Join(scanErr, in.take(ctx, in.finished(now)))
	if err == nil && in.retryAt.IsZero() {
		in.backoff = 0
	} else if err != nil && ctx.Err() == nil {
		in.backoff = min(max(2*in.backoff, quietTime), longestRetry)
		in.retryAt = time.Now().Add(in.backoff)
		slog.Warn("the inbox will try again", "in", in.backoff, "error", err)
	}
	waiting := in.waiters[:0]
	for _, w := range in.waiters {
		if w.due.After(now) {
			waiting = append(waiting, w)
		} else {
			w.answer <- err
		}
	}
	in.waiters = waiting
}

func (in *Inbox) handle(event fsnotify.Event) {
	path, err := filepath.Rel(in.dir, event.Name)
	switch {
	case err != nil:
	case path == "." && event.Has(fsnotify.Remove|fsnotify.Rename):
		in.retryAt = time.Now().Add(quietTime)
	case path != ".":
		if in.look(path, event.Has(fsnotify.Write)) != nil {
			in.retryAt = time.Now().Add(quietTime)
		}
	}
}

// scan watches the inbox (".") or a workspace's subfolder, and looks at what is in it.
func (in *Inbox) scan(folder string) error {
	dir := filepath.Join(in.dir, folder)
	if folder == "." {
		if err := os.Mkdir(dir, 0o700); err != nil && !errors.Is(err, fs.ErrExist) {
			return err
		}
	}
	var watchErr error
	if err := in.watcher.Add(dir); err != nil {
		watchErr = message.Error("taskfile.unwatched", dir, err)
	}
	entries, err := os.ReadDir(dir)
	for _, entry := range entries {
		err = errors.Join(err, in.look(filepath.Join(folder, entry.Name()), false))
	}
	return errors.Join(watchErr, err)
}

// look starts a file's second of waiting, or starts it again if the file has changed.
func (in *Inbox) look(path string, written bool) error {
	if isHidden(filepath.Base(path)) {
		return nil
	}
	info, err := os.Stat(filepath.Join(in.dir, path))
	switch {
	case err == nil && isWorkspace(path, info):
		if err := in.scan(path); !errors.Is(err, fs.ErrPermission) { // such as lost+found
			return err
		}
	case err != nil, !isTaskFile(info):
		delete(in.arriving, path)
	default:
		if seen, known := in.arriving[path]; !known || written || seen.size != info.Size() || !seen.modified.Equal(info.ModTime()) {
			in.arriving[path] = sighting{info.Size(), info.ModTime(), time.Now().Add(quietTime)}
		}
	}
	return nil
}

// finished gives the files that have content, have stayed unchanged and are no longer open
// for writing, in the order that they were written.
func (in *Inbox) finished(now time.Time) []string {
	var quiet []string
	for path, seen := range in.arriving {
		if seen.due.After(now) || in.look(path, false) != nil {
			continue
		}
		if again, there := in.arriving[path]; there && !again.due.After(now) {
			quiet = append(quiet, path)
		}
	}
	slices.SortFunc(quiet, func(a, b string) int {
		return cmp.Or(in.arriving[a].modified.Compare(in.arriving[b].modified), in.arriving[a].due.Compare(in.arriving[b].due))
	})
	places := make([]string, len(quiet))
	for i, path := range quiet {
		places[i] = filepath.Join(in.dir, path)
	}
	open := beingWritten(places)
	var paths []string
	for i, path := range quiet {
		if seen := in.arriving[path]; slices.Contains(open, places[i]) {
			seen.due = time.Now().Add(quietTime)
			in.arriving[path] = seen
			continue
		}
		if delete(in.arriving, path); !isBlank(places[i]) {
			paths = append(paths, path)
		}
	}
	return paths
}

// isBlank is true for what an editor saves before anything is typed.
func isBlank(path string) bool {
	file, err := os.Open(path)
	if err != nil {
		return false
	}
	defer func() { _ = file.Close() }()
	text, err := readText(file)
	return err == nil && trim(text) == ""
}
