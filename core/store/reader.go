package store

import (
	"database/sql"
	"fmt"
	"reflect"
	"slices"
	"sync"

	"github.com/segmentio/encoding/json"
)

// Reader answers queries, on the store's pool or inside a transaction.
//
// Queries write ?+0 after LIMIT, and beside a partial index's condition. Given a bare
// parameter there, SQLite plans the query again on every call.
type Reader struct {
	db         *sql.DB
	statements sync.Map // by text, so each is parsed once
}

func (r *Reader) prepare(query string) (*sql.Stmt, error) {
	if known, ok := r.statements.Load(query); ok {
		return known.(*sql.Stmt), nil
	}
	statement, err := r.db.Prepare(query)
	if err == nil {
		r.statements.Store(query, statement)
	}
	return statement, err
}

// each calls row after scanning each result into the same places.
func (r *Reader) each(query string, args, into []any, row func() error) error {
	statement, err := r.prepare(query)
	if err != nil {
		return err
	}
	rows, err := statement.Query(args...)
	if err != nil {
		return err
	}
	defer rows.Close()
	into = scanners(into)
	for rows.Next() {
		if err := rows.Scan(into...); err != nil {
			return err
		}
		if err := row(); err != nil {
			return err
		}
	}
	return rows.Err()
}

// one scans a single result, and leaves the places untouched if there is none.
func (r *Reader) one(query string, args []any, into ...any) error {
	return r.each(query, args, into, func() error { return nil })
}

// all collects results. places says where in a value each column goes.
func all[T any](r *Reader, query string, args []any, places func(*T) []any) ([]T, error) {
	var item, zero T
	list := []T{}
	err := r.each(query, args, places(&item), func() error {
		list = append(list, item)
		item = zero
		return nil
	})
	return list, err
}

func column[T any](r *Reader, query string, args ...any) ([]T, error) {
	return all(r, query, args, func(v *T) []any { return []any{v} })
}

// scanners wraps the places that database/sql would fill by way of text, which takes a
// third of the time of a long list.
func scanners(places []any) []any {
	wrapped := slices.Clone(places)
	for i, place := range places {
		if v := reflect.Indirect(reflect.ValueOf(place)); v.CanInt() || v.Kind() == reflect.String {
			wrapped[i] = &plainColumn{v}
		}
	}
	return wrapped
}

type plainColumn struct{ into reflect.Value }

func (c *plainColumn) Scan(value any) error {
	if n, ok := value.(int64); ok && c.into.CanInt() {
		c.into.SetInt(n)
	} else if text, ok := value.(string); ok && !c.into.CanInt() {
		c.into.SetString(text)
	} else {
		return fmt.Errorf("cannot read %T as %s", value, c.into.Type())
	}
	return nil
}

// jsonColumn scans JSON text into a value. Empty text leaves the value as it is.
type jsonColumn struct{ into any }

func (c jsonColumn) Scan(value any) error {
	if text, _ := value.(string); text != "" {
		return json.Unmarshal([]byte(text), c.into)
	}
	return nil
}

// lenientColumn is jsonColumn for text whose damage must not fail the whole query.
type lenientColumn struct {
	into    any
	damaged func(error)
}

func (c lenientColumn) Scan(value any) error {
	if err := (jsonColumn{c.into}).Scan(value); err != nil {
		reflect.ValueOf(c.into).Elem().SetZero()
		c.damaged(err)
	}
	return nil
}
