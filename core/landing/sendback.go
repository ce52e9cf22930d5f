package landing

import (
	"context"
	"slices"

	"errand/core/message"
	"errand/core/round"
	"errand/core/task"
)

// sendBack has a result that conflicts, or fails on the new base, mended by its own session.
func (d *Desk) sendBack(ctx context.Context, t *ticket) {
	f, branch := t.trouble, t.target.Branch
	var why message.Phrase
	switch {
	case t.isStopped():
		d.release(waits, message.New("landing.stopped"), t)
		return
	case f.onBase:
		d.release(waits, message.New("landing.base-fails", f.check.Line, branch, f.ended), t)
		return
	case f.conflict:
		why = message.New("landing.conflicts", branch, message.Some(f.conflicts))
	default:
		why = message.New("landing.fails", f.check.Line, branch, f.ended)
		if !slices.Contains(t.checks(), f.check) {
			t.Broke, t.Setups = append(t.Broke, f.check), f.setups
		}
	}
	if t.run.Agent == "" {
		d.release(waits, message.Sentences(why, message.New("landing.no-session")), t)
		return
	} else if !f.conflict && t.run.State != task.Done { // that is no news to it
		d.release(waits, why, t)
		return
	}
	t.MergeIn, t.SentBack = branch, true
	err := d.save(t.result)
	if err == nil {
		err = d.Ledger.SendBack(t.Run, round.SendBack{Branch: branch, Check: f.check.Line, Inside: f.check.Inside, Output: f.output}.Reply())
	}
	if err != nil || ctx.Err() != nil {
		d.release(waits, message.Sentences(why, message.New("landing.cannot-reply", err)), t)
		return
	}
	d.release(sentBack, message.Sentences(why, message.New("landing.sent-back")), t)
}
