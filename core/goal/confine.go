package goal

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"errand/core/agent"
	"errand/core/host"
	"errand/core/task"
)

// check prepares the check. An agent may have edited what that runs, so it gets no more
// access than the agent had.
func (r *round) check() error { return r.confined("check", r.job.Spec.Check, false) }

// setup prepares the line that gets a copy ready. On the user's own code it may install things.
func (r *round) setup() error { return r.confined("setup", r.job.Spec.Setup, r.job.OwnCode) }

// confined runs a shell line with the agent's access, if the task has an agent.
func (r *round) confined(what, line string, installs bool) error {
	argv := host.ShellCommand(line)
	if !r.job.Spec.IsAgent() {
		return r.start(nil, argv)
	}
	r.setEnv(agent.RunMark, "1")
	if r.job.Spec.Access == task.Full {
		return r.start(nil, argv)
	}
	if installs {
		if err := os.RemoveAll(r.job.Cache); err != nil {
			return err
		}
	}
	p, err := r.policy()
	if err != nil {
		return err
	}
	if installs {
		p.Network = true
		if len(p.Commands) == 0 {
			p.Frozen = slices.DeleteFunc(p.Frozen, func(path string) bool { return path == filepath.Join(p.Root, ".git", "config") })
		}
	}
	confine, lack := p.Confine(context.Background(), r.view, r.env)
	if lack != nil {
		r.spec.Watch = encode(watchConfig{Notes: []string{fmt.Sprintf("The %s ran unconfined, because %s; to confine it, %s.", what, lack.Cause, lack.Fix)}})
		return r.start(nil, argv)
	}
	r.useCache(p, true)
	return r.start(confine, argv)
}
