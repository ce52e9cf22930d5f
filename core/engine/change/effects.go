package change

import (
	"errand/core/engine/work"
	"errand/core/store"
	"errand/core/task"
)

// Effects is all that a change does outside the database. The engine does it after the
// commit, in this order.
type Effects struct {
	Woke bool // the network is to be waited for
	// Stop is done even if the commit fails: one of these runs may be filling the disk.
	Stop      []*store.Run
	MakeWay   []*store.Run  // runs whose round is to end, so that the user can attach
	Replied   []*store.Run  // runs whose round is to be offered a reply
	Renamed   []Rename      // tasks whose folders are to move
	Deleted   []*store.Task // tasks whose caches are to go
	Abandoned []int64       // runs stopped between rounds, whose work is to be collected
	Ended     []*store.Run  // runs that had rounds, and get their report
	Locate    []Root        // folders whose checkout is to be looked for again
	Launch    []Launch
	StopPolls []string
	Polls     []Poll
	Sweep     bool // deleted runs have left files
	Results   bool // a run has left its copy's work to be reviewed
	Posted    bool // the outbox has something new
	Warm      bool // a due time is near, so a supervisor should be ready

	Due task.Time // the next due time, or 0
}

// Rename is a task's change of name.
type Rename struct{ From, To string }

// Root is a folder and the checkout that it was last seen in, or "".
type Root struct{ Folder, Checkout string }

// Poll is an each line to see to its end.
type Poll struct {
	*work.Snapshot
	ID      string
	Task    int64
	Adopted bool // an earlier start of the app began it
}

// Launch is a round to see to its end.
type Launch struct {
	*work.Work
	SlowAt task.Time // when it will have taken unusually long, or 0
}
