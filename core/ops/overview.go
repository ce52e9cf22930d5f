package ops

import (
	"slices"

	"errand/core/message"
	"errand/core/task"
)

// Status is the app at a glance.
type Status struct {
	Version  string `json:"version"`
	PID      int    `json:"pid"`
	Home     string `json:"home"`
	Inbox    string `json:"inbox"`
	Port     int    `json:"port"`
	Desktop  bool   `json:"desktop"`
	Timezone string `json:"timezone"`
	Revision int64  `json:"revision"`
	Paused   bool   `json:"paused"`
	Quitting bool   `json:"quitting"`          // waiting for live runs to end
	Problem  string `json:"problem,omitempty"` // set while nothing can be saved
	Warning  string `json:"warning,omitempty"` // stored data was missing or unreadable at this start
	Tasks    int    `json:"tasks"`             // not archived
	Running  int    `json:"running"`
	Waiting  int    `json:"waiting"`
	Unread   int    `json:"unread"`
	NeedsYou int    `json:"needsYou"`
	Results  int    `json:"results"` // that wait for review

	Tonight Outlook `json:"tonight"`
	Slept   *Slept  `json:"slept,omitempty"` // if the machine woke in the last 12 hours

	ProblemPhrase message.Phrase `json:"problemPhrase,omitzero"`
	WarningPhrase message.Phrase `json:"warningPhrase,omitzero"`

	// For spotting a leak.
	Goroutines int `json:"goroutines"`
	LiveHeap   int `json:"liveHeap"` // bytes that the last garbage collection kept
}

// Today answers "what happened, and does anything need me?". Its lists hold 50 at most.
type Today struct {
	Approvals []task.Task `json:"approvals"`
	// Paused has the tasks that paused themselves, until the user resumes or pauses them.
	Paused []task.Task `json:"paused"`
	// Failures has the newest unread run that failed, ended unconfirmed or met its deadline, of each task that has not succeeded since.
	Failures []task.Run `json:"failures"`
	Running  []task.Run `json:"running"`
	Unread   []task.Run `json:"unread"` // other unread runs, newest first
	Recent   []task.Run `json:"recent"` // the last few ended runs, read or not
	Upcoming []Upcoming `json:"upcoming"`
	// Hours has 48 entries: the 24 hours before the present one, then it and those after.
	Hours   []Hour       `json:"hours"`
	CostUSD float64      `json:"costUsd"`
	Tokens  int64        `json:"tokens"`
	Agents  []AgentState `json:"agents"` // those with a hold or a known quota
}

// OnlyPaused gives the tasks that paused themselves and are not among the failures too.
func (t *Today) OnlyPaused() []task.Task {
	return slices.DeleteFunc(slices.Clone(t.Paused), func(paused task.Task) bool {
		return slices.ContainsFunc(t.Failures, func(run task.Run) bool { return run.Task == paused.Name })
	})
}

// Upcoming is a task's next due time. The list is soonest first.
type Upcoming struct {
	Name  string    `json:"name"`
	Title string    `json:"title"`
	At    task.Time `json:"at"`
}

// Hour is one column of the timeline.
type Hour struct {
	At       task.Time `json:"at"`
	Done     int       `json:"done"`
	Doubtful int       `json:"doubtful"` // of those that are done: unconfirmed, or denied something
	Failed   int       `json:"failed"`
	Other    int       `json:"other"`
	Due      int       `json:"due"`
}

// AgentState is what holds an agent's runs back.
type AgentState struct {
	Agent     string         `json:"agent"`
	Reason    task.Reason    `json:"reason,omitempty"` // limit or offline; auth while it waits for agent.resume
	Why       string         `json:"why,omitempty"`    // for auth, with how to sign in
	WhyPhrase message.Phrase `json:"whyPhrase,omitzero"`
	HeldUntil task.Time      `json:"heldUntil"`
	Quotas    []task.Quota   `json:"quotas,omitempty"`
}

// DigestQuery starts from Since, or from the last digest that was not a peek.
type DigestQuery struct {
	Since task.Time `json:"since,omitempty"`
	Peek  bool      `json:"peek,omitempty"` // leave the mark where it is
}

// Digest sums up a stretch of time. Each list has one entry for each task.
type Digest struct {
	Since     task.Time    `json:"since"`
	Approvals []string     `json:"approvals"`
	Results   int          `json:"results"` // that wait for review
	NeedsYou  []DigestItem `json:"needsYou"`
	Done      []DigestItem `json:"done"`
	Nothing   []DigestItem `json:"nothing"`
	Other     []DigestItem `json:"other"` // stopped or skipped
	Slept     *Slept       `json:"slept,omitempty"`
	CostUSD   float64      `json:"costUsd"`
	Tokens    int64        `json:"tokens"`
}

// DigestItem is a task's newest run of one kind, and how many like it there were.
type DigestItem struct {
	Run   task.Run `json:"run"`
	Count int      `json:"count"`
}
