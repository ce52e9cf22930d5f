package engine

import (
	"runtime"
	"sync/atomic"
	"time"

	"errand/core/engine/runs"
	"errand/core/task"
)

// There is one writer, so a due start waits for whatever change is under way. Work on many
// tasks is therefore done in steps, and what must be one transaction begins between due times.

const (
	// Step is about as long as one step of a larger piece of work takes.
	Step = 10 * time.Millisecond
	// trifle is too short to be worth waiting for.
	trifle = 2 * time.Millisecond
	// clearance is left free on both sides of a due time: for a commit before it, and for the launch after it.
	clearance = 40 * time.Millisecond
	// draining is about as long as the database's log keeps the disk busy, and so any commit waiting.
	draining = 60 * time.Millisecond
	// mostGivenWay keeps a dense timetable from holding a change up for ever.
	mostGivenWay = 3
)

// dueTimes is the timetable, for those who do not hold the lock.
type dueTimes struct{ last, next atomic.Int64 }

func (d *dueTimes) follow(c *Change) {
	if was := task.Time(d.next.Swap(int64(c.Then.Due))); was != 0 && was <= c.Now {
		d.last.Store(time.Now().UnixMilli())
	}
}

// GiveWay waits until a change that takes so long would hold up no due start.
func (e *Engine) GiveWay(takes time.Duration) {
	if takes < trifle {
		return
	}
	runtime.Gosched() // to whoever has waited for the last step
	if e.Store.LogFills() {
		e.awaitGap(draining)
		e.Store.DrainLog()
	}
	e.awaitGap(takes)
}

func (e *Engine) awaitGap(takes time.Duration) {
	for given := 0; e.ctx.Err() == nil; given++ {
		time.Sleep(clearance - min(clearance, time.Since(time.UnixMilli(e.due.last.Load())).Abs()))
		next := task.Time(e.due.next.Load())
		left := next.Std().Sub(e.Now())
		if next == 0 || left > takes+clearance || given == mostGivenWay {
			return
		}
		select {
		case <-time.After(max(0, left) + clearance):
		case <-e.ctx.Done():
		}
	}
}

// InSteps makes one change after another, until step says that it was the last.
func (e *Engine) InSteps(step func(*Change) (done bool, err error)) error {
	for {
		var done bool
		if err := e.Do(func(c *Change) (err error) { done, err = step(c); return err }); done || err != nil {
			return err
		}
		e.GiveWay(Step)
	}
}

// FinishReplan returns once the latest settings and zone have reached every task.
func (e *Engine) FinishReplan() error {
	e.replanner.Lock()
	defer e.replanner.Unlock()
	return e.InSteps(func(c *Change) (bool, error) {
		err := runs.ContinueReplan(c)
		return c.Replan == nil, err
	})
}

// followReplan sees to a replan that no caller waits for: one for the system's zone, or one that a crash cut short.
func (e *Engine) followReplan() {
	if e.memory.Replan != nil && e.replanning.CompareAndSwap(false, true) {
		e.workers.Go(func() {
			defer e.replanning.Store(false)
			_ = e.FinishReplan() // a failure shows in the status, and the next pass comes here again
		})
	}
}

// HoldQueue starts nothing from the queue until release is called, so that steps start no run that a later one would stop or outrank.
func (e *Engine) HoldQueue() (release func()) {
	e.Look(func(v View) { v.memory.QueueHolds++ })
	return func() {
		e.Look(func(v View) { v.memory.QueueHolds-- })
		e.Tick()
	}
}

// NoteSaves keeps Memory.Saved until stop is called. Only one caller may at a time.
func (e *Engine) NoteSaves() (stop func()) {
	e.Look(func(v View) { v.memory.Saved = map[string]bool{} })
	return func() { e.Look(func(v View) { v.memory.Saved = nil }) }
}
