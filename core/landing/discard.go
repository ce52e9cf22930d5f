package landing

import (
	"context"
	"time"

	"errand/core/message"
	"errand/core/ops"
	"errand/core/store"
	"errand/core/task"
)

// keptFor is how long a discard can be taken back.
const keptFor = 30 * 24 * time.Hour

// Discard drops results and their branches.
func (d *Desk) Discard(ctx context.Context, choice ops.Choice) (done ops.Landings, err error) {
	entries, err := d.survey(ctx)
	if err != nil {
		return done, err
	}
	chosen, err := d.pickAll(entries, choice)
	for _, e := range chosen {
		done.Results = append(done.Results, d.discard(context.WithoutCancel(ctx), e))
	}
	return done, err
}

func (d *Desk) discard(ctx context.Context, e *entry) ops.Landing {
	if !e.isFree() || e.isUnseen {
		return e.landing(waits, e.unavailable())
	}
	if e.repo != nil {
		d.dropWorktree(ctx, e.result)
		if checkouts, err := e.repo.Checkouts(ctx, e.Branch); err != nil {
			return e.landing(waits, because(err))
		} else if len(checkouts) > 0 {
			return e.landing(waits, message.New("landing.checked-out", e.Branch, checkouts[0].Dir))
		}
	}
	t := d.claim(e)
	if t == nil {
		return e.landing(waits, message.New("landing.changed"))
	}
	d.close(t.result, store.Discarded, message.New("landing.discarded"))
	t.Unfinished = t.repo != nil // else the repository is gone, or it keeps the branch
	if err := d.save(t.result); err != nil {
		t.Stage, t.Unfinished = store.Waiting, false
		d.release(waits, because(err), t)
		return t.outcome
	}
	if t.repo != nil {
		d.tidy(ctx, t.repo, t.result)
	}
	d.release(discarded, message.Phrase{}, t)
	return t.outcome
}

// expire lets go of the discards that can no longer be taken back.
func (d *Desk) expire(ctx context.Context) error {
	rows, err := d.Store.ExpiredResults(task.At(d.Now().Std().Add(-keptFor)))
	for _, row := range rows {
		r := decode(row)
		if g, err := d.open(ctx, r.Repo); err == nil {
			_ = g.Forget(ctx, r.Branch) // it only keeps a few commits
		}
		source, _ := d.Ledger.Source(r.Run)
		if ctx.Err() != nil {
			return ctx.Err()
		} else if source == nil {
			err = d.write(func(tx *store.Tx) { tx.DeleteResult(r.Run) })
			continue
		}
		_ = d.copies(ctx).Drop(source.Round.Copy) // doctor names one that stays
		d.close(r, store.Dropped, message.New("landing.expired"))
		err = d.save(r)
	}
	return err
}
