package ops

// AgentResume ends the wait that follows a refused sign-in.
var AgentResume = define[AgentRef, Resumed]("agent.resume", "Say that an agent is signed in again, so that its runs go on and those that failed are queued again.")

// AgentRef names an agent or a preset. Without a name it is all of them.
type AgentRef struct {
	Once
	Agent string `json:"agent,omitempty"`
}

// Resumed says what goes on.
type Resumed struct {
	Agents   []string `json:"agents"`   // whose runs were waiting
	Requeued []string `json:"requeued"` // the tasks that had failed
}
