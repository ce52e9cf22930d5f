package landing

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"time"

	"errand/core/host"
	"errand/core/message"
	"errand/core/store"
	"errand/core/task"
	"errand/core/workcopy/git"
	"errand/core/workcopy/repo"
)

// landAll lands one repository's results, a stack at a time. Trouble goes back last, so that
// its authors get the newest base.
func (d *Desk) landAll(ctx context.Context, tickets []*ticket) {
	unlock, _ := host.Reserve(context.WithoutCancel(ctx), tickets[0].repo.Common) // against an undo
	defer unlock()
	slices.SortFunc(tickets, func(a, b *ticket) int { return cmp.Compare(a.Run, b.Run) })
	var troubled []*ticket
	for len(tickets) > 0 {
		var group []*ticket
		group, tickets = nextStack(tickets)
		l := &lander{Desk: d, repo: group[0].repo, target: group[0].target, trials: newTrials(d, group)}
		troubled = append(troubled, l.land(ctx, group)...)
	}
	for _, t := range troubled {
		d.sendBack(ctx, t)
	}
}

// nextStack takes the results that share the first one's branch and rights, leaders before followers.
func nextStack(tickets []*ticket) (stack, rest []*ticket) {
	rest = slices.Clone(tickets)
	for {
		i := slices.IndexFunc(rest, func(t *ticket) bool {
			return !slices.ContainsFunc(rest, t.isLedBy) && (len(stack) == 0 || t.Repo == stack[0].Repo && t.target == stack[0].target && t.rights() == stack[0].rights())
		})
		if i < 0 {
			return stack, rest
		}
		stack = append(stack, rest[i])
		rest = slices.Delete(rest, i, i+1)
	}
}

func (t *ticket) isLedBy(other *ticket) bool { return slices.Contains(t.follows, other.Run) }

// lander lands results of equal rights on one branch.
type lander struct {
	*Desk
	repo   *repo.Repo
	target repo.Target
	trials *trials

	old, tip string // where the branch stands, and where it will once it has caught up with its remote
	theirs   []*repo.Uncommitted
	tiers    map[tierKey]tier
}

// maxRestarts bounds how often a landing goes again because the branch has moved.
const maxRestarts = 5

var errMoved = message.Error("landing.keeps-moving")

// land gives the results that conflict or fail. It has released all the others.
func (l *lander) land(ctx context.Context, tickets []*ticket) (troubled []*ticket) {
	l.fetch(ctx)
	for restarts := 0; len(tickets) > 0; {
		for _, t := range tickets {
			t.trouble = nil
		}
		err := l.tryUnlessStopped(ctx, tickets)
		if ctx.Err() != nil {
			err = task.ErrQuitting
		}
		tickets = slices.DeleteFunc(tickets, (*ticket).isReleased)
		if restarts++; errors.Is(err, errMoved) && restarts < maxRestarts {
			continue
		} else if err != nil {
			l.release(waits, because(err), tickets...)
			break
		}
		restarts = 0
		// What only did not fit on this stack is tried on the next.
		tickets = slices.DeleteFunc(tickets, func(t *ticket) bool {
			if t.trouble != nil {
				troubled = append(troubled, t)
			}
			return t.trouble != nil
		})
	}
	return troubled
}

const fetchLimit = 30 * time.Second

// fetch is for a base such as origin/main. Offline, what was last fetched will do.
func (l *lander) fetch(ctx context.Context) {
	if t := l.target; t.Remote != "" {
		ctx, cancel := context.WithTimeout(ctx, fetchLimit)
		defer cancel()
		_ = l.repo.Fetch(ctx, t.Remote, "+refs/heads/"+t.Branch+":"+t.Tracking())
	}
}

// try decides the fate of at least one of the results.
func (l *lander) try(ctx context.Context, tickets []*ticket) error {
	if err := l.look(ctx); err != nil {
		return err
	}
	stack, err := l.fit(ctx, tickets)
	if err != nil || len(stack) == 0 {
		return err
	}
	if accepted, err := l.judge(ctx, stack); err != nil || !accepted {
		return err
	}
	if stack, err = sift(stack, func(some []*ticket, checks []check) (*failure, error) { return l.probe(ctx, some, checks) }, l.tip); err != nil || len(stack) == 0 {
		return err
	}
	return l.commit(ctx, stack)
}

// look finds where the branch stands, and refuses if it cannot be moved now.
func (l *lander) look(ctx context.Context) error {
	refs, err := l.repo.Refs(ctx)
	if err != nil {
		return err
	}
	branch := l.target.Branch
	l.old = refs.Branch(branch)
	l.tip = l.old
	if upstream := refs[l.target.Tracking()]; l.target.Remote != "" && upstream != "" {
		if l.old == "" || l.repo.IsAncestor(ctx, l.old, upstream) {
			l.tip = upstream
		} else if !l.repo.IsAncestor(ctx, upstream, l.old) {
			return message.Error("landing.diverged", branch, l.target.Remote)
		}
	}
	if branch == "" {
		return message.Error("landing.no-target")
	} else if l.tip == "" {
		return message.Error("landing.no-branch", branch, l.repo.Dir)
	}
	if l.theirs, err = l.uncommitted(ctx, l.repo, branch); err != nil || l.tip == l.old || l.old == "" {
		return err
	}
	changes, err := l.repo.Changes(ctx, l.old, l.tip)
	return cmp.Or(err, inTheWay(l.theirs, changes))
}

// uncommitted looks at every checkout of a branch.
func (d *Desk) uncommitted(ctx context.Context, g *repo.Repo, branch string) (theirs []*repo.Uncommitted, err error) {
	checkouts, err := g.Checkouts(ctx, branch)
	for _, c := range checkouts {
		work, err := c.Uncommitted(ctx)
		if err = cmp.Or(err, d.Ledger.Idle(c.Dir)); err != nil {
			return nil, err
		}
		theirs = append(theirs, work)
	}
	return theirs, err
}

func inTheWay(theirs []*repo.Uncommitted, changes map[string]git.Change) error {
	for _, work := range theirs {
		if files := work.InTheWay(changes); len(files) > 0 {
			return message.Error("landing.in-the-way", message.Some(files), work.Dir)
		}
	}
	return nil
}

// commit gives each result its commit, and moves the branch to the last.
func (l *lander) commit(ctx context.Context, stack []*ticket) error {
	l.say(stack, "landing.moving", l.target.Branch)
	tiers, err := l.build(ctx, stack)
	if err != nil || tiers == nil { // a leader has been brought back meanwhile
		return err
	}
	checked := l.old
	if err := l.look(ctx); err != nil { // the checks took a while
		return err
	} else if l.old != checked || l.tip != tiers[0].onto {
		return errMoved
	} else if stale, err := l.dropStale(ctx, stack, tiers); err != nil || stale {
		return err
	}
	head := l.tip
	var results []*result
	for i, t := range stack {
		if head, err = l.repo.Sign(ctx, tiers[i].tree, head, t.commitMessage(ctx)); err != nil {
			return err
		}
		t.Pending, results = &pending{Stage: store.Landed, Commit: head}, append(results, t.result)
	}
	if err := l.move(ctx, l.repo, repo.Move{Branch: l.target.Branch, Old: l.old, New: head}, results); err != nil {
		return err
	}
	l.tidy(ctx, l.repo, results...)
	l.release(landed, message.Phrase{}, stack...)
	return nil
}

// dropStale releases the results that may no longer land as they were checked.
func (l *lander) dropStale(ctx context.Context, stack []*ticket, tiers []tier) (found bool, err error) {
	answered, err := l.Ledger.Answered()
	if err != nil {
		return false, err
	}
	refs, err := l.repo.Refs(ctx)
	if err != nil {
		return false, err
	}
	for i, t := range stack {
		source, err := l.Ledger.Source(t.Run)
		switch err = cmp.Or(err, inTheWay(l.theirs, tiers[i].changes)); {
		case err != nil:
			l.release(waits, because(err), t)
		case source == nil:
			l.release(waits, message.New("landing.task-deleted", t.Branch), t)
		case answered[t.Run] || refs.Branch(t.Branch) != t.Work.Tip:
			l.release(waits, message.New("landing.changed"), t)
		default:
			continue
		}
		found = true
	}
	return found, nil
}

func landedAs(stage store.Stage, branch, commit string) message.Phrase {
	if stage == store.Reverted {
		return message.New("landing.reverted", branch, git.Short(commit))
	}
	return message.New("landing.landed", branch, git.Short(commit))
}
