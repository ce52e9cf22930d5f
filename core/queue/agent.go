package queue

import (
	"errand/core/message"
	"errand/core/task"
)

// Agent is what all of one agent's runs share.
type Agent struct {
	Reason task.Reason  `json:"reason,omitempty"`
	Until  task.Time    `json:"until,omitempty"`
	Quotas []task.Quota `json:"quotas,omitempty"`
	// SignOuts are by account; see agent.Profile.Account.
	SignOuts map[string]SignOut `json:"signOuts,omitempty"`
	Requeued []int64            `json:"requeued,omitempty"` // the runs that were queued when one ended
}

// SignOut is a sign-in that was refused, or has no credit. The runs that would use it wait.
type SignOut struct {
	Why    message.Phrase `json:"why"`
	First  int64          `json:"first"`            // the run that met it, whose notice stands for all
	Failed []int64        `json:"failed,omitempty"` // the runs whose tasks are to be queued again
}

// MetFirst is true of the run that found the agent signed out.
func (a Agent) MetFirst(run int64) bool {
	for _, out := range a.SignOuts {
		if out.First == run {
			return true
		}
	}
	return false
}

// SignedOut says why the agent's runs wait for the user, or nothing.
func (a Agent) SignedOut() (why message.Phrase) {
	var latest int64
	for _, out := range a.SignOuts {
		if out.First > latest {
			latest, why = out.First, out.Why
		}
	}
	return why
}
