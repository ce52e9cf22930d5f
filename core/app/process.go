package app

import (
	"context"
	"os"
	"runtime"
	"runtime/metrics"

	"errand/core/autostart"
	"errand/core/importer"
	"errand/core/ops"
	"errand/core/service"
	"errand/core/settings"
	"errand/core/task"
)

// serveProcess adds the operations that concern this process and its doors.
func (a *App) serveProcess() {
	s := a.service
	service.Handle(s, ops.AppStatus, func(context.Context, ops.None) (ops.Status, error) {
		status, err := s.Status()
		status.PID, status.Port, status.Desktop, status.Goroutines = os.Getpid(), a.Port(), a.Desktop != nil, runtime.NumGoroutine()
		heap := []metrics.Sample{{Name: "/gc/heap/live:bytes"}}
		metrics.Read(heap)
		status.LiveHeap = int(heap[0].Value.Uint64())
		return status, err
	})
	service.Handle(s, ops.AppToken, func(_ context.Context, r ops.TokenRequest) (_ ops.Secrets, err error) {
		if r.Rotate {
			err = a.server.Rotate()
		}
		return ops.Secrets{Token: a.server.Token(), WebhookSecret: a.outbox.Secret()}, err
	})
	service.Handle(s, ops.AppShow, func(_ context.Context, place ops.Place) (ops.None, error) {
		if a.Desktop == nil {
			return ops.None{}, task.Refuse(task.Conflict, "app.no-board")
		}
		a.Desktop.Show(place)
		return ops.None{}, nil
	})
	service.Handle(s, ops.InboxScan, func(ctx context.Context, _ ops.None) (ops.None, error) { return ops.None{}, a.inbox.scan(ctx) })
	service.Handle(s, ops.Import, func(ctx context.Context, r ops.ImportRequest) (ops.ImportReport, error) {
		return importer.Run(ctx, s, r)
	})
	service.Handle(s, ops.AppAutostart, a.autostart)
	service.Handle(s, ops.SettingsSet, a.configure)
	service.Handle(s, ops.AppAgents, a.checkAgents)
	service.Handle(s, ops.AppDoctor, a.diagnose)
	service.Handle(s, ops.ChannelList, func(context.Context, ops.None) (ops.Channels, error) { return a.outbox.Channels() })
	service.Handle(s, ops.ChannelTest, a.outbox.Test)
	service.Handle(s, ops.AppQuit, a.quit)
}

func (a *App) autostart(_ context.Context, r ops.Switch) (reply ops.Autostart, err error) {
	if r.On != nil {
		if err := autostart.Set(*r.On); err != nil {
			return reply, task.Refuse(task.Conflict, "common.plain", err)
		}
		a.engine.Changed.Tick() // the tray and the board both show it
	}
	reply.On, err = autostart.Enabled()
	return reply, err
}

func (a *App) configure(_ context.Context, r ops.SettingsChange) (settings.Settings, error) {
	old := a.engine.Settings().Inbox
	next, err := a.service.Configure(r, func(next *settings.Settings) error {
		if err := os.MkdirAll(a.Home.Inbox(next.Inbox), 0o700); err != nil {
			return task.RefuseField("inbox", "common.plain", err)
		}
		return nil
	})
	if err == nil && next.Inbox != old {
		err = a.inbox.follow()
	}
	return next, err
}

func (a *App) quit(_ context.Context, r ops.Quit) (ops.None, error) {
	if r.Runs == "" || r.Runs == "leave" {
		go a.Close()
		return ops.None{}, nil
	}
	idle := a.engine.Drain()
	go func() {
		select {
		case <-idle:
			a.Close()
		case <-a.done:
		}
	}()
	if r.Runs == "stop" {
		if err := a.engine.StopRunning(); err != nil && task.AsError(err).Code != task.Unavailable {
			return ops.None{}, err
		}
	}
	return ops.None{}, nil
}
