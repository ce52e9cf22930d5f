package store

import (
	"cmp"
	"reflect"
	"slices"
)

// A filter is the WHERE and ORDER BY of a list, put together from fixed pieces. sqlc compiles
// only whole queries, and one query that served every choice could use no index. Users' text
// is only ever an argument.
type filter struct {
	where string
	order string
	args  []any
}

func (f *filter) and(condition string, args ...any) {
	f.where += " AND " + condition
	f.args = append(f.args, args...)
}

// among keeps the rows whose column is in a JSON array.
func (f *filter) among(column, array string) { f.and(column+inArray, array) }

const inArray, emptyArray = ` IN (SELECT value FROM json_each(?))`, "[]"

// A page is the part of a list that is wanted. A limit of 0 is all.
type page struct{ offset, limit int }

// from gives the query's clauses from FROM on, and all its arguments.
func (f *filter) from(table string, p page) (string, []any) {
	return ` FROM ` + table + ` WHERE 1` + f.where + ` ORDER BY ` + f.order + ` LIMIT ?+0 OFFSET ?`,
		append(slices.Clip(f.args), cmp.Or(p.limit, -1), p.offset)
}

// total counts the matches, unless the page itself shows where they end.
func (r *Reader) total(table string, f filter, p page, got int) (total int, err error) {
	if (p.limit == 0 || got < p.limit) && (got > 0 || p.offset == 0) {
		return p.offset + got, nil
	}
	query := `SELECT count(*) FROM ` + table // which reads no rows
	if f.where == ` AND `+notArchived {
		count, err := r.q.CountTasks(ctx)
		return int(count), err
	} else if f.where != "" {
		query += ` WHERE 1` + f.where
	}
	err = r.db.QueryRowContext(ctx, query, f.args...).Scan(&total)
	return total, err
}

// selectAll reads all the columns of a view into Row, which is sqlc's type for it.
func selectAll[Row, T any](r *Reader, from string, args []any, expected int64, convert func(*Row) T) ([]T, error) {
	rows, err := r.db.QueryContext(ctx, `SELECT *`+from, args...)
	if err != nil {
		return nil, err
	}
	defer rows.Close()
	var row Row
	var places []any
	for _, field := range reflect.ValueOf(&row).Elem().Fields() {
		places = append(places, field.Addr().Interface())
	}
	list := make([]T, 0, expected)
	for rows.Next() {
		if err := rows.Scan(places...); err != nil {
			return nil, err
		}
		list = append(list, convert(&row))
	}
	return list, rows.Err()
}
