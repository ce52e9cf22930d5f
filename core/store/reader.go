package store

import (
	"context"
	"database/sql"
	"errors"
	"sync"

	"errand/core/store/queries"
)

// ctx is every query's. They are short, and one that can be cancelled costs a goroutine.
var ctx = context.Background()

// Reader answers queries, on the store's pool or inside a transaction.
type Reader struct {
	db *pool
	q  *queries.Queries
}

// pool is where queries run. It prepares each on first use, and keeps it.
type pool struct {
	*sql.DB
	statements sync.Map // by text
}

func (p *pool) statement(query string) (*sql.Stmt, error) {
	if known, ok := p.statements.Load(query); ok {
		return known.(*sql.Stmt), nil
	}
	statement, err := p.Prepare(query)
	if err == nil {
		p.statements.Store(query, statement)
	}
	return statement, err
}

func (p *pool) ExecContext(ctx context.Context, query string, args ...any) (sql.Result, error) {
	statement, err := p.statement(query)
	if err != nil {
		return nil, err
	}
	return statement.ExecContext(ctx, args...)
}

func (p *pool) QueryContext(ctx context.Context, query string, args ...any) (*sql.Rows, error) {
	statement, err := p.statement(query)
	if err != nil {
		return nil, err
	}
	return statement.QueryContext(ctx, args...)
}

func (p *pool) QueryRowContext(ctx context.Context, query string, args ...any) *sql.Row {
	statement, err := p.statement(query)
	if err != nil {
		return p.DB.QueryRowContext(ctx, query, args...) // only database/sql can put the error in a Row
	}
	return statement.QueryRowContext(ctx, args...)
}

// orZero takes a query that finds no row to have found the zero value.
func orZero[T any](value T, err error) (T, error) {
	if errors.Is(err, sql.ErrNoRows) {
		err = nil
	}
	return value, err
}

// first gives nil for an empty list.
func first[T any](list []T, err error) (*T, error) {
	if err != nil || len(list) == 0 {
		return nil, err
	}
	return &list[0], nil
}

func convert[Row, T any](rows []Row, from func(*Row) T) []T {
	list := make([]T, len(rows))
	for i := range rows {
		list[i] = from(&rows[i])
	}
	return list
}
