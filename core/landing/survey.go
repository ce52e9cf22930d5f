package landing

import (
	"cmp"
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"errand/core/message"
	"errand/core/ops"
	"errand/core/store"
	"errand/core/task"
	"errand/core/workcopy/repo"
)

// entry is a waiting result as it stands now.
type entry struct {
	*result
	source   *Source
	run      *task.Run
	repo     *repo.Repo // nil if trouble says why it cannot be read
	trouble  message.Phrase
	target   repo.Target
	standing standing
	replying bool
	busy     *ticket
	follows  []int64       // the results that must land first
	flags    []ops.Warning // those that do not come from its diff
	leaders  []*entry      // those of follows
	isUnseen bool          // the user has picked it by a version that it no longer has
}

func (e *entry) isFree() bool { return !e.replying && e.busy == nil }

func (e *entry) warnings() []ops.Warning {
	return append(append([]ops.Warning{}, e.Warnings...), e.flags...)
}

// survey brings the results in line with the runs that have ended and with what the user has
// done by hand, and gives those that wait, oldest first.
func (d *Desk) survey(ctx context.Context) ([]*entry, error) {
	d.surveying.Lock()
	defer d.surveying.Unlock()
	// Asked first: a reply that ends in between is then found among the results.
	answered, err := d.Ledger.Answered()
	if err != nil {
		return nil, err
	}
	busy := d.busy()
	results, err := d.waiting(ctx, busy)
	if err != nil {
		return nil, err
	}
	replying := map[int64]bool{}
	for run := range answered {
		if r, _ := d.Store.ResultOf(run); r != nil {
			replying[r.Run] = true
		}
	}
	var entries []*entry
	for _, r := range results {
		source, err := d.Ledger.Source(r.Run)
		if source != nil {
			entries = append(entries, &entry{result: r, source: source, run: &source.Run, replying: replying[r.Run], busy: busy[r.Run]})
		} else if err == nil { // its task was deleted while it was being landed
			err = d.write(func(tx *store.Tx) { tx.DeleteResult(r.Run) })
		}
		if err != nil {
			return nil, err
		}
	}
	if err := d.lookAtRepositories(ctx, entries); err != nil {
		return nil, err
	}
	entries = slices.DeleteFunc(entries, func(e *entry) bool { return e.Stage != store.Waiting })
	for _, e := range entries {
		if err := d.findLeaders(e, entries); err != nil {
			return nil, err
		}
	}
	return entries, d.explainHeld(entries)
}

// waiting reads the open results, after taking in the new ones and finishing what was cut short.
func (d *Desk) waiting(ctx context.Context, busy map[int64]*ticket) (waiting []*result, err error) {
	rows, err := d.Store.OpenResults()
	if err != nil {
		return nil, err
	}
	if !d.recovered {
		d.recovered = true
		d.sweep(rows)
	}
	for _, row := range rows {
		r := decode(row)
		if r.Unfinished && busy[r.Run] == nil {
			if err := d.finish(ctx, r); err != nil {
				return nil, err
			}
		}
		if r.Stage == store.New || r.Stage == store.Waiting && r.Branch == "" {
			if r, err = d.takeIn(ctx, r, waiting); err != nil {
				return nil, err
			} else if r == nil {
				continue
			}
			if r.Revised {
				waiting = slices.DeleteFunc(waiting, func(earlier *result) bool {
					return earlier.Repo == r.Repo && (earlier.Branch == r.Branch || r.Older[earlier.Branch] != "")
				})
			}
		}
		if r.Stage == store.Waiting {
			waiting = append(waiting, r)
		}
	}
	return waiting, nil
}

func (d *Desk) lookAtRepositories(ctx context.Context, entries []*entry) error {
	byRepo := map[string][]*entry{}
	for _, e := range entries {
		byRepo[e.Repo] = append(byRepo[e.Repo], e)
	}
	standings := map[int64]standing{}
	for checkout, entries := range byRepo {
		err := d.lookAt(ctx, checkout, entries)
		if ctx.Err() != nil {
			return ctx.Err()
		}
		for _, e := range entries {
			if standings[e.Run] = e.standing; err != nil {
				e.repo, e.trouble = nil, because(err)
			}
		}
	}
	d.standings = standings
	return nil
}

// relocate turns to another of the repository's checkouts once the linked worktree in which a result was made is gone.
func (r *result) relocate() {
	if r.Common == "" || r.Common == filepath.Join(r.Repo, ".git") {
		return
	}
	if _, err := os.Lstat(r.Repo); errors.Is(err, fs.ErrNotExist) {
		r.Repo = cmp.Or(repo.SomeCheckout(r.Common), r.Repo)
	}
}

func (d *Desk) lookAt(ctx context.Context, checkout string, entries []*entry) error {
	g, err := d.open(ctx, checkout)
	if err != nil {
		return err
	}
	refs, err := g.Refs(ctx)
	if err != nil {
		return err
	}
	scratch, remove, err := g.Scratch(d.Home.Path("landing"))
	if err != nil {
		return err
	}
	defer remove()
	now := &moment{Repo: g, scratch: scratch, refs: refs}
	before, checks := make([]repo.Work, len(entries)), make([]string, len(entries))
	for i, e := range entries {
		e.Common, checks[i] = g.Common, e.Check
		e.repo, e.target, e.standing, before[i] = g, now.targetOf(ctx, e.Base), d.standings[e.Run], e.Work
	}
	now.update(ctx, entries)
	if ctx.Err() != nil {
		return ctx.Err()
	}
	var changed []*result
	var fresh []*entry
	for i, e := range entries {
		switch stage := e.standing.left; {
		// A follower that only takes back some of its leader's work would look merged.
		case stage != "" && e.isFree() && (stage != store.Merged || !d.followsOneOf(e, entries)):
			d.close(e.result, stage, e.standing.why)
		case e.Work == before[i] && e.Check == checks[i]:
			continue
		case before[i].Tip == "":
			fresh = append(fresh, e)
		case e.Unasked != "" && e.Work != before[i]:
			e.Unasked, e.Note = "", message.New("landing.held-changed", e.Unasked)
		}
		changed = append(changed, e.result)
	}
	if len(changed) > 0 {
		err = d.save(changed...)
	}
	for _, e := range fresh {
		err = cmp.Or(err, d.replaceTwins(ctx, e, entries))
	}
	return err
}

func (d *Desk) followsOneOf(e *entry, entries []*entry) bool {
	return slices.ContainsFunc(e.Leaders, func(run int64) bool {
		leader, _ := d.find(run) // findLeaders names a failure
		return leader != nil && slices.ContainsFunc(entries, func(other *entry) bool { return other.Run == leader.Run && other.Stage == store.Waiting })
	})
}

// findLeaders notes which results must land before one, and flags it if one of them never will.
func (d *Desk) findLeaders(e *entry, entries []*entry) error {
	for _, run := range e.Leaders {
		leader, err := d.find(run)
		switch {
		case err != nil:
			return err
		case leader != nil && leader.Stage == store.Waiting:
			e.follows = append(e.follows, leader.Run)
			if i := slices.IndexFunc(entries, func(other *entry) bool { return other.Run == leader.Run }); i >= 0 {
				e.leaders = append(e.leaders, entries[i])
			}
		case leader == nil && e.repo != nil && !e.standing.builtOnTarget, leader != nil && leader.Stage != store.Landed && leader.Stage != store.Merged:
			e.flags = append(e.flags, ops.Warning{Kind: "leader", Remark: ops.Remarks(message.New("landing.leader-gone", run))})
		}
	}
	return nil
}
