package store

import (
	"database/sql"
	"errors"

	"github.com/segmentio/encoding/json"
)

// Tx is one transaction. Its writes report no error: the first failure sticks, later
// writes do nothing, and Update returns it. Its reads see its own writes.
type Tx struct {
	*Reader
	begun bool
	err   error
}

// Update runs change and commits what it wrote, or nothing if it or any write failed.
// A change that only reads never touches the disk.
func (s *Store) Update(change func(*Tx) error) (err error) {
	s.writing.Lock()
	defer s.writing.Unlock()
	if s.rescue(); s.damage != nil {
		return s.damage
	}
	tx := &Tx{Reader: s.writer}
	defer func() {
		if tx.begun {
			_, _ = s.writer.db.Exec("ROLLBACK") // SQLite may have rolled back already
		}
		if err = s.Explain(err); errors.Is(err, errDamaged) {
			s.damage = err
		}
	}()
	if err := change(tx); err != nil && tx.err == nil {
		return err
	}
	if tx.begun {
		tx.exec("COMMIT")
		tx.begun = tx.err != nil
	}
	return tx.err
}

// Wrote is true once the transaction has tried to change something.
func (tx *Tx) Wrote() bool { return tx.begun }

// Err is the first failed write.
func (tx *Tx) Err() error { return tx.err }

// exec gives the number of rows changed and the id of the last one inserted.
func (tx *Tx) exec(query string, args ...any) (changed, id int64) {
	if !tx.begun {
		tx.begun = true
		tx.exec("BEGIN IMMEDIATE")
	}
	if tx.err != nil {
		return 0, 0
	}
	var statement *sql.Stmt
	if statement, tx.err = tx.prepare(query); tx.err != nil {
		return 0, 0
	}
	var result sql.Result
	if result, tx.err = statement.Exec(args...); tx.err != nil {
		return 0, 0
	}
	changed, _ = result.RowsAffected()
	id, _ = result.LastInsertId()
	return changed, id
}

func (tx *Tx) json(value any) string {
	data, err := json.Marshal(value)
	if tx.err == nil {
		tx.err = err
	}
	return string(data)
}
