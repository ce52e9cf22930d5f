// Package task holds Errand's vocabulary: tasks, runs, rounds and the rules that
// make them valid. It does no I/O.
package task

// Spec is a task's definition. Each field is declared here once: its flag, file key,
// JSON schema and TypeScript type all follow from the tags. A zero field is unset and
// takes its default, which is why fields whose zero means something are pointers.
//
// A field tagged own belongs to one task and cannot be a default. One tagged agent has
// no meaning for a command, and one tagged command none for an agent.
//
// The board's form follows from group, label, help, example, code (a fixed-width font) and
// choices (the words for enum, in its order). It does not compile until label, help and
// choices stand in core/message/zh-CN/board/editor.json.
type Spec struct {
	Name        string            `json:"name,omitempty" own:"" group:"naming" label:"Name" help:"unique, and used by commands and other tasks; taken from the title if left out"`
	Title       string            `json:"title,omitempty" own:"" group:"naming" label:"Title" help:"shown on the board; the first line if left out"`
	Description string            `json:"description,omitempty" own:"" group:"naming" label:"Notes" help:"a note for people; the agent does not see it"`
	Prompt      string            `json:"prompt,omitempty" own:"" group:"main" label:"Prompt" help:"what the agent should do, in Markdown"`
	Command     []string          `json:"command,omitempty" own:"" command:"" code:"" group:"main" label:"Command" help:"a program and its arguments, run without a shell"`
	Shell       bool              `json:"shell,omitempty" own:"" command:"" group:"main" label:"Run through the shell" help:"run the command as one line through the system shell"`
	Workdir     string            `json:"workdir,omitempty" group:"main" label:"Folder" help:"folder or workspace to run in"`
	Env         map[string]string `json:"env,omitempty" code:"" group:"results" label:"Environment" help:"extra environment, as NAME=value"`

	Cron     string   `json:"cron,omitempty" own:"" code:"" group:"main" label:"Cron expression" help:"five-field cron expression, or words such as every day at 9am"`
	Every    Duration `json:"every,omitempty" own:"" group:"main" label:"Interval" help:"interval, such as 10m or 1d"`
	At       string   `json:"at,omitempty" own:"" group:"main" label:"Date and time" help:"run once at this time"`
	Timezone string   `json:"timezone,omitempty" group:"flow" label:"Time zone" help:"IANA zone; the system's if left out" example:"Europe/Berlin"`
	Missed   string   `json:"missed,omitempty" enum:"once,skip" group:"flow" label:"Missed times" help:"what to do about times missed while asleep or off" choices:"Run the latest once,Skip them"`
	After    []string `json:"after,omitempty" own:"" group:"flow" label:"After" help:"names of tasks that must succeed first"`

	Each     string `json:"each,omitempty" own:"" code:"" group:"items" label:"For each" help:"shell line that prints items, one to a line; each new one gets a run of its own" example:"gh issue list --label agent --json number,title"`
	MaxItems int    `json:"maxItems,omitempty" own:"" range:"1,1000" group:"items" label:"Items for each poll" help:"with each: runs that one poll may queue, 20 if left out; the rest wait for the next"`

	Timeout     *Duration `json:"timeout,omitempty" group:"limits" label:"Timeout" help:"running time of one attempt, such as 90m, or none"`
	Deadline    string    `json:"deadline,omitempty" code:"" group:"limits" label:"Deadline" help:"cron expression, or words; the run stops at its first match" example:"0 7 * * *"`
	Priority    int       `json:"priority,omitempty" range:"1,10" group:"flow" label:"Priority" help:"higher goes first in the queue"`
	Difficulty  int       `json:"difficulty,omitempty" range:"1,5" group:"flow" label:"Difficulty" help:"easier goes first in the queue by default"`
	MaxAttempts int       `json:"maxAttempts,omitempty" range:"1,100" group:"limits" label:"Attempts" help:"tries in all"`

	Agent       string   `json:"agent,omitempty" agent:"" group:"main" label:"Agent" help:"{agents} or a preset"`
	Model       string   `json:"model,omitempty" agent:"" group:"agent" label:"Model" help:"model name; the agent's own choice if left out"`
	Effort      string   `json:"effort,omitempty" agent:"" group:"agent" label:"Reasoning effort" help:"reasoning effort, passed to the agent" example:"high"`
	CLI         *CLI     `json:"cli,omitempty" agent:"" group:"agent" label:"Custom program" help:"the agent's program and argument template"`
	Session     string   `json:"session,omitempty" agent:"" group:"agent" label:"Session" help:"new, continue, or a session id"`
	Access      string   `json:"access,omitempty" agent:"" enum:"read-only,workspace,full" group:"main" label:"Access" help:"what the agent may change" choices:"Read only,Its folder,Everything"`
	Network     *bool    `json:"network,omitempty" agent:"" group:"main" label:"Network" help:"allow web tools and outside connections"`
	Allow       []string `json:"allow,omitempty" agent:"" code:"" group:"agent" label:"Also allow" help:"also allow command:PREFIX, path:FOLDER, host:NAME, env:NAME or tool:NAME" example:"command:git push"`
	TrustFolder *bool    `json:"trustFolder,omitempty" agent:"" group:"agent" label:"Trust the folder" help:"let the folder's own hooks run"`

	MaxRounds      int      `json:"maxRounds,omitempty" agent:"" range:"1,1000" group:"limits" label:"Rounds" help:"times the agent may be told to go on, in one attempt"`
	MaxUnblocks    *int     `json:"maxUnblocks,omitempty" agent:"" range:"0,100" group:"limits" label:"Steering" help:"times a stuck agent is steered in one attempt"`
	MaxUnreachable int      `json:"maxUnreachable,omitempty" agent:"" range:"1,100" group:"limits" label:"Dead rounds" help:"rounds in a row without an answer before the attempt fails"`
	StallAfter     Duration `json:"stallAfter,omitempty" agent:"" group:"limits" label:"Stalled after silence of" help:"silence that counts as a stall"`
	StallThreshold int      `json:"stallThreshold,omitempty" agent:"" range:"1,1000" group:"limits" label:"Stalled after repeats" help:"repeats without progress that count as a stall"`

	Check        string `json:"check,omitempty" code:"" group:"checks" label:"Check" help:"shell line that proves the work is done" example:"npm test"`
	OnlyIf       string `json:"onlyIf,omitempty" code:"" group:"checks" label:"Only if" help:"shell line; exit 0 runs the task, exit 1 skips it" example:"test -s todo.txt"`
	Worktree     *bool  `json:"worktree,omitempty" group:"main" label:"Private copy" help:"work in a private copy of the repository, on a branch of its own"`
	Base         string `json:"base,omitempty" group:"checks" label:"Start from" help:"the branch or commit that the private copy starts from" example:"origin/main"`
	Setup        string `json:"setup,omitempty" code:"" group:"checks" label:"Setup" help:"shell line that gets the private copy ready" example:"npm ci"`
	Land         string `json:"land,omitempty" enum:"review,merge,pr" group:"checks" label:"When it is verified" help:"what becomes of a private copy's verified result that has no warning" choices:"Wait for review,Merge it,Open a pull request"`
	Budget       Budget `json:"budget,omitempty" agent:"" group:"limits" label:"Budget for each run" help:"cap for one run, such as $2 or 500k tokens"`
	Fallback     string `json:"fallback,omitempty" agent:"" group:"agent" label:"Fallback agent" help:"agent to use during a usage limit"`
	Memory       *bool  `json:"memory,omitempty" agent:"" group:"agent" label:"Memory" help:"give a recurring task its previous report"`
	KeepChildren *bool  `json:"keepChildren,omitempty" command:"" group:"results" label:"Keep child processes" help:"let processes that a command started outlive it"`

	Webhook     string `json:"webhook,omitempty" group:"results" label:"Webhook" help:"URL to call when a run ends"`
	Notify      string `json:"notify,omitempty" enum:"always,failure,change,never" group:"results" label:"Notify" help:"when to raise a notification" choices:"Always,On failure,When the outcome changes,Never"`
	AutoArchive *bool  `json:"autoArchive,omitempty" group:"results" label:"Archive when done" help:"archive a task without a schedule once it is done"`

	IgnoreDefaults bool `json:"ignoreDefaults,omitempty" own:"" group:"results" label:"Ignore defaults" help:"take only notify and webhook from the workspace and the settings"`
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
