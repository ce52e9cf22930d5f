// Package outcome decides what follows a round: another round, a wait, or the run's end. It
// knows the gate, steering, the check, attempts, budgets and the fallback.
//
// The loop is data. Progress says what the next round is, package round turns that into a
// process, and Next turns the process's Result into a Step. Nothing here reads a file or
// the clock, so a restart between any two calls changes nothing.
package outcome

import (
	"cmp"
	"slices"
	"time"

	"errand/core/agent"
	"errand/core/message"
	"errand/core/settings"
	"errand/core/task"
)

// The kinds of round.
const (
	KindGate    = "gate"
	KindSetup   = "setup"
	KindCommand = "command"
	KindAgent   = "agent"
	KindCheck   = "check"
	KindAttach  = "attach" // the user has the agent's session, in their terminal
)

// Terms are what a run's rounds are judged by.
type Terms struct {
	Spec     task.Spec // the snapshot, with every default filled in
	Given    Given
	Settings *settings.Settings
	Zone     *time.Location
	// OwnCode is true if the run's copy began with nothing that an agent wrote.
	OwnCode bool
	// Unmoved is what the copy lacks and a setup line could make.
	Unmoved []message.Phrase
	// Unheard is true if the user has written something that the agent has yet to take.
	Unheard bool
	// JustWoke is true if the machine has woken from sleep and has yet to find its network.
	JustWoke bool
}

// Given is what earlier runs hand to this one.
type Given struct {
	Session       string    `json:"session,omitempty"`       // to resume
	SessionAgent  string    `json:"sessionAgent,omitempty"`  // which made it; Spec.Agent if empty
	SessionUSD    float64   `json:"sessionUsd,omitempty"`    // already counted for that session
	SessionTokens int64     `json:"sessionTokens,omitempty"` // likewise
	Previous      string    `json:"previous,omitempty"`      // the previous run's final message
	After         []Earlier `json:"after,omitempty"`
	Item          string    `json:"item,omitempty"`
	ItemTyped     bool      `json:"itemTyped,omitempty"` // the user handed it over; no poll found it
	IsReply       bool      `json:"isReply,omitempty"`
	Reply         string    `json:"reply,omitempty"`
	Allowed       []string  `json:"allowed,omitempty"`     // what the reply newly allows; already in Spec
	Once          []string  `json:"once,omitempty"`        // what is in Spec for this reply, and not for the task
	DailyUSD      float64   `json:"dailyUsd,omitempty"`    // this round's share of the daily budget; 0 is no cap
	DailyTokens   int64     `json:"dailyTokens,omitempty"` // likewise

	ByErrand bool `json:"byErrand,omitempty"` // Reply is not the user's
	Attach   bool `json:"attach,omitempty"`   // the run begins in the user's terminal
	WasDone  bool `json:"wasDone,omitempty"`  // and the one that it goes on from was done

	Past        []PastRun    `json:"past,omitempty"`        // a recurring task's last success, and any run that has worked since
	PastReplies []task.Reply `json:"pastReplies,omitempty"` // and what the user wrote to its runs, cut short
}

// PastRun is an earlier run of a recurring task.
type PastRun struct {
	ID    int64     `json:"id"`
	At    task.Time `json:"at"`
	Ended string    `json:"ended"` // its state and reason
	// These are looked up for each round, away from the engine.
	Commit string `json:"-"`
	Fate   string `json:"-"`
}

// Earlier is the report of a task that this one follows.
type Earlier struct {
	Task   string `json:"task"`
	Report string `json:"report"`
	// Run is set while it is open whether that run left a branch, which only the disk can tell.
	Run int64 `json:"run,omitempty"`
}

// OnBranch adds to the report where the task's changes are, if there is such a branch.
func (e *Earlier) OnBranch(branch string) {
	if branch != "" {
		e.Report, e.Run = e.Report+"\n\nIts changes are on the git branch "+branch+".", 0
	}
}

// Progress is where a run stands between two rounds.
type Progress struct {
	Kind  string `json:"kind"`            // of the next round
	Words string `json:"words,omitempty"` // the agent's substantive final message so far

	Attempt int         `json:"attempt"`
	Rounds  int         `json:"rounds,omitempty"` // ended, over all attempts
	Gate    string      `json:"gate,omitempty"`   // what only-if printed
	IsSetUp bool        `json:"isSetUp,omitempty"`
	Claim   task.Reason `json:"claim,omitempty"` // the kind of done that awaits the check
	Try     Try         `json:"try,omitzero"`
	Stuck   Stuck       `json:"stuck,omitzero"`

	Takeover Takeover `json:"takeover,omitzero"`
	Hearings int      `json:"hearings,omitempty"` // rounds that were given for replies

	Agent string `json:"agent,omitempty"` // of the next round
	Conversation
	Parked     *Parked        `json:"parked,omitempty"`
	NoFallback bool           `json:"noFallback,omitempty"` // it turned out unable to run
	Spent      agent.Usage    `json:"spent,omitzero"`
	Waits      int            `json:"waits,omitempty"`   // for a limit or an outage, since the model last answered
	Offline    time.Duration  `json:"offline,omitempty"` // how long the outage has lasted
	Notes      []string       `json:"notes,omitempty"`   // already in the transcript, in English
	Lack       string         `json:"lack,omitempty"`    // what would give the agent a sandbox
	LackPhrase message.Phrase `json:"lackPhrase,omitzero"`
}

// Try is what starts from zero with each attempt.
type Try struct {
	Elapsed       time.Duration `json:"elapsed,omitempty"`
	Rounds        int           `json:"rounds,omitempty"` // of the agent, less those that only met a limit or an outage
	Unblocks      int           `json:"unblocks,omitempty"`
	Lost          int           `json:"lost,omitempty"`          // sessions
	Interruptions int           `json:"interruptions,omitempty"` // in a row, as are the next two
	Dead          int           `json:"dead,omitempty"`
	Idle          int           `json:"idle,omitempty"`  // rounds without a tool call
	Asked         bool          `json:"asked,omitempty"` // for the status line
	Denied        *task.Denial  `json:"denied,omitempty"`
}

// Conversation is what starts from zero with each session.
type Conversation struct {
	Session  string      `json:"session,omitempty"`
	Cut      bool        `json:"cut,omitempty"`     // the last round left no result, so it may have begun a session
	Briefed  bool        `json:"briefed,omitempty"` // the model has been given the task
	Cue      Cue         `json:"cue,omitzero"`
	Handover Handover    `json:"handover,omitzero"`
	Counted  agent.Usage `json:"counted,omitzero"`  // of the session's spending, by this run and earlier ones
	Foreign  bool        `json:"foreign,omitempty"` // it was named by its id, so more may have been spent
}

// Cue is what the agent is told next. Step names both the prompt and the transcript's step.
type Cue struct {
	Step   string `json:"step"`
	Detail string `json:"detail,omitempty"`
}

// Handover tells a new session why it is not the run's first.
type Handover struct {
	Why     string `json:"why"` // retry, lost or fallback
	Problem string `json:"problem,omitempty"`
}

// Parked is whichever of an agent and its fallback is not in use, once a limit was met.
type Parked struct {
	Agent string    `json:"agent"`
	Until task.Time `json:"until"` // when its own limit resets
	Conversation
}

// Step is what follows a round: the next one at once (Running), the next one at
// WaitUntil (Pending), or the run's end.
type Step struct {
	State     task.State
	Reason    task.Reason
	Phrase    message.Phrase // the run's message
	WaitUntil task.Time
	Hold      Hold
	Quotas    []task.Quota // of the agent that ran this round
	Events    []task.Event // Errand's own steps, for the transcript and the report
}

// Hold makes an agent's other runs wait too. It is empty unless Agent is set.
type Hold struct {
	Agent  string
	Reason task.Reason
	Until  task.Time
}

// Start gives the progress of a run that has had no round yet.
func Start(spec task.Spec, given Given, run *task.Run) Progress {
	p := Progress{Attempt: 1}
	if given.Attach {
		p.Takeover.Wanted, p.Words = true, given.Previous
	}
	p.Kind = p.firstKind(spec)
	if spec.OnlyIf != "" && !given.IsReply {
		p.Kind = KindGate
	}
	if spec.IsAgent() {
		p.Agent = spec.Agent
		owner := cmp.Or(given.SessionAgent, p.Agent)
		// Only a reply follows a session to the fallback that made it.
		if agent.IsSessionID(given.Session) && (owner == p.Agent || given.IsReply && owner == spec.Fallback) {
			p.Agent, p.Session = owner, given.Session
			p.Counted, p.Foreign = agent.Usage{USD: given.SessionUSD, Tokens: given.SessionTokens}, given.Session == spec.Session
		}
		run.Agent = p.Agent
	}
	run.Attempts = 1
	return p
}

// Begin counts the round that is about to start, so that a running run shows it. It may
// be called any number of times for one round, or not at all.
func Begin(run *task.Run, p Progress) {
	run.Attempts, run.Rounds = p.Attempt, p.Rounds
	if p.Kind == KindAgent || p.Kind == KindCommand || p.Kind == KindAttach {
		run.Rounds++
	}
}

// noteOnce gives a note as a step of the transcript, unless it is there already.
func (p *Progress) noteOnce(notes []message.Phrase, now task.Time) (events []task.Event) {
	for _, note := range notes {
		if event := stepEvent("note", note, now); !slices.Contains(p.Notes, event.Text) {
			p.Notes, events = append(slices.Clip(p.Notes), event.Text), append(events, event)
		}
	}
	return events
}

// firstKind is the kind of round with which an attempt begins, once the gate is open.
func (p *Progress) firstKind(spec task.Spec) string {
	if spec.Setup != "" && task.Value(spec.Worktree) && !p.IsSetUp {
		return KindSetup
	} else if p.Takeover.Wanted {
		return KindAttach
	}
	return workKind(spec)
}

func workKind(spec task.Spec) string {
	if spec.IsAgent() {
		return KindAgent
	}
	return KindCommand
}
