package runner

import (
	"context"
	"os"
	"path/filepath"
	"slices"
	"time"

	"errand/core/outcome"
	"errand/core/round"
	"errand/core/supervisor"
	"errand/core/task"
)

// pollLimit ends an each line. The task's timeout is for the work on one item.
const pollLimit = task.Duration(5 * time.Minute)

// Poll sees an each line to its end, whether it has yet to start, is running or is over. Its
// result stays on the disk until DropPoll. It fails only if ctx ends.
func (r *Runner) Poll(ctx context.Context, id string, job round.Job) (outcome.Polled, error) {
	// It runs in the folder itself, where an agent that is given private copies has written nothing.
	job.Spec.Timeout, job.OwnCode = new(pollLimit), task.Value(job.Spec.Worktree)
	if _, ok := r.Ledger.Env(ctx); !ok {
		return outcome.Polled{}, ctx.Err()
	}
	due, dir := Round{Job: job, Progress: outcome.Progress{Kind: outcome.KindPoll}}, r.pollRound(id)
	result, err := r.Launcher.Run(ctx, dir, func() (supervisor.Spec, []string, error) { return r.process(ctx, &due, dir) })
	return outcome.AfterPoll(resultOf(result)), err
}

func (r *Runner) pollRound(id string) string { return r.Home.Path("polls", id, "1") }

// StopPoll asks a poll to end, and returns at once.
func (r *Runner) StopPoll(id string) {
	_ = supervisor.Stop(r.pollRound(id), string(task.ReasonUser)) // else its time limit ends it
}

// DropPoll ends a poll if it still runs, and removes its files.
func (r *Runner) DropPoll(id string) {
	folder := filepath.Dir(r.pollRound(id))
	r.endRounds(folder)
	_ = os.RemoveAll(folder) // the next start tries again
}

// PollsOtherThan lists the polls that have files and are not among those wanted.
func (r *Runner) PollsOtherThan(wanted []string) (ids []string) {
	folders, _ := os.ReadDir(r.Home.Path("polls")) // mostly there are none
	for _, folder := range folders {
		if !slices.Contains(wanted, folder.Name()) {
			ids = append(ids, folder.Name())
		}
	}
	return ids
}
