package ops

import (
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
	Times    []task.Time   `json:"times"`
	Timezone string        `json:"timezone"`
	Cron     string        `json:"cron,omitempty"`  // as five plain fields, for putting into words
	Every    task.Duration `json:"every,omitempty"` // likewise, as in 90m
	Hints    []Hint        `json:"hints"`
}

// Hint warns of a schedule that may not mean what it seems to.
type Hint struct {
	Kind    string         `json:"kind" enum:"day-or-weekday,uneven-step,every-minute,fixed-zone"`
	Message string         `json:"message"`
	Phrase  message.Phrase `json:"phrase,omitzero"`
	Suggest string         `json:"suggest,omitempty"` // an expression to use instead
}

// BoardState is text that only the board reads.
type BoardState struct {
	State string `json:"state"`
}
