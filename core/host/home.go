// Package host is what Errand needs from the operating system: its folders, the lock and
// the user's environment.
package host

import (
	"os"
	"path/filepath"
	"strconv"
	"strings"

	"errand/core/host/layout"
	"errand/core/message"
)

// Version is set by the build.
var Version = "dev"

// Home is the absolute path of the folder that holds all of one scheduler's data.
type Home string

// FindHome gives $ERRAND_HOME, else ~/.errand. It creates nothing.
func FindHome() (Home, error) {
	dir, err := layout.Home()
	if err != nil {
		return "", message.Error("host.unknown-home", err)
	}
	dir, err = filepath.Abs(ExpandUser(dir))
	return Home(dir), err
}

// ExpandUser replaces a leading ~ with the user's home folder.
func ExpandUser(path string) string {
	if path == "~" || strings.HasPrefix(path, "~/") || strings.HasPrefix(path, "~"+string(filepath.Separator)) {
		if user, err := os.UserHomeDir(); err == nil {
			return filepath.Join(user, path[1:])
		}
	}
	return path
}

// Path joins names under the home.
func (h Home) Path(names ...string) string { return filepath.Join(string(h), filepath.Join(names...)) }

// Database is the SQLite file.
func (h Home) Database() string { return h.Path("errand.db") }

// Backups holds copies of the database.
func (h Home) Backups() string { return h.Path("backups") }

// TokenFile holds the HTTP token.
func (h Home) TokenFile() string { return h.Path(layout.Token) }

// AddressFile tells clients where the running scheduler listens.
func (h Home) AddressFile() string { return h.Path(layout.Address) }

// LogFile is the app's own log.
func (h Home) LogFile() string { return h.Path("logs", "errand.log") }

// Inbox is the watched folder, given the inbox setting.
func (h Home) Inbox(setting string) string {
	if setting != "" {
		return ExpandUser(setting)
	}
	return h.Path("inbox")
}

// Run holds a run's report and one folder for each of its rounds.
func (h Home) Run(id int64) string { return h.Path("runs", strconv.FormatInt(id, 10)) }

// Round is the folder that a round's supervisor owns.
func (h Home) Round(run int64, number int) string {
	return filepath.Join(h.Run(run), strconv.Itoa(number))
}

// Spare is what a supervisor that takes one round after another shows in place of a round's folder.
func (h Home) Spare() string { return h.Path("spare") }

// Work is the folder of a task that names none.
func (h Home) Work(task string) string { return h.Path("work", task) }

// Cache is a task's writable cache, for builds inside a sandbox.
func (h Home) Cache(task string) string { return h.Path("cache", task) }
