package engine

import (
	"context"
	"crypto/rand"
	"log/slog"
	"time"

	"errand/core/engine/change"
	"errand/core/engine/polls"
	"errand/core/engine/work"
	"errand/core/item"
	"errand/core/message"
	"errand/core/outcome"
	"errand/core/round"
	"errand/core/store"
	"errand/core/task"
)

// stepItems is how many new items one change stores.
const stepItems = 500

// poll sees an each line to its end, away from the lock. So is the look-up of its items, most of which are known.
func (e *Engine) poll(p change.Poll) {
	defer e.stayUp()()
	time.Sleep(e.Lead) // it may have been planned ahead
	e.untilOnline()    // what was due during sleep comes at once, and most lines ask a server
	polled, err := e.runner.Poll(e.ctx, p.ID, e.pollJob(p.Snapshot))
	if err != nil {
		return
	}
	fresh, held, err := e.Store.SortItems(p.Task, polled.Items)
	if err != nil {
		polled = outcome.Polled{Failure: message.Of(e.Store.Explain(err))}
	}
	listed := len(fresh) + len(held)
	for ; len(fresh) > stepItems; fresh = fresh[stepItems:] {
		if e.GiveWay(Step); !e.persist(func(c *Change) error { return polls.Hold(c, p, fresh[:stepItems]) }) {
			return
		}
	}
	e.GiveWay(time.Duration(listed)*time.Microsecond + time.Duration(min(listed, item.Cap(&p.Spec)))*time.Millisecond)
	if e.persist(func(c *Change) error { return polls.Record(c, p, polled, fresh, held) }) {
		e.runner.DropPoll(p.ID)
	}
}

func (e *Engine) pollJob(s *work.Snapshot) round.Job {
	w := work.Work{Run: &store.Run{Run: task.Run{Task: s.Spec.Name}}, Snapshot: s}
	job := w.Job(e.Home, e.Settings(), e.Zone())
	job.Cache = e.Home.Cache(work.SideCache(s.TaskID, "poll"))
	return job
}

// TryPoll runs an each line and stores nothing.
func (e *Engine) TryPoll(ctx context.Context, s *work.Snapshot) (outcome.Polled, error) {
	id := rand.Text()
	defer removeSideCaches(e.Home, s.TaskID)
	defer e.runner.DropPoll(id)
	return e.runner.Poll(ctx, id, e.pollJob(s))
}

// adoptPolls takes up the polls that an earlier start of the app left behind, and removes the files of all others.
func (e *Engine) adoptPolls() {
	left, err := e.Store.CurrentPolls()
	if err != nil {
		slog.Error("cannot look for unfinished polls", "cause", err)
		return
	}
	ids := make([]string, len(left))
	for i, poll := range left {
		ids[i] = poll.Current
	}
	for _, id := range e.runner.PollsOtherThan(ids) {
		e.workers.Go(func() { e.runner.DropPoll(id) })
	}
	if len(left) > 0 {
		e.workers.Go(func() { e.persist(func(c *Change) error { return polls.Adopt(c, left) }) })
	}
}
