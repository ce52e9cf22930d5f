// Package autostart starts the desktop app at login: by an XDG autostart entry on Linux, a
// LaunchAgent on macOS and the Run key on Windows. A user has one entry, for one home.
package autostart

import (
	"errors"
	"os"
	"path/filepath"
	"strings"
	"unicode"

	"errand/core/host"
	"errand/core/message"
	"errand/core/ops"
)

// entry is what the system starts at login.
type entry struct {
	program string
	home    string // "" for the default
	off     bool   // the user switched it off in the system's own settings
}

// Enabled tells whether Errand starts at login with this home.
func Enabled() (bool, error) {
	stored, err := ours()
	return stored != nil && !stored.off, err
}

// Set switches starting at login on or off. Switching it off leaves another home's entry alone.
func Set(on bool) error {
	var err error
	if on {
		err = enable()
	} else {
		err = disable()
	}
	if err != nil {
		return message.Error("autostart.cannot-change", err)
	}
	return nil
}

// Repair points the entry at this program if the one that it names has gone. A second copy
// of Errand never takes the entry from one that still exists.
func Repair() error {
	stored, err := ours()
	if stored == nil || stored.off || !stored.broken() {
		return err
	}
	return Set(true)
}

// Check reports on the entry.
func Check() ops.Finding {
	problem, fix := ops.Finding{Topic: "autostart", Level: "problem"}, message.Plain("errand autostart on")
	switch stored, err := ours(); {
	case err != nil:
		return problem.Saying(message.New("autostart.unknown", err), fix)
	case stored == nil || stored.off:
		return ops.Finding{Topic: "autostart", Level: "absent"}.Saying(message.New("autostart.off"), fix)
	case stored.broken():
		return problem.Saying(message.New("autostart.broken", stored.program), fix)
	default:
		return ops.Finding{Topic: "autostart", Level: "ok"}.Saying(message.New("autostart.on"), message.Phrase{})
	}
}

func enable() error {
	home, err := customHome()
	if err != nil {
		return err
	}
	program := host.Sibling("errand-desktop")
	if program == "" {
		return message.Error("autostart.no-desktop")
	}
	if strings.ContainsFunc(program+home, unicode.IsControl) {
		return message.Error("autostart.control-character")
	}
	return store(entry{program: program, home: home})
}

func disable() error {
	if stored, err := ours(); stored == nil {
		return err
	}
	return remove()
}

// ours gives the stored entry, or nil if there is none for this home.
func ours() (*entry, error) {
	home, err := customHome()
	if err != nil {
		return nil, err
	}
	stored, err := load()
	if errors.Is(err, os.ErrNotExist) || err == nil && stored.home != home {
		return nil, nil
	}
	if err != nil {
		return nil, err
	}
	return &stored, nil
}

// broken is false for an entry of the user's own making, whose program is not known.
func (e entry) broken() bool {
	_, err := os.Stat(e.program)
	return e.program != "" && errors.Is(err, os.ErrNotExist)
}

func customHome() (string, error) {
	home, err := host.FindHome()
	if string(home) == filepath.Clean(host.ExpandUser("~/.errand")) {
		return "", err
	}
	return string(home), err
}
