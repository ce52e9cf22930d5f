package engine

import (
	"errors"
	"time"

	"errand/core/engine/change"
	"errand/core/engine/dispatch"
	"errand/core/engine/due"
	"errand/core/engine/signin"
	"errand/core/engine/sleep"
	"errand/core/host"
	"errand/core/message"
	"errand/core/store"
	"errand/core/task"
)

const (
	// Go's timers can stop while the machine sleeps, so the wall clock is read this often.
	longestNap = 30 * time.Second
	// How soon to try again when nothing can be saved.
	storageRetry = 2 * time.Second
)

// Change is one transaction.
type Change = change.Change

// Tick does whatever is due.
func (e *Engine) Tick() {
	_ = e.Do(func(*Change) error { return nil }) // a failure shows in the status, and is retried
}

// wake is the timer's. In an app that has nothing to do, its pass is all that brings code back into memory.
func (e *Engine) wake() {
	e.Tick()
	var idle bool
	e.Look(func(v View) { idle = v.memory.Runs.Running() == 0 })
	if next := task.Time(e.due.next.Load()); idle && (next == 0 || next.Std().Sub(e.Now()) > longestNap) {
		host.ReleaseCode()
	}
}

// Do runs plan, then whatever has become due, commits all of it or none, and only then acts.
func (e *Engine) Do(plan func(*Change) error) error {
	e.mu.Lock()
	defer e.mu.Unlock()
	if e.ctx.Err() != nil {
		return task.ErrQuitting
	}
	c := &Change{Memory: e.memory, Home: e.Home, Now: e.planningTime(), Zone: e.Zone(), Desktop: e.Alert != nil}
	wrote, err := e.commit(c, plan)
	if err != nil {
		return e.rollBack(c, wrote, err)
	}
	e.stale, e.memory.LastPass, e.memory.LastSeen = false, c.Now, c.Now
	e.settings.Store(c.Settings)
	e.due.follow(c)
	e.act(c)
	e.followReplan()
	if wrote {
		e.storage.unsaved = message.Phrase{}
		e.Changed.Tick()
	}
	if e.showProblem() {
		c.WakeAt(c.Now.Add(storageRetry))
	}
	nap := c.Wake.Std().Sub(e.Now())
	if c.Wake == c.Then.Due {
		nap -= e.Lead
	}
	e.timer.Reset(nap)
	return nil
}

// planningTime is the clock's, but for the Lead before a due time, in which it is that time already.
func (e *Engine) planningTime() task.Time {
	now := task.At(e.Now())
	for _, ahead := range []task.Time{task.Time(e.due.next.Load()), e.memory.LastPass} {
		if ahead > now && ahead.Sub(now) <= e.Lead {
			return ahead
		}
	}
	return now
}

func (e *Engine) commit(c *Change, plan func(*Change) error) (wrote bool, err error) {
	err = e.Store.Update(func(tx *store.Tx) error {
		c.Tx = tx
		if e.stale {
			if err := e.load(tx.Reader); err != nil {
				return err
			}
		}
		e.stale = true // until the commit; a panic on the way leaves it set too
		defer func() { wrote = tx.Wrote() }()
		sleep.Notice(c)
		if err := plan(c); err != nil {
			return err
		}
		return e.PlanWhatIsDue(c)
	})
	return wrote, err
}

// PlanWhatIsDue runs the passes, once for each change. Do calls it last; call it sooner to see its outcome.
func (e *Engine) PlanWhatIsDue(c *Change) error {
	if c.Wake != 0 {
		return nil
	}
	c.Wake = c.Now.Add(longestNap)
	e.recheckRoom(c)
	startReady := func(c *Change) error { return dispatch.StartReady(c, func() bool { return e.hasRoom(c) }) }
	for _, pass := range []func(*Change) error{due.FollowClock, (*Change).CountDay, due.EnforceDeadlines, due.Fire, signin.NoteAccounts, startReady, dispatch.NoticeSlow, sleep.NoteNextDue} {
		if err := pass(c); err != nil {
			return err
		}
	}
	return nil
}

// rollBack brings memory back in line with the database after a change that failed.
func (e *Engine) rollBack(c *Change, wrote bool, err error) error {
	_, refused := errors.AsType[*task.Error](err)
	if refused && !wrote {
		e.stale = false
		return err
	}
	e.stale = e.load(e.Store.Reader) != nil
	e.timer.Reset(storageRetry)
	if refused {
		return err
	}
	e.memory.LastSeen, e.storage.unsaved = c.Now, message.Of(err)
	e.showProblem()
	if len(c.Then.Stop) == 0 {
		return err
	}
	e.requestStop(c.Then.Stop...)
	return message.Error("engine.stop-unrecorded", err)
}

func (e *Engine) load(r *store.Reader) error {
	if err := e.memory.Load(r); err != nil {
		return e.Store.Explain(err)
	}
	e.settings.Store(e.memory.Settings)
	return nil
}
