package store

import (
	"fmt"
	"reflect"
	"strings"
	"testing"

	"errand/core/ops"
	"errand/core/task"
)

func TestHistoriesAgreeWithTheWholeRuns(t *testing.T) {
	s := open(t)
	const tasks = pageTasks + 10
	outputs := []Details{{}, {Output: "short"}, {Output: "not this", Words: "说 1 2"}, {Output: strings.Repeat("long ", 200)}}
	write(t, s, func(tx *Tx) {
		for i := range tasks {
			stored := &Task{Task: task.Task{ID: fmt.Sprint("id-", i), Spec: task.Spec{Name: fmt.Sprint("job-", i), Prompt: "x"}, UpdatedAt: task.Time(i % 7)}}
			tx.SaveDefinition(stored)
			tx.SaveTask(stored)
		}
		for i := range 4 * tasks {
			run := newRun(int64(i+1), task.Failed, task.ReasonExit)
			if run.TaskKey = int64(i*i%tasks + 1); i%3 == 0 {
				run.State, run.Reason, run.ExitCode, run.SessionID, run.Message, run.Attempts, run.Unblocks = task.Done, "", new(-i), "3 会 话", "2 of them\n", 2, 1
			}
			tx.AddRun(run)
			tx.SaveDetails(run.ID, &outputs[i%4])
			tx.SaveDetails(run.ID, &outputs[i/4%4])
		}
	})
	query := ops.TaskQuery{Order: "updated", Runs: 5}
	whole, _, err := s.ListTasks(query)
	runs, runsErr := s.NewestRuns(whole, query.Runs, true)
	pages, pagesErr := s.KeysInPages(query)
	if err != nil || runsErr != nil || pagesErr != nil || len(pages) < 2 {
		t.Fatal(len(pages), err, runsErr, pagesErr)
	}
	for _, keys := range pages {
		page, err := s.Histories(keys, query.Runs, true)
		if err != nil {
			t.Fatal(err)
		}
		for _, got := range page {
			var want []ops.BriefRun
			for i, run := range runs[whole[0].Name] {
				want = append(want, ops.Brief(run.Run))
				want[i].Output = run.Output
			}
			if got.Name != whole[0].Name || !reflect.DeepEqual(got.Runs, want) {
				t.Fatalf("got %s with %+v, want %s with %+v", got.Name, got.Runs, whole[0].Name, want)
			}
			whole = whole[1:]
		}
	}
	write(t, s, func(tx *Tx) {
		for key := range int64(tasks) {
			tx.DeleteTask(key + 1)
		}
	})
	var left int
	if err := s.db.QueryRow(`SELECT count(*) FROM short_outputs`).Scan(&left); err != nil || left+len(whole) > 0 {
		t.Errorf("%d tasks were not listed, and %d outputs outlived theirs (%v)", len(whole), left, err)
	}
}
