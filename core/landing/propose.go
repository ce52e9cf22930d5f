package landing

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"errand/core/forge"
	"errand/core/message"
	"errand/core/ops"
	"errand/core/task"
	"errand/core/warn"
	"errand/core/workcopy/repo"
)

const (
	askLimit  = time.Minute      // for the first questions to the host
	hostLimit = 15 * time.Minute // for the push and the request
)

// Propose pushes a result as one commit, and opens or updates its pull request.
func (d *Desk) Propose(ctx context.Context, request ops.PullRequest) (ops.Landings, error) {
	entries, err := d.survey(ctx)
	if err != nil {
		return ops.Landings{}, err
	}
	e, err := d.pick(entries, request.ResultRef)
	if err != nil {
		return ops.Landings{}, err
	}
	outcome := e.landing(waits, e.unavailable().OrElse(message.New("landing.changed")))
	if e.unavailable().IsZero() {
		if t := d.claim(e); t != nil {
			if t.text = request.Message; request.Into != "" {
				t.target, t.redirected = repo.Target{Branch: request.Into}, true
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
	p := &t.Proposal
	upstream, base, fork := l.repo.Remotes(l.target)
	if leader, err := l.awaitedLeader(t, nil); err != nil || leader != nil {
		return said, cmp.Or(err, error(task.Refusal(task.Conflict, l.followsNote(leader))))
	}
	if l.target = (repo.Target{Remote: upstream, Branch: base}); p.URL != "" && !t.redirected {
		l.target = p.Into
	}
	if l.target.Branch == "" {
		return said, message.Error("landing.no-target")
	} else if upstream == "" {
		return said, message.Error("landing.no-remote", t.Repo)
	}
	l.say([]*ticket{t}, "landing.pushing", fork)
	site, open, err := l.askHost(ctx, fork, cmp.Or(p.Branch, t.Branch))
	if err != nil {
		return said, err
	}
	commit, err := l.commitFor(ctx, t)
	if err != nil || commit == "" {
		return said, err
	}
	ctx, cancel := context.WithTimeout(ctx, hostLimit)
	defer cancel()
	if err := l.push(ctx, t, fork, commit, open); err != nil {
		return said, err
	}
	title, _, _ := strings.Cut(t.commitMessage(ctx), "\n")
	request := forge.Request{Base: l.target.Branch, Branch: p.Branch, Title: forge.Inert(task.Shorten(withoutSecrets(title), maxTitle)), Body: t.pullRequestText()}
	if p.URL != "" {
		return message.New("landing.updated", p.URL), site.Update(ctx, p.URL, request)
	}
	p.URL, err = site.Create(ctx, request)
	return message.New("landing.opened", p.URL), err
}

// askHost comes before the push, so that nothing is pushed for which no request can be opened.
func (l *lander) askHost(ctx context.Context, fork, branch string) (site *forge.Forge, open string, err error) {
	ctx, cancel := context.WithTimeout(ctx, askLimit)
	defer cancel()
	var places [2]forge.Place
	for i, remote := range []string{l.target.Remote, fork} {
		written, rewritten := l.repo.Address(ctx, remote, i == 1)
		if places[i], err = forge.Locate(ctx, remote, written, rewritten, l.repo.Env); err != nil {
			return nil, "", err
		}
	}
	if site, err = forge.Find(ctx, places[0], places[1], l.repo.Env); err == nil {
		open, err = site.Open(ctx, branch)
	}
	return site, open, err
}

// push replaces only Errand's own commit, and only while its request is open or yet to be opened.
// Otherwise it takes a new branch. It leaves the proposal with the address of the request to update, if any.
func (l *lander) push(ctx context.Context, t *ticket, fork, commit, open string) error {
	p := t.Proposal
	p.Branch = cmp.Or(p.Branch, t.Branch)
	old, err := l.repo.Pushed(ctx, fork, p.Branch)
	switch isOurs := old == "" || slices.Contains(p.Pushed, old); {
	case err != nil:
		return err
	case !isOurs && open != "" && open == p.URL:
		return message.Error("repo.others-pushed", p.Branch, fork)
	case !isOurs, p.URL != "" && open == "":
		p, old = proposal{Branch: fmt.Sprintf("%s-%.7s", t.Branch, commit)}, ""
	default:
		p.URL = open
	}
	if old != "" && l.repo.Alike(ctx, old, commit) { // a push would only set its reviews and checks back
		commit = old
	} else {
		p.Pushed = append(p.Pushed, commit)
	}
	p.Into, p.Work = l.target, t.Work
	t.Proposal = p
	if err := l.save(t.result); err != nil || commit == old {
		return err
	}
	return l.repo.Push(ctx, fork, p.Branch, old, commit)
}

// commitFor makes the one commit on the remote's own history, so that nothing which the user has
// yet to push goes along. It gives "" if the hooks have refused it.
func (l *lander) commitFor(ctx context.Context, t *ticket) (string, error) {
	remote := l.target.Remote + "/" + l.target.Branch
	l.fetch(ctx)
	if l.tip = l.repo.Commit(ctx, l.target.Tracking()); l.tip == "" {
		return "", message.Error("landing.no-branch", l.target.Branch, l.target.Remote)
	}
	// Of a result that was revised after its request had been merged, only the revision is new.
	if earlier := t.Proposal.Work; earlier.From == t.Work.From && earlier.Tip != t.Work.Tip && l.repo.Has(ctx, l.tip, earlier) {
		t.Others = append(t.Others, earlier.Tip)
		if err := examine(ctx, l.repo, t.result, repo.Work{From: earlier.Tip, Tip: t.Work.Tip}, t.source); err != nil {
			return "", err
		}
	}
	if l.repo.Has(ctx, l.tip, t.Work) {
		return "", task.Refuse(task.Conflict, "landing.nothing-new", remote)
	} else if l.repo.IsAncestor(ctx, t.Work.From, l.tip) {
		l.tip = t.Work.From // the very tree that its check saw
	}
	made, err := l.tier(ctx, l.tip, t)
	if err != nil {
		return "", err
	} else if made.commit == "" {
		return "", task.Refusal(task.Conflict, message.New("landing.conflicts", remote, message.Some(made.conflicts)))
	} else if marked := t.markers(ctx); len(marked) > 0 {
		return "", task.Refuse(task.Conflict, "landing.markers", message.Some(marked))
	}
	if accepted, err := l.judge(ctx, []*ticket{t}); err != nil || !accepted {
		return "", err
	}
	return l.repo.Sign(ctx, made.tree, l.tip, t.commitMessage(ctx))
}

// These keep a pull request within what hosts take.
const (
	maxTitle    = 200
	maxText     = 24_000
	maxWarnings = 20
)

// pullRequestText is the report, without what concerns only this machine. The warnings come
// first, where nothing that the agent wrote can hide them.
func (t *ticket) pullRequestText() string {
	var parts []string
	warnings := t.warnings()
	for _, warning := range warnings[:min(len(warnings), maxWarnings)] {
		parts = append(parts, "Warning: "+task.OneLine(warning.Message))
	}
	facts := fmt.Sprintf("Errand ran `%s` (run %d): %s.", t.run.Task, t.Run, t.run.State.Label(t.run.Verdict()))
	if line := t.source.Round.Job.Spec.Check; line != "" {
		facts += " Its check:\n\n    " + strings.ReplaceAll(withoutSecrets(line), "\n", "\n    ")
	}
	parts = append(parts, task.Shorten(withoutSecrets(strings.TrimSpace(cmp.Or(t.source.Words, t.run.Title))), maxText), "---", facts)
	return forge.Inert(strings.Join(parts, "\n\n")) + "\n"
}

// withoutSecrets is for text that was written for this machine, and that the whole world may now read.
func withoutSecrets(text string) string {
	for _, secret := range warn.SecretsIn(text) {
		text = strings.ReplaceAll(text, secret, "***")
	}
	return text
}
