package engine

import (
	"log/slog"

	"errand/core/engine/room"
	"errand/core/message"
	"errand/core/supervisor"
	"errand/core/task"
)

// storage is what keeps the engine from saving or starting anything.
type storage struct {
	gauge   room.Gauge
	unsaved message.Phrase // why the last commit failed
	noRoom  message.Phrase // why the home cannot take a round's files
	problem message.Phrase // what the user has been told
}

// recheckRoom looks at the disk at the start, and then for as long as something is wrong.
func (e *Engine) recheckRoom(c *Change) {
	if c.LastPass == 0 || !e.storage.problem.IsZero() {
		e.noteRoom(e.storage.gauge.Prove(c.Now))
	}
}

// hasRoom is asked before runs start.
func (e *Engine) hasRoom(c *Change) bool { return e.noteRoom(e.storage.gauge.Check(c.Now)) }

func (e *Engine) noteRoom(lack error) bool {
	switch s := &e.storage; {
	case supervisor.IsDiskFull(lack):
		s.noRoom = message.New("engine.disk-full", e.Home)
	case lack != nil:
		s.noRoom = message.New("engine.home-unwritable", lack)
	case !s.noRoom.IsZero():
		s.noRoom, s.unsaved = message.Phrase{}, message.Phrase{}
	}
	e.memory.NoRoom = lack != nil
	return lack == nil
}

// showProblem brings the status up to date, tells the user when trouble begins, and says whether there is any.
func (e *Engine) showProblem() bool {
	s := &e.storage
	problem := firstSaid(s.unsaved, s.noRoom, e.launcher.Full())
	if text := problem.String(); text != s.problem.String() {
		if text != "" {
			slog.Error("runs are held back", "cause", text)
			if s.problem.IsZero() {
				e.alertUnsaved(task.Notice{Kind: "storage", Title: "Errand"}.Saying(problem))
			}
		}
		s.problem = problem
		e.Changed.Tick()
	}
	return !problem.IsZero()
}

// alertUnsaved goes round the outbox, which cannot be written to.
func (e *Engine) alertUnsaved(notice task.Notice) {
	if e.Alert != nil {
		e.Alert(notice)
	}
	select {
	case e.Unsaved <- notice:
	default: // one is on its way
	}
}

func firstSaid(phrases ...message.Phrase) message.Phrase {
	for _, p := range phrases {
		if !p.IsZero() {
			return p
		}
	}
	return message.Phrase{}
}
