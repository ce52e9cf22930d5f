package landing

import (
	"context"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"slices"

	"errand/core/message"
	"errand/core/runner"
	"errand/core/task"
	"errand/core/workcopy"
	"errand/core/workcopy/git"
)

// rights is the same for results whose checks may reach the same things.
func (e *entry) rights() string {
	spec := runner.Confined(e.source.Round.Job.Spec)
	rights, _ := json.Marshal([]any{spec.Access, task.Value(spec.Network), slices.Sorted(slices.Values(spec.Allow)), spec.Env})
	return string(rights)
}

// trials runs shell lines on stacks of equal rights, each time in a new private copy, so that
// nothing which one leaves behind can make another pass.
type trials struct {
	desk    *Desk
	tickets []*ticket
	round   runner.Round
	setups  []check
	// setUp is true once the copies are known to need their setup.
	setUp bool
	known map[trialKey]*failure
}

type trialKey struct {
	commit string
	check
}

func newTrials(d *Desk, tickets []*ticket) *trials {
	first := tickets[0]
	t := &trials{desk: d, tickets: slices.Clone(tickets), round: first.source.Round, known: map[trialKey]*failure{}}
	// No task's own cache is written to by another's code.
	t.round.Job.Cache = d.Home.Cache(fmt.Sprintf("landing %.8x", sha256.Sum256([]byte(first.Repo+first.rights()))))
	t.round.Job.Folder = first.Repo
	for _, ticket := range tickets {
		spec := &ticket.source.Round.Job.Spec
		for _, setup := range append([]check{{spec.Setup, ticket.source.folder()}}, ticket.Setups...) {
			if setup.Line != "" && !slices.Contains(t.setups, setup) {
				t.setups, t.round.Job.Spec.Setup = append(t.setups, setup), setup.Line
			}
		}
		if task.Value(spec.Timeout) > task.Value(t.round.Job.Spec.Timeout) {
			t.round.Job.Spec.Timeout = spec.Timeout
		}
	}
	return t
}

// check gives the first of the checks that fails on commit, which lies on top of base.
func (t *trials) check(ctx context.Context, base, commit string, checks []check, starting func(check)) (*failure, error) {
	var open []check
	for _, c := range checks {
		if failed, tried := t.known[trialKey{commit, c}]; failed != nil {
			return failed, nil
		} else if !tried {
			open = append(open, c)
		}
	}
	if len(open) == 0 {
		return nil, nil
	}
	trial, failed, err := t.open(ctx, base, commit)
	if err != nil {
		return nil, err
	}
	defer trial.Close()
	for _, c := range open {
		if failed == nil {
			starting(c)
			if failed, err = run(ctx, trial, c, ""); err != nil {
				return nil, err
			}
		}
		if failed != nil && !t.setUp && len(t.setups) > 0 { // that may be all that it lacks
			t.setUp = true
			return t.check(ctx, base, commit, checks, starting)
		}
		if t.known[trialKey{commit, c}] = failed; failed != nil {
			failed.check, failed.setups = c, t.setups
			return failed, nil
		}
	}
	return nil, nil
}

func run(ctx context.Context, trial *runner.Trial, c check, input string) (*failure, error) {
	ended, output, err := trial.Check(ctx, c.Inside, c.Line, input)
	if err != nil || ended.IsZero() {
		return nil, err
	}
	return &failure{check: c, ended: ended, output: output}, nil
}

// open makes a copy of commit that is ready to build, or says how its setup failed on the
// results' code. Setup first runs on the bare base, the user's own code, where it has the network.
func (t *trials) open(ctx context.Context, base, commit string) (*runner.Trial, *failure, error) {
	changes, err := t.tickets[0].repo.Changes(ctx, base, commit)
	if err != nil {
		return nil, nil, err
	}
	if !t.setUp {
		trial, err := t.try(ctx, commit, changes)
		if err != nil || len(t.setups) == 0 || !trial.NeedsSetup() {
			return trial, nil, err
		}
		trial.Close()
		t.setUp = true
	}
	again := false
	for name, change := range changes {
		if change.WasSubmodule() || change.IsSubmodule() {
			base = commit // a submodule is only checked out when the copy is made
		}
		again = again || workcopy.IsLockFile(name)
	}
	t.desk.say(t.tickets, "landing.setting-up")
	trial, err := t.try(ctx, base, changes)
	if err != nil {
		return nil, nil, err
	}
	failed, err := t.runSetups(ctx, trial)
	if err == nil && failed == nil && base != commit {
		if err = trial.Advance(ctx, commit); err == nil && again {
			failed, err = t.runSetups(ctx, trial)
		}
	}
	if err != nil {
		trial.Close()
		return nil, nil, err
	}
	return trial, failed, nil
}

// try makes the copy. The submodules that the changes add are in no checkout of the user's, and their
// addresses are an agent's word, so they are fetched from inside, with no more than the run's rights.
func (t *trials) try(ctx context.Context, commit string, changes map[string]git.Change) (*runner.Trial, error) {
	trial, err := t.desk.Runner.Try(ctx, t.round, commit)
	for name, change := range changes {
		if err == nil && change.IsSubmodule() && !change.WasSubmodule() {
			// Not with --init, as the copy's configuration is read-only. If it fails, the check tells whether that matters.
			_, _, _ = trial.Check(ctx, "", task.JoinWords([]string{"git", "-c", "submodule.active=.", "submodule", "update", "--recursive", "--", name}), "")
		}
	}
	return trial, err
}

func (t *trials) runSetups(ctx context.Context, trial *runner.Trial) (*failure, error) {
	for _, setup := range t.setups {
		ended, output, err := trial.Setup(ctx, setup.Inside, setup.Line)
		if err != nil {
			return nil, err
		} else if !ended.IsZero() {
			return &failure{ended: message.New("landing.setup-failed", setup.Line, ended), output: output}, nil
		}
	}
	return nil, nil
}
