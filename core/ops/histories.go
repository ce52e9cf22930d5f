package ops

import "errand/core/task"

// HistoryPage reads part of a list. Pages may be read at the same time, and a task that has
// been deleted since the list was made is left out.
type HistoryPage func() ([]History, error)

// History is a task as it is stored, and its newest runs, newest first.
type History struct {
	task.Task
	Runs []BriefRun
}

// BriefRun is what the older APIs show of a run.
type BriefRun struct {
	ID                           int64
	State                        task.State
	Reason                       task.Reason
	Trigger                      task.Trigger
	QueuedAt, StartedAt, EndedAt task.Time
	ExitCode                     *int
	Attempts, Unblocks           int
	SessionID, Message, Output   string
}

// Brief gives all of that but the output.
func Brief(r task.Run) BriefRun {
	return BriefRun{r.ID, r.State, r.Reason, r.Trigger, r.QueuedAt, r.StartedAt, r.EndedAt, r.ExitCode, r.Attempts, r.Unblocks, r.SessionID, r.Message, ""}
}
