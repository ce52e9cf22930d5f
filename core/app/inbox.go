package app

import (
	"cmp"
	"context"
	"log/slog"
	"sync"

	"errand/core/task"
	"errand/core/taskfile"
)

// inbox keeps the watcher on the folder that the settings name.
type inbox struct {
	app     *App
	mu      sync.Mutex
	dir     string
	watcher *taskfile.Inbox
	closed  bool
}

// follow starts watching, or moves the watch if the setting has changed.
func (in *inbox) follow() error {
	watcher, err := in.current()
	if watcher == nil {
		return err
	}
	return watcher.Check()
}

// current gives nil once the app is quitting.
func (in *inbox) current() (_ *taskfile.Inbox, err error) {
	in.mu.Lock()
	defer in.mu.Unlock()
	dir := in.app.Home.Inbox(in.app.engine.Settings().Inbox)
	if in.closed || in.watcher != nil && dir == in.dir {
		return in.watcher, nil
	}
	in.stop()
	in.dir = dir
	in.watcher, err = taskfile.NewInbox(in.app.service, dir, func(notice task.Notice) {
		slog.Warn("an inbox file was rejected", "file", notice.Title, "cause", notice.Message)
		_ = in.app.engine.Notify(notice) // the error file says it too
	})
	return in.watcher, err
}

func (in *inbox) scan(ctx context.Context) error {
	watcher, err := in.current()
	if watcher == nil {
		return cmp.Or(err, task.ErrQuitting)
	}
	return watcher.Scan(ctx)
}

func (in *inbox) stop() {
	if in.watcher != nil {
		in.watcher.Close()
		in.watcher = nil
	}
}

func (in *inbox) close() {
	in.mu.Lock()
	defer in.mu.Unlock()
	in.closed = true
	in.stop()
}
