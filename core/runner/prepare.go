package runner

import (
	"context"
	"maps"
	"os"
	"slices"
	"sync/atomic"
	"time"

	"errand/core/host"
	"errand/core/message"
	"errand/core/outcome"
	"errand/core/reach"
	"errand/core/round"
	"errand/core/supervisor"
	"errand/core/task"
	"errand/core/workcopy"
)

// prepare does what must come before a round: the copy or the checkpoint. It is cheap to repeat.
func (r *Runner) prepare(ctx context.Context, due *Round) error {
	id, kind := due.Run.ID, due.Progress.Kind
	switch {
	case due.Copy != nil && due.Copy.State == workcopy.Planned:
		return r.slowly(ctx, due, func(ctx context.Context, say func(message.Phrase)) error { return r.makeCopy(ctx, due, say) })
	case due.Copy == nil && (kind == outcome.KindAgent || kind == outcome.KindAttach) && due.Progress.Rounds == 0 && due.Job.Spec.Workdir != "":
		return r.slowly(ctx, due, func(ctx context.Context, say func(message.Phrase)) error {
			if reach.Folder(due.Job.Folder) != nil {
				return nil //nolint:nilerr // Starting the round names the cause.
			}
			say(message.New("runner.checkpoint"))
			return r.checkpoints(ctx).Before(ctx, id, due.Job.Folder)
		})
	}
	return nil
}

// progressEvery is how soon, and how often, slow work says what it is at.
const progressEvery = time.Second

// slowly runs work within the run's limits, and shows its progress.
func (r *Runner) slowly(ctx context.Context, due *Round, work func(ctx context.Context, say func(message.Phrase)) error) error {
	id := due.Run.ID
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	r.preparing.Store(id, cancel)
	defer r.preparing.Delete(id)
	if _, stop := r.Ledger.Standing(id); stop != "" { // the engine also stops a run at its deadline
		cancel(stopCause(stop))
	}
	if limit := task.Value(due.Job.Spec.Timeout).Std(); limit > 0 {
		defer time.AfterFunc(limit-due.Progress.Try.Elapsed, func() { cancel(stopCause(supervisor.CauseTimeout)) }).Stop()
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
				r.Ledger.Say(id, says)
			}
		case err := <-done:
			if shown != "" {
				r.Ledger.Say(id, message.Phrase{})
			}
			if err != nil && ctx.Err() != nil {
				return context.Cause(ctx)
			}
			return err
		}
	}
}

func (r *Runner) makeCopy(ctx context.Context, due *Round, say func(message.Phrase)) error {
	planned, folder := *due.Copy, due.Job.Folder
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
	options := optionsFor(due)
	options.Progress = say
	if r.Origin != nil {
		var err error
		if options.Origin, err = r.Origin(ctx, due); err != nil {
			return err
		}
	}
	made, err := r.copiesFor(ctx, due).Prepare(ctx, planned, options)
	if r.Untidy(); err != nil {
		return err
	}
	return r.keep(ctx, due, made)
}

// keep stores the copy before anything runs in it.
func (r *Runner) keep(ctx context.Context, due *Round, c workcopy.Copy) error {
	due.Copy = &c
	return r.whenThereIsRoom(ctx, c.Run, func() error { return r.Ledger.SaveCopy(c.Run, c) })
}

func optionsFor(due *Round) workcopy.Options {
	spec := &due.Job.Spec
	var granted []string
	for _, folder := range spec.Granted("path") {
		granted = append(granted, host.ExpandUser(folder))
	}
	return workcopy.Options{
		Granted: granted, Folder: due.Job.Folder, Base: spec.Base, Recurs: spec.Recurs(), HasSetup: spec.Setup != "",
		Confined: spec.IsAgent() && spec.Access != task.Full, Mount: round.Mountable(*spec, due.Job.Settings),
	}
}

// copiesFor adds the task's variables, which may be what a fetch or a filter needs.
func (r *Runner) copiesFor(ctx context.Context, due *Round) workcopy.Store {
	store, env := r.copies(ctx), due.Job.Spec.Env
	for _, name := range slices.Sorted(maps.Keys(env)) {
		if name != "HOME" && name != "XDG_CONFIG_HOME" { // the identity and the filters are the user's
			store.Env = host.Setenv(store.Env, name+"="+env[name])
		}
	}
	return store
}

// process builds the process of a round that has certainly not started. It is not cut short,
// because its error would become the round's result.
func (r *Runner) process(ctx context.Context, due *Round, dir string) (_ supervisor.Spec, _ []string, err error) {
	ctx = context.WithoutCancel(ctx)
	env, _ := r.Ledger.Env(ctx)
	job := due.Job
	job.Given.After = r.withBranches(job.Given.After)
	switch {
	case due.Copy != nil:
		err = r.enterCopy(ctx, due, &job)
	case job.Spec.Workdir == "":
		err = os.MkdirAll(job.Folder, 0o700)
	default:
		err = reach.Folder(job.Folder)
	}
	if err != nil {
		return supervisor.Spec{}, nil, err
	}
	if job.Spec.IsAgent() {
		if job.Replies, err = r.Ledger.Replies(due.Run.ID); err != nil {
			return supervisor.Spec{}, nil, err
		}
		job.Given.Past = r.recall(job.Given.Past)
		r.caches.RLock()
		defer r.caches.RUnlock()
		_ = os.Chtimes(job.Cache, time.Now(), time.Now()) // Trim goes by this; a first round has yet to make it
	}
	spec, env, err := round.Prepare(job, due.Progress, dir, env)
	spec.Recorded, spec.NotBefore = due.Boot != "", due.Run.StartedAt
	return spec, env, err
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
func (r *Runner) enterCopy(ctx context.Context, due *Round, job *round.Job) (err error) {
	store := r.copiesFor(ctx, due)
	if due.Copy.State == "" { // the run began under database format 1
		converted, err := store.Convert(ctx, *due.Copy, optionsFor(due))
		if err == nil {
			err = r.keep(ctx, due, converted)
		}
		if err != nil {
			return err
		}
	}
	if due.Progress.Kind == outcome.KindSetup {
		if err := store.BeforeSetup(ctx, due.Copy); err != nil {
			return err
		}
	}
	if moved := due.Copy.SearchPaths(store.Env); len(moved) > 0 {
		own := map[string]string{}
		maps.Copy(own, job.Spec.Env)
		maps.Copy(own, moved)
		job.Spec.Env = own
	}
	job.Folder = due.Copy.Folder()
	job.OwnCode = due.Copy.OwnCode && due.Progress.Rounds == 0 && due.Progress.Kind != outcome.KindAgent && due.Progress.Kind != outcome.KindAttach
	job.Place, err = store.Place(due.Copy)
	return err
}
