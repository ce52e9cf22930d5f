package mcp

import (
	"cmp"
	"context"
	"reflect"
	"slices"
	"time"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"errand/core/ops"
	"errand/core/schema"
	"errand/core/task"
)

const (
	defaultRows, maxRows = 50, 200
	recentRuns           = 5
)

type tools struct{ ops.Caller }

type named struct {
	Name string `json:"name" help:"the task's name"`
}

type createArguments struct {
	task.Spec
	Paused bool `json:"paused,omitempty" help:"create it paused"`
}

type updateArguments struct {
	task.Spec
	NewName string   `json:"newName,omitempty" help:"rename it"`
	Unset   []string `json:"unset,omitempty" help:"fields to put back to their defaults; env.NAME removes one variable"`
	Paused  *bool    `json:"paused,omitempty" help:"pause or resume it"`
}

type listArguments struct {
	Text     string `json:"text,omitempty" help:"words to search for"`
	Archived bool   `json:"archived,omitempty" help:"list the archive instead"`
	Offset   int    `json:"offset,omitempty"`
	Limit    int    `json:"limit,omitempty" range:"1,200" help:"50 if left out"`
}

func (t tools) all() []tool {
	reads := &sdk.ToolAnnotations{ReadOnlyHint: true}
	keeps := &sdk.ToolAnnotations{DestructiveHint: new(false)}
	byName := schema.Inline[named]()
	update := schema.Inline[updateArguments]()
	update.Properties["name"], update.Required = byName.Properties["name"], byName.Required
	define := func(name, description string, input *schema.Schema, hints *sdk.ToolAnnotations) sdk.Tool {
		return sdk.Tool{Name: name, Description: description, InputSchema: input, Annotations: hints}
	}
	return []tool{
		{define("create_task", "Add a task: a prompt for an agent, or a command. Give at most one of cron, every and at; "+
			"with none it joins the queue at once. The prompt must stand alone, as the agent sees nothing of this conversation. "+
			"workdir is an absolute path or a workspace's name.", schema.Inline[createArguments](), keeps), taking(t.create)},
		{define("list_tasks", "List tasks, newest first, with the workspaces and the present time.",
			schema.Inline[listArguments](), reads), taking(t.list)},
		{define("get_task", "Get a task's fields, its recent runs and its latest report.", byName, reads), taking(t.get)},
		{define("update_task", "Change the given fields of a task, or pause or resume it. env adds to its variables.", update, nil), taking(t.update)},
		{define("stop_task", "Stop a task's running or waiting run. Its schedule goes on.", byName, nil), t.change(ops.TaskStop)},
		{define("archive_task", "Put a task away, keeping its history. It no longer runs.", byName, keeps), t.change(ops.TaskArchive)},
		{define("restore_task", "Bring a task back from the archive.", byName, keeps), t.change(ops.TaskRestore)},
		{define("delete_task", "Delete a task and its history for good, stopping it first.", byName, nil), taking(t.delete)},
		{define("rerun_task", "Queue a task to run again. Returns at once; get_task has the result later.", byName, keeps), taking(t.rerun)},
	}
}

// take moves an argument that is not a task field out of the patch.
func take(patch task.Patch, name string, into any) error {
	defer delete(patch, name)
	if err := task.Assign(reflect.ValueOf(into).Elem(), patch[name]); err != nil {
		return task.RefuseField(name, "common.plain", err)
	}
	return nil
}

func (t tools) create(ctx context.Context, patch task.Patch) (any, error) {
	request := ops.NewTask{Task: patch, Assistant: true}
	if err := take(patch, "paused", &request.Paused); err != nil {
		return nil, err
	}
	created, err := ops.TaskCreate.Call(ctx, t, request)
	return brief(created), err
}

func (t tools) update(ctx context.Context, patch task.Patch) (any, error) {
	request := ops.TaskChange{Task: patch, Assistant: true}
	var newName string
	// The assistant never sees the values in env, so it could not send them back.
	if err := cmp.Or(take(patch, "name", &request.Name), take(patch, "newName", &newName), take(patch, "paused", &request.Paused),
		take(patch, "unset", &request.Unset), take(patch, "env", &request.AddEnv)); err != nil {
		return nil, err
	}
	if newName != "" {
		patch["name"] = newName
	}
	switch changes := len(patch) + len(request.Unset) + len(request.AddEnv); {
	case changes == 0 && request.Paused == nil:
		return nil, task.Refuse(task.Invalid, "mcp.no-change")
	case changes == 0 && *request.Paused: // like a stop, this leaves nothing to approve
		paused, err := ops.TaskPause.Call(ctx, t, ops.Name{Name: request.Name})
		return brief(paused), err
	}
	changed, err := ops.TaskUpdate.Call(ctx, t, request)
	return brief(changed), err
}

func (t tools) change(op ops.Op[ops.Name, task.Task]) func(context.Context, []byte) (any, error) {
	return taking(func(ctx context.Context, in named) (any, error) {
		changed, err := op.Call(ctx, t, ops.Name{Name: in.Name, Assistant: true})
		return brief(changed), err
	})
}

func (t tools) delete(ctx context.Context, in named) (any, error) {
	_, err := ops.TaskDelete.Call(ctx, t, ops.Name{Name: in.Name})
	return map[string]string{"deleted": in.Name}, err
}

// rerun goes through the queue: only the user's own hand passes the slots and "pause all".
func (t tools) rerun(ctx context.Context, in named) (any, error) {
	run, err := ops.TaskRun.Call(ctx, t, ops.RunRequest{Name: in.Name, Queue: true, Assistant: true})
	return map[string]any{"name": run.Task, "run": briefRun(&run)}, err
}

func (t tools) list(ctx context.Context, in listArguments) (any, error) {
	if in.Limit < 0 || in.Limit > maxRows {
		return nil, task.RefuseField("limit", "mcp.bad-limit", in.Limit, maxRows)
	}
	query := ops.TaskQuery{Text: in.Text, Order: "newest", Offset: in.Offset, Limit: cmp.Or(in.Limit, defaultRows)}
	if in.Archived {
		query.Archived = "only"
	}
	page, err := ops.TaskRows.Call(ctx, t, query)
	if err != nil {
		return nil, err
	}
	for i := range page.Rows {
		page.Rows[i].Recent = "" // letters that only the board can read
	}
	current, err := ops.SettingsGet.Call(ctx, t, ops.None{})
	reply := taskList{Tasks: page.Rows, Total: page.Total, Now: time.Now().Format(time.RFC3339), Workspaces: map[string]string{}}
	for name, workspace := range current.Workspaces {
		reply.Workspaces[name] = workspace.Workdir
	}
	return reply, err
}

func (t tools) get(ctx context.Context, in named) (any, error) {
	found, err := ops.TaskGet.Call(ctx, t, ops.Name{Name: in.Name})
	if err != nil {
		return nil, err
	}
	reply := detail(found)
	page, err := ops.RunList.Call(ctx, t, ops.RunQuery{Name: found.Name, Page: ops.Page{Limit: recentRuns}})
	if err != nil {
		return nil, err
	}
	for i := range page.Runs {
		reply.Runs = append(reply.Runs, briefRun(&page.Runs[i]))
	}
	if i := slices.IndexFunc(page.Runs, func(r task.Run) bool { return !r.State.Live() && r.StartedAt != 0 }); i >= 0 {
		run, err := ops.RunGet.Call(ctx, t, ops.RunRef{Run: page.Runs[i].ID})
		if err != nil {
			return nil, err
		}
		reply.Report = shorten(run.Report)
	}
	return reply, nil
}
