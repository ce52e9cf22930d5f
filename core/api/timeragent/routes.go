// Package timeragent serves cloudcli-timer-agent's API, /v1, by translating it into
// operations. The importer reads that plugin's files with the same translation.
package timeragent

import (
	"context"
	"fmt"
	"net/http"

	"errand/core/api/wire"
	"errand/core/ops"
	"errand/core/task"
)

type door struct{ ops.Backend }

// Register adds the routes.
func Register(mux *http.ServeMux, backend ops.Backend) {
	d := door{backend}
	names := map[string]string{"every": "intervalMinutes", "at": "runAt", "timeout": "timeoutMs", "agent": "tool"}
	for pattern, handle := range map[string]wire.Handler{
		"GET /v1/jobs":                        d.list,
		"POST /v1/jobs":                       d.create,
		"PATCH /v1/jobs/{id}":                 d.patch,
		"DELETE /v1/jobs/{id}":                d.delete,
		"POST /v1/jobs/{id}/actions/{action}": d.act,
		"GET /v1/profile":                     d.getProfile,
		"PUT /v1/profile":                     d.putProfile,
		"GET /v1/dispatch":                    d.getDispatch,
		"PUT /v1/dispatch":                    d.putDispatch,
	} {
		mux.HandleFunc(pattern, func(w http.ResponseWriter, r *http.Request) {
			reply, err := handle(r)
			if err != nil {
				if reply = wire.Older(r, err, names); reply.Status == http.StatusConflict {
					reply.Status = http.StatusBadRequest // this API has no 409
				}
			}
			reply.Send(w)
		})
	}
}

func acknowledge(status int) wire.Reply {
	return wire.Reply{Status: status, Body: map[string]bool{"ok": true}}
}

func (d door) jobs(ctx context.Context, only string) ([]ops.HistoryPage, error) {
	return d.Histories(ctx, ops.TaskQuery{Name: only, Archived: "also", Runs: maxExecutions, Output: true})
}

func (d door) list(r *http.Request) (wire.Reply, error) {
	pages, err := d.jobs(r.Context(), "")
	return wire.OK(wire.List{Name: "jobs", Pages: pages, Show: func(t *ops.History) any { return newJob(t) }}), err
}

// show replies with a job as it now stands.
func (d door) show(ctx context.Context, id string) (wire.Reply, error) {
	var found []ops.History
	pages, err := d.jobs(ctx, id)
	if err == nil && len(pages) > 0 {
		found, err = pages[0]()
	}
	if err != nil {
		return wire.Reply{}, err
	}
	if len(found) == 0 {
		return wire.Reply{}, task.Refuse(task.NotFound, "timeragent.deleted")
	}
	return wire.OK(map[string]*job{"job": newJob(&found[0])}), nil
}

func (d door) delete(r *http.Request) (wire.Reply, error) {
	_, err := ops.TaskDelete.Call(r.Context(), d, ops.Name{Name: r.PathValue("id")})
	return acknowledge(http.StatusOK), err
}

func (d door) act(r *http.Request) (wire.Reply, error) {
	ctx := r.Context()
	found, err := ops.TaskGet.Call(ctx, d, ops.Name{Name: r.PathValue("id")})
	if err != nil {
		return wire.Reply{}, err
	}
	t := found.Task
	switch action := r.PathValue("action"); action {
	case "run-now":
		if t.Archived {
			return wire.Reply{}, task.Refuse(task.Conflict, "timeragent.archived")
		}
		_, err = ops.TaskRun.Call(ctx, d, ops.RunRequest{Name: t.ID, Follow: true})
		return acknowledge(http.StatusAccepted), err
	case "pause", "resume":
		err = d.enable(ctx, t, action == "resume")
	case "archive":
		if !t.Archived {
			_, err = ops.TaskArchive.Call(ctx, d, ops.Name{Name: t.ID})
		}
	case "restart":
		err = d.restart(ctx, t)
	default:
		err = task.Refuse(task.Invalid, "timeragent.unknown-action", fmt.Sprintf("%.40q", action))
	}
	if err != nil {
		return wire.Reply{}, err
	}
	return d.show(ctx, t.ID)
}

func spent() error { return task.Refuse(task.Conflict, "timeragent.spent") }

func (d door) enable(ctx context.Context, t task.Task, on bool) error {
	if !t.Scheduled() {
		return task.Refuse(task.Conflict, "timeragent.no-schedule")
	}
	op := ops.TaskPause
	if on {
		if op = ops.TaskResume; t.Spent() {
			return spent()
		}
	}
	if _, err := op.Call(ctx, d, ops.Name{Name: t.ID}); err != nil {
		return err
	}
	return d.restore(ctx, t)
}

func (d door) restore(ctx context.Context, t task.Task) (err error) {
	if t.Archived {
		_, err = ops.TaskRestore.Call(ctx, d, ops.Name{Name: t.ID})
	}
	return err
}

// restart takes a job out of the archive, and puts an inbox job back in the queue.
func (d door) restart(ctx context.Context, t task.Task) error {
	if t.Scheduled() {
		return d.restore(ctx, t)
	}
	// This API has no other way to resume an inbox job, such as one that was imported.
	if _, err := ops.TaskResume.Call(ctx, d, ops.Name{Name: t.ID}); err != nil {
		return err
	}
	_, err := ops.TaskRun.Call(ctx, d, ops.RunRequest{Name: t.ID, Queue: true, Follow: true})
	return err
}
