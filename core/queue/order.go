package queue

import (
	"cmp"
	"slices"

	"errand/core/ops"
	"errand/core/task"
)

func (a *Admission) score(run *Run) ops.Score {
	ease := 6 - run.Difficulty
	if a.Settings.DifficultyBias == "hard-first" {
		ease = run.Difficulty
	}
	score := ops.Score{
		Priority:   float64(run.Priority+1) / 2 * a.Settings.PriorityWeight,
		Difficulty: float64(ease) * a.Settings.DifficultyWeight,
		Age:        min(max(0, a.Now.Sub(run.QueuedAt).Hours()), a.Settings.AgeCapHours) * a.Settings.AgeWeight,
	}
	score.Total = score.Priority + score.Difficulty + score.Age
	return score
}

// ranked is a waiting run with its place worked out once.
type ranked struct {
	*Run
	class int // 0 by hand, 1 scheduled or under way, 2 by score
	score float64
}

func (a *Admission) rank(run *Run) ranked {
	r := ranked{run, 1, a.score(run).Total}
	if ByHand(run) {
		r.class = 0
	} else if FromQueue(run) {
		r.class = 2
	}
	return r
}

// startsBefore orders runs by class, then score, then age.
func startsBefore(a, b ranked) int {
	return cmp.Or(a.class-b.class, cmp.Compare(b.score, a.score), cmp.Compare(a.ID, b.ID))
}

// Ready gives the active runs that may start and the best of the queued ones, in order.
func (a *Admission) Ready() (runs []*Run) {
	var ready []ranked
	for _, run := range a.runs.active {
		if run.State == task.Pending && a.WaitOf(run).Reason == "" {
			ready = append(ready, a.rank(run))
		}
	}
	var best ranked
	if a.slotsUsed < a.Settings.MaxConcurrent && a.Settings.Dispatch && !a.Settings.Paused && a.queueOpens == 0 && !a.NoRoom && !a.QueueHeld {
		for _, run := range a.runs.queued {
			if r := a.rank(run); (best.Run == nil || startsBefore(r, best) < 0) && a.WaitOf(run).Reason == "" {
				best = r
			}
		}
	}
	if best.Run != nil {
		ready = append(ready, best)
	}
	slices.SortFunc(ready, startsBefore)
	if at := slices.Index(ready, best); at >= 0 {
		ready = ready[:at+1] // the second best of the queued may outrank those behind
	}
	for _, r := range ready {
		runs = append(runs, r.Run)
	}
	return runs
}

// Page gives a page of the waiting runs, of which only the ids are filled in. Those that
// wait for nothing but a slot come first, in the order that they will get one.
func (a *Admission) Page(page ops.Page) ops.Queue {
	order := make([]ranked, 0, a.runs.Len())
	for run := range a.runs.All() {
		if run.State != task.Pending {
			continue
		}
		r := a.rank(run)
		if reason := a.WaitOf(run).Reason; reason != task.ReasonSlot && reason != "" {
			r.class += 3
		}
		order = append(order, r)
	}
	slices.SortFunc(order, startsBefore)
	queue := ops.Queue{Waiting: []ops.Waiting{}, Total: len(order), Slots: a.Settings.MaxConcurrent, SlotsUsed: a.slotsUsed, Dispatch: a.Settings.Dispatch}
	order = order[min(page.Offset, len(order)):]
	if page.Limit > 0 {
		order = order[:min(page.Limit, len(order))]
	}
	for _, run := range order {
		queue.Waiting = append(queue.Waiting, ops.Waiting{
			Run: task.Run{ID: run.ID}, Priority: run.Priority, Difficulty: run.Difficulty, Score: a.score(run.Run), First: !FromQueue(run.Run),
		})
	}
	return queue
}
