package round

import (
	"errand/core/host"
	"errand/core/task"
)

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
