// Package store keeps Errand's data in SQLite. There is one writer, and what it commits
// has reached the disk. Readers never wait for it.
package store

import (
	"database/sql"
	"errors"
	"net/url"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"sync"

	"modernc.org/sqlite"
	codes "modernc.org/sqlite/lib"

	"errand/core/host"
	"errand/core/message"
	"errand/core/store/queries"
)

const readers = 4

// Store is an open database. Its Reader sees committed data only.
type Store struct {
	*Reader
	// Loss tells the user if a home that had been used was found without its database.
	Loss message.Phrase

	file    os.FileInfo // the database, as it was opened
	home    host.Home
	cramped bool // the disk had no room when it was opened
	writer  *Reader
	writing sync.Mutex
	damage  error // once set, nothing more is written; guarded by writing

	backingUp sync.Mutex
}

// Open opens the home's database, creating or migrating it. One that is damaged, foreign
// or newer than this program is refused and left as it is.
func Open(home host.Home) (*Store, error) {
	registerFold()
	s := &Store{home: home, cramped: home.Room() != nil}
	if err := s.inspect(); err != nil {
		return nil, err
	}
	// SQLite gives its side files the permissions of this one.
	file, err := os.OpenFile(home.Database(), os.O_CREATE|os.O_RDWR, 0o600)
	if err != nil {
		return nil, message.Error("store.cannot-open", err)
	}
	s.file, _ = file.Stat()
	_ = file.Close()
	s.writer = s.connect(1, "journal_mode(WAL)", "synchronous(FULL)", "foreign_keys(ON)", "journal_size_limit(8388608)", "temp_store(MEMORY)")
	s.Reader = s.connect(readers, "query_only(ON)")
	if err := s.migrate(migrations); err != nil {
		_ = s.Close()
		return nil, s.Explain(err)
	}
	return s, nil
}

func (s *Store) connect(connections int, pragmas ...string) *Reader {
	// The system caches the file already, and SQLite's allocator keeps much of what it frees.
	pragmas = append(pragmas, "busy_timeout(5000)", "cache_size(-1024)")
	// On macOS a plain sync leaves the data in the drive's cache. Other systems ignore fullfsync.
	pragmas = append(pragmas, "fullfsync(ON)")
	options := url.Values{"_pragma": pragmas, "mode": {"rw"}}
	if s.cramped && runtime.GOOS != "windows" {
		options.Set("vfs", "unix-excl") // needs no new file for the log's index, but shuts other programs out
	}
	address := url.URL{Scheme: "file", Path: "/" + strings.TrimPrefix(filepath.ToSlash(s.home.Database()), "/"), RawQuery: options.Encode()}
	db, _ := sql.Open("sqlite", address.String()) // fails only for an unknown driver
	db.SetMaxOpenConns(connections)
	db.SetMaxIdleConns(connections)
	p := &pool{DB: db}
	return &Reader{p, queries.New(p)}
}

// Shrink gives back the memory that SQLite has cached. The system caches the file anyway.
func (s *Store) Shrink() {
	s.db.SetMaxIdleConns(0)
	s.db.SetMaxIdleConns(readers)
	s.writing.Lock()
	defer s.writing.Unlock()
	_, _ = s.writer.db.Exec(`PRAGMA shrink_memory`) // fails only once the store is closed
}

// LogFills is true once the log is half full. The commit that fills it moves it into the database, and takes long.
func (s *Store) LogFills() bool {
	const halfFull = 500 // pages
	var busy, logged, moved int
	return s.db.QueryRowContext(ctx, `PRAGMA wal_checkpoint(NOOP)`).Scan(&busy, &logged, &moved) == nil && logged-moved > halfFull
}

// DrainLog does that now, beside the writer. What fails is left to that commit.
func (s *Store) DrainLog() { _, _ = s.db.Exec(`PRAGMA wal_checkpoint(PASSIVE)`) }

// Close waits for a write in progress.
func (s *Store) Close() error {
	s.writing.Lock()
	defer s.writing.Unlock()
	s.rescue()
	return errors.Join(s.db.Close(), s.writer.db.Close())
}

// Explain words the storage errors that a user can do something about. It keeps only their
// text, so that explaining one twice changes nothing.
func (s *Store) Explain(err error) error {
	cause, ok := errors.AsType[*sqlite.Error](err)
	if !ok {
		return err
	}
	if s.removed() {
		return s.removedError()
	}
	switch cause.Code() & 0xff {
	case codes.SQLITE_CORRUPT, codes.SQLITE_NOTADB:
		return s.damaged(err)
	case codes.SQLITE_FULL:
		return message.Error("store.disk-full", s.home, message.Of(err))
	case codes.SQLITE_READONLY, codes.SQLITE_CANTOPEN, codes.SQLITE_IOERR:
		return message.Error("store.cannot-write", s.home, message.Of(err))
	}
	return err
}

// damage is the error after which nothing more is written.
type damage struct{ phrase message.Phrase }

func (d damage) Error() string        { return d.phrase.String() }
func (d damage) Says() message.Phrase { return d.phrase }

func isDamage(err error) bool {
	_, ok := errors.AsType[damage](err)
	return ok
}

func (s *Store) damaged(cause error) error {
	return damage{message.New("store.damaged", s.home.Database(), cause, s.howToRestore())}
}
