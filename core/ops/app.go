package ops

import (
	"slices"

	"errand/core/message"
	"errand/core/settings"
	"errand/core/task"
)

// Operations on the app as a whole.
var (
	AppStatus       = define[None, Status]("app.status", "Say what the app is doing, in counts. Cheap enough to call on every change.")
	AppToday        = define[None, Today]("app.today", "What needs the user, what runs, what is new and what is next.")
	AppDigest       = define[DigestQuery, Digest]("app.digest", "What happened since the user last looked.")
	AppDoctor       = define[None, Diagnosis]("app.doctor", "Check agents, sandbox, tray, notifications and autostart.")
	AppAgents       = define[None, Diagnosis]("app.agents", "Check only the agents and the sandbox, which is quicker than app.doctor.")
	AppToken        = define[TokenRequest, Secrets]("app.token", "Get, or replace, the HTTP token.")
	AppAutostart    = define[Switch, Autostart]("app.autostart", "Get or set starting at login.")
	AppShow         = define[Place, None]("app.show", "Open or raise the board. Refused when the scheduler is headless.")
	AppQuit         = define[Quit, None]("app.quit", "Quit the scheduler.")
	SettingsGet     = define[None, settings.Settings]("settings.get", "Get all settings.")
	SettingsSet     = define[SettingsChange, settings.Settings]("settings.set", "Change settings, all or none. They take effect at once.")
	SchedulePreview = define[PreviewQuery, Preview]("schedule.preview", "Give a schedule's next times.")
	InboxScan       = define[None, None]("inbox.scan", "Look at the inbox now.")
	Import          = define[ImportRequest, ImportReport]("import.run", "Import from timer-agent, autoqueue or a crontab.")
	BoardLoad       = define[None, BoardState]("board.load", "Get what the board saved.")
	BoardSave       = define[BoardState, None]("board.save", "Keep the board's draft and layout for the next window.")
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
	Unread   []task.Run `json:"unread"` // other unread results, newest first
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

// Diagnosis is the doctor's report.
type Diagnosis struct {
	Findings []Finding `json:"findings"`
}

// Finding is one thing that the doctor looked at. Topic is an agent's or preset's name,
// or sandbox, tray, notifications, autostart, storage, disk, inbox, port or other-scheduler.
type Finding struct {
	Topic   string `json:"topic"`
	Level   string `json:"level" enum:"ok,absent,problem"` // absent: not there, and nothing needs it
	Message string `json:"message"`
	Fix     string `json:"fix,omitempty"`
	Path    string `json:"path,omitempty"` // where an agent was found
	IsAgent bool   `json:"isAgent,omitempty"`
	// Commands are shell lines that carry the fix out, for the user to paste.
	Commands []string `json:"commands,omitempty"`
	// Unconfined is set on the sandbox's finding where checks run with all the user's rights.
	Unconfined bool `json:"unconfined,omitempty"`

	Phrase    message.Phrase `json:"phrase,omitzero"`
	FixPhrase message.Phrase `json:"fixPhrase,omitzero"`
}

// Saying gives the finding with its message, and with its fix unless that says nothing.
func (f Finding) Saying(says, fix message.Phrase) Finding {
	f.Message, f.Phrase, f.Fix, f.FixPhrase = says.String(), says, fix.String(), fix
	return f
}

// TokenRequest asks for the secrets. Rotate replaces the token first.
type TokenRequest struct {
	Rotate bool `json:"rotate,omitempty"`
}

// Secrets are the HTTP token and the key that signs webhooks.
type Secrets struct {
	Token         string `json:"token"`
	WebhookSecret string `json:"webhookSecret"`
}

// Switch turns something on or off; without a value it only asks.
type Switch struct {
	On *bool `json:"on,omitempty"`
}

// Autostart says whether Errand starts at login.
type Autostart struct {
	On bool `json:"on"`
}

// Place is somewhere on the board. The zero value leaves an open board where it is.
type Place struct {
	View string `json:"view,omitempty" enum:"today,review,tasks,queue,history,settings,new"`
	Task string `json:"task,omitempty"`
	Run  int64  `json:"run,omitempty"`
	// Activation is the desktop's token for the click that led here. On Wayland no window comes to the front without one.
	Activation string `json:"activation,omitempty"`
}

// Quit says what becomes of running work. Leave, the default, lets it go on for the next
// start to adopt; wait starts nothing new and exits when it has ended; stop ends it now.
type Quit struct {
	Runs string `json:"runs,omitempty" enum:"leave,wait,stop"`
}

// SettingsChange maps dotted keys, such as max-concurrent or agents.NAME.command, to
// values. Text is read as it would be on the command line. Null restores the default, or
// removes a preset or workspace.
type SettingsChange struct {
	Once
	Values map[string]any `json:"values"`
}

// PreviewQuery is one kind of schedule. Count is 5 if 0.
type PreviewQuery struct {
	Cron     string        `json:"cron,omitempty"`
	Every    task.Duration `json:"every,omitempty"`
	At       string        `json:"at,omitempty"`
	Timezone string        `json:"timezone,omitempty"`
	From     task.Time     `json:"from,omitempty"`
	Count    int           `json:"count,omitempty"`
}

// Preview is when a schedule fires, and what may surprise its author.
type Preview struct {
	Times    []task.Time `json:"times"`
	Timezone string      `json:"timezone"`
	Cron     string      `json:"cron,omitempty"` // as five plain fields, for putting into words
	Hints    []Hint      `json:"hints"`
}

// Hint warns of a schedule that may not mean what it seems to.
type Hint struct {
	Kind    string         `json:"kind" enum:"day-or-weekday,uneven-step,every-minute,fixed-zone"`
	Message string         `json:"message"`
	Phrase  message.Phrase `json:"phrase,omitzero"`
	Suggest string         `json:"suggest,omitempty"` // an expression to use instead
}

// ImportRequest names what to import. Without a source, both plugins' usual folders are
// tried. Text is a crontab's content, in place of Path.
type ImportRequest struct {
	Source   string `json:"source,omitempty" enum:"timer-agent,autoqueue,crontab"`
	Path     string `json:"path,omitempty"`
	Text     string `json:"text,omitempty"`
	DryRun   bool   `json:"dryRun,omitempty"`
	Activate bool   `json:"activate,omitempty"`
	// System reads a crontab whose lines name an account before the command. Its jobs run as the user.
	System bool `json:"system,omitempty"`
	// Only, if given, has the ids of the rows to import and activate. The others are left alone, and out of the report.
	Only []string `json:"only,omitzero"`
}

// ImportReport says what became of each row.
type ImportReport struct {
	Rows           []ImportRow      `json:"rows"`
	Warnings       []string         `json:"warnings"`
	WarningPhrases []message.Phrase `json:"warningPhrases,omitempty"`
}

// Warn adds a warning.
func (r *ImportReport) Warn(p message.Phrase) {
	r.Warnings, r.WarningPhrases = append(r.Warnings, p.String()), append(r.WarningPhrases, p)
}

// ImportRow is one row of a source.
type ImportRow struct {
	Source      string         `json:"source"`
	Where       string         `json:"where"` // its id, key or line
	WherePhrase message.Phrase `json:"wherePhrase,omitzero"`
	ID          string         `json:"id,omitempty"`        // the same on every import
	Line        string         `json:"line,omitempty"`      // a crontab's, as it stands there
	NextRunAt   task.Time      `json:"nextRunAt,omitempty"` // once it is active
	Timezone    string         `json:"timezone,omitempty"`  // in which its cron expression is read
	Name        string         `json:"name,omitempty"`
	Outcome     string         `json:"outcome" enum:"imported,known,activated,refused"`
	Note        string         `json:"note,omitempty"`
	NotePhrase  message.Phrase `json:"notePhrase,omitzero"`
}

// SetNote says what is to be said of the row.
func (r *ImportRow) SetNote(p message.Phrase) { r.Note, r.NotePhrase = p.String(), p }

// BoardState is text that only the board reads.
type BoardState struct {
	State string `json:"state"`
}
