package store

import (
	"errors"
	"strconv"
	"testing"

	"errand/core/message"
	"errand/core/ops"
	"errand/core/task"
)

// BenchmarkStore has 10,000 tasks, each with one ended run.
func BenchmarkStore(b *testing.B) {
	const tasks = 10_000
	s := open(b)
	var id int64
	run := func(tx *Tx, t *Task) {
		id++
		r := newRun(id, task.Running, "")
		r.TaskKey, r.QueuedAt = t.Key, task.Time(1.8e12+id)
		tx.AddRun(r)
		r.State, r.StartedAt, r.EndedAt, r.Summary = task.Done, r.QueuedAt, r.QueuedAt+1, "all well"
		r.SetMessage(message.Sentence(message.New("common.files", id%50)))
		tx.SaveRun(r)
		tx.SaveDetails(id, &Details{Output: "all well"})
		tx.SaveTask(t)
		tx.Prune(t, 10, r)
	}
	write(b, s, func(tx *Tx) {
		for i := range tasks {
			name := "task-" + strconv.Itoa(i)
			t := &Task{Task: task.Task{ID: "id-" + name, CreatedAt: 1.8e12, NextRunAt: 1.9e12, Spec: task.Spec{Name: name, Prompt: "Look after " + name, Cron: "0 9 * * *"}}}
			tx.SaveDefinition(t)
			run(tx, t)
		}
	})
	failure := func(_ any, _ int, err error) error { return err }
	for _, c := range []struct {
		name string
		do   func() error
	}{
		{"all-rows", func() error { return failure(s.ListRows(ops.TaskQuery{})) }},
		{"all-tasks", func() error { return failure(s.ListTasks(ops.TaskQuery{})) }},
		{"page-of-runs", func() error { return failure(s.ListRuns(RunFilter{}, ops.Page{Limit: 100})) }},
		{"search", func() error { return failure(s.ListRows(ops.TaskQuery{Text: "task-77", Limit: 100})) }},
		{"one-task-and-run", func() error {
			_, noTask := s.Task("task-5000")
			_, noRun := s.Run(5000)
			return errors.Join(noTask, noRun)
		}},
		{"write-a-run", func() error {
			return s.Update(func(tx *Tx) error {
				t, err := tx.Task("task-1")
				if err == nil {
					run(tx, t)
				}
				return err
			})
		}},
	} {
		b.Run(c.name, func(b *testing.B) {
			for b.Loop() {
				if err := c.do(); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}
