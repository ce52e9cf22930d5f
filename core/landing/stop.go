package landing

import (
	"context"
	"slices"

	"errand/core/message"
	"errand/core/ops"
)

// Stop gives up the merge of the chosen results or, if none is chosen, of all. It does not wait
// for that, and one whose branch is already moving lands all the same.
func (d *Desk) Stop(ctx context.Context, choice ops.Choice) (ops.None, error) {
	chosen, err := d.survey(ctx)
	if entries := chosen; len(choice.Results) > 0 {
		chosen = nil
		for _, ref := range choice.Results {
			if e, _ := d.pick(entries, ref); e != nil { // it may have landed meanwhile
				chosen = append(chosen, e)
			}
		}
	}
	for _, e := range chosen {
		if e.busy != nil && e.busy.queued.Load() {
			e.busy.stop()
		}
	}
	var unbegun []*ticket
	d.mu.Lock()
	for folder, queue := range d.queues {
		d.queues[folder] = slices.DeleteFunc(queue, func(t *ticket) bool {
			stopped := t.isStopped()
			if stopped {
				unbegun = append(unbegun, t)
			}
			return stopped
		})
	}
	d.mu.Unlock()
	d.release(waits, message.New("landing.stopped"), unbegun...)
	return ops.None{}, err
}

func (t *ticket) isStopped() bool { return t.stopped.Err() != nil }

// tryUnlessStopped is try, cut short if one of the results is stopped. Those are released.
func (l *lander) tryUnlessStopped(ctx context.Context, tickets []*ticket) error {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	for _, t := range tickets {
		defer context.AfterFunc(t.stopped, cancel)()
	}
	var err error
	if !slices.ContainsFunc(tickets, (*ticket).isStopped) {
		err = l.try(ctx, tickets)
	}
	if !slices.ContainsFunc(tickets, (*ticket).isStopped) {
		return err
	}
	for _, t := range tickets { // what was found while git was being cut short counts for nothing
		if t.trouble = nil; t.isStopped() && !t.isReleased() {
			l.release(waits, message.New("landing.stopped"), t)
		}
	}
	return nil
}
