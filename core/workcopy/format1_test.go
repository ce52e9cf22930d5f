package workcopy

import (
	"testing"
	"time"

	"errand/core/task"
)

func TestAWorktreesRunsAreToldApartInItsLog(t *testing.T) {
	at := func(second int64) task.Time { return task.At(time.Unix(second, 0)) }
	first := task.Run{StartedAt: at(1), EndedAt: at(10)}
	reply := func(began, ended int64) task.Run {
		return task.Run{Trigger: task.ByReply, StartedAt: at(began), EndedAt: at(ended)}
	}
	quick := []move{{"base", 1, false}, {"one", 10, true}, {"two", 11, true}, {"rebased", 11, false}}
	slow := []move{{"base", 1, false}, {"own", 5, false}, {"one", 11, true}, {"mine", 20, false}, {"more", 35, false}, {"later", 50, false}}
	for _, c := range []struct {
		moves []move
		run   task.Run
		want  string
	}{
		{quick, first, "..one"},
		{quick, reply(10, 10), "one..two"},
		{quick, reply(11, 11), "one..two"},
		{slow, first, "..one"},
		{slow, reply(12, 15), "one..one"},
		{slow, reply(30, 40), "mine..more"},
	} {
		if from, to := span(c.moves, &c.run); from+".."+to != c.want {
			t.Errorf("a run from %v to %v in %v: got %s..%s, want %s", c.run.StartedAt, c.run.EndedAt, c.moves, from, to, c.want)
		}
	}
}
