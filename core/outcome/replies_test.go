package outcome

import (
	"testing"

	"errand/core/task"
)

func TestOnlyALateReplyIsFollowedUp(t *testing.T) {
	late, early, taken := task.Reply{At: 20}, task.Reply{At: 10}, task.Reply{At: 20, TakenAt: 21}
	for _, c := range []struct {
		state  task.State
		reason task.Reason
		reply  task.Reply
		want   bool
	}{
		{task.Done, task.ReasonVerified, late, true},
		{task.Failed, task.ReasonBudget, late, true},
		{task.Failed, task.ReasonBudget, early, false}, // or runs would follow one another for ever
		{task.Done, "", taken, false},
		{task.Failed, task.ReasonAuth, late, false},
		{task.Stopped, task.ReasonUser, late, false},
		{task.Running, "", late, false},
	} {
		if got := FollowsUp(&task.Run{State: c.state, Reason: c.reason, Rounds: 1, StartedAt: 10}, c.reply); got != c.want {
			t.Errorf("%+v: %t", c, got)
		}
	}
}
