package store

import (
	"cmp"
	"context"
	"database/sql"

	"errand/core/store/queries"
)

// Tx is one transaction. Its writes report no error: the first failure sticks, later
// writes do nothing, and Update returns it. Its reads see its own writes.
type Tx struct {
	*Reader
	write *queries.Queries // give each result to note
	begun bool
	wrote bool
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
	tx.write = queries.New(writing{s.writer.db, tx})
	defer func() {
		if tx.begun {
			_, _ = s.writer.db.Exec("ROLLBACK") // SQLite may have rolled back already
		}
		if err = s.Explain(err); isDamage(err) {
			s.damage = err
		}
	}()
	if err := change(tx); err != nil && tx.err == nil {
		return err
	}
	if tx.wrote {
		tx.exec("COMMIT")
		tx.begun = tx.err != nil
	}
	return tx.err
}

// Wrote is true once the transaction has tried to change something.
func (tx *Tx) Wrote() bool { return tx.wrote }

// Begin need be called only before many reads, each of which would else lock the file by itself.
func (tx *Tx) Begin() {
	if !tx.begun {
		tx.begun = true
		_, err := tx.db.ExecContext(ctx, "BEGIN IMMEDIATE")
		tx.note(err)
	}
}

// Err is the first failed write.
func (tx *Tx) Err() error { return tx.err }

// note keeps the first failure.
func (tx *Tx) note(err error) { tx.err = cmp.Or(tx.err, err) }

// exec runs what is no query: a migration, or a statement about the transaction itself.
func (tx *Tx) exec(script string) {
	_, err := writing{tx.db, tx}.ExecContext(ctx, script)
	tx.note(err)
}

// writing is the pool as a transaction's writes see it: the first begins the transaction,
// and none runs after a failure.
type writing struct {
	*pool
	tx *Tx
}

func (w writing) ExecContext(ctx context.Context, query string, args ...any) (sql.Result, error) {
	w.tx.wrote = true
	if w.tx.Begin(); w.tx.err != nil {
		return nil, w.tx.err
	}
	return w.pool.ExecContext(ctx, query, args...)
}
