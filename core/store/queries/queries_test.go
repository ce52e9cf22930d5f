package queries

import (
	"context"
	"database/sql"
	"database/sql/driver"
	"errors"
	"os"
	"path/filepath"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"testing"

	"modernc.org/sqlite"
)

// planner asks SQLite for each query's plan, in place of running it.
type planner struct {
	*sql.DB
	plan []string
	err  error
}

var errPlanned = errors.New("planned")

func (p *planner) QueryContext(ctx context.Context, query string, args ...any) (*sql.Rows, error) {
	p.plan = nil
	rows, err := p.DB.QueryContext(ctx, "EXPLAIN QUERY PLAN "+query, args...)
	for p.err = err; p.err == nil && rows.Next(); {
		var step string
		p.err = rows.Scan(new(int), new(int), new(int), &step)
		p.plan = append(p.plan, step)
	}
	return nil, errPlanned
}

func (p *planner) ExecContext(ctx context.Context, query string, args ...any) (sql.Result, error) {
	_, err := p.QueryContext(ctx, query, args...)
	return nil, err
}

func (p *planner) QueryRowContext(ctx context.Context, query string, args ...any) *sql.Row {
	_, _ = p.QueryContext(ctx, query, args...)
	return p.DB.QueryRowContext(ctx, "SELECT 1 WHERE 0")
}

// mayScan names the queries that read a whole table, each on purpose.
var mayScan = []string{
	"SearchDefinitions", "SearchNames", "TasksPlannedAfter", "AdoptFollowers", // no index can help
	"HasTasks", "Trash", "FirstTotal", // they stop early
	"RenameAgentOfRuns", "CopyAgentTallies", "DeleteAgentTallies", // a rename is too rare to slow each run with an index
	"Keys", "LastRunID", // the table is small
	"DeleteRequestsBefore", "DeleteOrphanedWebhooks", // once a day
}

// sqlc's grammar is not SQLite's, so this is what shows that each query runs, with the arguments that it is given.
func TestEveryQueryIsValidAndUsesAnIndex(t *testing.T) {
	p := &planner{DB: migrated(t)}
	wholeTable := regexp.MustCompile(`(?m)^SCAN (\w+)$`)
	for method, call := range reflect.ValueOf(New(p)).Methods() {
		if method.Name == "WithTx" {
			continue
		}
		args := []reflect.Value{reflect.ValueOf(t.Context())}
		if call.Type().NumIn() > 1 {
			args = append(args, reflect.Zero(call.Type().In(1)))
		}
		call.Call(args)
		plan := strings.Join(p.plan, "\n")
		scans := slices.ContainsFunc(wholeTable.FindAllStringSubmatch(plan, -1), func(step []string) bool {
			return !strings.Contains(plan, "CO-ROUTINE "+step[1]) && !strings.Contains(plan, "MATERIALIZE "+step[1])
		})
		if p.err != nil || scans && !slices.Contains(mayScan, method.Name) {
			t.Errorf("%s: %v\n%s", method.Name, p.err, plan)
		}
		if prunes := slices.Contains([]string{"NthOfPile", "NthUnskipped", "PrunePile"}, method.Name); prunes &&
			(strings.Contains(plan, "SCAN") || strings.Contains(plan, "TEMP B-TREE") || !strings.Contains(plan, "runs_pile")) {
			t.Errorf("%s scans or sorts:\n%s", method.Name, plan)
		}
	}
}

func migrated(t *testing.T) *sql.DB {
	t.Helper()
	_ = sqlite.RegisterDeterministicScalarFunction("fold", 1, // it fails if the test is repeated
		func(_ *sqlite.FunctionContext, args []driver.Value) (driver.Value, error) { return args[0], nil })
	db, _ := sql.Open("sqlite", ":memory:")
	db.SetMaxOpenConns(1)
	t.Cleanup(func() { _ = db.Close() })
	files, _ := filepath.Glob("../migrations/*.sql")
	for _, file := range files {
		script, err := os.ReadFile(file)
		if err == nil {
			_, err = db.Exec(string(script))
		}
		if err != nil {
			t.Fatal(file, err)
		}
	}
	return db
}
