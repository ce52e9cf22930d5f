package landing

import (
	"context"

	"errand/core/message"
	"errand/core/ops"
	"errand/core/task"
	"errand/core/workcopy/repo"
)

// Merge lands results, and returns when each has landed or not. If ctx ends first, they go on.
func (d *Desk) Merge(ctx context.Context, m ops.Merge) (ops.Landings, error) {
	entries, err := d.survey(ctx)
	if err != nil {
		return ops.Landings{}, err
	}
	chosen, err := d.choose(entries, m)
	if err != nil {
		return ops.Landings{}, err
	}
	outcomes := make([]ops.Landing, len(chosen))
	awaited := make([]*ticket, len(chosen))
	var own []*ticket
	for i, e := range chosen {
		if why := e.notReady(); m.All && !why.IsZero() && e.busy == nil {
			outcomes[i] = e.landing(passed, why)
		} else if why := e.unavailable(); !why.IsZero() && (e.busy == nil || e.isUnseen) {
			outcomes[i] = e.landing(waits, why)
		} else if _, isOlder := e.Older[m.Into]; isOlder || m.Into == e.Branch { // landing would then delete its target
			outcomes[i] = e.landing(waits, message.New("landing.own-branch", m.Into))
		} else if t := d.claim(e); t != nil {
			if t.text = m.Message; m.Into != "" && m.Into != e.target.Branch {
				t.target = repo.Target{Branch: m.Into}
			}
			own, awaited[i] = append(own, t), t
		} else if awaited[i] = d.ticket(e.Run); awaited[i] == nil {
			outcomes[i] = e.landing(waits, message.New("landing.changed"))
		}
	}
	d.enqueue(own)
	for i, t := range awaited {
		if t == nil {
			continue
		}
		select {
		case <-t.done:
			outcomes[i] = t.outcome
		case <-ctx.Done():
			return ops.Landings{}, ctx.Err()
		}
	}
	return ops.Landings{Results: outcomes}, nil
}

func (d *Desk) choose(entries []*entry, m ops.Merge) ([]*entry, error) {
	switch {
	case m.All && len(m.Results) > 0:
		return nil, task.RefuseField("all", "landing.all-or-some")
	case m.Message != "" && len(m.Results) != 1:
		return nil, task.RefuseField("message", "landing.message-for-one")
	case m.All:
		return entries, nil
	}
	return d.pickAll(entries, m.Choice)
}

// enqueue hands results to their repositories' workers. What arrives while one is at work lands together next.
func (d *Desk) enqueue(tickets []*ticket) {
	if len(tickets) == 0 {
		return
	}
	for _, t := range tickets {
		t.queued.Store(true)
	}
	d.say(tickets, "landing.queued")
	d.mu.Lock()
	defer d.mu.Unlock()
	for _, t := range tickets {
		folder := t.repo.Common
		queue, working := d.queues[folder]
		if d.queues[folder] = append(queue, t); !working {
			d.awake(func() { d.work(folder) })
		}
	}
}

func (d *Desk) work(folder string) {
	for {
		d.mu.Lock()
		batch := d.queues[folder]
		if d.queues[folder] = nil; len(batch) == 0 {
			delete(d.queues, folder)
			d.mu.Unlock()
			return
		}
		d.mu.Unlock()
		d.landAll(d.ctx, batch)
	}
}
