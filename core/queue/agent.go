package queue

import (
	"time"

	"errand/core/task"
)

// One notice stands for all of an agent's sign-in failures within this time.
const authQuiet = 6 * time.Hour

// Agent is what all of one agent's runs share.
type Agent struct {
	Reason     task.Reason  `json:"reason,omitempty"`
	Until      task.Time    `json:"until,omitempty"`
	Quotas     []task.Quota `json:"quotas,omitempty"`
	ToldOfAuth task.Time    `json:"toldOfAuth,omitempty"`
}

// KnownSignedOut is true if the user has lately been told that the agent is signed out.
func (a Agent) KnownSignedOut(now task.Time) bool {
	return a.ToldOfAuth != 0 && now.Sub(a.ToldOfAuth).Abs() < authQuiet
}
