//go:build desktop

package tray

import (
	"context"
	"log/slog"
	"runtime"
	"time"

	"fyne.io/systray"

	"errand/assets"
	"errand/core/autostart"
	"errand/core/host"
	"errand/core/message"
	"errand/core/ops"
	"errand/core/task"
)

// An icon is the tray icon and its menu. systray's setters have no lock, so after build only
// the goroutine in follow touches it.
type icon struct {
	*desktop
	items            []*systray.MenuItem
	shown            []entry
	picture, tooltip string
	inbox            string
	clicks           chan int
}

// build makes every item once. They are only ever relabelled, hidden or shown.
func (i *icon) build() {
	i.clicks = make(chan int)
	blank := &overview{language: i.language()}
	for index, e := range blank.menu() {
		var item *systray.MenuItem
		switch {
		case e.separator:
			systray.AddSeparator()
		case e.checkbox:
			item = systray.AddMenuItemCheckbox("", "", false)
		default:
			item = systray.AddMenuItem("", "")
		}
		i.items = append(i.items, item)
		i.shown = append(i.shown, entry{label: "?"}) // unlike any entry, so that the first draw sets all
		if item != nil {
			go func() {
				for range item.ClickedCh {
					i.clicks <- index
				}
			}()
		}
	}
	i.draw(blank)
}

// follow redraws after each change, and acts on clicks, until ctx ends.
func (i *icon) follow(ctx context.Context) {
	feed := i.backend.Subscribe(ctx)
	for {
		began := time.Now()
		if s, err := i.look(ctx); err == nil {
			i.draw(s)
		} else if ctx.Err() == nil && task.AsError(err).Code != task.Unavailable {
			slog.Warn("cannot update the tray", "error", err)
		}
		// However busy the scheduler is, the tray takes about a twentieth of one core.
		rested := time.After(min(max(20*time.Since(began), 200*time.Millisecond), 3*time.Second))
		var changes <-chan int64
		for stale := false; !stale; {
			select {
			case <-rested:
				changes = feed
			case <-changes:
				stale = true
			case <-systray.TrayOpenedCh:
				stale = true
			case index := <-i.clicks:
				i.act(ctx, i.shown[index])
				stale = true
			case <-ctx.Done():
				return
			}
		}
	}
}

func (i *icon) look(ctx context.Context) (s *overview, err error) {
	s = &overview{language: i.language(), now: time.Now().In(host.Zone())}
	if s.Status, err = ops.AppStatus.Call(ctx, i.backend, ops.None{}); err != nil {
		return nil, err
	}
	s.autostart, _ = autostart.Enabled() // shown as off; a click then brings the error out
	s.today, err = ops.AppToday.Call(ctx, i.backend, ops.None{})
	return s, err
}

func (i *icon) draw(s *overview) {
	i.inbox = s.Inbox
	if picture := s.icon(); picture != i.picture {
		i.picture = picture
		systray.SetIcon(assets.Icon("tray/" + picture + iconFormat))
	}
	if tooltip := s.tooltip(); tooltip != i.tooltip {
		i.tooltip = tooltip
		systray.SetTooltip(tooltip)
	}
	for index, e := range s.menu() {
		if item := i.items[index]; item != nil && e != i.shown[index] {
			update(item, e)
			i.shown[index] = e
		}
	}
}

func update(item *systray.MenuItem, e entry) {
	if e.label == "" {
		item.Hide() // and nothing else: on Windows any setter shows the item again
		return
	}
	item.SetTitle(menuLabel(runtime.GOOS, e.label))
	if disabled := e.action == noAction; disabled && !item.Disabled() {
		item.Disable()
	} else if !disabled && item.Disabled() {
		item.Enable()
	}
	if e.checked {
		item.Check()
	} else if item.Checked() {
		item.Uncheck()
	}
	item.Show()
}

func (i *icon) act(ctx context.Context, e entry) {
	var err error
	switch e.action {
	case showBoard:
		i.clicked(e.place)
	case togglePause:
		_, err = ops.SettingsSet.Call(ctx, i.backend, ops.SettingsChange{Values: map[string]any{"paused": !e.checked}})
	case openInbox:
		err = host.Open(i.inbox)
	case toggleAutostart:
		_, err = ops.AppAutostart.Call(ctx, i.backend, ops.Switch{On: new(!e.checked)})
	case quitLeaving:
		_, err = ops.AppQuit.Call(ctx, i.backend, ops.Quit{Runs: "leave"})
	case quitWhenDone:
		_, err = ops.AppQuit.Call(ctx, i.backend, ops.Quit{Runs: "wait"})
	case quitStopping:
		_, err = ops.AppQuit.Call(ctx, i.backend, ops.Quit{Runs: "stop"})
	}
	if err != nil {
		i.complain(message.New("tray.action-failed", e.label), err)
	}
}
