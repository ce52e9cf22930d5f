package chain

import (
	"fmt"
	"slices"
	"testing"

	"errand/core/queue"
	"errand/core/task"
)

func TestWhatAnEndMeansForAFollower(t *testing.T) {
	done, failed := task.Run{State: task.Done}, task.Run{State: task.Failed}
	gated := task.Run{State: task.Skipped, Reason: task.ReasonGate}
	awaits := &queue.Run{Trigger: task.ByAfter, Reason: task.ReasonAfter}
	for name, c := range map[string]struct {
		follower Follower
		ended    task.Run
		want     Step
	}{
		"success":            {Follower{}, done, Enqueue},
		"awaited success":    {Follower{Waiting: awaits}, done, Reconsider},
		"unconfirmed":        {Follower{Waiting: awaits}, task.Run{State: task.Done, Reason: task.ReasonUnconfirmed}, Skip},
		"archived":           {Follower{Archived: true}, done, Leave},
		"not its time":       {Follower{Scheduled: true}, done, Leave},
		"failure":            {Follower{}, failed, Skip},
		"by a second path":   {Follower{Skipped: true}, failed, Leave},
		"the user asked":     {Follower{Waiting: &queue.Run{Trigger: task.ByQueue}}, failed, Leave},
		"closed gate":        {Follower{}, gated, Leave},
		"its success stands": {Follower{Waiting: &queue.Run{Trigger: task.ByAfter, Reason: task.ReasonSlot}}, gated, Leave},
	} {
		if got := Next(c.follower, &c.ended); got != c.want {
			t.Errorf("%s: step %d, want %d", name, got, c.want)
		}
	}
}

func TestReview(t *testing.T) {
	for _, c := range []struct {
		scheduled, skip bool
		earlier         []Earlier
		why             string
	}{
		{false, false, []Earlier{{Name: "a", Fresh: true, Busy: true, Coming: true}}, ""},
		{false, false, []Earlier{{Name: "a"}, {Name: "b", Fresh: true}, {Name: "c", Fresh: true, Coming: true}, {Name: "d"}}, "It starts after the next success of a and c and d."},
		{true, false, []Earlier{{Name: "a", Fresh: true, Busy: true}}, "It starts after the next success of a."},
		{true, true, []Earlier{{Name: "a"}}, "It follows a, which has not succeeded since this task last ran."},
		{false, true, []Earlier{{Name: "a"}, {Name: "b", Deleted: true}}, "It follows b, which has been deleted; edit its after field."},
	} {
		if why, skip := Review(c.scheduled, c.earlier); why.String() != c.why || skip != c.skip {
			t.Errorf("%+v: %q, %v", c, why, skip)
		}
	}
}

// line is tasks of which each follows the one before.
type line []string

func (l line) Find(name string) (Link, error) {
	i := slices.IndexFunc(l, func(known string) bool { return task.SameName(known, name) })
	if i < 0 {
		return Link{}, nil
	}
	return Link{l[i], int64(i + 1)}, nil
}

func (l line) Earlier(key int64) ([]Link, error) {
	if key == 1 {
		return nil, nil
	}
	return []Link{{l[key-2], key - 1}}, nil
}

func TestCheck(t *testing.T) {
	for _, c := range []struct {
		self  string
		after []string
		want  string
	}{
		{"new", []string{"C", "a", "c"}, "[c a] <nil>"},
		{"a", []string{"A"}, "[] after: a task cannot follow itself"},
		{"a", []string{"x"}, `[] after: there is no task named "x"`},
		{"a", []string{"c"}, "[] after: that makes a cycle: a after c after b after a"},
	} {
		names, err := Check(line{"a", "b", "c"}, c.self, c.after)
		if got := fmt.Sprint(names, err); got != c.want {
			t.Errorf("%s after %v: %s", c.self, c.after, got)
		}
	}
}
