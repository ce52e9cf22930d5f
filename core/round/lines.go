package round

import (
	"errand/core/agent"
	"errand/core/host"
	"errand/core/task"
)

// check prepares the check. An agent may have edited what that runs, so it gets no more
// access than the agent had.
func (r *builder) check() error { return r.shellLine("check", r.job.Spec.Check, false) }

// setup prepares the line that gets a copy ready. On the user's own code it may install things.
func (r *builder) setup() error { return r.shellLine("setup", r.job.Spec.Setup, r.job.OwnCode) }

func (r *builder) shellLine(what, line string, installs bool) error {
	argv := host.ShellCommand(line)
	if r.job.Spec.IsAgent() {
		r.setEnv(agent.RunMark, "1")
	}
	if !r.job.Spec.IsAgent() || r.job.Spec.Access == task.Full {
		return r.start(nil, argv)
	}
	if err := r.openSandbox(installs); err != nil {
		return err
	}
	return r.confine(watchConfig{Confined: what, Lacked: r.box.Lacked(line)}, argv)
}

// gate prepares the only-if line, which may judge the run's item.
func (r *builder) gate() error {
	r.spec.Stdin = r.itemLine()
	return r.usersLine(r.job.Spec.OnlyIf, "only-if line", watchConfig{Gate: true})
}

// poll prepares the each line. Its output reaches the engine through the watcher, so its log can be short.
func (r *builder) poll() error {
	r.spec.LogLimit = 1 << 20
	return r.usersLine(r.job.Spec.Each, "each line", watchConfig{Poll: true})
}

// itemLine is the run's item as a program reads it, or "".
func (r *builder) itemLine() string {
	if r.job.Given.Item == "" {
		return ""
	}
	return r.job.Given.Item + "\n"
}

// usersLine prepares a line that has the user's rights, unless it runs code that an agent may have written.
func (r *builder) usersLine(line, what string, watch watchConfig) error {
	spec := r.job.Spec
	argv := host.ShellCommand(line)
	r.spec.Watch = encode(watch)
	if !spec.IsAgent() || spec.Access == task.Full {
		return r.start(nil, argv)
	}
	if err := r.openSandbox(false); err != nil {
		return err
	}
	folders := r.box.Writable()
	if r.job.OwnCode {
		folders = r.box.Paths
	}
	if runs, scripts := r.box.OwnCode(line, folders); runs {
		watch.Confined, watch.Lacked = what, r.box.Lacked(paragraphs(append(scripts, line)...))
		return r.confine(watch, argv)
	}
	if runs, _ := r.box.OwnCode(line, []string{r.box.Root}); !runs {
		r.view = nil // in which ssh and docker misbehave
	}
	if !r.job.OwnCode && r.box.Level == task.Workspace {
		r.env = r.box.OuterEnv()
	}
	return r.start(nil, argv)
}
