package task

// Reply is something that the user has written to an agent.
type Reply struct {
	ID   int64  `json:"id"`
	At   Time   `json:"at"`
	Text string `json:"text"`
	// Opens is true of the answer to an ended run, with which a new one began. Any other joined a live run.
	Opens   bool `json:"opens,omitempty"`
	TakenAt Time `json:"takenAt"`
}

// Waits is true of a reply to a live run that the agent has yet to take.
func (r Reply) Waits() bool { return !r.Opens && r.TakenAt == 0 }

// Answers is true of a run that goes on from an ended one, in its session and folder.
func (t Trigger) Answers() bool { return t == ByReply || t == BySendBack || t == ByAttach }

// TakesReplies is true of a live run, unless it only stands by for the tasks that it follows.
func (r *Run) TakesReplies() bool { return r.State.Live() && r.Reason != ReasonAfter }
