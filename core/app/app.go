// Package app puts a running Errand together: lock, store, engine, service and doors.
package app

import (
	"cmp"
	"io"
	"log/slog"
	"os"
	"slices"
	"sync"
	"time"

	"gopkg.in/natefinch/lumberjack.v2"

	"errand/core/api"
	"errand/core/engine"
	"errand/core/host"
	"errand/core/machine"
	"errand/core/notify"
	"errand/core/ops"
	"errand/core/service"
	"errand/core/store"
	"errand/core/supervisor"
	"errand/core/task"
)

// Options say where and how to run.
type Options struct {
	Home    host.Home
	Port    *int    // in place of the setting
	Desktop Desktop // nil when headless
	// Commands is the command line, which imports this package.
	Commands api.Commands
	// Ready, if set, is told the port before the start is logged, so that its line comes first.
	Ready func(port int)
}

// Desktop is the tray and its window. No method may block for long.
type Desktop interface {
	Show(ops.Place)
	Notify(task.Notice)
	Findings() []ops.Finding
}

// App is one home's scheduler with all its doors.
type App struct {
	Options
	engine     *engine.Engine
	service    *service.Service
	server     *api.Server
	outbox     *notify.Outbox
	inbox      inbox
	wantedPort int

	closers []func() // run last to first
	closing sync.Once
	done    chan struct{}
}

// Start gives host.ErrRunning if the home has a scheduler already.
func Start(options Options) (*App, error) {
	a := &App{Options: options, done: make(chan struct{})}
	if err := a.start(); err != nil {
		a.Close()
		return nil, err
	}
	if a.Ready != nil {
		a.Ready(a.Port())
	}
	slog.Info("started", "version", host.Version, "port", a.Port(), "desktop", a.Desktop != nil)
	a.tellOfLoss()
	return a, nil
}

// tellOfLoss speaks up if stored data was missing or unreadable.
func (a *App) tellOfLoss() {
	var status ops.Status
	if a.engine.Look(func(v engine.View) { v.Status(&status) }); status.Warning == "" {
		return
	}
	slog.Warn(status.Warning)
	notice := task.Notice{Kind: "lost", Title: "Errand"}.Saying(status.WarningPhrase)
	if a.Desktop != nil {
		a.Desktop.Notify(notice)
	}
	_ = a.engine.Do(func(c *engine.Change) error { c.NotifyChannels(notice); return nil }) // a failure shows in the status
}

func (a *App) start() error {
	if err := a.Home.Prepare(); err != nil {
		return err
	}
	unlock, err := a.Home.Lock()
	if err != nil {
		return err
	}
	a.onClose(unlock)
	a.startLog()
	if err := a.startEngine(); err != nil {
		return err
	}
	if a.outbox, err = notify.Start(a.engine); err != nil {
		return err
	}
	a.onClose(a.outbox.Close)

	a.wantedPort = *cmp.Or(a.Options.Port, &a.engine.Settings().Port)
	if a.server, err = api.Listen(a.Home, a.wantedPort); err != nil {
		return err
	}
	a.onClose(func() { _ = a.server.Close() })
	a.service = service.New(a.engine)
	a.onClose(a.service.Close)
	a.serveProcess()

	a.inbox.app = a
	a.onClose(a.inbox.close)
	if err := a.inbox.follow(); err != nil {
		slog.Error("the inbox is not watched", "cause", err) // the rest works, and the doctor tells of it
	}
	return a.serve()
}

func (a *App) startLog() {
	file := &lumberjack.Logger{Filename: a.Home.LogFile(), MaxSize: 5, MaxBackups: 2}
	slog.SetDefault(slog.New(slog.NewTextHandler(bestEffort{file, os.Stderr}, nil)))
	a.onClose(func() { _ = file.Close() })
}

// bestEffort writes to each place, whichever others fail: the disk may be full, or there
// may be no terminal.
type bestEffort []io.Writer

func (places bestEffort) Write(line []byte) (int, error) {
	for _, place := range places {
		_, _ = place.Write(line)
	}
	return len(line), nil
}

func (a *App) startEngine() error {
	db, err := store.Open(a.Home)
	if err != nil {
		return err
	}
	a.onClose(func() {
		if err := db.FirstBackup(time.Now().In(host.Zone())); err != nil {
			slog.Warn("cannot make the first backup", "cause", err)
		}
		_ = db.Close()
	})
	self, err := os.Executable()
	if err != nil {
		return err
	}
	options := engine.Options{
		Home: a.Home, Store: db, Now: time.Now, Zone: host.Zone, Env: host.LoginEnv, Machine: machine.New(), Lead: supervisor.Lead,
		Supervisor: cmp.Or(host.Sibling("errand"), self), // the one without WebKit starts far sooner
	}
	if a.Desktop != nil {
		options.Alert = a.Desktop.Notify
	}
	if a.engine, err = engine.Start(options); err == nil {
		a.onClose(a.engine.Close)
	}
	return err
}

func (a *App) onClose(closer func()) { a.closers = append(a.closers, closer) }

// Backend performs operations in this process.
func (a *App) Backend() ops.Backend { return a.service }

// Port is where HTTP is served.
func (a *App) Port() int { return a.server.Port() }

// Done is closed once the app has quit.
func (a *App) Done() <-chan struct{} { return a.done }

// Close quits. Running rounds go on, for the next start to adopt.
func (a *App) Close() {
	a.closing.Do(func() {
		for _, closer := range slices.Backward(a.closers) {
			closer()
		}
		close(a.done)
	})
}
