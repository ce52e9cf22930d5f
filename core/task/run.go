package task

import "errand/core/message"

// State is where a run stands. Pending and running are live; the others are final.
type State string

// The states of a run.
const (
	Pending State = "pending"
	Running State = "running"
	Done    State = "done"
	Failed  State = "failed"
	Stopped State = "stopped"
	Skipped State = "skipped"
)

// Live is true until the run has ended for good.
func (s State) Live() bool { return s == Pending || s == Running }

// Reason says why a run is in its state.
type Reason string

// The reasons. Reasons lists which go with which state.
const (
	ReasonSlot        Reason = "slot"
	ReasonFolder      Reason = "folder"
	ReasonHeld        Reason = "held"
	ReasonRetry       Reason = "retry"
	ReasonLimit       Reason = "limit"
	ReasonOffline     Reason = "offline"
	ReasonAfter       Reason = "after"
	ReasonBudget      Reason = "budget"
	ReasonVerified    Reason = "verified"
	ReasonNothing     Reason = "nothing"
	ReasonUnconfirmed Reason = "unconfirmed"
	ReasonExit        Reason = "exit"
	ReasonSpawn       Reason = "spawn"
	ReasonTimeout     Reason = "timeout"
	ReasonBlocked     Reason = "blocked"
	ReasonStalled     Reason = "stalled"
	ReasonRounds      Reason = "rounds"
	ReasonUnreachable Reason = "unreachable"
	ReasonAuth        Reason = "auth"
	ReasonCheck       Reason = "check"
	ReasonGate        Reason = "gate"
	ReasonCopy        Reason = "copy"
	ReasonSetup       Reason = "setup"
	ReasonInterrupted Reason = "interrupted"
	ReasonUser        Reason = "user"
	ReasonDeadline    Reason = "deadline"
	ReasonOverlap     Reason = "overlap"
	ReasonMissed      Reason = "missed"
)

// Reasons lists the reasons that each state may have.
var Reasons = map[State][]Reason{
	Pending: {ReasonSlot, ReasonFolder, ReasonHeld, ReasonRetry, ReasonLimit, ReasonOffline, ReasonAfter, ReasonBudget},
	Running: {""},
	Done:    {"", ReasonVerified, ReasonNothing, ReasonUnconfirmed},
	Failed: {
		ReasonExit, ReasonSpawn, ReasonTimeout, ReasonBlocked, ReasonStalled, ReasonRounds, ReasonUnreachable,
		ReasonOffline, ReasonAuth, ReasonCheck, ReasonGate, ReasonBudget, ReasonInterrupted, ReasonCopy, ReasonSetup,
	},
	Stopped: {ReasonUser, ReasonDeadline},
	Skipped: {ReasonUser, ReasonOverlap, ReasonMissed, ReasonGate, ReasonAfter},
}

// Trigger is what made a run.
type Trigger string

// The triggers.
const (
	BySchedule Trigger = "schedule"
	ByCatchUp  Trigger = "catch-up" // a missed time, run late through the queue
	ByQueue    Trigger = "queue"
	ByHand     Trigger = "manual"
	ByAfter    Trigger = "after"
	ByReply    Trigger = "reply"
	BySendBack Trigger = "send-back" // Errand's own answer to a result that would not land
	ByAttach   Trigger = "attach"
	ByItem     Trigger = "item" // a poll found its item
	ByPoll     Trigger = "poll" // it stands for a poll that failed
)

// Run is one occurrence of a task.
type Run struct {
	ID           int64          `json:"id"`
	TaskKey      int64          `json:"-"`
	Task         string         `json:"task"`
	Title        string         `json:"title"`
	Item         string         `json:"item,omitempty"` // the title of the item that it was given, which is then its own too
	ItemKey      int64          `json:"-"`
	State        State          `json:"state"`
	Reason       Reason         `json:"reason"`
	Message      string         `json:"message"` // Phrase in English; set both with SetMessage
	Phrase       message.Phrase `json:"phrase,omitzero"`
	Trigger      Trigger        `json:"trigger"`
	ScheduledFor Time           `json:"scheduledFor"`
	QueuedAt     Time           `json:"queuedAt"`
	StartedAt    Time           `json:"startedAt"`
	EndedAt      Time           `json:"endedAt"`
	WaitUntil    Time           `json:"waitUntil"`
	ExitCode     *int           `json:"exitCode"`
	Attempts     int            `json:"attempts"`
	Rounds       int            `json:"rounds"`   // of the agent or command, over all attempts; gates and checks do not count
	Unblocks     int            `json:"unblocks"` // over all attempts
	SessionID    string         `json:"sessionId"`
	CostUSD      *float64       `json:"costUsd"` // null where the CLI reports none
	Tokens       *int64         `json:"tokens"`
	Agent        string         `json:"agent,omitempty"`   // empty for a command
	Summary      string         `json:"summary,omitempty"` // the first lines of the report, or the last of a command's output
	Unread       bool           `json:"unread,omitempty"`
	Missed       int            `json:"missed,omitempty"` // how many due times a "skipped: missed" run stands for
	Denials      []Denial       `json:"denials,omitempty"`

	// These follow from the rest. They are filled in for replies, and never stored.
	ShownReason Reason   `json:"verdict"`           // what Verdict gives
	Actions     []Action `json:"actions,omitempty"` // what can be done to it now; in run.get and among today's failures
	Joined      bool     `json:"joined,omitempty"`  // in the answer to run.reply: the run was live, and the reply is part of it
	// Poll comes from task.run for a task with an each line. The run is then the first that was queued or, with id 0, stands for none.
	Poll *Poll `json:"poll,omitempty"`
}

// SetMessage says why the run is as it is.
func (r *Run) SetMessage(p message.Phrase) { r.Message, r.Phrase = p.String(), p }

// Says is the run's message in any language. One that format 1 stored is only English.
func (r *Run) Says() message.Phrase { return r.Phrase.Or(r.Message) }

// Round is one process started for a run. Numbers count from 1.
type Round struct {
	Number    int    `json:"number"`
	Kind      string `json:"kind" enum:"gate,setup,command,agent,check,attach"`
	StartedAt Time   `json:"startedAt"`
	EndedAt   Time   `json:"endedAt"`
	ExitCode  *int   `json:"exitCode"`
	// Steps is what Errand decided when the round ended.
	Steps []Event `json:"steps,omitempty"`
}

// Event is one line of a run's transcript, the same for every agent.
type Event struct {
	At   Time   `json:"at"`
	Kind string `json:"kind" enum:"message,tool,result,denied,notice,step,reply"`
	Text string `json:"text"`
	// Phrase is Text in any language, where the words are Errand's own.
	Phrase message.Phrase `json:"phrase,omitzero"`
	Tool   string         `json:"tool,omitempty"`
	CallID string         `json:"callId,omitempty"` // pairs a result with its tool call
	Failed bool           `json:"failed,omitempty"`
	// Step names what Errand did, for an event of kind step.
	Step string `json:"step,omitempty" enum:"continue,ask,steer,nudge,check,gate,wait,retry,fallback,resume,note,reply,attach"`
}

// Quota is how much of one usage window an agent has spent.
type Quota struct {
	Window   string  `json:"window"`
	Used     float64 `json:"used"` // 0 to 1
	ResetsAt Time    `json:"resetsAt"`
}
