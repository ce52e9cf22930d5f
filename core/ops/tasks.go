package ops

import (
	"errand/core/message"
	"errand/core/task"
)

// Operations on tasks. A name in a request may also be the task's id.
var (
	TaskCreate      = define[NewTask, task.Task]("task.create", "Add a task. One without a schedule joins the queue.")
	TaskUpdate      = define[TaskChange, task.Task]("task.update", "Change some fields. A run that has started keeps its snapshot.")
	TaskCheck       = define[TaskChange, task.Spec]("task.check", "Validate fields without saving, and give them with their defaults.")
	TaskGet         = define[Name, TaskDetail]("task.get", "Get one task.")
	TaskList        = define[TaskQuery, TaskPage]("task.list", "List tasks in full.")
	TaskRows        = define[TaskQuery, TaskRowPage]("task.rows", "List tasks briefly, as a table shows them.")
	TaskRun         = define[RunRequest, task.Run]("task.run", "Run a task now, or queue it again. It leaves the archive.")
	TaskStop        = define[Name, task.Task]("task.stop", "Stop the task's live runs. Their processes may take a few seconds to end.")
	TaskPause       = define[Name, task.Task]("task.pause", "Pause a task.")
	TaskResume      = define[Name, task.Task]("task.resume", "Resume a task from its next future time.")
	TaskSkip        = define[Name, task.Task]("task.skip", "Pass over the next time of a recurring task.")
	TaskUnskip      = define[Name, task.Task]("task.unskip", "Undo a skip.")
	TaskSetNext     = define[NextTime, task.Task]("task.setNext", "Set the next time of an interval or one-shot task. A past one is refused.")
	TaskArchive     = define[Name, task.Task]("task.archive", "Archive a task that is not running. A waiting run is stopped.")
	TaskRestore     = define[Name, task.Task]("task.restore", "Bring a task back from the archive.")
	TaskUndoArchive = define[Name, task.Task]("task.undoArchive", "Restore a task, and queue again what archiving it stopped.")
	TaskApprove     = define[Approval, task.Task]("task.approve", "Let a task that an assistant made or changed run.")
	TaskDelete      = define[Name, None]("task.delete", "Delete a task and its history, stopping it first.")
	TaskBatch       = define[Batch, BatchReply]("task.batch", "Do one thing to many tasks. Each succeeds or fails alone.")
	TaskImport      = define[ImportedTask, ImportedReply]("task.import", "Store a task from another scheduler, paused, with its history.")
)

// Name picks a task.
type Name struct {
	Once
	Name      string `json:"name"`
	Assistant bool   `json:"assistant,omitempty"` // restoring is then refused if the task's results land unasked
}

// NewTask is a request to add a task. A name that was derived from the title gets a
// number if it is taken; a given name that is taken is refused, unless Replace is set.
type NewTask struct {
	Once
	Task task.Patch `json:"task"`
	// Replace swaps the whole definition of a task of that name. It leaves the archive and,
	// without a schedule, runs again after any live run.
	Replace bool `json:"replace,omitempty"`
	// FileName, without its extension, names a task from a file that gives no name. It then
	// replaces only a task of the same folder; beside any other, it gets that folder's name added.
	FileName string `json:"fileName,omitempty"`
	Paused   bool   `json:"paused,omitempty"`
	// Input queues one run with this item, in place of the run that a task without a schedule gets.
	Input *string `json:"input,omitempty"`
	// Assistant marks a request from MCP, to which the approval rule applies.
	Assistant bool `json:"assistant,omitempty"`
}

// TaskChange is a request to change a task. For task.check, Name is empty for a new one.
type TaskChange struct {
	Once
	Name string     `json:"name,omitempty"`
	Task task.Patch `json:"task"`
	task.Amendment
	Paused    *bool `json:"paused,omitempty"`
	Assistant bool  `json:"assistant,omitempty"`
	IfIdle    bool  `json:"ifIdle,omitempty"` // refuse the change while the task is running
	// IfUpdatedAt refuses the change, as a conflict in this field, if the task has changed since.
	IfUpdatedAt task.Time `json:"ifUpdatedAt,omitempty"`
}

// TaskDetail is a task with what follows from it.
type TaskDetail struct {
	task.Task
	Effective   task.Spec  `json:"effective"` // every field, with defaults filled in
	CommandLine string     `json:"commandLine,omitempty"`
	Folder      string     `json:"folder"`
	Poll        *task.Poll `json:"poll,omitempty"` // the last, of a task with an each line
}

// TaskQuery filters and pages a list of tasks.
type TaskQuery struct {
	Name     string `json:"name,omitempty"` // only the task with this name or id
	Text     string `json:"text,omitempty"` // searched in names, titles, descriptions, prompts and commands
	Archived string `json:"archived,omitempty" enum:"no,only,also"`
	Filter   string `json:"filter,omitempty" enum:"agent,command,scheduled,unscheduled,paused,paused-itself,failed,approval"`
	Order    string `json:"order,omitempty" enum:"created,newest,updated,name"` // created (oldest first) if empty
	Offset   int    `json:"offset,omitempty"`
	Limit    int    `json:"limit,omitempty"` // 0 is all
	// Runs adds up to this many of each task's newest runs to task.list, and Output what they printed.
	Runs   int  `json:"runs,omitempty"`
	Output bool `json:"output,omitempty"`
}

// TaskPage is part of a list of tasks.
type TaskPage struct {
	Tasks []task.Task `json:"tasks"`
	Total int         `json:"total"`
	// Runs is keyed by task name, newest first.
	Runs map[string][]RunWithOutput `json:"runs,omitempty"`
}

// RunWithOutput is a run and the end of what it printed.
type RunWithOutput struct {
	task.Run
	Output string `json:"output,omitempty"` // the last 16,000 characters
}

// TaskRow is what a list shows of a task. State, Reason (the verdict) and LastAt are its newest run's.
type TaskRow struct {
	ID            string           `json:"id"`
	Name          string           `json:"name"`
	Title         string           `json:"title,omitempty"`
	IsAgent       bool             `json:"isAgent,omitempty"`
	Trigger       task.TriggerKind `json:"trigger"`
	Cron          string           `json:"cron,omitempty"`
	Timezone      string           `json:"timezone,omitempty"` // of the cron expression, unless it is the system's
	Every         task.Duration    `json:"every,omitempty"`
	OneShot       bool             `json:"oneShot,omitempty"`
	Follows       bool             `json:"follows,omitempty"` // it has an after field
	Paused        bool             `json:"paused,omitempty"`
	Archived      bool             `json:"archived,omitempty"`
	NeedsApproval bool             `json:"needsApproval,omitempty"`
	SkipsNext     bool             `json:"skipsNext,omitempty"`
	NextRunAt     task.Time        `json:"nextRunAt,omitempty"`
	State         task.State       `json:"state,omitempty"`
	Reason        task.Reason      `json:"reason,omitempty"`
	LastAt        task.Time        `json:"lastAt,omitempty"`
	Recent        string           `json:"recent,omitempty"`
}

// TaskRowPage is part of a list of rows.
type TaskRowPage struct {
	Rows  []TaskRow `json:"rows"`
	Total int       `json:"total"`
}

// RunRequest asks for a run. It is refused while the task is running, unless Follow is
// set. A run that is only waiting is started instead of making another. With an item it is
// always a new run, which waits for the task's others. Without, a task with an each line is polled.
type RunRequest struct {
	Once
	Name      string `json:"name"`
	Queue     bool   `json:"queue,omitempty"`     // wait for a slot like any queued run
	Follow    bool   `json:"follow,omitempty"`    // if it is running, start when that run has ended
	Assistant bool   `json:"assistant,omitempty"` // refused if its result would land unasked
	// Input is the run's item: data for an agent, standard input for a command.
	Input *string `json:"input,omitempty"`
}

// NextTime moves a task's next time.
type NextTime struct {
	Once
	Name string    `json:"name"`
	At   task.Time `json:"at"`
}

// Approval agrees to a task. With UpdatedAt it is refused if the task has changed since
// the user read it.
type Approval struct {
	Once
	Name      string    `json:"name"`
	UpdatedAt task.Time `json:"updatedAt,omitempty"`
}

// Batch is one action on many tasks.
type Batch struct {
	Once
	Action string   `json:"action" enum:"run,stop,pause,resume,archive,restore,undo-archive,delete"`
	Names  []string `json:"names"`
}

// BatchReply has one result for each name, in order. Archiving an archived task succeeds.
type BatchReply struct {
	Results []BatchResult `json:"results"`
}

// BatchResult is how one task fared.
type BatchResult struct {
	Name   string         `json:"name"`
	Error  string         `json:"error,omitempty"`
	Phrase message.Phrase `json:"phrase,omitzero"`
}

// ImportedTask is a task from elsewhere. ID makes the import repeatable: a known one is
// left as it is. A taken name gets a number. Its folder and agent need not exist yet.
type ImportedTask struct {
	ID              string          `json:"id"`
	Task            task.Patch      `json:"task"`
	Archived        bool            `json:"archived,omitempty"`
	Queued          bool            `json:"queued,omitempty"` // it has no schedule and was still waiting to run
	NextRunAt       task.Time       `json:"nextRunAt,omitempty"`
	LastTriggeredAt task.Time       `json:"lastTriggeredAt,omitempty"` // on a one-shot, this marks it as spent
	CreatedAt       task.Time       `json:"createdAt,omitempty"`
	Runs            []RunWithOutput `json:"runs,omitempty"` // ended runs, oldest first
	DryRun          bool            `json:"dryRun,omitempty"`
}

// ImportedReply says what became of an imported task.
type ImportedReply struct {
	Name  string `json:"name"`
	Known bool   `json:"known"`
}
