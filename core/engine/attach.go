package engine

import (
	"context"
	"strconv"

	"errand/core/agent"
	"errand/core/engine/dispatch"
	"errand/core/engine/tasks"
	"errand/core/engine/work"
	"errand/core/ops"
	"errand/core/outcome"
	"errand/core/settings"
	"errand/core/store"
	"errand/core/task"
)

// Attach gives the round in which the user takes a run over. An ended run gets a new one for that.
// byName says that the task's current run was meant, and not this very one.
func (e *Engine) Attach(ctx context.Context, id int64, byName bool) (ops.Session, error) {
	var run *store.Run
	if err := e.Do(func(c *Change) (err error) { run, err = attachable(c, id, byName); return err }); err != nil {
		return ops.Session{}, err
	}
	offers, done, err := e.runner.AwaitTerminal(&run.Run)
	if err != nil {
		return ops.Session{}, err
	}
	defer done()
	id = run.ID
	for opened := false; ; {
		_, changed := e.Changed.Watch()
		err := e.Do(func(c *Change) (err error) {
			switch ended := c.Runs.Get(id) == nil; {
			case len(offers) > 0:
				return nil
			case ended && opened:
				return unprepared(c, id)
			case ended: // it may have ended by itself just now
				if id, err = tasks.Reopen(c, id); err != nil {
					return err
				}
				opened = true
			}
			return dispatch.HandOver(c, id)
		})
		if err != nil {
			return ops.Session{}, err
		}
		select {
		case offer := <-offers:
			return offer.Session, offer.Err
		case <-changed:
		case <-ctx.Done():
			return ops.Session{}, ctx.Err()
		case <-e.ctx.Done():
			return ops.Session{}, task.ErrQuitting
		}
	}
}

// attachable gives the run that is meant, or says why it has no session to open.
func attachable(c *Change, id int64, byName bool) (*store.Run, error) {
	run, t, err := c.RunAndTask(id)
	if err == nil && byName {
		run, err = tasks.Meant(c, t, run)
	}
	if err != nil {
		return nil, err
	}
	w, err := work.Load(c.Tx.Reader, run)
	switch {
	case err != nil:
		return nil, err
	case !run.IsAgent:
		return nil, task.Refuse(task.Conflict, "steering.no-agent", t.Name)
	case run.Round == 0 || w.Snapshot == nil:
		return nil, task.Refuse(task.Conflict, "steering.not-started", t.Name)
	case run.State.Live() && w.Progress.Kind == outcome.KindAttach:
		return nil, task.Refuse(task.Conflict, "steering.attached-already")
	}
	profile, err := c.Settings.Profile(outcome.AsAgent(w.Snapshot.Spec, run.Agent))
	if err == nil && profile.Adapter == agent.Plain {
		err = task.Refuse(task.Conflict, "steering.no-adapter", profile.Traits().Title)
	}
	return run, err
}

// unprepared is the refusal for a run that ended before the user could be given it.
func unprepared(c *Change, id int64) error {
	run, err := c.Tx.Run(id)
	if err != nil {
		return err
	}
	return task.Refusal(task.Conflict, run.Says())
}

// resumeCommand is a shell line that continues a run's session in a terminal, if it has one.
func resumeCommand(spec task.Spec, s *settings.Settings, run *task.Run) string {
	profile, err := s.Profile(outcome.AsAgent(spec, run.Agent))
	atWork := run.State == task.Running && run.Agent != "" // its session is stored only as the round ends
	if err != nil || run.SessionID == "" && !atWork || profile.Adapter == agent.Plain {
		return ""
	}
	return task.JoinWords([]string{"errand", "attach", run.Task, "--run", strconv.FormatInt(run.ID, 10)})
}
