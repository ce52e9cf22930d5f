package store

import (
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"
)

const dailyBackupsKept = 7

// Backup makes the day's copy, unless it exists, and removes the oldest. A damaged
// database displaces no backup, and is not written to again.
func (s *Store) Backup(day time.Time) error {
	if hasTasks, err := orZero(s.q.HasTasks(ctx)); !hasTasks { // an empty home must not displace the backups of a lost one
		return err
	}
	s.backingUp.Lock()
	defer s.backingUp.Unlock()
	name := "errand-" + day.Format(time.DateOnly) + ".db"
	if slices.Contains(s.dailyBackups(), name) {
		return nil
	}
	if err := s.copyTo(name); err != nil {
		if isDamage(err) {
			s.writing.Lock()
			s.damage = err
			s.writing.Unlock()
		}
		return err
	}
	others := slices.DeleteFunc(s.dailyBackups(), func(other string) bool { return other == name })
	for _, old := range others[:max(0, len(others)+1-dailyBackupsKept)] {
		if err := os.Remove(filepath.Join(s.home.Backups(), old)); err != nil {
			return err
		}
	}
	return nil
}

// FirstBackup makes a copy if there are tasks and no backup has them yet.
func (s *Store) FirstBackup(day time.Time) error {
	if len(s.dailyBackups()) > 0 {
		return nil
	}
	return s.Backup(day)
}

// dailyBackups lists file names, oldest first.
func (s *Store) dailyBackups() (names []string) {
	entries, _ := os.ReadDir(s.home.Backups()) // no folder, no backups
	for _, entry := range entries {
		if strings.HasPrefix(entry.Name(), "errand-") && strings.HasSuffix(entry.Name(), ".db") {
			names = append(names, entry.Name())
		}
	}
	return names
}

// copyTo writes a checked, consistent copy, which has its name only once it is whole.
func (s *Store) copyTo(name string) error {
	r := s.connect(1)
	defer r.db.Close()
	return s.copyFrom(r, name)
}

func (s *Store) copyFrom(r *Reader, name string) error {
	if err := s.check(r); err != nil {
		return err
	}
	if err := os.Mkdir(s.home.Backups(), 0o700); err != nil && !errors.Is(err, os.ErrExist) {
		return err
	}
	partial, err := os.OpenFile(filepath.Join(s.home.Backups(), "partial"), os.O_CREATE|os.O_TRUNC|os.O_WRONLY, 0o600)
	if err != nil {
		return err
	}
	defer os.Remove(partial.Name())
	_, err = r.db.Exec(`VACUUM INTO ?`, partial.Name())
	if err := errors.Join(s.Explain(err), partial.Sync(), partial.Close()); err != nil {
		return err
	}
	return os.Rename(partial.Name(), filepath.Join(s.home.Backups(), name))
}
