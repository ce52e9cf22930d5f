package cli

import "errand/core/task"

// verdict words how a run stands. Work that was denied something is never plain green.
func verdict(state task.State, reason task.Reason) cell {
	shown := outcome(state, reason)
	if reason == task.ReasonDenied {
		shown.tint = yellow
	}
	return shown
}
