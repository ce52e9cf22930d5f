package landing

import (
	"context"
	"slices"

	"errand/core/message"
	"errand/core/store"
	"errand/core/workcopy/git"
)

// tier is a result put on top of a commit.
type tier struct {
	onto, tree string
	commit     string // a draft; empty if it conflicts
	changes    map[string]git.Change
	conflicts  []string
}

type tierKey struct {
	onto string
	run  int64
}

func (l *lander) tier(ctx context.Context, onto string, t *ticket) (tier, error) {
	key := tierKey{onto, t.Run}
	if known, ok := l.tiers[key]; ok {
		return known, nil
	}
	applied, err := l.repo.Apply(ctx, onto, t.Work)
	made := tier{onto: onto, tree: applied.Tree, conflicts: applied.Conflicts}
	if err == nil && applied.Clean {
		if made.commit, err = l.repo.Draft(ctx, made.tree, onto); err == nil {
			made.changes, err = l.repo.Changes(ctx, onto, made.tree)
		}
	}
	if err != nil {
		return tier{}, err
	}
	if l.tiers == nil {
		l.tiers = map[tierKey]tier{}
	}
	l.tiers[key] = made
	return made, nil
}

// build stacks results on the branch's tip. It gives nil if they do not go together in this order.
func (l *lander) build(ctx context.Context, stack []*ticket) (tiers []tier, err error) {
	onto := l.tip
	for i, t := range stack {
		if leader, err := l.awaitedLeader(t, stack[:i]); err != nil || leader != nil {
			return nil, err
		}
		next, err := l.tier(ctx, onto, t)
		if err != nil || next.commit == "" {
			return nil, err
		}
		tiers, onto = append(tiers, next), next.commit
	}
	return tiers, nil
}

// awaitedLeader gives a result that t builds on, and that has neither landed nor lies below it.
func (d *Desk) awaitedLeader(t *ticket, below []*ticket) (*result, error) {
	for _, run := range t.follows {
		leader, err := d.find(run)
		if err != nil || leader != nil && leader.Stage == store.Waiting && !slices.ContainsFunc(below, func(other *ticket) bool { return other.Run == leader.Run }) {
			return leader, err
		}
	}
	return nil, nil
}

// fit stacks what it can. A result that clashes only with the stack is left for the next one.
func (l *lander) fit(ctx context.Context, tickets []*ticket) (stack []*ticket, err error) {
	l.say(tickets, "landing.stacking", l.target.Branch)
	onto := l.tip
	for _, t := range tickets {
		leader, err := l.awaitedLeader(t, stack)
		if err != nil {
			return nil, err
		} else if leader != nil {
			if len(stack) == 0 {
				l.release(waits, l.followsNote(leader), t)
			}
			continue
		}
		next, err := l.tier(ctx, onto, t)
		if err != nil {
			return nil, err
		}
		switch obstacle := inTheWay(l.theirs, next.changes); {
		case next.commit == "" && len(stack) == 0:
			t.trouble = &failure{conflicts: next.conflicts, conflict: true}
		case next.commit == "", len(next.changes) == 0 && len(stack) > 0:
		case len(next.changes) == 0:
			l.close(t.result, store.Landed, message.New("landing.nothing-new", l.target.Branch))
			if err := l.save(t.result); err != nil {
				return nil, err
			}
			l.tidy(ctx, l.repo, t.result)
			l.release(landed, message.Phrase{}, t)
		case obstacle != nil:
			l.release(waits, because(obstacle), t)
		default:
			if marked := t.markers(ctx); len(marked) > 0 {
				l.release(waits, message.New("landing.markers", message.Some(marked)), t)
				continue
			}
			stack, onto = append(stack, t), next.commit
		}
	}
	return stack, nil
}

// markers lists the files in which a run that ended in the middle of a merge left its conflicts.
func (t *ticket) markers(ctx context.Context) []string {
	if t.run.Clean() && !t.Revised {
		return nil
	}
	paths, _ := t.repo.Paths(ctx, t.Work.From, t.Work.Tip) // it has just been merged; the stored names are not exact
	return t.repo.AddedMarkers(ctx, paths, git.OuterMarker, t.Work.Tip, t.Work.From)
}

func (d *Desk) followsNote(leader *result) message.Phrase {
	name := message.New("landing.run", leader.Run)
	if run, err := d.Store.Run(leader.Run); err == nil {
		name = message.Plain(run.Task)
	}
	return message.New("landing.follows", name)
}

// probe runs checks on a stack. Without results, that is the bare branch.
func (l *lander) probe(ctx context.Context, stack []*ticket, checks []check) (*failure, error) {
	tiers, err := l.build(ctx, stack)
	if err != nil || len(tiers) < len(stack) {
		return &failure{unfit: true}, err
	}
	commit := l.tip
	if len(tiers) > 0 {
		commit = tiers[len(tiers)-1].commit
	}
	return l.trials.check(ctx, l.tip, commit, checks, func(c check) {
		if len(stack) == 0 {
			l.say(l.trials.tickets, "landing.checking-base", c.Line, l.target.Branch)
		} else {
			l.say(l.trials.tickets, "landing.checking", len(stack), l.target.Branch, c.Line)
		}
	})
}
