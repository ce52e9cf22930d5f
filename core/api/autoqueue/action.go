package autoqueue

import (
	"cmp"
	"context"
	"fmt"
	"net/http"

	"errand/core/api/wire"
	"errand/core/ops"
	"errand/core/task"
)

func (d door) act(r *http.Request) (wire.Reply, error) {
	f := wire.ReadFields(r)
	once, action := readOnce(f), f.Object("action")
	reply := object{"ok": true}
	perform := d.plan(r.Context(), once, action, reply)
	if err := f.Err(); err != nil {
		return wire.Reply{}, err
	}
	return wire.OK(reply), perform()
}

// plan reads an action, so that all of it is checked before anything is done. What it
// returns performs the action and adds to reply.
func (d door) plan(ctx context.Context, once ops.Once, action wire.Fields, reply object) func() error {
	target := func() ops.Name {
		key := action.Text("key")
		if key == "" {
			action.Refuse("key", "autoqueue.needs-key")
		}
		return ops.Name{Once: once, Name: key}
	}
	switch kind := action.Text("kind"); kind {
	case "stop":
		name := target()
		return func() error { return d.stop(ctx, name) }
	case "rerun":
		name := target()
		return func() error { return d.rerun(ctx, name) }
	case "restore":
		return bind(ctx, d, ops.TaskRestore, target())
	case "delete":
		return bind(ctx, d, ops.TaskDelete, target())
	case "archive":
		if keys := wire.Get[[]string](action, "keys"); keys != nil {
			return func() error { return d.archiveAll(ctx, ops.Batch{Once: once, Action: "archive", Names: keys}, reply) }
		}
		return bind(ctx, d, ops.TaskArchive, target())
	case "update":
		key := target().Name
		refuseBlankLimits(action)
		before, err := ops.TaskGet.Call(ctx, d, ops.Name{Name: key})
		if err != nil && !task.HasCode(err, task.NotFound) {
			return func() error { return err }
		}
		current, readErr := ops.SettingsGet.Call(ctx, d, ops.None{})
		patch, err := Definition(wire.Get[string](action, "content"), action, &current, before.Spec)
		if err = cmp.Or(readErr, err); err != nil {
			return func() error { return err }
		}
		delete(patch, "name")
		reply["key"] = key
		return func() error {
			return d.update(ctx, before.Task, ops.TaskChange{Once: once, Name: key, Task: patch, IfIdle: true})
		}
	case "force-scan":
		return bind(ctx, d, ops.InboxScan, ops.None{})
	case "set-concurrency":
		slots := 1
		if given := wire.Get[*int](action, "maxConcurrent"); given != nil {
			slots = *given
		}
		return bind(ctx, d, ops.SettingsSet, ops.SettingsChange{Once: once, Values: object{"maxConcurrent": slots}})
	default:
		action.Refuse("kind", "autoqueue.unknown-action", fmt.Sprintf("%.40q", kind))
		return nil
	}
}

// bind is an operation that is ready to be called, and whose reply is of no interest.
func bind[Request, Reply any](ctx context.Context, c ops.Caller, op ops.Op[Request, Reply], request Request) func() error {
	return func() error {
		_, err := op.Call(ctx, c, request)
		return err
	}
}

// choose performs one of two operations that share a requestId. The task may have moved on
// since the first time, so an id that is known to the other one is a replay, not a misuse.
func choose(second bool, chosen, other func() error) error {
	if second {
		chosen, other = other, chosen
	}
	if err := chosen(); err == nil || task.AsError(err).Field != "requestId" {
		return err
	}
	return other()
}

// update queues a pending task whose schedule is taken away, which would else never run.
func (d door) update(ctx context.Context, before task.Task, change ops.TaskChange) error {
	after, err := ops.TaskUpdate.Call(ctx, d, change)
	isOldReply := after.UpdatedAt < before.UpdatedAt
	if err == nil && !isOldReply && awaitsItsTime(&before) && after.TriggerKind() == task.OnQueue && !after.NeedsApproval {
		_, err = ops.TaskRun.Call(ctx, d, ops.RunRequest{Name: after.ID, Queue: true, Follow: true})
	}
	return err
}

// stop pauses a task that waits for its time: this API calls that pending, too.
func (d door) stop(ctx context.Context, name ops.Name) error {
	t, runs, err := d.find(ctx, name.Name)
	if err != nil && !task.HasCode(err, task.NotFound) {
		return err
	}
	waits := liveRun(runs) == nil && awaitsItsTime(&t.Task)
	return choose(waits, bind(ctx, d, ops.TaskStop, name), bind(ctx, d, ops.TaskPause, name))
}

// rerun queues a task again or, if it has a time ahead of it, lets it wait for that.
func (d door) rerun(ctx context.Context, name ops.Name) error {
	t, runs, err := d.find(ctx, name.Name)
	if err != nil && !task.HasCode(err, task.NotFound) {
		return err
	}
	waits := liveRun(runs) == nil && t.NextRunAt != 0
	queue := bind(ctx, d, ops.TaskRun, ops.RunRequest{Once: name.Once, Name: name.Name, Queue: true})
	err = choose(waits, queue, bind(ctx, d, ops.TaskResume, name))
	if err == nil && waits && t.Archived {
		_, err = ops.TaskRestore.Call(ctx, d, ops.Name{Name: t.ID})
	}
	if err == nil && !waits && t.Paused { // as imported tasks are; this API has no resume
		_, err = ops.TaskResume.Call(ctx, d, ops.Name{Name: t.ID})
	}
	return err
}

func (d door) archiveAll(ctx context.Context, batch ops.Batch, reply object) error {
	done, err := ops.TaskBatch.Call(ctx, d, batch)
	results := make([]object, len(done.Results))
	for i, result := range done.Results {
		results[i] = object{"key": result.Name, "ok": result.Error == ""}
		if result.Error != "" {
			results[i]["error"] = result.Error
		}
	}
	reply["results"] = results
	return err
}
