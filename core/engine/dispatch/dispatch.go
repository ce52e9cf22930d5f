// Package dispatch gives runs their rounds: it starts what the queue lets go, and records how
// each round ended. The engine launches a round only once it is committed.
package dispatch

import (
	"errors"

	"errand/core/budget"
	"errand/core/engine/change"
	"errand/core/engine/runs"
	"errand/core/engine/work"
	"errand/core/message"
	"errand/core/outcome"
	"errand/core/queue"
	"errand/core/store"
	"errand/core/task"
)

// StartReady starts every run that may start. hasRoom is asked first, if there is any.
func StartReady(c *change.Change, hasRoom func() bool) error {
	for {
		g := c.Runs.Under(c.Conditions(c.Now, c.Zone))
		ready := g.Ready()
		if len(ready) == 0 || !hasRoom() {
			break
		}
		for _, run := range ready {
			if c.Runs.Get(run.ID) != run || g.WaitOf(run).Reason != "" {
				continue // an earlier start took what it needs
			}
			if err := start(c, run.ID); err != nil {
				return err
			}
			if started := c.Runs.Get(run.ID); started != nil && queue.IsRunning(started) {
				g.Occupy(started)
			}
			g.Conditions = c.Conditions(c.Now, c.Zone) // it has taken a share of the budget
		}
	}
	for run := range c.Runs.Active() {
		c.WakeAt(run.WaitUntil)
		c.WakeAt(run.Deadline)
	}
	for _, agent := range c.Agents {
		c.WakeAt(agent.Until)
	}
	return c.Tx.Err()
}

// start gives a waiting run its first or next round.
func start(c *change.Change, id int64) error {
	run, t, err := c.RunAndTask(id)
	if err != nil {
		return err
	}
	ticket := c.Runs.Get(id)
	if _, err := runs.CatchUp(c, t); err != nil || c.Runs.Get(id) != ticket {
		return err // the queue is asked again
	}
	if why := whyUnreadable(t); !why.IsZero() && run.Round == 0 {
		return runs.End(c, t, run, task.Failed, task.ReasonSpawn, why)
	}
	if why, err := whyNoInput(c, t, run); err != nil {
		return err
	} else if !why.IsZero() {
		return runs.End(c, t, run, task.Failed, task.ReasonSpawn, why)
	}
	w := &work.Work{Run: run}
	if run.Round > 0 || run.Trigger.Answers() {
		w, err = work.Resume(c.Tx.Reader, run)
	}
	if errors.Is(err, work.ErrUnreadable) {
		return FailUnreadableRun(c, id)
	}
	var follows []int64
	if err == nil && w.Snapshot == nil {
		var unapproved string
		// A run by hand cannot wait, so it goes without that code.
		if follows, unapproved, err = leaders(c, t); err == nil && unapproved != "" && !queue.ByHand(c.Runs.Get(id)) {
			askToFollow(c, t, run, unapproved)
			return nil
		}
	}
	if err == nil && run.Round == 0 {
		err = begin(c, t, w, follows)
	}
	if err != nil {
		return err
	}
	return nextRound(c, t, w)
}

// nextRound records a round, and has it launched.
func nextRound(c *change.Change, t *store.Task, w *work.Work) error {
	run := w.Run
	run.State, run.Reason, run.WaitUntil = task.Running, "", 0
	run.SetMessage(message.Phrase{})
	run.Round++
	outcome.Begin(&run.Run, w.Progress)
	w.Details.Rounds = append(w.Details.Rounds, task.Round{Number: run.Round, Kind: w.Progress.Kind, StartedAt: c.Now})
	w.Snapshot.Boot = ""
	switch w.Progress.Kind {
	case outcome.KindCommand:
		if w.Snapshot.Worktree == nil {
			w.Snapshot.Boot = c.Boot
		}
	case outcome.KindAttach:
		run.Deadline = 0 // that is for work that nobody watches
	case outcome.KindAgent:
		share := budget.Share(c.Settings.DailyBudget, c.Claimed())
		c.Shares[run.ID], w.Snapshot.Given.DailyUSD, w.Snapshot.Given.DailyTokens = share, share.USD, share.Tokens
	}
	c.SaveRun(t, run)
	c.Then.Launch = append(c.Then.Launch, change.Launch{Work: w, SlowAt: slowAt(t, w)})
	return w.Save(c.Tx)
}

// Adopt takes up a round that an earlier start of the app left behind. Snapshot is nil if
// the run cannot be read.
func Adopt(c *change.Change, id int64) (*work.Work, error) {
	run, t, err := c.RunAndTask(id)
	if err != nil {
		return nil, err
	}
	w, err := work.Resume(c.Tx.Reader, run)
	if errors.Is(err, work.ErrUnreadable) {
		return &work.Work{Run: run}, nil
	} else if err != nil {
		return nil, err
	}
	if given := &w.Snapshot.Given; w.Progress.Kind == outcome.KindAgent {
		c.Shares[id] = budget.Amount{USD: given.DailyUSD, Tokens: given.DailyTokens}
	}
	if at := slowAt(t, w); at != 0 {
		c.SlowAt[id] = at
	}
	return w, nil
}
