package round

import (
	"time"

	"errand/core/agent"
	"errand/core/supervisor"
)

// attendedWatcher follows a session in the user's terminal, by the CLI's own record of it.
type attendedWatcher struct {
	lineWatcher
	reader *agent.Reader
}

// Relays implements supervisor.Follower.
func (*attendedWatcher) Relays() bool { return false }

// Tick implements supervisor.Follower.
func (w *attendedWatcher) Tick() (v supervisor.Verdict) {
	w.Record.read(w.Session, func(line []byte) { v.Events = append(v.Events, w.reader.Recorded(line, time.Now())...) })
	return v
}
