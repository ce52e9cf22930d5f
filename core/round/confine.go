package round

import (
	"context"
	"path/filepath"
	"slices"
	"strings"

	"errand/core/agent"
	"errand/core/agent/builtin"
	"errand/core/message"
	"errand/core/sandbox"
	"errand/core/settings"
	"errand/core/task"
)

func (r *builder) openSandbox(installs bool) (err error) {
	job := r.job
	run := filepath.Dir(r.dir)
	if job.Place.Root != "" { // a reply that goes on in the same copy keeps what its setup made
		run = r.view.Real(job.Place.Root)
	}
	r.box, err = sandbox.New(sandbox.Grounds{
		Spec: job.Spec, Folder: job.Folder, Cache: job.Cache, Home: job.Home, Protected: job.Protected, Place: job.Place, Agents: builtin.Files(),
		Run: run, Mountable: Mountable(job.Spec, job.Settings), Installs: installs,
	}, r.env)
	return err
}

// confine runs argv in Errand's own sandbox. Where there is none, that takes the user's grant.
func (r *builder) confine(watch watchConfig, argv []string) error {
	ctx := context.Background()
	if lack := sandbox.Available(ctx, r.safeEnv()); lack != nil {
		if !r.job.OwnCode && needsGrant(r.job.Spec, r.job.Settings) {
			return message.Error("agent.line-needs-grant", lineName(watch.Confined), lack.Cause, lack.Fix, task.AllowUnconfined)
		}
		note := message.New("agent.line-unconfined", lineName(watch.Confined), lack.Cause, lack.Fix)
		r.spec.Watch = encode(watchConfig{Gate: watch.Gate, Poll: watch.Poll, Notes: task.Notes{note}})
		return r.start(nil, argv)
	}
	if err := r.box.AddCaches(ctx); err != nil {
		return err
	}
	confine := r.box.Confine(ctx)
	watch.Access, watch.Traces = r.box.Policy, r.box.Traces
	r.env, r.view, r.spec.Watch = r.box.InnerEnv(), r.box.View, encode(watch)
	r.setEnv(agent.RunMark, "1")
	return r.start(confine, argv)
}

// needsGrant is false if the user has given it, or if the agent itself has all their rights.
func needsGrant(spec task.Spec, s *settings.Settings) bool {
	profile, err := s.Profile(spec)
	return spec.IsAgent() && spec.Access != task.Full && (err != nil || profile.Confined()) && !slices.Contains(spec.Allow, task.AllowUnconfined)
}

// lineName words what watchConfig.Confined names.
func lineName(what string) message.Phrase {
	return message.New("agent.name-" + strings.ReplaceAll(what, " ", "-"))
}

// Warnings says, of a resolved definition, which of its shell lines will not run on this machine.
func Warnings(spec task.Spec, s *settings.Settings, folder string, env []string) []message.Phrase {
	what := "check"
	if spec.Check == "" {
		switch {
		case spec.Access == task.ReadOnly || task.Value(spec.Worktree):
			return nil
		case sandbox.RunsCodeOf(spec.OnlyIf, folder, env):
			what = "only-if line"
		case sandbox.RunsCodeOf(spec.Each, folder, env):
			what = "each line"
		default:
			return nil
		}
	}
	if !needsGrant(spec, s) {
		return nil
	}
	if lack := sandbox.Available(context.Background(), env); lack != nil {
		return []message.Phrase{message.New("agent.line-needs-grant", lineName(what), lack.Cause, lack.Fix, task.AllowUnconfined)}
	}
	return nil
}
