package importer

import (
	"cmp"
	"encoding/json"
	"maps"
	"path/filepath"
	"slices"
	"time"

	"github.com/google/uuid"

	"errand/core/api/timeragent"
	"errand/core/api/wire"
	"errand/core/message"
	"errand/core/ops"
	"errand/core/schedule"
	"errand/core/settings"
	"errand/core/task"
)

// profile is what timer-agent runs for a job that does not say.
type profile struct {
	cli           task.CLI
	model, effort string
	timeout       task.Duration
}

func readTimerAgent(path string, current *settings.Settings) (source, error) {
	var s source
	folder, file := locate(path, jobsFile)
	data, err := readText(file, maxStoreBytes)
	if err != nil {
		return s, err
	}
	f, err := readSideFile(filepath.Join(folder, "profile.json"))
	p := profile{timeragent.ReadCLI(f), f.Text("model"), f.Text("effort"), f.Duration("timeoutMs", time.Millisecond)}
	if err := cmp.Or(err, f.Err()); err != nil {
		return s, message.Error("common.about", "profile.json", err)
	}
	if p.cli.Command == "" {
		p = profile{}
	} else {
		s.warnings = append(s.warnings, message.New("importer.profile", p.cli.Command))
	}
	f, err = readSideFile(filepath.Join(folder, "dispatch.json"))
	policy := timeragent.ReadPolicy(f)
	if err := cmp.Or(err, f.Err()); err != nil {
		return s, message.Error("common.about", "dispatch.json", err)
	}
	s.warnings = append(s.warnings, suggest(timerAgent, policy, current)...)
	for _, finding := range runningTimerAgent(folder) {
		s.warnings = append(s.warnings, warningOf(finding))
	}
	dispatches, set := policy["dispatch"].(bool)
	if s.entries, err = parseJobs(data, p, dispatches || !set); err != nil {
		return s, message.Error("common.about", file, err)
	}
	return s, nil
}

func parseJobs(data []byte, p profile, dispatches bool) ([]entry, error) {
	var rows []json.RawMessage
	if err := decode(data, &rows); err != nil {
		return nil, err
	}
	if len(rows) > maxRows {
		return nil, errTooManyRows
	}
	entries := make([]entry, len(rows))
	for i, row := range rows {
		f := wire.ParseFields(row)
		entries[i] = readJob(f, p, dispatches)
		entries[i].where = whereOf(f.Text("id"), i)
		entries[i].err = f.Err()
	}
	return refuseRepeats(entries), nil
}

func readJob(f wire.Fields, p profile, dispatches bool) entry {
	id, status := f.Text("id"), f.Text("status")
	for _, name := range []string{"id", "title", "createdAt", "updatedAt"} {
		if value := wire.Get[any](f, name); value == nil || value == "" {
			f.Refuse(name, "importer.missing")
		}
	}
	e := entry{task: ops.ImportedTask{ID: id, Archived: status == "archived", CreatedAt: f.Time("createdAt")}}
	if uuid.Validate(id) != nil { // a real one is kept, for scripts that know it
		e.task.ID = stableID(timerAgent, id)
	}
	when := e.readSchedule(f.Object("schedule"))
	patch := timeragent.Definition(f, task.Spec{}, when != nil)
	maps.Copy(patch, when)
	patch["maxAttempts"] = 1
	if folder := f.Object("target").Text("workdir"); folder != "" { // as timer-agent's ancestor has it
		patch["workdir"] = folder
	}
	if f.Object("target").Text("sessionId") != "" || wire.Get[any](f, "modelSelection") != nil || wire.Get[any](f, "preset") != nil {
		e.notes = append(e.notes, message.New("importer.other-agent"))
	}
	if patch["command"] == nil {
		p.fill(patch)
	}
	if patch["timeout"] == nil {
		patch["timeout"] = timeragent.DefaultTimeout
	}
	e.task.Task = patch
	if when == nil && wire.Get[bool](f, "inbox") {
		e.task.Queued = !slices.Contains([]string{"running", "done", "failed", "archived"}, status)
		if e.enabled = e.task.Queued && dispatches; e.task.Queued && !dispatches {
			e.notes = append(e.notes, message.New("importer.dispatch-off"))
		}
	}
	e.enabled = e.enabled && !e.task.Archived
	e.history(f, readExecution)
	return e
}

func (p profile) fill(patch task.Patch) {
	if patch["timeout"] == nil && p.timeout != 0 {
		patch["timeout"] = p.timeout
	}
	if tool, _ := patch["agent"].(string); tool != "" || p.cli.Command == "" {
		return
	}
	own, _ := patch["cli"].(task.CLI)
	model, _ := patch["model"].(string)
	effort, _ := patch["effort"].(string)
	patch["cli"] = task.CLI{Command: cmp.Or(own.Command, p.cli.Command), Args: cmp.Or(own.Args, p.cli.Args)}
	patch["model"], patch["effort"] = cmp.Or(model, p.model), cmp.Or(effort, p.effort)
}

// readSchedule gives the schedule's field, or nil if there is none that can be used.
func (e *entry) readSchedule(f wire.Fields) (when task.Patch) {
	next, last := f.Time("nextRunAt"), f.Time("lastTriggeredAt")
	enabled := wire.Get[bool](f, "enabled")
	switch every, cron := f.Duration("intervalMinutes", time.Minute), f.Text("cron"); {
	case every != 0:
		when = task.Patch{"every": every}
	case cron != "":
		if _, err := schedule.ParseCron(cron); err != nil {
			e.notes = append(e.notes, message.New("importer.bad-schedule", err))
			return nil
		}
		when = task.Patch{"cron": cron}
	case next != 0:
		when, last = task.Patch{"at": timeragent.AtText(next)}, 0
	case last != 0:
		when, enabled = task.Patch{"at": timeragent.AtText(last)}, false
	default:
		return nil
	}
	e.task.NextRunAt, e.task.LastTriggeredAt, e.enabled = next, last, enabled
	e.skips = next > task.At(time.Now()) && f.Time("skipNextAt") == next
	return when
}

func readExecution(f wire.Fields) ops.RunWithOutput {
	run := task.Run{StartedAt: f.Time("startedAt"), EndedAt: f.Time("endedAt"), ExitCode: wire.Get[*int](f, "exitCode")}
	run.Trigger = cmp.Or(map[string]task.Trigger{"manual": task.ByHand, "dispatch": task.ByQueue}[f.Text("trigger")], task.BySchedule)
	switch f.Text("result") {
	case "succeeded":
		run.State = task.Done
	case "failed":
		run.State, run.Reason = task.Failed, task.ReasonExit
		run.SetMessage(message.New("importer.failed", timerAgent))
	case "cancelled": // timer-agent has no stop, so only its timeout cancels
		run.State, run.Reason = task.Failed, task.ReasonTimeout
		run.SetMessage(message.New("importer.timed-out", timerAgent))
	}
	return ops.RunWithOutput{Run: run, Output: wire.Get[string](f, "output")}
}
