package dispatch

import (
	"cmp"
	"slices"

	"errand/core/budget"
	"errand/core/engine/change"
	"errand/core/engine/runs"
	"errand/core/engine/signin"
	"errand/core/engine/work"
	"errand/core/message"
	"errand/core/outcome"
	"errand/core/report"
	"errand/core/runner"
	"errand/core/store"
	"errand/core/task"
)

// Record stores the end of w's round, and takes the step that follows from it. It works on
// copies, because a failed commit calls it again.
func Record(c *change.Change, w work.Work, played runner.Outcome) error {
	run, t, err := c.RunAndTask(played.Run.ID)
	if err != nil {
		return err
	}
	delete(c.SlowAt, run.ID)
	delete(c.Shares, run.ID)
	delete(c.Accounts, run.ID)
	c.Tx.TakeReplies(played.Taken)
	if err := spend(c, &run.Run, &played.Run); err != nil {
		return err
	}
	result, step := played.Result, played.Step
	if w.Progress.Kind == outcome.KindAgent {
		finished := step.State == task.Done || played.Progress.Kind == outcome.KindCheck
		if noteAgent(c, run.Agent, step, finished); finished {
			if err := signin.Worked(c, &w, run.Agent); err != nil {
				return err
			}
		}
	} else if w.Progress.Kind == outcome.KindCommand && result.Cause == "" && task.Value(result.ExitCode) == 0 {
		t.Usual = (2*cmp.Or(t.Usual, result.Elapsed) + result.Elapsed + 2) / 3
		if step.State.Live() { // else its end saves it
			c.SaveTask(t)
		}
	}
	played.Run.Title = run.Title
	run.Run, w.Run, w.Progress = played.Run, run, played.Progress
	w.Details.Rounds = slices.Clone(w.Details.Rounds)
	round := w.LastRound()
	round.EndedAt, round.ExitCode, round.Steps = cmp.Or(result.EndedAt, c.Now), result.ExitCode, step.Events
	if round.Kind == outcome.KindCommand || round.Kind == outcome.KindAgent || step.State != task.Done && result.Tail != "" {
		w.Details.Output = result.Tail
	}
	w.Details.Words = w.Progress.Words
	run.Summary = report.Summary(w.Progress.Words, w.Details.Output, run.IsAgent)
	return take(c, t, &w, step)
}

// take goes on to the next round, waits, or ends the run.
func take(c *change.Change, t *store.Task, w *work.Work, step outcome.Step) error {
	run, round := w.Run, w.LastRound()
	if step.State == task.Running && w.Progress.Kind == outcome.KindAgent && c.NoShareLeft() {
		// It has no time to wait for: the queue holds it, and lets go if the budget is raised.
		why := message.New("engine.no-share")
		round.Steps = append(slices.Clip(round.Steps), task.Event{At: c.Now, Kind: "step", Step: "wait", Text: why.String(), Phrase: why})
		step = outcome.Step{State: task.Pending, Reason: task.ReasonBudget}
	}
	if step.State == task.Running && run.Stop == "" {
		return nextRound(c, t, w)
	}
	if err := w.Save(c.Tx); err != nil {
		return err
	}
	switch {
	case step.State.Live() && run.Stop != "": // asked to stop just as the round ended by itself
		return runs.StopBetweenRounds(c, t, run, run.Stop)
	case step.State == task.Pending:
		run.State, run.Reason, run.WaitUntil = step.State, step.Reason, step.WaitUntil
		run.SetMessage(step.Phrase)
		c.SaveRun(t, run)
		return nil
	}
	if step.Reason == task.ReasonAuth {
		step.Phrase = message.Sentences(step.Phrase, signin.Refused(c, w, step.Phrase))
	}
	// The round may have ended long ago, while the app was not running.
	run.EndedAt = max(run.StartedAt, min(round.EndedAt, c.Now))
	return runs.End(c, t, run, step.State, step.Reason, step.Phrase)
}

// spend books a round's cost, and tells the user once when it uses up the day's budget.
func spend(c *change.Change, before, after *task.Run) error {
	if err := c.CountDay(); err != nil {
		return err
	}
	was, is := store.SpendingOf(before), store.SpendingOf(after)
	spent := store.Spending{USD: is.USD - was.USD, Tokens: is.Tokens - was.Tokens}
	c.Tx.Spend(c.Now, cmp.Or(after.SessionID, before.SessionID), spent)
	if daily := c.Settings.DailyBudget; c.Day.Spend(budget.Amount(spent), daily) {
		c.Notify(task.Notice{Kind: "budget", Title: "Errand"}.Saying(message.New("engine.budget-spent", daily)))
	}
	return nil
}

// noteAgent keeps what a round showed about its agent, for the agent's other runs.
func noteAgent(c *change.Change, name string, step outcome.Step, finished bool) {
	agent := c.Agents[name]
	changed := len(step.Quotas) > 0
	if changed {
		agent.Quotas = step.Quotas
	}
	if finished && agent.Until != 0 {
		agent.Reason, agent.Until, changed = "", 0, true // it evidently works again
	}
	if changed {
		c.SaveAgent(name, agent)
	}
	if hold := step.Hold; hold.Agent != "" {
		agent = c.Agents[hold.Agent]
		agent.Reason, agent.Until = hold.Reason, hold.Until
		c.SaveAgent(hold.Agent, agent)
	}
}
