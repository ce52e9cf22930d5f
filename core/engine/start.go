package engine

import (
	"encoding/json"
	"errors"
	"fmt"
	"time"

	"errand/core/goal"
	"errand/core/store"
	"errand/core/task"
	"errand/core/workcopy"
)

// work is a started run, as it is handed from one round to the next.
type work struct {
	run      *store.Run
	details  store.Details
	snapshot *Snapshot
	progress goal.Progress
}

func loadWork(r *store.Reader, run *store.Run) (w *work, err error) {
	w = &work{run: run}
	if w.details, err = r.Details(run.ID); err != nil {
		return nil, err
	}
	if w.snapshot, err = ReadSnapshot(&w.details); err == nil && len(w.details.Progress) > 0 {
		err = json.Unmarshal(w.details.Progress, &w.progress)
	}
	if s := w.snapshot; s != nil && s.Worktree != nil {
		s.Worktree.Upgrade(&run.Run, s.TaskID, s.Folder)
	}
	return w, err
}

func (c *Change) saveWork(w *work) error {
	var progressErr, snapshotErr error
	w.details.Progress, progressErr = json.Marshal(&w.progress)
	w.details.Snapshot, snapshotErr = json.Marshal(w.snapshot)
	c.Tx.SaveDetails(w.run.ID, &w.details)
	return errors.Join(progressErr, snapshotErr)
}

// start gives a waiting run its first or next round.
func (c *Change) start(id int64) error {
	run, t, err := c.runAndTask(id)
	if err != nil {
		return err
	}
	w := &work{run: run}
	if run.Round > 0 || run.Trigger == task.ByReply {
		if w, err = loadWork(c.Tx.Reader, run); err != nil {
			return err
		}
	}
	if run.Round == 0 {
		if err := c.begin(t, w); err != nil {
			return err
		}
	}
	return c.nextRound(t, w)
}

// begin fixes the run's snapshot. A reply has had one since it was made.
func (c *Change) begin(t *store.Task, w *work) error {
	run := w.run
	if w.snapshot == nil {
		w.snapshot = c.snapshot(t)
		if err := c.gather(t, w.snapshot); err != nil {
			return err
		}
		if task.Value(w.snapshot.Spec.Worktree) {
			w.snapshot.Worktree = workcopy.Plan(c.Home, &run.Run, t.ID)
		}
	}
	if given := &w.snapshot.Given; given.Session != "" {
		spent, err := c.Tx.SessionSpending(given.Session)
		if err != nil {
			return err
		}
		given.SessionUSD, given.SessionTokens = spent.USD, spent.Tokens
	}
	run.StartedAt = c.Now
	if run.ScheduledFor == 0 {
		run.Deadline = c.deadlineAfter(&w.snapshot.Spec, c.Now)
	}
	w.progress = goal.Start(c.Job(run, w.snapshot), &run.Run)
	return nil
}

// nextRound records a round, and has it launched once that is committed.
func (c *Change) nextRound(t *store.Task, w *work) error {
	run := w.run
	run.State, run.Reason, run.Message, run.WaitUntil = task.Running, "", "", 0
	run.Round++
	goal.Begin(&run.Run, w.progress)
	w.details.Rounds = append(w.details.Rounds, task.Round{Number: run.Round, Kind: w.progress.Kind, StartedAt: c.Now})
	if w.progress.Kind == goal.KindAgent {
		c.giveShare(w)
	}
	c.saveRun(t, run)
	c.afterCommit(func() {
		c.expectEnd(t, w)
		c.supervise(run.ID, w)
	})
	return c.saveWork(w)
}

// expectEnd notes when a round of a command task will have taken unusually long.
func (c *Change) expectEnd(t *store.Task, w *work) {
	if told := w.run.Message != ""; w.run.IsAgent || told {
		return
	}
	long := 2 * time.Hour // for a first run, a gate or a check, which have no usual time
	if w.progress.Kind == goal.KindCommand && t.Usual > 0 {
		long = max(5*t.Usual, t.Usual+10*time.Minute)
	}
	c.slow[w.run.ID] = w.details.Rounds[len(w.details.Rounds)-1].StartedAt.Add(long)
}

// noticeSlowRuns tells the user of a command that may have hung: it has no timeout by default.
func (c *Change) noticeSlowRuns() error {
	for id, at := range c.slow {
		if slept := c.Now.Sub(c.lastPass); slept > lateLimit && c.lastPass != 0 {
			at = at.Add(slept)
			c.slow[id] = at
		}
		if at > c.Now {
			continue
		}
		delete(c.slow, id)
		run, t, err := c.runAndTask(id)
		if err != nil {
			return err
		}
		var usually string
		if t.Usual > 0 {
			usually = " and usually takes " + t.Usual.Round(time.Second).String()
		}
		run.Message = fmt.Sprintf("It started %s ago%s; stop it if it has hung.", c.Now.Sub(run.StartedAt).Round(time.Second), usually)
		c.saveRun(t, run)
		if c.Resolve(t.Spec).Notify != "never" {
			c.Notify(task.Notice{Kind: "slow", Task: t.Name, Title: run.Title, Run: id, Message: run.Message})
		}
	}
	return nil
}

// stopRun ends a waiting run at once, and asks a running one's supervisor to.
func (c *Change) stopRun(id int64, reason task.Reason) error {
	run, t, err := c.runAndTask(id)
	if err != nil {
		return err
	}
	if run.State == task.Pending {
		return c.stopBetweenRounds(t, run, reason)
	}
	if run.Stop == "" {
		run.Stop = reason
		c.saveRun(t, run)
	}
	c.stopping = append(c.stopping, run)
	return nil
}

// requestStops tells whether there were any.
func (c *Change) requestStops() bool {
	for _, run := range c.stopping {
		c.requestStop(run)
	}
	return len(c.stopping) > 0
}

func (e *Engine) requestStop(run *store.Run) { e.runner.Stop(run.ID, run.Round, run.Stop) }

// stopBetweenRounds ends a run that has no process.
func (c *Change) stopBetweenRounds(t *store.Task, run *store.Run, reason task.Reason) error {
	message := "You stopped it before it started."
	if run.Round > 0 {
		message = goal.StopMessage(reason)
		c.afterCommit(func() { c.workers.Go(func() { c.runner.Stopped(c.ctx, run.ID) }) })
	} else if reason == task.ReasonDeadline {
		message = "Its deadline passed before it could start; move the deadline, or run it by hand."
	}
	return c.end(t, run, task.Stopped, reason, message)
}
