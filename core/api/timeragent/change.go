package timeragent

import (
	"context"
	"maps"
	"net/http"
	"time"

	"errand/core/api/wire"
	"errand/core/ops"
	"errand/core/schedule"
	"errand/core/settings"
	"errand/core/task"
)

func (d door) create(r *http.Request) (wire.Reply, error) {
	f := wire.ReadFields(r)
	if f.Text("title") == "" {
		f.Refuse("title", "timeragent.needs-title")
	}
	when := task.Patch{}
	cron, every := readCron(f), readInterval(f)
	switch {
	case every != 0:
		when["every"] = every
	case cron != "":
		when["cron"] = cron
	default:
		if at := readDue(f, "runAt"); at != 0 {
			when["at"] = AtText(at)
		}
	}
	if !wire.Get[bool](f, "inbox") && len(when) == 0 {
		f.Refuse("schedule", "timeragent.needs-schedule")
	}
	patch := Definition(f, task.Spec{}, len(when) > 0)
	maps.Copy(patch, when)
	patch["maxAttempts"] = 1
	enabled := wire.Get[*bool](f, "enabled")
	if err := f.Err(); err != nil {
		return wire.Reply{}, err
	}
	if err := d.fillTimeout(r.Context(), patch, patch["command"] == nil); err != nil {
		return wire.Reply{}, err
	}
	t, err := ops.TaskCreate.Call(r.Context(), d, ops.NewTask{Task: patch, Paused: enabled != nil && !*enabled})
	return wire.Reply{Status: http.StatusCreated, Body: map[string]*job{"job": newJob(&ops.History{Task: t})}}, err
}

// fillTimeout gives a job that has none timer-agent's, unless it follows the profile's.
func (d door) fillTimeout(ctx context.Context, patch task.Patch, isAgent bool) error {
	if patch["timeout"] != nil {
		return nil
	}
	current, err := ops.SettingsGet.Call(ctx, d, ops.None{})
	if patch["timeout"] = DefaultTimeout; isAgent && profileTimeout(current) != 0 {
		patch["timeout"] = nil
	}
	return err
}

// profileTimeout is the default for agents, if the user has set one.
func profileTimeout(s settings.Settings) task.Duration {
	if timeout := task.Value(s.Defaults.Timeout); timeout != *settings.Default().Defaults.Timeout {
		return timeout
	}
	return 0
}

func (d door) patch(r *http.Request) (wire.Reply, error) {
	f := wire.ReadFields(r)
	for {
		// The change is worked out from the job as it was read, so another in between means starting again.
		reply, err := d.patchOnce(r.Context(), r.PathValue("id"), f)
		if err == nil || task.AsError(err).Field != "ifUpdatedAt" {
			return reply, err
		}
	}
}

func (d door) patchOnce(ctx context.Context, id string, f wire.Fields) (wire.Reply, error) {
	found, err := ops.TaskGet.Call(ctx, d, ops.Name{Name: id})
	if err != nil {
		return wire.Reply{}, err
	}
	skip := wire.Get[bool](f, "skipNext")
	switch {
	case f.Err() != nil:
		err = f.Err()
	case f.Len() == 0:
		err = task.Refuse(task.Invalid, "timeragent.no-change")
	case !skip:
		err = d.update(ctx, f, found.Task)
	case found.SkipAt == 0:
		_, err = ops.TaskSkip.Call(ctx, d, ops.Name{Name: found.ID})
	}
	if err != nil {
		return wire.Reply{}, err
	}
	return d.show(ctx, found.ID)
}

func (d door) update(ctx context.Context, f wire.Fields, t task.Task) error {
	when, next := reschedule(f, t.Spec)
	nextRunAt := readDue(f, "nextRunAt")
	if nextRunAt != 0 && (next.Cron != "" || !next.Scheduled()) {
		f.Refuse("nextRunAt", "timeragent.fixed-next-time")
	}
	change := ops.TaskChange{Name: t.ID, IfUpdatedAt: t.UpdatedAt, Task: Definition(f, t.Spec, next.Scheduled())}
	maps.Copy(change.Task, when)
	if enabled := wire.Get[*bool](f, "enabled"); enabled != nil {
		if *enabled && t.Spent() && next.At != "" && nextRunAt == 0 {
			return spent()
		}
		change.Paused = new(!*enabled)
	} else if next.Scheduled() && !t.Scheduled() {
		change.Paused = new(true)
	}
	if err := f.Err(); err != nil {
		return err
	}
	if f.Has("timeoutMs") {
		isAgent := change.Task["prompt"] != nil || t.IsAgent() && change.Task["command"] == nil
		if err := d.fillTimeout(ctx, change.Task, isAgent); err != nil {
			return err
		}
	}
	if nextRunAt != 0 && next.At != "" {
		change.Task["at"] = AtText(nextRunAt) // in one step, so that resuming never fires the old time
	}
	_, err := ops.TaskUpdate.Call(ctx, d, change)
	if err == nil && nextRunAt != 0 && next.Every != 0 {
		_, err = ops.TaskSetNext.Call(ctx, d, ops.NextTime{Name: t.ID, At: max(nextRunAt, task.At(time.Now()))}) // here a past time means now
	}
	return err
}

// reschedule gives the change to a job's schedule, and the schedule that results.
func reschedule(f wire.Fields, current task.Spec) (task.Patch, task.Spec) {
	next := task.Spec{Cron: current.Cron, Every: current.Every, At: current.At}
	cron, every, inbox := readCron(f), readInterval(f), wire.Get[*bool](f, "inbox")
	switch {
	case cron != "":
		next = task.Spec{Cron: cron}
	case every != 0:
		next = task.Spec{Every: every}
	case task.Value(inbox), f.Has("cron") && next.Cron != "", f.Has("intervalMinutes") && next.Every != 0:
		next = task.Spec{}
	}
	if inbox != nil && !*inbox && !next.Scheduled() {
		f.Refuse("inbox", "timeragent.outside-inbox")
	}
	if next.Cron == current.Cron && next.Every == current.Every && next.At == current.At {
		return nil, next
	}
	patch := task.Patch{"cron": nil, "every": nil, "at": nil}
	maps.Copy(patch, next.Patch())
	return patch, next
}

func readCron(f wire.Fields) string {
	cron := f.Text("cron")
	if cron != "" {
		if _, err := schedule.ParseCron(cron); err != nil {
			f.Refuse("cron", "common.plain", err)
		}
	}
	return cron
}

// readDue refuses what date +%s prints, which would lie in 1970 and fire at once.
func readDue(f wire.Fields, name string) task.Time {
	at := f.Time(name)
	if at >= 1e9 && at < 1e10 {
		f.Refuse(name, "timeragent.seconds", int64(at))
	}
	return at
}

func readInterval(f wire.Fields) task.Duration {
	if wire.Get[float64](f, "intervalMinutes") < 0 {
		f.Refuse("intervalMinutes", "timeragent.negative")
	}
	return f.Duration("intervalMinutes", time.Minute)
}

// AtText writes an instant as the at field takes it.
func AtText(at task.Time) string { return at.Std().UTC().Format(time.RFC3339Nano) }
