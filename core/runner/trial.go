package runner

import (
	"cmp"
	"context"
	"log/slog"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"time"

	"errand/core/agent/builtin"
	"errand/core/message"
	"errand/core/outcome"
	"errand/core/sandbox"
	"errand/core/supervisor"
	"errand/core/task"
	"errand/core/workcopy"
)

// trialLimit ends a line whose task has no timeout.
const trialLimit = task.Duration(time.Hour)

// Confined gives the rights with which a task's lines run in a trial, where others' code lies
// beside its own. One that had all the user's rights keeps the network, and no more.
func Confined(spec task.Spec) task.Spec {
	if !spec.IsAgent() || spec.Access == task.Full {
		spec.Network, spec.Agent, spec.CLI, spec.Fallback = new(true), builtin.Names()[0], nil, ""
		spec.Allow = append(slices.Clip(spec.Allow), task.AllowUnconfined) // for a system with no sandbox at all
	}
	spec.Command, spec.Shell, spec.Access = nil, false, task.Workspace
	return spec
}

// Trial is a private copy of one commit, in which shell lines run confined. Nothing of it is kept.
type Trial struct {
	runner *Runner
	round  Round
}

// Try makes a trial of a commit, with the rights of like.
func (r *Runner) Try(ctx context.Context, like Round, commit string) (*Trial, error) {
	job := like.Job
	job.Spec, job.Given, job.Deadline = Confined(job.Spec), outcome.Given{}, 0
	job.Spec.Timeout = new(cmp.Or(task.Value(job.Spec.Timeout), trialLimit))
	t := &Trial{runner: r, round: Round{Job: job}}
	options := optionsFor(&t.round)
	options.Base = commit
	planned := workcopy.PlanTrial(r.Home)
	// By this folder the next start finds a trial that was cut off.
	if err := os.MkdirAll(r.Home.Path("trials", planned.Name), 0o700); err != nil {
		return nil, err
	}
	made, err := r.copiesFor(ctx, &t.round).Prepare(ctx, planned, options)
	if t.round.Copy = &made; err != nil {
		t.Close()
	}
	return t, err
}

// NeedsSetup is true if what came along from the checkout will not do for this commit.
func (t *Trial) NeedsSetup() bool { return t.round.Copy.OtherLocks || len(t.round.Copy.Unmoved) > 0 }

// Advance checks another commit out, after the setup of the user's own code.
func (t *Trial) Advance(ctx context.Context, commit string) error {
	return t.runner.copiesFor(ctx, &t.round).Advance(ctx, t.round.Copy, commit)
}

// Setenv adds variables for the lines that follow.
func (t *Trial) Setenv(values map[string]string) {
	env := map[string]string{}
	maps.Copy(env, t.round.Job.Spec.Env)
	maps.Copy(env, values)
	t.round.Job.Spec.Env = env
}

// Setup runs a line that may install things, for as long as the copy holds only the user's own code.
// Like Check, it says how the line ended if that was badly.
func (t *Trial) Setup(ctx context.Context, inside, line string) (ended message.Phrase, output string, err error) {
	t.round.Job.Spec.Setup = line
	return t.run(ctx, outcome.KindSetup, inside, "")
}

// Check runs a line in a folder of the repository. It fails if the line cannot be started at all.
func (t *Trial) Check(ctx context.Context, inside, line, input string) (ended message.Phrase, output string, err error) {
	t.round.Job.Spec.Check, t.round.Copy.OwnCode = line, false // the line itself may check a result out
	return t.run(ctx, outcome.KindCheck, inside, input)
}

func (t *Trial) run(ctx context.Context, kind, inside, input string) (ended message.Phrase, output string, err error) {
	t.round.Number++
	t.round.Copy.Inside, t.round.Progress.Kind = filepath.FromSlash(inside), kind
	if _, err := os.Lstat(filepath.Join(t.round.Copy.Path, t.round.Copy.Inside)); err != nil {
		return message.New("runner.folder-gone", inside), "", nil
	}
	dir := filepath.Join(t.rounds(), strconv.Itoa(t.round.Number))
	result, err := t.runner.Launcher.Run(ctx, dir, func() (supervisor.Spec, []string, error) {
		spec, env, err := t.runner.process(ctx, &t.round, dir)
		spec.Stdin = input
		return spec, env, err
	})
	switch {
	case err != nil:
		return ended, "", err
	case result.Cause == supervisor.CauseSpawn, result.Cause == supervisor.CauseInterrupted:
		return ended, "", task.Refusal(task.Conflict, result.Says())
	case resultOf(result).ExitedWell():
		return ended, "", nil
	}
	return resultOf(result).HowItEnded(), result.Tail, nil
}

// LastMessage is that of the latest commit made in the trial.
func (t *Trial) LastMessage() string { return t.round.Copy.LastMessage() }

func (t *Trial) rounds() string { return t.runner.Home.Path("trials", t.round.Copy.Name) }

// Close ends whatever still runs in the trial, and removes it.
func (t *Trial) Close() {
	t.runner.dropTrial(t.round.Copy.Name)
	sandbox.Sweep(t.round.Job.Cache)
}

// DropTrials ends and removes the trials of an earlier start of the app.
func (r *Runner) DropTrials() {
	folders, _ := os.ReadDir(r.Home.Path("trials")) // mostly there are none
	for _, folder := range folders {
		r.dropTrial(folder.Name())
	}
}

func (r *Runner) dropTrial(name string) {
	folder := r.Home.Path("trials", name)
	r.endRounds(folder)
	if err := (workcopy.Store{Home: r.Home}).DropTrial(name); err != nil {
		slog.Warn("cannot remove a trial's copy", "cause", err)
		return
	}
	_ = os.RemoveAll(folder) // the next start tries again
	r.Untidy()
}

// endRounds returns once nothing runs for the rounds in a folder.
func (r *Runner) endRounds(folder string) {
	rounds, _ := os.ReadDir(folder) // it may have had none
	for _, round := range rounds {
		dir := filepath.Join(folder, round.Name())
		if supervisor.Stop(dir, string(task.ReasonUser)) == nil {
			_, _ = r.Launcher.Run(context.Background(), dir, func() (supervisor.Spec, []string, error) { return supervisor.Spec{}, nil, context.Canceled })
		}
		supervisor.Forget(dir)
	}
}
