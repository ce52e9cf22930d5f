package ops

import (
	"errand/core/message"
	"errand/core/task"
)

// Operations on runs.
var (
	RunList       = define[RunQuery, RunPage]("run.list", "List runs, newest first.")
	RunGet        = define[RunRef, RunDetail]("run.get", "Get a run with its report.")
	RunWait       = define[RunRef, task.Run]("run.wait", "Wait until a run has ended. For a task that has none yet, wait for its first.")
	RunLog        = define[LogQuery, LogChunk]("run.log", "Read a run's raw output.")
	RunTranscript = define[TranscriptQuery, Transcript]("run.transcript", "Read a run's messages, tool calls and Errand's own steps.")
	RunDiff       = define[RunRef, Diff]("run.diff", "List what a run changed, in its copy or in the checkout.")
	RunReply      = define[Reply, task.Run]("run.reply", "Write to an agent. A live run takes it as part of that run; an ended one is answered by a new run, in the same session and folder.")
	RunMarkRead   = define[ReadMark, None]("run.markRead", "Mark runs as read.")
	RunStats      = define[StatsQuery, Stats]("run.stats", "Count outcomes, time and cost for each day.")
	QueueList     = define[Page, Queue]("queue.list", "List waiting runs in the order that they will start, and why they wait.")
)

// RunRef picks a run by its id or, without one, a task's current run: the live one,
// else the latest. A time that was passed over (skipped as overlap, missed or user)
// counts only if the task has no other run.
type RunRef struct {
	Name string `json:"name,omitempty"`
	Run  int64  `json:"run,omitempty"`
}

// Page is a window on a list. A limit of 0 is all.
type Page struct {
	Offset int `json:"offset,omitempty"`
	Limit  int `json:"limit,omitempty"`
}

// RunQuery filters and pages runs.
type RunQuery struct {
	Page
	Name   string     `json:"name,omitempty"`
	Text   string     `json:"text,omitempty"` // searched in the task's name and title, and in the item's title
	State  task.State `json:"state,omitempty"`
	Unread bool       `json:"unread,omitempty"`
	Agent  string     `json:"agent,omitempty"`
	// From and To are the first and last local day, as in 2027-03-01, on which a run ended. Without To, live runs count too.
	From string `json:"from,omitempty"`
	To   string `json:"to,omitempty"`
}

// RunPage is part of a list of runs.
type RunPage struct {
	Runs  []task.Run `json:"runs"`
	Total int        `json:"total"`
}

// RunDetail is all that is known of a run.
type RunDetail struct {
	RunWithOutput
	Spec  *task.Spec `json:"spec"`            // the snapshot; null until the run starts
	Reply *SentReply `json:"reply,omitempty"` // for a run that is one
	// Words is the agent's substantive final message, in Markdown.
	Words string `json:"words,omitempty"`
	// Report is a Markdown page: outcome, cause, Words, interventions, time and cost.
	Report        string         `json:"report"`
	ReportPhrase  message.Phrase `json:"reportPhrase,omitzero"`
	Folder        string         `json:"folder,omitempty"`
	Branch        string         `json:"branch,omitempty"` // that holds its work, if it had a copy and changed something
	Copy          *Copy          `json:"copy,omitempty"`
	Fate          *Fate          `json:"fate,omitempty"` // of that branch
	Checkpoint    *Checkpoint    `json:"checkpoint,omitempty"`
	ResumeCommand string         `json:"resumeCommand,omitempty"` // continues the session in a terminal
	RoundList     []task.Round   `json:"roundList"`
	Deliveries    []Delivery     `json:"deliveries"`
}

// Delivery is how a webhook, or a message to a channel, has fared.
type Delivery struct {
	Channel      string         `json:"channel,omitempty"` // its name, and then URL is empty
	URL          string         `json:"url"`
	State        string         `json:"state" enum:"pending,delivered,failed"`
	Attempts     int            `json:"attempts"`
	LastAt       task.Time      `json:"lastAt"`
	NextAt       task.Time      `json:"nextAt"`
	Result       string         `json:"result,omitempty"` // the last status or error
	ResultPhrase message.Phrase `json:"resultPhrase,omitzero"`
}

// Reply answers a run. Text may be empty when something is allowed.
type Reply struct {
	Once
	RunRef
	Text string `json:"text,omitempty"`
	// Allow grants entries as the allow field has them, or "network": for this reply
	// and the grants that follow straight on it, or with Always for the task from now on.
	Allow  []string `json:"allow,omitempty"`
	Always bool     `json:"always,omitempty"`
}

// SentReply is what the user said, and newly allowed.
type SentReply struct {
	Text  string   `json:"text,omitempty"`
	Allow []string `json:"allow,omitempty"`
}

// ReadMark names runs that the user has seen.
type ReadMark struct {
	Runs    []int64 `json:"runs,omitempty"`
	All     bool    `json:"all,omitempty"`
	Results bool    `json:"results,omitempty"` // all but the runs that need the user
}

// StatsQuery asks for the last days, 30 if 0, of one task or of all.
type StatsQuery struct {
	Name string `json:"name,omitempty"`
	Days int    `json:"days,omitempty"`
}

// Stats has one entry for each local day, oldest first.
type Stats struct {
	Days []Day `json:"days"`
}

// Day sums the runs that ended on one day.
type Day struct {
	Date     string  `json:"date"` // 2027-03-01
	Done     int     `json:"done"`
	Doubtful int     `json:"doubtful"` // of those that are done: unconfirmed, or denied something
	Failed   int     `json:"failed"`
	Stopped  int     `json:"stopped"`
	Skipped  int     `json:"skipped"`
	Seconds  float64 `json:"seconds"`
	CostUSD  float64 `json:"costUsd"`
	Tokens   int64   `json:"tokens"`
}

// Queue is what waits, and the slots that it waits for.
type Queue struct {
	Waiting   []Waiting `json:"waiting"`
	Total     int       `json:"total"`
	Slots     int       `json:"slots"`
	SlotsUsed int       `json:"slotsUsed"`
	Dispatch  bool      `json:"dispatch"`
}

// Waiting is a pending run and its score.
type Waiting struct {
	Run        task.Run `json:"run"`
	Priority   int      `json:"priority"`
	Difficulty int      `json:"difficulty"`
	Score      Score    `json:"score"`
	First      bool     `json:"first,omitempty"` // scheduled or manual, so ahead of any score
}

// Score is a waiting run's rank, with its parts.
type Score struct {
	Priority   float64 `json:"priority"`
	Difficulty float64 `json:"difficulty"`
	Age        float64 `json:"age"`
	Total      float64 `json:"total"`
}
