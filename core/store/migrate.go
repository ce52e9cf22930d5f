package store

import (
	"embed"
	"errors"
	"fmt"
	"io/fs"
	"os"

	"errand/core/message"
)

//go:embed migrations
var migrations embed.FS

const (
	applicationID = 0x4552524e // "ERRN"
	// A larger file would slow the start. The daily backup checks it instead.
	checkAtStartBelow = 2 << 20
)

// inspect refuses a file that this program must not write to.
func (s *Store) inspect() error {
	info, err := os.Stat(s.home.Database())
	if errors.Is(err, fs.ErrNotExist) {
		return s.missing()
	} else if err != nil {
		return nil //nolint:nilerr // Opening it for writing comes next, and names the cause.
	}
	if info.Size() == 0 {
		if len(s.dailyBackups()) > 0 {
			return s.damaged(message.Error("store.empty"))
		}
		return nil
	}
	if err := s.setAsideForeignLog(); err != nil {
		return err
	}
	r := s.connect(1, "query_only(ON)")
	defer r.db.Close()
	var version, application, tables int
	err = r.db.QueryRow(`SELECT user_version, application_id, (SELECT count(*) FROM sqlite_schema) FROM pragma_user_version, pragma_application_id`).
		Scan(&version, &application, &tables)
	known, _ := fs.Glob(migrations, "migrations/*.sql")
	switch {
	case err != nil:
		return s.Explain(err)
	case version > len(known):
		return message.Error("store.newer", s.home.Database(), version, len(known))
	case application != applicationID && tables > 0:
		return message.Error("store.foreign", s.home.Database())
	case info.Size() < checkAtStartBelow:
		return s.check(r)
	}
	return nil
}

func (s *Store) check(r *Reader) error {
	var verdict string
	if err := r.db.QueryRow(`PRAGMA quick_check(1)`).Scan(&verdict); err != nil {
		return s.Explain(err)
	}
	if verdict != "ok" {
		return s.damaged(message.Error("store.failed-check"))
	}
	return nil
}

// migrate applies the numbered files that the database lacks, all or none, after a backup.
func (s *Store) migrate(files fs.FS) error {
	var version int
	if err := s.writer.db.QueryRow(`PRAGMA user_version`).Scan(&version); err != nil {
		return err
	}
	names, err := fs.Glob(files, "migrations/*.sql")
	if err != nil || version >= len(names) {
		return err
	}
	if version > 0 {
		if err := s.copyTo(fmt.Sprintf("before-format-%d.db", version+1)); err != nil {
			return message.Error("store.no-upgrade-backup", err)
		}
	}
	return s.Update(func(tx *Tx) error {
		for _, name := range names[version:] {
			script, err := fs.ReadFile(files, name)
			if err != nil {
				return err
			}
			tx.exec(string(script))
		}
		tx.exec(fmt.Sprintf(`PRAGMA application_id = %d; PRAGMA user_version = %d`, applicationID, len(names)))
		return nil
	})
}
