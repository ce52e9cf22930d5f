package engine

import (
	"cmp"
	"fmt"
	"log/slog"

	"errand/core/supervisor"
	"errand/core/task"
)

// trouble is what keeps the engine from saving or starting anything.
type trouble struct {
	unsaved string // why the last commit failed
	noRoom  string // why the home cannot take a round's files
	problem string // what the user has been told
}

// checkRoom looks at the disk at the start, and then for as long as something is wrong.
func (c *Change) checkRoom() error {
	if c.lastPass == 0 || c.problem != "" {
		c.hasRoom()
	}
	return nil
}

// hasRoom is asked before runs start. A commit proves nothing: the database reuses its own space.
func (c *Change) hasRoom() bool {
	switch err := c.Home.Room(); {
	case supervisor.IsDiskFull(err):
		c.noRoom = fmt.Sprintf("the disk that holds %s is full; free some space, and what waits will start", c.Home)
	case err != nil:
		c.noRoom = fmt.Sprintf("Errand's home cannot be written to; mend that, and what waits will start: %v", err)
	case c.noRoom != "":
		c.noRoom, c.unsaved = "", ""
	}
	return c.noRoom == ""
}

// showProblem brings the status up to date, and tells the user when trouble begins.
func (e *Engine) showProblem() {
	problem := cmp.Or(e.unsaved, e.noRoom, e.launcher.Full())
	if problem == e.problem {
		return
	}
	if problem != "" {
		slog.Error("runs are held back", "cause", problem)
		if e.problem == "" && e.Alert != nil {
			e.Alert(task.Notice{Kind: "storage", Title: "Errand", Message: problem})
		}
	}
	e.problem = problem
	e.Changed.Tick()
}
