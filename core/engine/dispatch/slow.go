package dispatch

import (
	"time"

	"errand/core/engine/change"
	"errand/core/engine/work"
	"errand/core/message"
	"errand/core/outcome"
	"errand/core/store"
	"errand/core/task"
	"errand/core/timetable"
)

// slowAt is when a round of a command task will have taken unusually long, or 0.
func slowAt(t *store.Task, w *work.Work) task.Time {
	if told := w.Run.Message != ""; w.Run.IsAgent || told {
		return 0
	}
	long := 2 * time.Hour // for a first run, a gate or a check, which have no usual time
	if w.Progress.Kind == outcome.KindCommand && t.Usual > 0 {
		long = max(5*t.Usual, t.Usual+10*time.Minute)
	}
	return w.LastRound().StartedAt.Add(long)
}

// NoticeSlow tells the user of a command that may have hung: it has no timeout by default.
func NoticeSlow(c *change.Change) error {
	for id, at := range c.SlowAt {
		if slept := c.Now.Sub(c.LastPass); slept > timetable.LateLimit && c.LastPass != 0 {
			at = at.Add(slept)
			c.SlowAt[id] = at
		}
		if at > c.Now {
			continue
		}
		delete(c.SlowAt, id)
		run, t, err := c.RunAndTask(id)
		if err != nil {
			return err
		}
		elapsed := c.Now.Sub(run.StartedAt).Round(time.Second)
		why := message.New("engine.slow", elapsed)
		if t.Usual > 0 {
			why = message.New("engine.slower-than-usual", elapsed, t.Usual.Round(time.Second))
		}
		run.SetMessage(why)
		c.SaveRun(t, run)
		if c.Resolve(t.Spec).Notify != "never" {
			c.Notify(task.Notice{Kind: "slow", Task: t.Name, Title: run.Title, Run: id}.Saying(why))
		}
	}
	return nil
}
