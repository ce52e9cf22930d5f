package timetable

import (
	"cmp"

	"errand/core/task"
)

// Plan moves one task's stored times: NextRunAt, SkipAt and LastTriggeredAt.
type Plan struct {
	Task  *task.Task
	Table Table
	Now   task.Time
}

// moveNext sets a recurring task's next time. A skip that is waiting moves with it.
func (p Plan) moveNext(next task.Time) {
	t := p.Task
	t.NextRunAt = next
	if t.SkipAt != 0 {
		t.SkipAt, t.NextRunAt = next, p.Table.After(next)
	}
}

// Begin plans a new or changed schedule.
func (p Plan) Begin() {
	t := p.Task
	t.NextRunAt, t.SkipAt = Instant(&t.Spec), 0
	if t.Recurs() {
		t.NextRunAt = p.Table.After(p.Now)
	}
}

// Rejoin is how a task comes back from a pause or the archive: with no catch-up. A one-shot
// is left as it is, so an overdue one fires.
func (p Plan) Rejoin() {
	t := p.Task
	if t.SkipAt <= p.Now {
		t.SkipAt = 0
	}
	if t.Recurs() && t.NextRunAt <= p.Now {
		t.NextRunAt = p.Table.future(cmp.Or(t.LastTriggeredAt, t.NextRunAt), p.Now)
	}
}

// Skip passes over the next time. Take reports it when it comes.
func (p Plan) Skip() {
	if !p.Task.Active() {
		p.Rejoin()
	}
	p.Task.SkipAt = p.Task.NextRunAt
	p.moveNext(p.Task.SkipAt)
}

// RanByHand starts an interval afresh, and uses a one-shot up.
func (p Plan) RanByHand() {
	t := p.Task
	if t.Scheduled() {
		t.LastTriggeredAt = p.Now
	}
	if kind := t.TriggerKind(); kind == task.OnEvery {
		p.moveNext(p.Table.After(p.Now))
	} else if kind == task.OnAt {
		t.NextRunAt = 0
	}
}

// FollowZone works a cron task's next time out afresh, and says whether it has moved. One
// that is overdue is left for Take to account for.
func (p Plan) FollowZone() (moved bool) {
	planned := cmp.Or(p.Task.SkipAt, p.Task.NextRunAt)
	if p.Table.zone == nil || planned <= p.Now {
		return false
	}
	next := p.Table.After(p.Now)
	if next != planned {
		p.moveNext(next)
	}
	return next != planned
}

// FollowClock voids the times that were planned by a clock that has since been set back.
func (p Plan) FollowClock() {
	t := p.Task
	t.LastTriggeredAt, t.UpdatedAt = min(t.LastTriggeredAt, p.Now), min(t.UpdatedAt, p.Now)
	p.moveNext(p.Table.After(p.Now))
}
