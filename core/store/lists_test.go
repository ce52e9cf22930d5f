package store

import (
	"io/fs"
	"os"
	"strings"
	"testing"
	"testing/fstest"
	"time"

	"errand/core/host"
	"errand/core/ops"
	"errand/core/task"
)

// sqlc never sees these pieces, so each is run here: against brief rows, whole tasks and the count.
func TestEachFilterAndOrderOfTasks(t *testing.T) {
	s := open(t)
	write(t, s, func(tx *Tx) {
		for _, each := range []task.Task{
			{Spec: task.Spec{Name: "c", Prompt: "x", Cron: "0 9 * * *"}, UpdatedAt: 3},
			{Spec: task.Spec{Name: "a", Command: []string{"x"}, Every: task.Duration(time.Hour)}, UpdatedAt: 5, Paused: true},
			{Spec: task.Spec{Name: "b", Prompt: "y", After: []string{"a"}}, UpdatedAt: 4, NeedsApproval: true},
			{Spec: task.Spec{Name: "d", Prompt: "x"}, Archived: true, ArchivedAt: 1},
		} {
			stored := &Task{Task: each}
			stored.ID = "id-" + each.Name
			tx.SaveDefinition(stored)
			tx.SaveTask(stored)
		}
		tx.AddRun(newRun(1, task.Failed, task.ReasonExit))
	})
	for query, want := range map[ops.TaskQuery]string{
		{}: "cab", {Archived: "also"}: "cabd", {Archived: "only"}: "d", {Name: "A"}: "a", {Name: "id-b"}: "b", {Name: "e"}: "", {Text: "y"}: "b",
		{Filter: "agent"}: "cb", {Filter: "command"}: "a", {Filter: "paused"}: "a", {Filter: "approval"}: "b", {Filter: "failed"}: "c",
		{Filter: "scheduled"}: "ca", {Filter: "unscheduled"}: "b", {Order: "newest"}: "bac", {Order: "updated"}: "abc", {Order: "name"}: "abc",
	} {
		rows, _, rowsErr := s.ListRows(query)
		tasks, _, tasksErr := s.ListTasks(query)
		query.Limit = 1
		_, total, totalErr := s.ListRows(query)
		brief := strings.Join(convert(rows, func(row *Row) string { return row.Name }), "")
		whole := strings.Join(convert(tasks, func(each *task.Task) string { return each.Name }), "")
		if brief != want || whole != want || total != len(want) || rowsErr != nil || tasksErr != nil || totalErr != nil {
			t.Errorf("%+v: got %q, %q and %d, want %q (%v, %v, %v)", query, brief, whole, total, want, rowsErr, tasksErr, totalErr)
		}
	}
}

func TestOlderTasksGainTheKindOfTheirTrigger(t *testing.T) {
	registerFold()
	old, files := &Store{home: host.Home(t.TempDir())}, fstest.MapFS{}
	names, _ := fs.Glob(migrations, "migrations/00[12]_*.sql")
	for _, name := range names {
		script, _ := migrations.ReadFile(name)
		files[name] = &fstest.MapFile{Data: script}
	}
	if err := os.WriteFile(old.home.Database(), nil, 0o600); err != nil {
		t.Fatal(err)
	}
	old.writer = old.connect(1)
	old.Reader = old.writer
	if err := old.migrate(files); err != nil {
		t.Fatal(err)
	}
	write(t, old, func(tx *Tx) {
		tx.exec(`INSERT INTO tasks (id, name, title, is_agent, timezone, created_at, cron, every, one_shot, follows)
			SELECT column1, column1, '', 0, '', 1, column2, column3, column4, column5 FROM (VALUES
			('cron', '* * * * *', 0, 0, 1), ('every', '', 9, 0, 0), ('at', '', 0, 1, 1), ('after', '', 0, 0, 1), ('queue', '', 0, 0, 0))`)
	})
	_ = old.Close()
	s, err := Open(old.home)
	if err != nil {
		t.Fatal(err)
	}
	defer s.Close()
	rows, _, err := s.ListRows(ops.TaskQuery{})
	for _, row := range rows {
		if string(row.Trigger) != row.Name {
			t.Errorf("%s became %q", row.Name, row.Trigger)
		}
	}
	if _, scheduled, _ := s.ListRows(ops.TaskQuery{Filter: "scheduled"}); err != nil || len(rows) != 5 || scheduled != 3 {
		t.Errorf("%d rows, %d scheduled, %v", len(rows), scheduled, err)
	}
}
