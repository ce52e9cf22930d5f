// Package queue knows the runs that have not ended: which may start, in what order, and why
// the others wait. It does no I/O, and has no clock.
package queue

import "errand/core/task"

// Ticket is a live run's claim on the queue.
type Ticket struct {
	IsAgent    bool
	Fallback   string
	Folder     string // the folder that it needs to itself, if any
	Priority   int
	Difficulty int
	Deadline   task.Time
	Round      int         // the number of its latest round; 0 until it starts
	Stop       task.Reason // set once it has been asked to stop
}

// Run is the little that the scheduler keeps in memory of each live run.
type Run struct {
	Ticket
	ID, Task int64
	// Lane is 0 unless it is for an item and shares nothing with the task's other runs. Those that work side by side each get their own.
	Lane                int
	Item                int64 // the key of its item, or 0
	State               task.State
	Reason              task.Reason
	Trigger             task.Trigger
	Agent               string
	QueuedAt, WaitUntil task.Time
	TaskHeld            bool // its task is paused or needs approval
}

// IsRunning is true while a run has a process, or is being prepared for one.
func IsRunning(run *Run) bool { return run.State == task.Running }

// IsStarted is true once a run has had a round.
func IsStarted(run *Run) bool { return run.Round > 0 }

// IsEditable is true for a run that edits to its task still reach. A reply is fixed when it is made.
func IsEditable(run *Run) bool { return run.Round == 0 && !run.Trigger.Answers() }

// IsUnstarted is true for the run of the task as a whole that has yet to start. A task has at most one.
func IsUnstarted(run *Run) bool { return IsEditable(run) && run.Item == 0 }

// ByHand runs need no slot and wait for no pause.
func ByHand(run *Run) bool { return run.Trigger == task.ByHand || run.Trigger.Answers() }

// FromQueue is true for queued work that has not started. It is ranked by score, and is
// what queue hours and the quota reserve hold back.
func FromQueue(run *Run) bool {
	return run.Round == 0 && (run.Trigger == task.ByQueue || run.Trigger == task.ByAfter || run.Trigger == task.ByItem)
}

func needsSlot(run *Run) bool {
	return !ByHand(run) && (run.IsAgent || run.Trigger != task.BySchedule)
}
