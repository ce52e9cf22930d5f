package checkpoint

import (
	"cmp"
	"context"
	"encoding/hex"
	"errors"
	"fmt"
	"path/filepath"

	"errand/core/host"
	"errand/core/ops"
	"errand/core/task"
)

// Undoing is a request to take a run back, or its undo.
type Undoing struct {
	Run     int64
	Task    string // for the commit's message
	Preview bool
	Plan    string
	// Idle says why the checkout must be left alone. No agent's run starts there between its answer and the undo's end.
	Idle func(checkout string) error
}

// Undo takes back all of a run's changes, or none. Called again, it takes that undo back.
func (s Store) Undo(ctx context.Context, u Undoing) (ops.Undo, error) {
	dir := s.folder(u.Run)
	unlock, err := host.Reserve(ctx, dir)
	if err != nil {
		return ops.Undo{}, err
	}
	defer unlock()
	sum, err := usable(u.Run, dir)
	if err != nil {
		return ops.Undo{}, err
	} else if sum.Ended.IsZero() {
		return ops.Undo{}, task.Refuse(task.Conflict, "undo.not-ended", u.Run)
	}
	release, err := host.Reserve(ctx, s.mirror(sum.Checkout))
	if err != nil {
		return ops.Undo{}, err
	}
	defer release()
	if err := u.Idle(sum.Checkout); err != nil {
		return ops.Undo{}, err
	}
	limited, cancel := withTimeLimit(ctx)
	defer cancel()
	done, err := s.undo(limited, dir, sum, u)
	if _, worded := errors.AsType[*task.Error](err); err != nil && !worded && ctx.Err() == nil {
		err = task.Refuse(task.Conflict, "undo.refused", err)
	}
	return done, err
}

func (s Store) undo(ctx context.Context, dir string, sum summary, u Undoing) (done ops.Undo, err error) {
	var r record
	if err := load(filepath.Join(dir, stepFile), &r); err != nil {
		return done, err
	}
	top, err := openCheckout(sum.Checkout)
	if err != nil {
		return done, err
	}
	defer top.Close()
	var m merger
	if m.scratch, err = s.newScratch(dir); err != nil {
		return done, err
	}
	defer m.scratch.remove()
	if m.vault, err = openVault(filepath.Join(dir, keptFile)); err != nil {
		return done, err
	}
	defer m.vault.close()
	needed := m.vault.size
	defer func() { m.vault.cut(needed) }()

	p, err := s.newPlan(ctx, r, top, m)
	if err != nil {
		return done, err
	}
	done = p.describe()
	done.Run, done.Checkout, done.NotHeld, done.Redo = u.Run, sum.Checkout, sum.NotHeld, r.Undos%2 == 1
	done.Nothing = done.Nothing && !r.Begun
	done.Plan = hex.EncodeToString([]byte(digest(fmt.Appendf(nil, "%d %#v", r.Undos, done))[:8]))
	if u.Plan != "" && u.Plan != done.Plan {
		return ops.Undo{}, refusal("undo.plan-outdated")
	} else if u.Preview || done.Nothing {
		return done, nil
	}

	verb := map[bool]string{false: "Undo", true: "Redo"}[done.Redo]
	commit, err := p.prepare(ctx, fmt.Sprintf("%s run %d of %s", verb, u.Run, u.Task))
	if err != nil {
		return ops.Undo{}, err
	}
	if !r.Begun {
		r.Next, r.Begun, needed = p.step, true, m.vault.size
		r.Next.Left = nil
		if err := save(filepath.Join(dir, stepFile), r); err != nil {
			return ops.Undo{}, err
		}
	}
	// From here on, giving up would leave it half done.
	if err := p.perform(context.WithoutCancel(ctx), commit, &r); err != nil {
		return ops.Undo{}, task.Refuse(task.Conflict, "undo.stopped-midway", err)
	}
	sum.Undone = !done.Redo
	if err := cmp.Or(save(filepath.Join(dir, stepFile), r), save(filepath.Join(dir, summaryFile), sum)); err != nil {
		return ops.Undo{}, task.Refuse(task.Internal, "undo.not-recorded", err)
	}
	return done, nil
}

// prepare does all that can fail without changing the checkout.
func (p *plan) prepare(ctx context.Context, message string) (commit string, err error) {
	for _, c := range p.Files {
		if c.To.held() {
			if _, err := p.vault.get(c.To); err != nil {
				return "", err
			}
		}
	}
	if commit, err = p.writeObjects(ctx, message); err != nil {
		return "", err
	}
	return commit, p.vault.sync()
}

// perform carries the plan out, and turns the record round.
func (p *plan) perform(ctx context.Context, commit string, r *record) error {
	ctx, cancel := withTimeLimit(ctx)
	defer cancel()
	if err := p.writeHistory(ctx, commit); err != nil {
		return err
	} else if err := p.writeFiles(); err != nil {
		return err
	}
	did := r.Next // with what an attempt that was cut short did
	back := step{Files: reversed(did.Files), Broken: p.Broken}
	if !p.Broken {
		is, err := p.git.refs(ctx)
		if err != nil {
			return err
		}
		back.Index, back.Tree, back.Branch = reversed(did.Index), reversed(did.Tree), did.Branch
		back.From, back.To = is.Head, head{did.From.Ref, cmp.Or(is.commitOf(did.From.Ref), did.From.Commit)}
	}
	r.Next, r.Begun, r.Undos = back, false, r.Undos+1
	return nil
}
