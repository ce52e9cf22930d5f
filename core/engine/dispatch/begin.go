package dispatch

import (
	"cmp"

	"errand/core/engine/change"
	"errand/core/engine/runs"
	"errand/core/engine/work"
	"errand/core/item"
	"errand/core/message"
	"errand/core/outcome"
	"errand/core/store"
	"errand/core/task"
	"errand/core/timetable"
	"errand/core/workcopy"
)

// begin fixes the run's snapshot. A reply has had one since it was made.
func begin(c *change.Change, t *store.Task, w *work.Work, leaders []int64) error {
	run := w.Run
	if run.IsAgent {
		c.Tx.AdoptReplies(run)
	}
	if w.Snapshot == nil {
		w.Snapshot = c.Snapshot(t.ID, t.Spec)
		if err := gather(c, t, run, w.Snapshot); err != nil {
			return err
		}
		if task.Value(w.Snapshot.Spec.Worktree) {
			w.Snapshot.Worktree = workcopy.Plan(c.Home, &run.Run, t.ID)
			w.Snapshot.Worktree.Leaders = leaders
		}
	}
	if run.ForItem() {
		input, err := c.Tx.Input(run.ID)
		if err != nil {
			return err
		}
		w.Snapshot.Given.Item, w.Snapshot.Given.ItemTyped = input.Text, input.Typed
	}
	if run.Lane != 0 {
		run.Lane = c.Runs.FreeLane(t.Key)
	}
	if given := &w.Snapshot.Given; given.Session != "" {
		spent, err := c.Tx.SessionSpending(given.Session)
		if err != nil {
			return err
		}
		given.SessionUSD, given.SessionTokens = spent.USD, spent.Tokens
	}
	run.StartedAt = c.Now
	if run.ScheduledFor == 0 {
		run.Deadline = timetable.Deadline(&w.Snapshot.Spec, c.Zone, c.Now)
	}
	w.Progress = outcome.Start(w.Snapshot.Spec, w.Snapshot.Given, &run.Run)
	return nil
}

// whyNoInput says why a run cannot begin with the item that it has, or without one.
func whyNoInput(c *change.Change, t *store.Task, run *store.Run) (message.Phrase, error) {
	if run.Round > 0 || run.Trigger.Answers() {
		return message.Phrase{}, nil
	} else if !run.ForItem() {
		return runs.LacksInput(&t.Spec), nil
	}
	input, err := c.Tx.Input(run.ID)
	return item.Fault(input.Text), err
}

// BeginAgain makes an agent the default, for a run too whose first round has yet to be launched.
func BeginAgain(c *change.Change, w *work.Work, agent string) error {
	run, t, err := c.RunAndTask(w.Run.ID)
	if err != nil {
		return err
	}
	c.FoundAgent, w.Run = agent, run
	w.Snapshot.Spec = c.Resolve(t.Spec)
	w.Progress = outcome.Start(w.Snapshot.Spec, w.Snapshot.Given, &run.Run)
	c.SaveRun(t, run)
	return w.Save(c.Tx)
}

// gather finds what a starting run is told of earlier ones.
func gather(c *change.Change, t *store.Task, run *store.Run, s *work.Snapshot) (err error) {
	if t.Follows() {
		if s.Given.After, err = earlierReports(c.Tx, t); err != nil {
			return err
		}
	}
	if !s.Spec.IsAgent() {
		return nil
	}
	switch s.Spec.Session {
	case "new":
	case "continue":
		last, err := c.Tx.LastSession(t.Key)
		if err != nil {
			return err
		} else if last != nil {
			s.Given.Session, s.Given.SessionAgent = last.SessionID, last.Agent
		}
	default:
		s.Given.Session = s.Spec.Session
	}
	if t.Recurs() && task.Value(s.Spec.Memory) {
		err = remember(c, t, run, &s.Given)
	}
	return err
}

// earlierReports hands over the successes that a starting run follows, and uses them up.
func earlierReports(tx *store.Tx, t *store.Task) (reports []outcome.Earlier, err error) {
	list, err := tx.EarlierTasks(t.Key)
	if err != nil {
		return nil, err
	}
	for _, earlier := range list {
		if earlier.Fresh == 0 {
			continue // a run by hand does not wait for one
		}
		details, err := tx.Details(earlier.Fresh)
		if err != nil {
			return nil, err
		}
		report := outcome.Earlier{Task: earlier.Name, Report: cmp.Or(details.Words, details.Output)}
		if s, _ := work.ReadSnapshot(&details); s != nil && s.Worktree != nil {
			report.Run = earlier.Fresh // the runner looks on the disk, unless the branch is known here
			report.OnBranch(s.Worktree.Result())
		}
		reports = append(reports, report)
	}
	tx.UseSuccesses(t.Key)
	return reports, nil
}
