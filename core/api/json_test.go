package api

import (
	"encoding/json"
	"strconv"
	"testing"

	fastjson "github.com/segmentio/encoding/json"

	"errand/core/api/wire"
	"errand/core/message"
	"errand/core/ops"
	"errand/core/task"
)

func TestBothLibrariesWriteRowsAlike(t *testing.T) {
	page := ops.TaskRowPage{Rows: []ops.TaskRow{{}, {Name: "<名>", Every: 1e9, NextRunAt: 1}}}
	fast, err := wire.Encode(wire.Long{Body: page})
	if standard, _ := wire.Encode(page); err != nil || string(fast) != string(standard) {
		t.Errorf("%s is not %s (%v)", fast, standard, err)
	}
}

// BenchmarkJSON is what earns the second JSON library its place: it sends and reads lists of 10,000 with both libraries.
func BenchmarkJSON(b *testing.B) {
	var brief ops.TaskRowPage
	var whole ops.TaskPage
	for i := range 10_000 {
		name := "task-" + strconv.Itoa(i)
		run := &task.Run{ID: int64(i), Task: name, State: task.Done, Trigger: task.BySchedule, QueuedAt: 1.8e12, StartedAt: 1.8e12, EndedAt: 1.8e12}
		run.SetMessage(message.New("common.files", i))
		brief.Rows = append(brief.Rows, ops.TaskRow{ID: name, Name: name, Trigger: task.OnCron, Cron: "0 9 * * *", NextRunAt: 1.9e12, State: task.Done, LastAt: 1.8e12})
		whole.Tasks = append(whole.Tasks, task.Task{ID: name, Spec: task.Spec{Name: name, Prompt: "Look after " + name, Cron: "0 9 * * *"}, CreatedAt: 1.8e12, LastRun: run})
	}
	roundTrips(b, "rows", brief)
	roundTrips(b, "tasks", whole)
}

func roundTrips[T any](b *testing.B, name string, reply T) {
	for _, library := range []struct {
		name      string
		marshal   func(any) ([]byte, error)
		unmarshal func([]byte, any) error
	}{{"standard", json.Marshal, json.Unmarshal}, {"segmentio", fastjson.Marshal, fastjson.Unmarshal}} {
		b.Run(name+"/"+library.name, func(b *testing.B) {
			for b.Loop() {
				data, err := library.marshal(reply)
				if err == nil {
					err = library.unmarshal(data, new(T))
				}
				if err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}
