// Package task holds Errand's vocabulary: tasks, runs, rounds and the rules that
// make them valid. It does no I/O.
package task

import "errand/core/message"

// Spec is a task's definition. Each field is declared here once: its flag, file key,
// JSON schema and TypeScript type all follow from the tags. A zero field is unset and
// takes its default, which is why fields whose zero means something are pointers.
//
// A field tagged own belongs to one task and cannot be a default. One tagged agent has
// no meaning for a command.
type Spec struct {
	Name        string            `json:"name,omitempty" own:"" help:"unique key; taken from the title if left out"`
	Title       string            `json:"title,omitempty" own:"" help:"shown on the board; the prompt's first line if left out"`
	Description string            `json:"description,omitempty" own:"" help:"a note for people; the agent does not see it"`
	Prompt      string            `json:"prompt,omitempty" own:"" help:"what the agent should do, in Markdown"`
	Command     []string          `json:"command,omitempty" own:"" help:"a program and its arguments, run without a shell"`
	Shell       bool              `json:"shell,omitempty" own:"" help:"run the command as one line through the system shell"`
	Workdir     string            `json:"workdir,omitempty" help:"folder or workspace to run in"`
	Env         map[string]string `json:"env,omitempty" help:"extra environment, as NAME=value"`

	Cron     string   `json:"cron,omitempty" own:"" help:"five-field cron expression"`
	Every    Duration `json:"every,omitempty" own:"" help:"interval, such as 10m or 1d"`
	At       string   `json:"at,omitempty" own:"" help:"run once at this time"`
	Timezone string   `json:"timezone,omitempty" help:"IANA zone; the system's if left out"`
	Missed   string   `json:"missed,omitempty" enum:"once,skip" help:"what to do about times missed while asleep"`
	After    []string `json:"after,omitempty" own:"" help:"tasks to follow"`

	Timeout     *Duration `json:"timeout,omitempty" help:"running time of one attempt, or none"`
	Deadline    string    `json:"deadline,omitempty" help:"cron expression; the run stops at its first match"`
	Priority    int       `json:"priority,omitempty" range:"1,10" help:"higher goes first in the queue"`
	Difficulty  int       `json:"difficulty,omitempty" range:"1,5" help:"easier goes first in the queue by default"`
	MaxAttempts int       `json:"maxAttempts,omitempty" range:"1,100" help:"tries in all"`

	Agent       string   `json:"agent,omitempty" agent:"" help:"{agents} or a preset"`
	Model       string   `json:"model,omitempty" agent:"" help:"model name, passed to the agent"`
	Effort      string   `json:"effort,omitempty" agent:"" help:"reasoning effort, passed to the agent"`
	CLI         *CLI     `json:"cli,omitempty" agent:"" help:"the agent's program and argument template"`
	Session     string   `json:"session,omitempty" agent:"" help:"new, continue, or a session id"`
	Access      string   `json:"access,omitempty" agent:"" enum:"read-only,workspace,full" help:"what the agent may change"`
	Network     *bool    `json:"network,omitempty" agent:"" help:"allow web tools and outside connections"`
	Allow       []string `json:"allow,omitempty" agent:"" help:"also allow command:PREFIX, path:FOLDER, host:NAME, env:NAME or tool:NAME"`
	TrustFolder *bool    `json:"trustFolder,omitempty" agent:"" help:"let the folder's own hooks run"`

	MaxRounds      int      `json:"maxRounds,omitempty" agent:"" range:"1,1000" help:"rounds in one attempt"`
	MaxUnblocks    *int     `json:"maxUnblocks,omitempty" agent:"" range:"0,100" help:"times a stuck agent is steered in one attempt"`
	MaxUnreachable int      `json:"maxUnreachable,omitempty" agent:"" range:"1,100" help:"dead rounds in a row before the attempt fails"`
	StallAfter     Duration `json:"stallAfter,omitempty" agent:"" help:"silence that counts as a stall"`
	StallThreshold int      `json:"stallThreshold,omitempty" agent:"" range:"1,1000" help:"repeats without progress that count as a stall"`

	Check        string `json:"check,omitempty" help:"shell line that proves the work is done"`
	OnlyIf       string `json:"onlyIf,omitempty" help:"shell line; exit 0 runs the task, exit 1 skips it"`
	Worktree     *bool  `json:"worktree,omitempty" help:"work in a private copy of the repository, on a branch of its own"`
	Base         string `json:"base,omitempty" help:"with worktree: the branch or commit to start from"`
	Setup        string `json:"setup,omitempty" help:"with worktree: shell line that gets the copy ready"`
	Land         string `json:"land,omitempty" enum:"review,merge,pr" help:"with worktree: what becomes of a verified result that has no warning"`
	Budget       Budget `json:"budget,omitempty" agent:"" help:"cap for one run, such as $2 or 500k tokens"`
	Fallback     string `json:"fallback,omitempty" agent:"" help:"agent to use during a usage limit"`
	Memory       *bool  `json:"memory,omitempty" agent:"" help:"give a recurring task its previous report"`
	KeepChildren *bool  `json:"keepChildren,omitempty" help:"let processes that a command started outlive it"`

	Webhook     string `json:"webhook,omitempty" help:"URL to call when a run ends"`
	Notify      string `json:"notify,omitempty" enum:"always,failure,change,never" help:"when to raise a notification"`
	AutoArchive *bool  `json:"autoArchive,omitempty" help:"archive a task without a schedule once it is done"`
}

// CLI names an agent's program. Args is split into words first; placeholders such as
// {{prompt}} are filled in afterwards, so their text is never parsed.
type CLI struct {
	Command string `json:"command,omitempty"`
	Args    string `json:"args,omitempty"`
}

// Access levels.
const (
	ReadOnly  = "read-only"
	Workspace = "workspace"
	Full      = "full"
)

// Stated limits on a definition.
const (
	MaxPromptBytes = 2 << 20
	MaxNameLength  = 80 // characters
	MaxTextBytes   = 64 << 10
)

// IsAgent tells a prompt from a plain command.
func (s *Spec) IsAgent() bool { return len(s.Command) == 0 }

// Value reads an optional field, giving zero when it is unset.
func Value[T any](p *T) (v T) {
	if p != nil {
		v = *p
	}
	return v
}

// Task is a stored definition with its flags and its place in time.
type Task struct {
	Key int64  `json:"-"`
	ID  string `json:"id"`
	Spec
	Paused          bool `json:"paused"`
	Archived        bool `json:"archived"`
	NeedsApproval   bool `json:"needsApproval"`
	NextRunAt       Time `json:"nextRunAt"`
	SkipAt          Time `json:"skipAt,omitempty"`          // the time that "skip once" passes over; NextRunAt is the one after
	LastTriggeredAt Time `json:"lastTriggeredAt,omitempty"` // planned time of the last scheduled run, or of a manual one
	ArchivedAt      Time `json:"archivedAt,omitempty"`
	CreatedAt       Time `json:"createdAt"`
	UpdatedAt       Time `json:"updatedAt"`
	// Recent has one letter for each of the last 20 ended runs, oldest first: d done,
	// u unconfirmed, r denied something, n nothing to do, f failed, x stopped, s skipped.
	Recent  string `json:"recent,omitempty"`
	LastRun *Run   `json:"lastRun"`
	// Warnings come with the reply to a change: what will go wrong if nothing is done.
	Warnings       []string         `json:"warnings,omitempty"`
	WarningPhrases []message.Phrase `json:"warningPhrases,omitempty"`

	// These follow from the rest and from the task's runs. They are filled in for replies, and never stored.
	Trigger TriggerKind `json:"trigger"`
	Actions []Action    `json:"actions"` // what can be done to it now
}

// SetWarnings replaces the warnings.
func (t *Task) SetWarnings(warnings ...message.Phrase) {
	t.Warnings, t.WarningPhrases = nil, warnings
	for _, warning := range warnings {
		t.Warnings = append(t.Warnings, warning.String())
	}
}

// Active is true when the clock and the queue may start the task.
func (t *Task) Active() bool { return !t.Paused && !t.Archived && !t.NeedsApproval }
