package runner

import (
	"context"
	"time"

	"errand/core/message"
	"errand/core/ops"
	"errand/core/supervisor"
	"errand/core/task"
)

// attachPatience is how long a caller that has been given a round may take to start it.
const attachPatience = 20 * time.Second

// Offer is a round for the user's terminal, or why there is none.
type Offer struct {
	Session ops.Session
	Err     error
}

func terminalKey(run *task.Run) [2]int64 { return [2]int64{run.TaskKey, run.ItemKey} }

// AwaitTerminal has the next attach round of a run's task and item offered on the channel, until done is called.
func (r *Runner) AwaitTerminal(run *task.Run) (offers <-chan Offer, done func(), err error) {
	waiting := make(chan Offer, 1)
	if _, taken := r.terminals.LoadOrStore(terminalKey(run), waiting); taken {
		return nil, nil, task.Refuse(task.Conflict, "steering.attached-already")
	}
	return waiting, func() { r.terminals.CompareAndDelete(terminalKey(run), waiting) }, nil
}

// attend has the user's terminal run a round, and waits for its end.
func (r *Runner) attend(ctx context.Context, due *Round, dir string) (supervisor.Result, error) {
	why := message.Error("steering.no-terminal")
	if waiting, found := r.terminals.Load(terminalKey(&due.Run)); found && !supervisor.HasStarted(dir) {
		spec, env, err := r.process(ctx, due, dir)
		session := ops.Session{Run: due.Run.ID, Round: dir, Folder: spec.Dir, Argv: spec.Argv, Env: env, Watch: string(spec.Watch)}
		select {
		case waiting.(chan Offer) <- Offer{session, err}:
		default: // it has had one
		}
		if err != nil {
			why = err
		}
		for until := time.Now().Add(attachPatience); err == nil && ctx.Err() == nil && time.Now().Before(until) && !supervisor.HasStarted(dir); {
			time.Sleep(20 * time.Millisecond)
		}
	}
	if supervisor.HasStarted(dir) {
		r.Ledger.Say(due.Run.ID, message.New("steering.attached"))
	}
	return r.Launcher.Run(ctx, dir, func() (supervisor.Spec, []string, error) { return supervisor.Spec{}, nil, why })
}
