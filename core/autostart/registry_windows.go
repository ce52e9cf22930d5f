package autostart

import (
	"errors"
	"slices"

	"errand/core/message"

	"golang.org/x/sys/windows"
	"golang.org/x/sys/windows/registry"
)

const (
	valueName = "Errand"
	runKey    = `Software\Microsoft\Windows\CurrentVersion\Run`
	// approvedKey is where Task Manager notes that the user switched an entry off.
	approvedKey = `Software\Microsoft\Windows\CurrentVersion\Explorer\StartupApproved\Run`
)

func withKey(path string, use func(registry.Key) error) error {
	key, err := registry.OpenKey(registry.CURRENT_USER, path, registry.QUERY_VALUE|registry.SET_VALUE)
	if err != nil {
		return err
	}
	return errors.Join(use(key), key.Close())
}

func load() (e entry, err error) {
	var words []string
	err = withKey(runKey, func(key registry.Key) error {
		line, _, err := key.GetStringValue(valueName)
		if err == nil {
			words, err = windows.DecomposeCommandLine(line)
		}
		return err
	})
	if len(words) > 0 {
		e.program = words[0]
	}
	if at := slices.Index(words, "--home"); at >= 0 && at+1 < len(words) {
		e.home = words[at+1]
	}
	_ = withKey(approvedKey, func(key registry.Key) error {
		state, _, err := key.GetBinaryValue(valueName)
		e.off = len(state) > 0 && state[0]&1 == 1
		return err
	})
	return e, err
}

// store names the home by a flag, since the Run key cannot set a variable.
func store(e entry) error {
	line := `"` + e.program + `" --hidden`
	if e.home != "" {
		line += " --home " + windows.EscapeArg(e.home)
	}
	if len(windows.StringToUTF16(line)) > 260 {
		return message.Error("autostart.too-long")
	}
	key, _, err := registry.CreateKey(registry.CURRENT_USER, runKey, registry.SET_VALUE)
	if err != nil {
		return err
	}
	_ = withKey(approvedKey, deleteValue)
	return errors.Join(key.SetStringValue(valueName, line), key.Close())
}

func remove() error { return withKey(runKey, deleteValue) }

func deleteValue(key registry.Key) error { return key.DeleteValue(valueName) }
