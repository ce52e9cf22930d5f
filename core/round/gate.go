package round

import (
	"errand/core/host"
	"errand/core/task"
)

// gate prepares the only-if line. It has the user's rights, unless it runs code that an agent may have written.
func (r *builder) gate() error {
	spec := r.job.Spec
	argv := host.ShellCommand(spec.OnlyIf)
	r.spec.Watch = encode(watchConfig{Gate: true})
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
	if runs, scripts := r.box.OwnCode(spec.OnlyIf, folders); runs {
		return r.confine(watchConfig{Gate: true, Confined: "only-if line", Lacked: r.box.Lacked(paragraphs(append(scripts, spec.OnlyIf)...))}, argv)
	}
	if runs, _ := r.box.OwnCode(spec.OnlyIf, []string{r.box.Root}); !runs {
		r.view = nil // in which ssh and docker misbehave
	}
	if !r.job.OwnCode && r.box.Level == task.Workspace {
		r.env = r.box.OuterEnv()
	}
	return r.start(nil, argv)
}
