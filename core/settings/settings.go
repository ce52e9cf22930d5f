// Package settings holds the app's configuration and fills a task's unset fields from it.
// It does no I/O.
package settings

import (
	"time"

	"errand/core/agent/builtin"
	"errand/core/task"
)

// Settings is everything that the user can configure. A stored value is never changed
// in place, so readers may share one.
type Settings struct {
	MaxConcurrent    int     `json:"maxConcurrent" range:"1,64" help:"runs that share the queue's slots"`
	Dispatch         bool    `json:"dispatch" help:"start queued runs"`
	Paused           bool    `json:"paused" help:"pause all: nothing new starts except by hand"`
	PriorityWeight   float64 `json:"priorityWeight" range:"0,100000" help:"weight of priority in the score"`
	DifficultyWeight float64 `json:"difficultyWeight" range:"0,100000" help:"weight of difficulty in the score"`
	DifficultyBias   string  `json:"difficultyBias" enum:"easy-first,hard-first" help:"which difficulty scores higher"`
	AgeWeight        float64 `json:"ageWeight" range:"0,100000" help:"score for each hour waited"`
	AgeCapHours      float64 `json:"ageCapHours" range:"0,100000" help:"hours of waiting that count"`
	QueueHours       string  `json:"queueHours" help:"when queued runs may start, such as 22:00-07:00; always if unset"`

	DailyBudget        task.Budget   `json:"dailyBudget" help:"cap for each day over all tasks, such as $10 or 5m tokens"`
	QuotaLimit         int           `json:"quotaLimit" range:"1,100" help:"hold queued agent runs above this percentage of a usage window"`
	PauseAfterFailures int           `json:"pauseAfterFailures" range:"0,1000" help:"failures in a row that pause a recurring agent task; 0 never does"`
	RetryDelay         task.Duration `json:"retryDelay" help:"wait before the first retry; doubles up to 5m"`
	OfflineLimit       task.Duration `json:"offlineLimit" help:"how long a run waits for the network"`

	KeepAwake    bool          `json:"keepAwake" help:"keep the machine from idle sleep while something runs and, unless on battery, while work waits"`
	AwakeAhead   task.Duration `json:"awakeAhead" help:"how long before a due agent task the machine is kept awake"`
	BatteryFloor int           `json:"batteryFloor" range:"0,100" help:"on battery, start no queued agent below this percentage"`

	KeepRuns      int    `json:"keepRuns" range:"1,100000" help:"runs kept for each task"`
	LogLimitMB    int    `json:"logLimitMb" range:"1,4096" help:"output kept for each round, in MiB"`
	Inbox         string `json:"inbox" help:"folder watched for task files; inbox in the home if empty"`
	Port          int    `json:"port" range:"0,65535" help:"HTTP port from the next start; 0 picks one"`
	Notifications bool   `json:"notifications" help:"raise desktop notifications"`
	Language      string `json:"language" enum:"system,en,zh-CN" help:"language of the board, tray and command line"`
	Theme         string `json:"theme" enum:"system,light,dark" help:"colours of the board"`

	CommandTimeout     task.Duration `json:"commandTimeout" help:"default timeout for commands"`
	CommandMaxAttempts int           `json:"commandMaxAttempts" range:"1,100" help:"default max-attempts for commands"`

	Defaults   task.Spec            `json:"defaults" help:"default for any task field; timeout and max-attempts here are for agents"`
	Agents     map[string]Agent     `json:"agents" help:"where the built-in agents are, and presets under any other name"`
	Workspaces map[string]task.Spec `json:"workspaces" help:"named folders (workdir), each with its own defaults"`
	Channels   map[string]Channel   `json:"channels" help:"where results and notices are sent, besides the desktop"`
}

// Agent adjusts a built-in agent or, under another name, defines a preset.
type Agent struct {
	Command string `json:"command,omitempty" help:"the program"`
	Args    string `json:"args,omitempty" help:"argument template"`
	Adapter string `json:"adapter,omitempty" enum:"{agents}" help:"the CLI that the program is or wraps, if its name does not say"`
	Model   string `json:"model,omitempty" help:"default model"`
	Effort  string `json:"effort,omitempty" help:"default effort"`
}

// BuiltInAgents are the CLIs that have an adapter, in order of preference.
var BuiltInAgents = builtin.Names()

// Night reaches from the end of one working day to the start of the next.
const Night = 16 * time.Hour

// Default is the configuration of a new home.
func Default() *Settings {
	return &Settings{
		MaxConcurrent: 2, Dispatch: true,
		PriorityWeight: 100, DifficultyWeight: 10, DifficultyBias: "easy-first", AgeWeight: 2, AgeCapHours: 48,
		QuotaLimit: 80, PauseAfterFailures: 5,
		RetryDelay: task.Duration(30 * time.Second), OfflineLimit: task.Duration(6 * time.Hour),
		KeepRuns: 200, LogLimitMB: 64, Port: 3080,
		KeepAwake: true, AwakeAhead: task.Duration(Night), BatteryFloor: 30,
		Notifications: true, Language: "system", Theme: "system",
		CommandMaxAttempts: 1,
		Defaults: task.Spec{
			Missed: "once", Timeout: new(task.Duration(90 * time.Minute)), Priority: 5, Difficulty: 3, MaxAttempts: 3,
			Session: "new", Access: task.Workspace, Memory: new(true), Land: task.LandReview,
			MaxRounds: 40, MaxUnblocks: new(3), MaxUnreachable: 3,
			StallAfter: task.Duration(15 * time.Minute), StallThreshold: 10,
		},
		Agents:     map[string]Agent{},
		Workspaces: map[string]task.Spec{},
		Channels:   map[string]Channel{},
	}
}
