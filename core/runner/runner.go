// Package runner does a run's slow work, away from the engine's lock: it gets the folder
// ready, sees each round to its end, and collects what the run changed.
package runner

import (
	"context"
	"errors"
	"log/slog"
	"slices"
	"sync"
	"time"

	"errand/core/host"
	"errand/core/message"
	"errand/core/ops"
	"errand/core/outcome"
	"errand/core/round"
	"errand/core/sandbox"
	"errand/core/supervisor"
	"errand/core/task"
	"errand/core/workcopy"
	"errand/core/workcopy/checkpoint"
)

// Ledger is what the runner needs of the engine.
type Ledger interface {
	// Env is the jobs' environment, unless ctx ends before that is known.
	Env(ctx context.Context) (env []string, ok bool)
	// Standing says whether a run has yet to end, and why it has been asked to stop.
	Standing(run int64) (live bool, stop task.Reason)
	// HasStarted is true while a task has a run that is under way or between rounds.
	HasStarted(task string) bool
	// Copy gives nil for a run that has none, or is gone.
	Copy(run int64) (*workcopy.Copy, error)
	SaveCopy(run int64, c workcopy.Copy) error
	// Replies are what the user has written to a run.
	Replies(run int64) ([]task.Reply, error)
	// Say gives a running run its message.
	Say(run int64, says message.Phrase)
}

// Runner works for one home.
type Runner struct {
	Home     host.Home
	Launcher *supervisor.Launcher
	Ledger   Ledger
	Now      func() time.Time
	// Untidy is called when there is something for Sweep to do.
	Untidy func()
	// Origin says what the results under review mean for a run's copy. It may be nil.
	Origin func(context.Context, *Round) (workcopy.Origin, error)
	// JustWoke says whether the machine has yet to find its network after sleep. It may be nil.
	JustWoke func() bool
	// Fate says what has become of a run's result.
	Fate func(run int64) (*ops.Fate, error)

	terminals sync.Map     // by task: the channel of a caller that waits to attach
	preparing sync.Map     // by run: what calls its preparation off
	caches    sync.RWMutex // held for writing while a cache is taken away
}

// Round is a run as it stands when one of its rounds is due.
type Round struct {
	Job      round.Job
	Run      task.Run
	Number   int
	Progress outcome.Progress
	Copy     *workcopy.Copy // nil for a run in the folder itself
	Boot     string         // see supervisor.Spec.Recorded
}

// Outcome is the same run after that round.
type Outcome struct {
	Round
	Result supervisor.Result
	Step   outcome.Step
	Taken  map[int64]task.Time // when the agent took each of the user's replies, by id
}

// Play sees a round to its end, whether it has yet to start, is running or is over. It fails
// only if ctx ends, and can then be called again for the same round.
func (r *Runner) Play(ctx context.Context, due Round) (Outcome, error) {
	o := Outcome{Round: due}
	began := time.Now()
	dir := r.Home.Round(o.Run.ID, o.Number)
	err := r.whenThereIsRoom(ctx, o.Run.ID, func() error { return supervisor.Recall(dir, o.Boot) })
	if err == nil {
		err = r.prepare(ctx, &o.Round)
	}
	o.Progress.Try.Elapsed += time.Since(began).Truncate(time.Millisecond)
	if err == nil && o.Progress.Kind == outcome.KindAttach {
		o.Result, err = r.attend(ctx, &o.Round, dir)
	} else if err == nil {
		o.Result, err = r.Launcher.Run(ctx, dir, func() (supervisor.Spec, []string, error) { return r.process(ctx, &o.Round, dir) })
	}
	if err == nil && o.Progress.Kind == outcome.KindSetup {
		err = r.whenThereIsRoom(ctx, o.Run.ID, func() error { return r.copiesFor(ctx, &o.Round).AfterSetup(ctx, o.Copy) })
	}
	if ctx.Err() != nil {
		return o, ctx.Err()
	}
	now := task.At(r.Now())
	o.decide(err, r.noteReplies(&o), o.Progress.Kind == outcome.KindAgent && r.JustWoke != nil && r.JustWoke(), now)
	if !o.Step.State.Live() && (o.Copy != nil || o.Run.Agent != "") {
		sandbox.Sweep(o.Job.Cache)
		if o.Copy != nil {
			ending := *o.Copy
			ending.Idle = o.Run.Rounds == 0
			o.Copy = &ending
		}
		if o.Copy, err = r.collect(ctx, r.copiesFor(ctx, &o.Round), o.Run.ID, o.Copy); err != nil {
			return o, err
		}
	}
	if o.Copy != nil {
		outcome.AddCopy(&o.Step, &o.Progress, o.Copy.Notes, o.Copy.Loss(), now)
	}
	return o, nil
}

// noteReplies finds those that were taken in the round, and says whether any still waits.
func (r *Runner) noteReplies(o *Outcome) (unheard bool) {
	if !o.Job.Spec.IsAgent() {
		return false
	}
	o.Taken = round.Taken(r.Home.Round(o.Run.ID, o.Number))
	replies, _ := r.Ledger.Replies(o.Run.ID) // one that is missed here is followed up when the run ends
	return slices.ContainsFunc(replies, func(reply task.Reply) bool { return reply.Waits() && o.Taken[reply.ID] == 0 })
}

// decide takes the step that follows the round, or the error that came in its place.
func (o *Outcome) decide(err error, unheard, justWoke bool, now task.Time) {
	terms := outcome.Terms{Spec: o.Job.Spec, Given: o.Job.Given, Settings: o.Job.Settings, Zone: o.Job.Zone, Unheard: unheard, JustWoke: justWoke}
	if o.Copy != nil {
		terms.Unmoved, terms.OwnCode = o.Copy.Lacks(o.Result.Tail), o.Copy.OwnCode
	}
	if cause, cutShort := errors.AsType[stopCause](err); cutShort {
		o.Step = outcome.Unprepared(terms, &o.Run, &o.Progress, string(cause), nil)
	} else if err != nil {
		o.Step = outcome.Unprepared(terms, &o.Run, &o.Progress, "", err)
	} else {
		o.Step = outcome.Next(terms, &o.Run, &o.Progress, resultOf(o.Result), now)
	}
}

func resultOf(r supervisor.Result) outcome.Result {
	return outcome.Result{Cause: r.Cause, Error: r.Says(), ExitCode: r.ExitCode, Signal: r.Signal, Elapsed: r.Elapsed, Tail: r.Tail, Watch: r.Watch}
}

// Stop asks a run's round, or its preparation, to end. It returns at once.
func (r *Runner) Stop(run int64, number int, cause task.Reason) {
	if cancel, ok := r.preparing.Load(run); ok {
		cancel.(context.CancelCauseFunc)(stopCause(cause))
	}
	if err := supervisor.Stop(r.Home.Round(run, number), string(cause)); err != nil {
		slog.Error("cannot ask a run to stop", "run", run, "cause", err)
	}
}

// stopCause is why preparation was called off, as a supervisor would name it.
type stopCause string

func (c stopCause) Error() string { return "called off: " + string(c) }

func (r *Runner) copies(ctx context.Context) workcopy.Store {
	env, _ := r.Ledger.Env(ctx) // if ctx has ended, so does whatever would use it
	return workcopy.Store{Home: r.Home, Env: env}
}

func (r *Runner) checkpoints(ctx context.Context) checkpoint.Store {
	return checkpoint.Store{Home: r.Home, Env: r.copies(ctx).Env}
}

// roomPause lies between two tries on a full disk.
const roomPause = 3 * time.Second

// whenThereIsRoom tries until the disk is not what fails.
func (r *Runner) whenThereIsRoom(ctx context.Context, run int64, try func() error) error {
	for {
		err := try()
		if !supervisor.IsDiskFull(err) {
			return err
		}
		r.Ledger.Say(run, message.New("runner.disk-full"))
		select {
		case <-ctx.Done():
			return context.Cause(ctx)
		case <-time.After(roomPause):
		}
	}
}
