package taskfile

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"log/slog"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/fsnotify/fsnotify"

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
	settleTime   = time.Second // how long a file must stay unchanged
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

	settling map[string]sighting // by path below dir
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

// waiter is a Scan that ends once the files that it found have had time to settle.
type waiter struct {
	due    time.Time
	answer chan<- error
}

// NewInbox makes the folder, starts watching it, and takes the files that are there.
func NewInbox(caller ops.Caller, dir string, notify func(task.Notice)) (*Inbox, error) {
	// A folder that hangs is watched from when it answers.
	if _, err := reach.Look(dir, func() (any, error) { return nil, os.MkdirAll(dir, 0o700) }); err != nil && !errors.Is(err, reach.ErrHung) {
		return nil, fmt.Errorf("cannot make the inbox: %w", err)
	}
	watcher, err := fsnotify.NewWatcher()
	if err != nil {
		return nil, fmt.Errorf("cannot watch the inbox %s: %w", dir, err)
	}
	ctx, cancel := context.WithCancel(context.Background())
	in := &Inbox{
		caller: caller, dir: filepath.Clean(dir), notify: notify, watcher: watcher, cancel: cancel,
		scans: make(chan chan<- error), done: make(chan struct{}), settling: map[string]sighting{},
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
		case <-time.After(settleTime): // many files may rightly take long
			if err := in.Check(); err != nil {
				return err
			}
		case <-in.done:
			return task.Errorf(task.Unavailable, "the inbox is closed")
		case <-ctx.Done():
			return ctx.Err()
		}
	}
}

// Check refuses a folder that has hung.
func (in *Inbox) Check() error {
	if _, err := reach.Stat(in.dir); errors.Is(err, reach.ErrHung) {
		return task.Errorf(task.Conflict, "%v", err)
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
		if next.IsZero() || time.Until(next) > settleTime {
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
			in.retryAt = time.Now().Add(settleTime)
		case answer := <-in.scans:
			if err := in.scan("."); err != nil {
				answer <- err
				continue
			}
			w := waiter{time.Now(), answer}
			for _, seen := range in.settling {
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
	for _, seen := range in.settling {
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
	err := errors.Join(scanErr, in.take(ctx, in.settled(now)))
	if err == nil && in.retryAt.IsZero() {
		in.backoff = 0
	} else if err != nil && ctx.Err() == nil {
		in.backoff = min(max(2*in.backoff, settleTime), longestRetry)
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
		in.retryAt = time.Now().Add(settleTime)
	case path != ".":
		if in.look(path, event.Has(fsnotify.Write)) != nil {
			in.retryAt = time.Now().Add(settleTime)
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
		watchErr = fmt.Errorf("cannot watch %s: %w", dir, err)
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
		delete(in.settling, path)
	default:
		if seen, known := in.settling[path]; !known || written || seen.size != info.Size() || !seen.modified.Equal(info.ModTime()) {
			in.settling[path] = sighting{info.Size(), info.ModTime(), time.Now().Add(settleTime)}
		}
	}
	return nil
}

// settled gives the files that have content, have stayed unchanged and are no longer open
// for writing, in the order that they were written.
func (in *Inbox) settled(now time.Time) []string {
	var quiet []string
	for path, seen := range in.settling {
		if seen.due.After(now) || in.look(path, false) != nil {
			continue
		}
		if again, there := in.settling[path]; there && !again.due.After(now) {
			quiet = append(quiet, path)
		}
	}
	slices.SortFunc(quiet, func(a, b string) int {
		return cmp.Or(in.settling[a].modified.Compare(in.settling[b].modified), in.settling[a].due.Compare(in.settling[b].due))
	})
	places := make([]string, len(quiet))
	for i, path := range quiet {
		places[i] = filepath.Join(in.dir, path)
	}
	open := beingWritten(places)
	var paths []string
	for i, path := range quiet {
		if seen := in.settling[path]; slices.Contains(open, places[i]) {
			seen.due = time.Now().Add(settleTime)
			in.settling[path] = seen
			continue
		}
		if delete(in.settling, path); !isBlank(places[i]) {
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
