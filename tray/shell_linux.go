//go:build desktop

package tray

import (
	"context"
	"log/slog"
	"slices"
	"sync"
	"time"
	_ "unsafe" // for go:linkname

	"fyne.io/systray"
	"github.com/godbus/dbus/v5"

	"errand/core/message"
	"errand/core/ops"
	"errand/ui"
)

const (
	iconFormat   = ".png"
	panelName    = "org.kde.StatusNotifierWatcher"
	notifierName = "org.freedesktop.Notifications"
	// tokenTaker is where Errand answers the one call of the panel's that systray does not know.
	tokenTaker = "app.errand.Activation"
	giveToken  = "ProvideXdgActivationToken"
)

// sharedBus is the connection that systray and beeep both use. Neither can be handed one, and
// godbus has no setter, but Errand needs it to be its own in three ways: it must not launch a
// stray bus when there is none; beeep's notifications need a click action, which beeep cannot
// give; and systray stops watching for a new panel at the first signal meant for beeep.
//
//go:linkname sharedBus github.com/godbus/dbus/v5.sessionBus
var sharedBus *dbus.Conn

// shell is the desktop's panel and notification service, as the session bus shows them.
type shell struct {
	bus  *dbus.Conn // nil if there is none
	open func(ops.Place)

	mu        sync.Mutex
	place     ops.Place // of the notification on its way
	serial    uint32    // of the call that carries it
	clickable []clickable
	token     string // what the panel or the service sent ahead of the latest click
}

// A clickable is a notification that is on show, by its service's name and number for it.
type clickable struct {
	service string
	id      uint32
	place   ops.Place
}

func connectShell(board *ui.Board) *shell {
	s := &shell{open: board.Show}
	bus, err := dbus.SessionBusPrivateNoAutoStartup(
		dbus.WithSignalHandler(s), dbus.WithOutgoingInterceptor(s.addAction), dbus.WithIncomingInterceptor(s.receive))
	if err != nil {
		return s
	}
	s.bus = bus
	if bus.Auth(nil) != nil || bus.Hello() != nil ||
		bus.AddMatchSignal(dbus.WithMatchMember("NameOwnerChanged"), dbus.WithMatchArg(0, panelName)) != nil ||
		bus.AddMatchSignal(dbus.WithMatchSender(notifierName), dbus.WithMatchInterface(notifierName)) != nil ||
		bus.ExportMethodTable(map[string]any{giveToken: func(string) *dbus.Error { return nil }}, "/StatusNotifierItem", tokenTaker) != nil {
		bus.Close()
		return &shell{}
	}
	sharedBus = bus
	return s
}

func (s *shell) showIcon(build func()) {
	if s.bus == nil {
		return
	}
	systray.SetTitle("Errand") // also the icon's lasting id, under which panels keep its place
	build()
	start, _ := systray.RunWithExternalLoop(nil, nil)
	start()
}

// removeIcon has nothing to do: the panel drops the icon when the process leaves the bus.
func (*shell) removeIcon() {}

func (s *shell) panelMayCome() bool { return s.bus != nil }

// AddSignal implements dbus.SignalRegistrar. The libraries' channels get nothing: DeliverSignal does their work.
func (*shell) AddSignal(chan<- *dbus.Signal) {}

// RemoveSignal implements dbus.SignalRegistrar.
func (*shell) RemoveSignal(chan<- *dbus.Signal) {}

// DeliverSignal implements dbus.SignalHandler. It runs in the connection's reader, so it must not wait.
func (s *shell) DeliverSignal(_, name string, signal *dbus.Signal) {
	var service, before, after, action, token string
	var id uint32
	switch {
	case name == "NameOwnerChanged" && dbus.Store(signal.Body, &service, &before, &after) == nil && service == panelName && after != "":
		go func() {
			call := s.bus.Object(panelName, "/StatusNotifierWatcher").Call(panelName+".RegisterStatusNotifierItem", 0, "/StatusNotifierItem")
			if call.Err != nil {
				slog.Warn("the panel refused the tray icon", "error", call.Err)
			}
		}()
	case name == "ActivationToken" && dbus.Store(signal.Body, &id, &token) == nil:
		s.mu.Lock()
		defer s.mu.Unlock()
		s.token = token
	case name == "ActionInvoked" && dbus.Store(signal.Body, &id, &action) == nil:
		token = s.takeActivation()
		s.mu.Lock()
		defer s.mu.Unlock()
		for _, c := range s.clickable {
			if c.id == id && c.service == signal.Sender {
				c.place.Activation = token
				s.open(c.place)
			}
		}
	}
}

// notify has send show a notification, whose click leads to place. Calls come one at a time.
func (s *shell) notify(place ops.Place, send func() error) error {
	if s.bus == nil {
		return message.Error("tray.no-bus")
	}
	s.mu.Lock()
	s.place = place
	s.mu.Unlock()
	return send()
}

// addAction makes beeep's call to Notify clickable, and leaves how long it shows to the user's settings.
func (s *shell) addAction(m *dbus.Message) {
	const actions, hints, expiry = 5, 6, 7 // places among Notify's arguments
	if m.Headers[dbus.FieldMember].Value() != "Notify" || len(m.Body) <= expiry {
		return
	}
	m.Body[actions], m.Body[expiry] = []string{"default", "Errand"}, int32(-1)
	if given, ok := m.Body[hints].(map[string]dbus.Variant); ok && given != nil {
		given["desktop-entry"] = dbus.MakeVariant("errand") // by which GNOME knows whose notification it is
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	s.serial = m.Serial()
}

// receive sees each message in the order of its coming, whereas calls are then handled side by side.
func (s *shell) receive(m *dbus.Message) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if m.Type == dbus.TypeMethodCall && m.Headers[dbus.FieldMember].Value() == giveToken && dbus.Store(m.Body, &s.token) == nil {
		m.Headers[dbus.FieldInterface] = dbus.MakeVariant(tokenTaker) // after an error, a panel sends no more
	}
	s.noteID(m)
}

// takeActivation gives the token of the click that has just come, if it had one. Each works once.
func (s *shell) takeActivation() (token string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	token, s.token = s.token, ""
	return token
}

// noteID reads the number that the service gave the notification, which beeep drops.
func (s *shell) noteID(m *dbus.Message) {
	c := clickable{place: s.place}
	if m.Type == dbus.TypeMethodReply && m.Headers[dbus.FieldReplySerial].Value() == s.serial && dbus.Store(m.Body, &c.id) == nil {
		c.service, _ = m.Headers[dbus.FieldSender].Value().(string)
		s.clickable = append(s.clickable[max(0, len(s.clickable)-clickableKept):], c)
	}
}

func (s *shell) trayTrouble() (trouble, fix message.Phrase) {
	back := message.New("tray.way-back")
	switch {
	case s.bus == nil:
		return message.New("tray.no-bus"), back
	case !s.listed("ListNames", panelName):
		return message.New("tray.no-panel"), message.Sentences(back, message.New("tray.gnome-extension"))
	}
	return trouble, fix
}

func (s *shell) notifyTrouble() (trouble message.Phrase) {
	switch {
	case s.bus == nil:
		return message.New("tray.no-bus")
	case !s.listed("ListNames", notifierName) && !s.listed("ListActivatableNames", notifierName):
		return message.New("tray.no-notifier")
	}
	return trouble
}

// listed asks the bus itself, so a frozen panel or notification service cannot hold it up.
func (s *shell) listed(list, name string) bool {
	ctx, cancel := context.WithTimeout(context.Background(), 5*time.Second)
	defer cancel()
	var names []string
	err := s.bus.BusObject().CallWithContext(ctx, "org.freedesktop.DBus."+list, 0).Store(&names)
	return err == nil && slices.Contains(names, name)
}

func yieldForeground(int) {}
