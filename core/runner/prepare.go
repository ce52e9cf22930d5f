package runner

import (
	"context"
	"maps"
	"os"
	"slices"
	"sync/atomic"
	"time"

	"errand/core/goal"
	"errand/core/host"
	"errand/core/message"
	"errand/core/outcome"
	"errand/core/reach"
	"errand/core/supervisor"
	"errand/core/task"
	"errand/core/workcopy"
)

// prepare does what must come before a round: the copy or the checkpoint. It is cheap to repeat.
func (r *Runner) prepare(ctx context.Context, round *Round) error {
	id, kind := round.Run.ID, round.Progress.Kind
	switch {
	case round.Copy != nil && round.Copy.State == workcopy.Planned:
		return r.slowly(ctx, round, func(ctx context.Context, say func(message.Phrase)) error { return r.makeCopy(ctx, round, say) })
	case round.Copy == nil && kind == outcome.KindAgent && round.Progress.Rounds == 0 && round.Job.Spec.Workdir != "":
		return r.slowly(ctx, round, func(ctx context.Context, say func(message.Phrase)) error {
			if reach.Folder(round.Job.Folder) != nil {
				return nil //nolint:nilerr // Starting the round names the cause.
			}
			say(message.New("runner.checkpoint"))
			return r.checkpoints(ctx).Before(ctx, id, round.Job.Folder)
		})
	}
	return nil
}

// progressEvery is how soon, and how often, slow work says what it is at.
const progressEvery = time.Second

// slowly runs work within the run's limits, and shows its progress.
func (r *Runner) slowly(ctx context.Context, round *Round, work func(ctx context.Context, say func(message.Phrase)) error) error {
	id := round.Run.ID
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	r.preparing.Store(id, cancel)
	defer r.preparing.Delete(id)
	if _, stop := r.Ledger.Standing(id); stop != "" { // the engine also stops a run at its deadline
		cancel(stopCause(stop))
	}
	if limit := task.Value(round.Job.Spec.Timeout).Std(); limit > 0 {
		defer time.AfterFunc(limit-round.Progress.Try.Elapsed, func() { cancel(stopCause(supervisor.CauseTimeout)) }).Stop()
	}
	var latest atomic.Value
	latest.Store(message.New("runner.preparing"))
	done := make(chan error, 1)
	go func() {
		done <- r.whenThereIsRoom(ctx, id, func() error { return work(ctx, func(sentence message.Phrase) { latest.Store(sentence) }) })
	}()
	ticks := time.NewTicker(progressEvery)
	defer ticks.Stop()
	for shown := ""; ; {
		select {
		case <-ticks.C:
			if says := latest.Load().(message.Phrase); says.String() != shown {
				shown = says.String()
				r.say(id, says)
			}
		case err := <-done:
			if shown != "" {
				r.say(id, message.Phrase{})
			}
			if err != nil && ctx.Err() != nil {
				return context.Cause(ctx)
			}
			return err
		}
	}
}

func (r *Runner) makeCopy(ctx context.Context, round *Round, say func(message.Phrase)) error {
	planned, folder := *round.Copy, round.Job.Folder
	if planned.Earlier != nil {
		// The run that is answered may have been stopped between rounds, and closed since.
		earlier, err := r.Ended(ctx, planned.Earlier.Run)
		if err != nil {
			return err
		} else if earlier != nil {
			planned.Earlier = earlier
		}
		if planned.Earlier.Repo != "" {
			folder = planned.Earlier.Repo
		}
	}
	if err := reach.Folder(folder); err != nil {
		return err
	}
	options := optionsFor(round)
	options.Progress = say
	made, err := r.copiesFor(ctx, round).Prepare(ctx, planned, options)
	if r.Untidy(); err != nil {
		return err
	}
	return r.keep(ctx, round, made)
}

// keep stores the copy before anything runs in it.
func (r *Runner) keep(ctx context.Context, round *Round, c workcopy.Copy) error {
	round.Copy = &c
	return r.whenThereIsRoom(ctx, c.Run, func() error { return r.Ledger.SaveCopy(c.Run, c) })
}

func optionsFor(round *Round) workcopy.Options {
	spec := &round.Job.Spec
	var granted []string
	for _, folder := range spec.Granted("path") {
		granted = append(granted, host.ExpandUser(folder))
	}
	return workcopy.Options{
		Granted: granted, Folder: round.Job.Folder, Base: spec.Base, Recurs: spec.Recurs(), HasSetup: spec.Setup != "",
		Confined: spec.IsAgent() && spec.Access != task.Full, Mount: goal.Mountable(*spec, round.Job.Settings),
	}
}

// copiesFor adds the task's variables, which may be what a fetch or a filter needs.
func (r *Runner) copiesFor(ctx context.Context, round *Round) workcopy.Store {
	store, env := r.copies(ctx), round.Job.Spec.Env
	for _, name := range slices.Sorted(maps.Keys(env)) {
		if name != "HOME" && name != "XDG_CONFIG_HOME" { // the identity and the filters are the user's
			store.Env = host.Setenv(store.Env, name+"="+env[name])
		}
	}
	return store
}

// process builds the process of a round that has certainly not started. It is not cut short,
// because its error would become the round's result.
func (r *Runner) process(ctx context.Context, round *Round, dir string) (_ supervisor.Spec, _ []string, err error) {
	ctx = context.WithoutCancel(ctx)
	env, _ := r.Ledger.Env(ctx)
	job := round.Job
	job.Given.After = r.withBranches(job.Given.After)
	switch {
	case round.Copy != nil:
		err = r.enterCopy(ctx, round, &job)
	case job.Spec.Workdir == "":
		err = os.MkdirAll(job.Folder, 0o700)
	default:
		err = reach.Folder(job.Folder)
	}
	if err != nil {
		return supervisor.Spec{}, nil, err
	}
	if job.Spec.IsAgent() {
		r.caches.RLock()
		defer r.caches.RUnlock()
		_ = os.Chtimes(job.Cache, time.Now(), time.Now()) // Trim goes by this; a first round has yet to make it
	}
	return goal.Prepare(job, round.Progress, dir, env)
}

// withBranches names the branches of earlier runs that had a worktree of database format 1.
func (r *Runner) withBranches(after []outcome.Earlier) []outcome.Earlier {
	after = slices.Clone(after)
	for i, earlier := range after {
		if earlier.Run == 0 {
			continue
		}
		if c, _ := r.Ledger.Copy(earlier.Run); c != nil { // it may have been pruned
			after[i].OnBranch(c.ResultOnDisk())
		}
	}
	return after
}

// enterCopy points a job at its copy.
func (r *Runner) enterCopy(ctx context.Context, round *Round, job *goal.Job) (err error) {
	store := r.copiesFor(ctx, round)
	if round.Copy.State == "" { // the run began under database format 1
		converted, err := store.Convert(ctx, *round.Copy, optionsFor(round))
		if err == nil {
			err = r.keep(ctx, round, converted)
		}
		if err != nil {
			return err
		}
	}
	if round.Progress.Kind == outcome.KindSetup {
		if err := store.BeforeSetup(ctx, round.Copy); err != nil {
			return err
		}
	}
	if moved := round.Copy.SearchPaths(store.Env); len(moved) > 0 {
		own := map[string]string{}
		maps.Copy(own, job.Spec.Env)
		maps.Copy(own, moved)
		job.Spec.Env = own
	}
	job.Folder = round.Copy.Folder()
	job.OwnCode = round.Copy.OwnCode && round.Progress.Rounds == 0 && round.Progress.Kind != outcome.KindAgent
	job.Place, err = store.Place(round.Copy)
	return err
}
