package engine

import (
	"cmp"
	"log/slog"
	"slices"
	"time"

	"errand/core/goal"
	"errand/core/queue"
	"errand/core/report"
	"errand/core/runner"
	"errand/core/store"
	"errand/core/supervisor"
	"errand/core/task"
)

// supervise sees a run's latest round to its end, away from the lock. Without w it is a
// round that an earlier start of the app left behind.
func (e *Engine) supervise(id int64, w *work) {
	e.workers.Go(func() {
		if w == nil && !e.persist(func() error {
			return e.Do(func(c *Change) (err error) { w, err = c.adopt(id); return err })
		}) {
			return
		}
		if !e.confirmAgent(w) {
			return
		}
		if w.run.Stop != "" {
			e.requestStop(w.run)
		}
		outcome, err := e.runner.Play(e.ctx, runner.Round{
			Job: e.Job(w.run, w.snapshot), Run: w.run.Run, Number: w.run.Round, Progress: w.progress, Copy: w.snapshot.Worktree,
		})
		if err != nil {
			return
		}
		w.snapshot.Worktree = outcome.Copy
		e.persist(func() error {
			return e.Do(func(c *Change) error {
				return c.ingest(*w, outcome.Run, outcome.Progress, outcome.Result, outcome.Step)
			})
		})
	})
}

// confirmAgent begins a run again if it names no agent, and another has been installed or
// removed since the default was last looked for. It gives false if the engine closes first.
func (e *Engine) confirmAgent(w *work) bool {
	if !w.snapshot.defaultAgent || w.run.Round > 1 {
		return true
	}
	name := e.installedAgent(e.Settings())
	return name == "" || name == w.snapshot.Spec.Agent || e.persist(func() error {
		return e.Do(func(c *Change) error {
			run, t, err := c.runAndTask(w.run.ID)
			if err != nil {
				return err
			}
			c.found, w.run = name, run
			w.snapshot.Spec = c.Resolve(t.Spec)
			w.progress = goal.Start(c.Job(run, w.snapshot), &run.Run)
			c.saveRun(t, run)
			return c.saveWork(w)
		})
	})
}

// persist retries until storage works again, and gives false if the engine closes first.
// The result is safe in the round's folder meanwhile.
func (e *Engine) persist(try func() error) bool {
	for logged := false; ; logged = true {
		err := try()
		if err == nil {
			return true
		}
		if !logged && e.ctx.Err() == nil {
			slog.Error("cannot record a round yet", "cause", err)
		}
		select {
		case <-e.ctx.Done():
			return false
		case <-time.After(storageRetry):
		}
	}
}

// adopt takes up again what was kept in memory for a round.
func (c *Change) adopt(id int64) (*work, error) {
	run, t, err := c.runAndTask(id)
	if err != nil {
		return nil, err
	}
	w, err := loadWork(c.Tx.Reader, run)
	if err != nil {
		return nil, err
	}
	if w.progress.Kind == goal.KindAgent {
		c.holdShare(w)
	}
	c.expectEnd(t, w)
	return w, nil
}

// ingest records a round's end and takes the step that follows from it. It works on
// copies, because a failed commit calls it again.
func (c *Change) ingest(w work, after task.Run, progress goal.Progress, result supervisor.Result, step goal.Step) error {
	run, t, err := c.runAndTask(after.ID)
	if err != nil {
		return err
	}
	delete(c.slow, run.ID)
	delete(c.shares, run.ID)
	before, now := store.SpendingOf(&run.Run), store.SpendingOf(&after)
	if err := c.spend(cmp.Or(after.SessionID, run.SessionID), store.Spending{USD: now.USD - before.USD, Tokens: now.Tokens - before.Tokens}); err != nil {
		return err
	}
	if w.progress.Kind == goal.KindAgent {
		c.noteAgent(run.Agent, step, step.State == task.Done || progress.Kind == goal.KindCheck)
	} else if w.progress.Kind == goal.KindCommand && result.Cause == "" && task.Value(result.ExitCode) == 0 {
		t.Usual = (2*cmp.Or(t.Usual, result.Elapsed) + result.Elapsed + 2) / 3
		if step.State.Live() { // else its end saves it
			c.saveTask(t)
		}
	}
	after.Title = run.Title
	run.Run, w.run, w.progress = after, run, progress
	w.details.Rounds = slices.Clone(w.details.Rounds)
	round := &w.details.Rounds[len(w.details.Rounds)-1]
	round.EndedAt, round.ExitCode, round.Steps = cmp.Or(result.EndedAt, c.Now), result.ExitCode, step.Events
	if round.Kind == goal.KindCommand || round.Kind == goal.KindAgent || step.State != task.Done && result.Tail != "" {
		w.details.Output = result.Tail
	}
	w.details.Words = progress.Words
	run.Summary = report.Summary(progress.Words, w.details.Output, run.IsAgent)

	if step.State == task.Running && progress.Kind == goal.KindAgent && c.noShareLeft() {
		// It has no time to wait for: the queue holds it, and lets go if the budget is raised.
		round.Steps = append(slices.Clip(round.Steps), task.Event{At: c.Now, Kind: "step", Step: "wait", Text: "None of the daily budget is free; waiting for more."})
		step = goal.Step{State: task.Pending, Reason: task.ReasonBudget}
	}
	if step.State == task.Running && run.Stop == "" {
		return c.nextRound(t, &w)
	}
	if err := c.saveWork(&w); err != nil {
		return err
	}
	switch {
	case step.State.Live() && run.Stop != "": // asked to stop just as the round ended by itself
		return c.stopBetweenRounds(t, run, run.Stop)
	case step.State == task.Pending:
		run.State, run.Reason, run.Message, run.WaitUntil = step.State, step.Reason, step.Message, step.WaitUntil
		c.saveRun(t, run)
		return nil
	}
	// The round may have ended long ago, while the app was not running.
	run.EndedAt = max(run.StartedAt, min(round.EndedAt, c.Now))
	return c.end(t, run, step.State, step.Reason, step.Message)
}

// noteAgent keeps what a round showed about its agent, for the agent's other runs.
func (c *Change) noteAgent(name string, step goal.Step, finished bool) {
	agent := c.agents[name]
	changed := len(step.Quotas) > 0
	if changed {
		agent.Quotas = step.Quotas
	}
	if finished && (agent.Until != 0 || agent.ToldOfAuth != 0) {
		agent, changed = queue.Agent{Quotas: agent.Quotas}, true // it evidently works again
	}
	if changed {
		c.saveAgent(name, agent)
	}
	if hold := step.Hold; hold.Agent != "" {
		agent = c.agents[hold.Agent]
		agent.Reason, agent.Until = hold.Reason, hold.Until
		c.saveAgent(hold.Agent, agent)
	}
}

func (c *Change) saveAgent(name string, agent queue.Agent) {
	c.agents[name] = agent
	c.Tx.Save(keyAgents, c.agents)
}
