package outcome

import (
	"errand/core/message"
	"errand/core/task"
)

// maxHearings ends the rounds for a reply whose taking cannot be recorded.
const maxHearings = 100

// canHear is true if the user has written something that the agent has yet to take, and the run can give it a round for that.
func (t *turn) canHear() bool {
	return t.terms.Unheard && t.p.Hearings < maxHearings && !t.outOfTime() && !t.overBudget()
}

// hear gives that round. The user asked for it, so it counts against no limit on rounds.
func (t *turn) hear(cue Cue) Step {
	t.p.Cue, t.p.Claim, t.p.Hearings = cue, "", t.p.Hearings+1
	t.p.Try.Rounds, t.p.Try.Idle, t.p.Try.Asked = max(t.p.Try.Rounds-1, 0), 0, false
	t.note("continue", message.New("steering.next-round"))
	return t.goOn(KindAgent)
}

// FollowsUp is true if a run that has just ended is to be answered at once, with a reply that came
// too late for it. One that was there from its start has had its chance.
func FollowsUp(run *task.Run, reply task.Reply) bool {
	switch run.Reason {
	case task.ReasonAuth, task.ReasonSpawn, task.ReasonSetup, task.ReasonOffline: // the next run would meet the same
		return false
	default:
		return (run.State == task.Done || run.State == task.Failed) && run.Rounds > 0 && reply.Waits() && reply.At > run.StartedAt
	}
}
