package landing

import (
	"cmp"
	"context"
	"maps"
	"slices"

	"errand/core/message"
	"errand/core/ops"
	"errand/core/store"
	"errand/core/task"
	"errand/core/warn"
	"errand/core/workcopy"
	"errand/core/workcopy/repo"
)

// takeIn makes a result of a run that has ended, or adds it to the one that it answers. It
// gives nil if the run left nothing, or must wait because that one is being landed.
func (d *Desk) takeIn(ctx context.Context, r *result, waiting []*result) (*result, error) {
	source, err := d.Ledger.Source(r.Run)
	if err != nil {
		return nil, err
	}
	var c *workcopy.Copy
	if source != nil {
		if c, err = d.Runner.Ended(ctx, r.Run); err != nil {
			return nil, err
		}
	}
	if c == nil || c.ResultOnDisk() == "" {
		return nil, d.write(func(tx *store.Tx) { tx.DeleteResult(r.Run) })
	}
	earlier, err := d.answeredBy(c, waiting)
	if err != nil || earlier != nil && d.ticket(earlier.Run) != nil {
		return nil, err
	}
	r.Stage, r.At = store.Waiting, source.Run.EndedAt
	r.Repo, r.Base, r.Branch, r.Leaders = c.Repo, c.Base, c.Branch, c.Leaders
	r.Others = append([]string{cmp.Or(c.BaseCommit, c.WorktreeBase())}, c.Others...)
	switch {
	case earlier == nil:
	case earlier.Stage == store.Landed || earlier.Stage == store.Merged:
		r.Others, earlier = append(r.Others, earlier.Work.Tip), nil
	default:
		r.inherit(earlier, c)
	}
	switch spec := &source.Round.Job.Spec; {
	case !spec.LandsUnasked():
	case r.SentBack:
		r.Note = message.New("landing.held-sent-back", spec.Land)
	case source.Run.Reason != task.ReasonVerified:
		r.Note = message.New("landing.held-unverified", spec.Land)
	default:
		r.Unasked = spec.Land
	}
	return r, d.write(func(tx *store.Tx) {
		if put(tx, r); earlier != nil {
			tx.ReplaceResult(earlier.Run, r.Run)
		}
	})
}

// answeredBy finds the result that a copy went on with. Format 1 tells only by the branch.
func (d *Desk) answeredBy(c *workcopy.Copy, waiting []*result) (*result, error) {
	if c.Answers != 0 {
		if earlier, err := d.find(c.Answers); earlier == nil || earlier.Branch != "" {
			return earlier, err
		}
	}
	for _, earlier := range waiting {
		if earlier.Repo == c.Repo && earlier.Branch == c.Branch {
			return earlier, nil
		}
	}
	return nil, nil
}

func (r *result) inherit(earlier *result, c *workcopy.Copy) {
	r.Base, r.Leaders, r.Proposal = earlier.Base, earlier.Leaders, earlier.Proposal
	r.Revised, r.SentBack, r.Broke, r.BaseBefore = true, earlier.SentBack, earlier.Broke, earlier.BaseBefore
	r.Others, r.Setups = slices.Concat(earlier.Others, c.Others), earlier.Setups
	if r.Older = maps.Clone(earlier.Older); earlier.Branch != r.Branch {
		if r.Older == nil {
			r.Older = map[string]string{}
		}
		r.Older[earlier.Branch] = earlier.Work.Tip
	}
	if m := c.Merging; m != nil {
		r.Others, r.BaseBefore = append(r.Others, m.Commit), earlier.Work.From
	}
}

// examine works out what follows from a result's changes alone.
func examine(ctx context.Context, g *repo.Repo, r *result, work repo.Work, source *Source) (err error) {
	if r.Size, err = g.Measure(ctx, work); err != nil {
		return err
	}
	spec := &source.Round.Job.Spec
	if r.Warnings, err = g.Warnings(ctx, work.From, work.Tip, warn.Task{Check: spec.Check, Folder: source.folder()}); err != nil {
		return err
	}
	if r.BaseBefore != "" && r.BaseBefore != work.From {
		dropped, err := g.Dropped(ctx, r.BaseBefore, work)
		if err != nil {
			return err
		}
		for _, name := range slices.Sorted(maps.Keys(dropped)) {
			r.Warnings = append(r.Warnings, ops.Warning{Kind: "dropped", Path: name, Remark: ops.Remarks(message.New("landing.dropped", dropped[name], name))})
		}
	}
	if spec.Recurs() && !source.Run.ForItem() { // each item's result stands for itself
		if r.Fingerprint, err = g.Fingerprint(ctx, work); err != nil {
			return err
		}
	}
	r.Work, r.Check = work, spec.Check
	return nil
}

// replaceTwins discards a recurring task's older results that a new one repeats.
func (d *Desk) replaceTwins(ctx context.Context, fresh *entry, entries []*entry) error {
	for _, old := range entries {
		isTwin := old.Run < fresh.Run && old.TaskKey == fresh.TaskKey && old.Fingerprint != "" && old.Fingerprint == fresh.Fingerprint && old.Base == fresh.Base && old.Repo == fresh.Repo
		isFollowed := func(e *entry) bool { return slices.Contains(e.Leaders, old.Run) }
		// A verified result is not given up for one that failed.
		if !isTwin || old.Stage != store.Waiting || !old.isFree() || slices.ContainsFunc(entries, isFollowed) || old.run.Clean() && !fresh.run.Clean() {
			continue
		}
		if old.Proposal.URL != "" {
			fresh.Proposal = old.Proposal
		}
		d.close(old.result, store.Discarded, message.New("landing.replaced", fresh.Run))
		if err := d.save(old.result, fresh.result); err != nil {
			return err
		}
		d.tidy(ctx, old.repo, old.result)
	}
	return nil
}
