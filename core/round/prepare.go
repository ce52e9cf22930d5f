package round

import (
	"cmp"
	"maps"
	"path/filepath"
	"slices"
	"time"

	"errand/core/host"
	"errand/core/outcome"
	"errand/core/sandbox"
	"errand/core/supervisor"
	"errand/core/task"
)

// Prepare builds the process of the next round, and its environment from the login
// environment env. Its error is fit for users.
func Prepare(job Job, p outcome.Progress, roundDir string, env []string) (supervisor.Spec, []string, error) {
	r := &builder{job: job, p: p, dir: roundDir, env: slices.Clone(env), view: job.Place.View}
	for _, name := range slices.Sorted(maps.Keys(job.Spec.Env)) {
		r.setEnv(name, job.Spec.Env[name])
	}
	r.spec = supervisor.Spec{Dir: r.view.Real(job.Folder), Deadline: job.Deadline, LogLimit: int64(job.Settings.LogLimitMB) << 20}
	if limit := task.Value(job.Spec.Timeout).Std(); limit > 0 {
		r.spec.Timeout = max(limit-p.Try.Elapsed, time.Millisecond)
	}
	var err error
	switch p.Kind {
	case outcome.KindGate:
		err = r.gate()
	case outcome.KindPoll:
		err = r.poll()
	case outcome.KindCommand:
		err = r.command()
	case outcome.KindSetup:
		err = r.setup()
	case outcome.KindCheck:
		err = r.check()
	default:
		r.job.Spec.Prompt = withItem(job.Spec.Prompt, &job.Given)
		err = r.agent()
	}
	return r.spec, r.env, err
}

// builder is one call of Prepare.
type builder struct {
	job  Job
	p    outcome.Progress
	dir  string
	env  []string
	view sandbox.View     // that the round's process starts in
	box  *sandbox.Sandbox // once it is known to need one
	spec supervisor.Spec
}

func (r *builder) command() error {
	r.spec.Stdin, r.spec.KeepChildren = cmp.Or(r.itemLine(), r.p.Gate), task.Value(r.job.Spec.KeepChildren)
	if r.job.Spec.Shell {
		return r.start(nil, host.ShellCommand(r.job.Spec.CommandLine()))
	}
	return r.start(nil, r.job.Spec.Command)
}

// start has the round run argv inside its view, and there behind confine.
func (r *builder) start(confine, argv []string) error {
	program, err := host.LookPath(argv[0], r.spec.Dir, r.env)
	if err != nil {
		return err
	}
	if rel, err := filepath.Rel(r.spec.Dir, program); len(r.view) > 0 && err == nil && filepath.IsLocal(rel) {
		program = filepath.Join(r.job.Folder, rel)
	}
	enter, err := r.view.Enter(r.job.Folder, r.safeEnv())
	r.spec.Argv = slices.Concat(enter, confine, []string{program}, argv[1:])
	return err
}

// safeEnv is where to look for a program that runs outside the sandbox.
func (r *builder) safeEnv() []string {
	if r.box == nil {
		return r.env
	}
	return r.box.OuterEnv()
}

func (r *builder) setEnv(name, value string) { r.env = host.Setenv(r.env, name+"="+value) }
