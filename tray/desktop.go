//go:build desktop

package tray

import (
	"context"
	"log/slog"
	"runtime"
	"sync"
	"sync/atomic"
	"time"

	"fyne.io/systray"
	"github.com/gen2brain/beeep"

	"errand/assets"
	"errand/core/app"
	"errand/core/autostart"
	"errand/core/host"
	"errand/core/message"
	"errand/core/ops"
	"errand/core/task"
	"errand/ui"
)

// panelPatience is how long a start at login waits for a panel before it says that there is none.
// The icon still appears if one comes later.
const panelPatience = 20 * time.Second

// desktop is the scheduler's app.Desktop.
type desktop struct {
	backend         ops.Backend
	board           ui.Board
	shell           *shell
	notifier        *notifier
	languageSetting atomic.Value // as last read, for notices that go out after the scheduler has closed
}

func newDesktop() *desktop {
	d := &desktop{}
	d.shell = connectShell(&d.board)
	beeep.AppName = "Errand"
	d.notifier = newNotifier(d.language, func(m notification) error {
		return d.shell.notify(m.place, func() error {
			title, body := m.forSystem(runtime.GOOS)
			return beeep.Notify(title, body, assets.Icon("errand.png"))
		})
	})
	return d
}

// Show implements app.Desktop.
func (d *desktop) Show(place ops.Place) { d.board.Show(place) }

// clicked shows the board for a click on the icon or in its menu.
func (d *desktop) clicked(place ops.Place) {
	place.Activation = d.shell.takeActivation()
	d.Show(place)
}

// Notify implements app.Desktop.
func (d *desktop) Notify(n task.Notice) { d.notifier.add(n) }

// Findings implements app.Desktop.
func (d *desktop) Findings() []ops.Finding {
	tray := ops.Finding{Topic: "tray", Level: "ok"}.Saying(message.New("tray.icon-shown"), message.Phrase{})
	if trouble, fix := d.shell.trayTrouble(); !trouble.IsZero() {
		tray = ops.Finding{Topic: "tray", Level: "problem"}.Saying(trouble, fix)
	}
	notes := ops.Finding{Topic: "notifications", Level: "ok"}.Saying(message.New("tray.can-notify"), message.Phrase{})
	trouble := d.shell.notifyTrouble()
	if trouble.IsZero() {
		trouble = d.notifier.trouble()
	}
	if !trouble.IsZero() {
		notes = ops.Finding{Topic: "notifications", Level: "problem"}.Saying(trouble, message.New("tray.restart-notifier"))
	}
	return []ops.Finding{tray, notes}
}

func (d *desktop) language() message.Language {
	if s, err := ops.SettingsGet.Call(context.Background(), d.backend, ops.None{}); err == nil {
		d.languageSetting.Store(s.Language)
	}
	setting, _ := d.languageSetting.Load().(string)
	return host.LanguageFor(setting)
}

func (d *desktop) hasTray() bool {
	trouble, _ := d.shell.trayTrouble()
	return trouble.IsZero()
}

// complain tells the user that something they asked for failed. It does not block.
func (d *desktop) complain(title message.Phrase, err error) {
	slog.Error(title.String(), "error", err)
	go d.notifier.send(notification{title: title.In(d.language()), body: oneLine(sentence(d.language(), err), messageLength)})
}

// run shows the scheduler on the desktop until ctx ends or it quits. It needs the main goroutine.
func (d *desktop) run(ctx context.Context, scheduler *app.App, hidden bool) {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	d.backend = scheduler.Backend()
	shutDown := sync.OnceFunc(func() {
		cancel()
		scheduler.Close()
		d.notifier.close()
	})

	explain := sync.OnceFunc(func() { d.notifier.send(noTray(d.language())) })
	d.board.Backend, d.board.HasTray, d.board.OnQuit = d.backend, d.hasTray, shutDown
	d.board.OnFailure = func(err error) {
		slog.Error("cannot open the board", "error", err)
		ui.Alert(d.language().Say("tray.no-board"), sentence(d.language(), err))
	}
	d.board.OnClose = func() {
		go func() {
			if !d.hasTray() {
				explain()
			}
		}()
	}

	tray := &icon{desktop: d}
	systray.SetOnTapped(func() { d.clicked(ops.Place{}) })
	d.shell.showIcon(func() {
		tray.build()
		go tray.follow(ctx)
	})
	go d.notifier.run()
	go d.announce(ctx, hidden)
	go func() {
		if err := autostart.Repair(); err != nil {
			slog.Warn("cannot update start at login", "error", err)
		}
		select {
		case <-ctx.Done():
		case <-scheduler.Done():
		}
		d.board.Stop()
	}()

	d.board.Run()
	d.shell.removeIcon()
	shutDown()
}

// announce opens the board or, after a quiet start, sees to it that Errand is not invisible.
func (d *desktop) announce(ctx context.Context, hidden bool) {
	if !hidden {
		d.Show(ops.Place{})
	} else if !d.hasTray() && d.shell.panelMayCome() {
		select {
		case <-time.After(panelPatience):
		case <-ctx.Done():
			return
		}
	}
	trouble, fix := d.shell.trayTrouble()
	if trouble.IsZero() {
		return
	}
	slog.Warn(message.Sentences(trouble, fix).String())
	if hidden && !d.notifier.send(noTray(d.language())) {
		d.Show(ops.Place{})
	}
}
