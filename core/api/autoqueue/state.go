package autoqueue

import (
	"cmp"
	"context"
	"net/http"
	"slices"
	"strconv"

	"errand/core/api/wire"
	"errand/core/host"
	"errand/core/ops"
	"errand/core/task"
	"errand/core/taskfile"
)

// The state goes out whole on every change, so it has fewer of each task's runs than detail.
const stateRuns, detailRuns = 20, 200

func wantsArchived(r *http.Request) bool {
	return slices.Contains([]string{"1", "true"}, r.URL.Query().Get("archived"))
}

func (d door) getState(r *http.Request) (wire.Reply, error) {
	status, err := ops.AppStatus.Call(r.Context(), d, ops.None{})
	if err != nil {
		return wire.Reply{}, err
	}
	state, err := d.state(r.Context(), status, wantsArchived(r))
	return wire.OK(state), err
}

func (d door) state(ctx context.Context, status ops.Status, archived bool) (wire.List, error) {
	query := ops.TaskQuery{Order: "updated", Runs: stateRuns}
	if archived {
		query.Archived = "also"
	}
	pages, listErr := d.Histories(ctx, query)
	running, runningErr := ops.RunList.Call(ctx, d, ops.RunQuery{State: task.Running})
	current, err := ops.SettingsGet.Call(ctx, d, ops.None{})
	if err := cmp.Or(listErr, runningErr, err); err != nil {
		return wire.List{}, err
	}
	show := func(t *ops.History) any {
		var last ops.BriefRun
		if len(t.Runs) > 0 {
			last = t.Runs[0]
		}
		for i := range running.Runs { // a long run lies below the times that overlapped it
			if run := &running.Runs[i]; run.Task == t.Name && len(t.Runs) > 0 && run.ID < t.Runs[len(t.Runs)-1].ID {
				t.Runs = append(t.Runs, ops.Brief(*run))
			}
		}
		folder := cmp.Or(current.Workdir(&t.Spec), host.Home(status.Home).Work(t.Name))
		row := newRow(t, last, host.ExpandUser(folder))
		t.Name, t.Title = "", "" // the file had neither
		row["raw"] = string(taskfile.Format(t.Spec))
		return row
	}
	config := showConfig(current)
	return wire.List{Name: "tasks", Pages: pages, Show: show, Beside: object{"revision": status.Revision, "config": object{
		"maxConcurrent": current.MaxConcurrent, "webhook": config["webhook"], "queueDir": config["queueDir"], "workspace": config["workspace"],
	}}}, nil
}

// find gives a task and its runs, newest first.
func (d door) find(ctx context.Context, key string) (ops.TaskDetail, []ops.BriefRun, error) {
	found, err := ops.TaskGet.Call(ctx, d, ops.Name{Name: key})
	if err != nil {
		return found, nil, err
	}
	page, err := ops.RunList.Call(ctx, d, ops.RunQuery{Name: found.Name, Page: ops.Page{Limit: detailRuns}})
	runs := make([]ops.BriefRun, len(page.Runs))
	for i, run := range page.Runs {
		runs[i] = ops.Brief(run)
	}
	return found, runs, err
}

func (d door) detail(r *http.Request) (wire.Reply, error) {
	key := r.URL.Query().Get("key")
	if key == "" {
		return wire.Reply{}, wire.Invalid("key", "autoqueue.needs-query")
	}
	t, runs, err := d.find(r.Context(), key)
	if err != nil {
		return wire.Reply{}, err
	}
	reports := object{"goal": bodyOf(t.Spec)}
	if i := slices.IndexFunc(runs, func(r ops.BriefRun) bool { return !r.State.Live() && r.StartedAt != 0 }); i >= 0 {
		run, err := ops.RunGet.Call(r.Context(), d, ops.RunRef{Run: runs[i].ID})
		if err != nil {
			return wire.Reply{}, err
		}
		reports["result"], reports["report"] = cmp.Or(run.Words, run.Output), run.Report
	}
	row := detailRow(t, runs)
	row["reports"] = reports
	return wire.OK(object{"ok": true, "task": row}), nil
}

type execution struct {
	ID        string `json:"id"`
	SessionID any    `json:"sessionId"`
	Attempt   int    `json:"attempt"`
	StartedAt string `json:"startedAt"`
	EndedAt   string `json:"endedAt,omitempty"`
	Result    string `json:"result,omitempty"`
	Error     string `json:"error,omitempty"`
}

// detailRow is newRow for what find gives.
func detailRow(t ops.TaskDetail, runs []ops.BriefRun) object {
	return newRow(&ops.History{Task: t.Task, Runs: runs}, ops.Brief(task.Value(t.LastRun)), t.Folder)
}

// newRow shows a task as a row of the ledger. last is its newest run, or zero.
func newRow(t *ops.History, last ops.BriefRun, folder string) object {
	executions := make([]execution, 0, len(t.Runs))
	for _, run := range slices.Backward(t.Runs) {
		if run.State == task.Skipped || run.StartedAt == 0 && run.State != task.Failed {
			continue
		}
		e := execution{
			ID: strconv.FormatInt(run.ID, 10), SessionID: orNull(run.SessionID), Attempt: run.Attempts,
			StartedAt: cmp.Or(run.StartedAt, run.EndedAt).Stamp(), EndedAt: run.EndedAt.Stamp(),
		}
		if !run.State.Live() {
			e.Result = string(run.State)
		}
		if run.State == task.Failed || run.State == task.Stopped {
			e.Error = run.Message
		}
		executions = append(executions, e)
	}
	last = *cmp.Or(liveRun(t.Runs), &last)
	row := object{
		"key": t.Name, "status": status(&t.Task, last), "body": bodyOf(t.Spec), "workDir": folder,
		"workspace": nil, "agentPreset": nil, "sessionId": orNull(last.SessionID), "goalRef": nil,
		"attempts": last.Attempts, "blockedResumes": last.Unblocks, "executions": executions,
		"createdAt": t.CreatedAt, "updatedAt": max(t.UpdatedAt, last.StartedAt, last.EndedAt), "archivedAt": t.ArchivedAt,
	}
	if t.NextRunAt != 0 {
		row["nextRunAt"] = t.NextRunAt
	}
	for _, o := range options {
		if value := o.of(&t.Spec); value != nil {
			row[o.older] = value
		}
	}
	return row
}

func status(t *task.Task, last ops.BriefRun) task.State {
	switch {
	case last.State.Live():
		return last.State
	case awaitsItsTime(t):
		return task.Pending
	case t.NextRunAt != 0 && t.Paused, last.State == task.Skipped, last.State == "" && (t.Archived || !t.Follows()):
		return task.Stopped
	default:
		return cmp.Or(last.State, task.Pending)
	}
}

func awaitsItsTime(t *task.Task) bool { return t.NextRunAt != 0 && !t.Paused && !t.Archived }

// liveRun prefers the oldest, which is the one that runs while another waits behind it.
func liveRun(runs []ops.BriefRun) *ops.BriefRun {
	for i := range slices.Backward(runs) {
		if runs[i].State.Live() {
			return &runs[i]
		}
	}
	return nil
}

func bodyOf(spec task.Spec) string { return cmp.Or(spec.Prompt, spec.CommandLine()) }

func orNull(text string) any {
	if text == "" {
		return nil
	}
	return text
}
