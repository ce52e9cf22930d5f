package landing

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"errand/core/message"
	"errand/core/runner"
	"errand/core/store"
	"errand/core/workcopy"
	"errand/core/workcopy/git"
)

// Origin says what the results mean for a run whose copy is about to be made.
func (d *Desk) Origin(ctx context.Context, round *runner.Round) (origin workcopy.Origin, err error) {
	answers, job := round.Copy.Answers, &round.Job
	repeats := job.Spec.Recurs() && !round.Run.ForItem()
	if answers == 0 && len(round.Copy.Leaders) == 0 && !repeats {
		return origin, nil
	}
	entries, err := d.survey(ctx)
	switch {
	case err != nil:
		return origin, err
	case answers != 0:
		return d.originOfReply(ctx, answers)
	case len(round.Copy.Leaders) > 0:
		origin, err = d.originOfFollower(ctx, round)
	}
	if advice := stillWaiting(entries, round.Run.TaskKey); advice != "" && repeats {
		origin.Advice = append(origin.Advice, advice)
	}
	return origin, err
}

func (d *Desk) originOfReply(ctx context.Context, answers int64) (origin workcopy.Origin, err error) {
	r, err := d.find(answers)
	switch {
	case r == nil:
		return origin, err
	case r.Stage == store.Landed || r.Stage == store.Merged:
		origin.Base = cmp.Or(r.Into, r.Base, "HEAD")
		origin.Advice = []string{"Your earlier work has been merged, and this folder holds " + origin.Base + " as it now stands."}
		return origin, nil
	case r.MergeIn == "":
		return origin, nil
	}
	g, err := d.open(ctx, r.Repo)
	if err != nil {
		return origin, err
	}
	refs, err := g.Refs(ctx)
	if err != nil {
		return origin, err
	}
	onto := refs.Branch(r.MergeIn)
	if target := g.TargetOf(refs, r.Base); target.Remote != "" && target.Branch == r.MergeIn && (onto == "" || g.IsAncestor(ctx, onto, refs[target.Tracking()])) {
		onto = refs[target.Tracking()]
	}
	if onto == "" || g.IsAncestor(ctx, onto, r.Work.Tip) {
		return origin, nil
	}
	merged, err := g.Apply(ctx, onto, r.Work)
	origin.Merge, origin.Stages = &workcopy.Merge{Base: r.MergeIn, Commit: onto, Tree: merged.Tree, Conflicts: merged.Conflicts}, merged.Stages
	origin.Notes = append(origin.Notes, message.New("landing.merged-in", r.MergeIn, git.Short(onto)))
	return origin, err
}

// originOfFollower starts a run from its leaders' results, or from the branch on which they have landed.
func (d *Desk) originOfFollower(ctx context.Context, round *runner.Round) (origin workcopy.Origin, err error) {
	checkout, _ := git.Root(round.Job.Folder)
	g, err := d.open(ctx, checkout)
	if err != nil {
		return origin, nil //nolint:nilerr // Making the copy names the cause.
	}
	var waiting []*result
	for _, run := range round.Copy.Leaders {
		r, err := d.find(run)
		if err != nil {
			return origin, err
		} else if r == nil {
			continue
		} else if theirs, err := d.open(ctx, r.Repo); err != nil || theirs.Common != g.Common {
			continue
		}
		switch r.Stage {
		case store.Waiting:
			waiting, origin.Base = append(waiting, r), cmp.Or(origin.Base, r.Base)
		case store.Landed, store.Merged:
			origin.Base = cmp.Or(r.Into, r.Base)
			if origin.Commit == "" {
				origin.Commit = g.Commit(ctx, cmp.Or(origin.Base, "HEAD"))
			}
		default:
			origin.Notes = append(origin.Notes, message.New("landing.starts-without", run))
		}
	}
	origin.Base = cmp.Or(round.Job.Spec.Base, origin.Base)
	if len(waiting) == 0 {
		origin.Commit = ""
	}
	for _, r := range waiting {
		origin.Leaders, origin.Notes = append(origin.Leaders, r.Run), append(origin.Notes, message.New("landing.starts-from", r.Branch))
		if origin.Commit == "" {
			origin.Commit = r.Work.Tip
			continue
		}
		merged, err := g.Apply(ctx, origin.Commit, r.Work)
		if err == nil && !merged.Clean {
			err = message.Error("landing.leaders-conflict", r.Branch, message.Some(merged.Conflicts))
		}
		if err == nil {
			origin.Commit, err = g.Draft(ctx, merged.Tree, origin.Commit, r.Work.Tip)
		}
		if err != nil {
			return origin, err
		}
	}
	return origin, nil
}

// maxTold bounds the waiting results that a recurring task hears of.
const maxTold = 10

func stillWaiting(entries []*entry, taskKey int64) string {
	var list []string
	for _, e := range slices.Backward(entries) {
		if e.TaskKey == taskKey && len(list) < maxTold {
			list = append(list, fmt.Sprintf("%s (%s; files: %.300q)", e.Branch, e.run.EndedAt.Std().Format(time.DateOnly), message.Some(e.Size.Paths)))
		}
	}
	if len(list) == 0 {
		return ""
	}
	return "Earlier runs of this task left work that still waits for the user's review, and is not in this folder. Do not do it again. It is on these git branches: " + strings.Join(list, "; ") + "."
}
