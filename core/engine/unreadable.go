package engine

import (
	"errand/core/supervisor"
	"errand/core/task"
)

// adoptAll takes up what an earlier start of the app left behind.
func (e *Engine) adoptAll() {
	supervisor.ForgetOthers(e.Home, func(run int64) bool { return e.live(run) != nil })
	for _, run := range e.active {
		if run.State == task.Running {
			e.supervise(run.ID, nil)
		}
	}
}
