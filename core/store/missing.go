package store

import (
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"time"

	"errand/core/message"
)

// missing deals with a home that has no database. With a backup at hand it refuses to start:
// an empty Errand would run none of the user's tasks, and in a week displace every backup.
func (s *Store) missing() error {
	if backup := s.newestBackup(); backup != "" {
		return message.Error("store.missing", s.home.Database(), backup, s.home.Backups())
	}
	if _, err := os.Stat(s.home.TokenFile()); err == nil { // the home has been used
		s.Loss = message.New("store.started-empty", s.home.Database())
	}
	return nil
}

// removed is true once the open file has lost its name. What is written to it then is lost at exit.
func (s *Store) removed() bool {
	if s.file == nil {
		return false
	}
	now, err := os.Stat(s.home.Database())
	return errors.Is(err, fs.ErrNotExist) || err == nil && !os.SameFile(s.file, now)
}

// rescue copies a removed database while it is still open, and ends all writing. The caller holds writing.
func (s *Store) rescue() {
	if s.damage != nil || !s.removed() {
		return
	}
	_ = s.copyFrom(s.writer, "errand-"+time.Now().Format(time.DateOnly)+"_rescued.db") // else an older backup is offered
	s.damage = s.removedError()
}

func (s *Store) removedError() error {
	return message.Error("store.removed", s.home.Database(), s.howToRestore())
}

func (s *Store) howToRestore() message.Phrase {
	backup := s.newestBackup()
	if backup == "" {
		return message.New("store.no-backup", s.home.Backups())
	}
	return message.New("store.restore", backup)
}

// newestBackup gives a path, or "".
func (s *Store) newestBackup() (path string) {
	if daily := s.dailyBackups(); len(daily) > 0 {
		return filepath.Join(s.home.Backups(), daily[len(daily)-1])
	}
	if others, _ := fs.Glob(os.DirFS(s.home.Backups()), "before-format-*.db"); len(others) > 0 {
		return filepath.Join(s.home.Backups(), others[len(others)-1])
	}
	return ""
}

// setAsideForeignLog keeps SQLite from applying a lost database's log to the backup that has
// taken its place, which would ruin it. A backup's header says that it has no such log.
func (s *Store) setAsideForeignLog() error {
	log := s.home.Database() + "-wal"
	if _, err := os.Stat(log); err != nil {
		return nil //nolint:nilerr // There is none.
	}
	file, err := os.Open(s.home.Database())
	if err != nil {
		return err
	}
	defer func() { _ = file.Close() }()
	const writeVersion, withoutLog = 18, 1 // an offset in SQLite's header, and its value
	header, _ := io.ReadAll(io.LimitReader(file, writeVersion+1))
	if len(header) <= writeVersion || header[writeVersion] != withoutLog {
		return nil
	}
	return os.Rename(log, log+".old")
}
