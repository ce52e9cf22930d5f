package landing

import (
	"cmp"
	"context"
	"fmt"
	"strings"
	"time"

	"errand/core/forge"
	"errand/core/message"
	"errand/core/ops"
	"errand/core/task"
	"errand/core/workcopy/repo"
)

// hostLimit bounds a push and the calls to the host.
const hostLimit = 15 * time.Minute

// Propose pushes a result as one commit, and opens or updates its pull request.
func (d *Desk) Propose(ctx context.Context, request ops.PullRequest) (ops.Landings, error) {
	entries, err := d.survey(ctx)
	if err != nil {
		return ops.Landings{}, err
	}
	e, err := d.pick(entries, request.RunRef)
	if err != nil {
		return ops.Landings{}, err
	}
	outcome := e.landing(waits, e.unavailable().OrElse(message.New("landing.changed")))
	if e.unavailable().IsZero() {
		if t := d.claim(e); t != nil {
			if t.text = request.Message; request.Into != "" {
				t.target = repo.Target{Branch: request.Into}
			}
			d.propose(d.ctx, t)
			outcome = t.outcome
		}
	}
	return ops.Landings{Results: []ops.Landing{outcome}}, nil
}

func (d *Desk) propose(ctx context.Context, t *ticket) {
	l := &lander{Desk: d, repo: t.repo, target: t.target, trials: newTrials(d, []*ticket{t})}
	said, err := l.propose(ctx, t)
	switch {
	case t.isReleased():
	case err != nil:
		d.release(waits, because(err), t)
	default:
		d.release(proposed, said, t)
	}
}

func (l *lander) propose(ctx context.Context, t *ticket) (said message.Phrase, err error) {
	g := l.repo
	upstream, base, fork := g.Remotes(l.target)
	if leader, err := l.awaitedLeader(t, nil); err != nil || leader != nil {
		return said, cmp.Or(err, error(task.Refusal(task.Conflict, l.followsNote(leader))))
	} else if base == "" {
		return said, message.Error("landing.no-target")
	} else if upstream == "" {
		return said, message.Error("landing.no-remote", t.Repo)
	}
	site, err := forge.Find(g.Setting("remote."+upstream+".url"), g.Setting("remote."+fork+".url"), g.Env)
	if err != nil {
		return said, err
	}
	l.say([]*ticket{t}, "landing.pushing", fork)
	commit, err := l.commitFor(ctx, t, repo.Target{Remote: upstream, Branch: base})
	if err != nil || commit == "" {
		return said, err
	}
	ctx, cancel := context.WithTimeout(ctx, hostLimit)
	defer cancel()
	p := &t.Proposal
	p.Branch = cmp.Or(p.Branch, t.Branch)
	open, err := site.Open(ctx, p.Branch)
	if err != nil {
		return said, err
	} else if open == "" && p.URL != "" { // that one has been closed, and its branch stays as it was
		*p = proposal{Branch: fmt.Sprintf("%s-%.7s", t.Branch, commit)}
	}
	p.Pushed = append(p.Pushed, commit)
	if err := cmp.Or(l.save(t.result), g.Push(ctx, fork, p.Branch, commit, p.Pushed)); err != nil {
		return said, err
	}
	title, _, _ := strings.Cut(t.commitMessage(ctx), "\n")
	request := forge.Request{Base: base, Branch: p.Branch, Title: title, Body: t.pullRequestText()}
	if p.URL = open; open != "" {
		return message.New("landing.updated", open), site.Update(ctx, open, request)
	}
	p.URL, err = site.Create(ctx, request)
	return message.New("landing.opened", p.URL), err
}

// commitFor makes the one commit on the remote's own history, so that nothing which the user has
// yet to push goes along. It gives "" if the hooks have refused it.
func (l *lander) commitFor(ctx context.Context, t *ticket, remote repo.Target) (string, error) {
	l.target = remote
	l.fetch(ctx)
	if l.tip = l.repo.Commit(ctx, remote.Tracking()); l.tip == "" {
		return "", message.Error("landing.no-branch", remote.Branch, remote.Remote)
	} else if l.repo.IsAncestor(ctx, t.Work.From, l.tip) {
		l.tip = t.Work.From // the very tree that its check saw
	}
	made, err := l.layer(ctx, l.tip, t)
	if err != nil {
		return "", err
	} else if made.commit == "" {
		return "", task.Refusal(task.Conflict, message.New("landing.conflicts", remote.Remote+"/"+remote.Branch, message.Some(made.conflicts)))
	} else if marked := t.markers(ctx); len(marked) > 0 {
		return "", task.Refuse(task.Conflict, "landing.markers", message.Some(marked))
	}
	if accepted, err := l.judge(ctx, []*ticket{t}); err != nil || !accepted {
		return "", err
	}
	return l.repo.Sign(ctx, made.tree, l.tip, t.commitMessage(ctx))
}

// maxText keeps a pull request's text within what hosts and command lines take.
const maxText = 24_000

// pullRequestText is the report, without what concerns only this machine.
func (t *ticket) pullRequestText() string {
	parts := []string{forge.Inert(task.Shorten(strings.TrimSpace(cmp.Or(t.source.Words, t.run.Title)), maxText)), "---"}
	facts := fmt.Sprintf("Errand ran `%s` (run %d): %s.", t.run.Task, t.Run, t.run.State.Label(t.run.Verdict()))
	if line := t.source.Round.Job.Spec.Check; line != "" {
		facts += " Its check:\n\n    " + strings.ReplaceAll(line, "\n", "\n    ")
	}
	parts = append(parts, facts)
	for _, warning := range t.warnings() {
		parts = append(parts, "Warning: "+forge.Inert(task.OneLine(warning.Message)))
	}
	return strings.Join(parts, "\n\n") + "\n"
}
