package importer

import (
	"cmp"
	"encoding/json"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"errand/core/api/autoqueue"
	"errand/core/api/wire"
	"errand/core/message"
	"errand/core/ops"
	"errand/core/reach"
	"errand/core/settings"
	"errand/core/task"
	"errand/core/taskfile"
)

func readAutoQueue(path string, current *settings.Settings) (source, error) {
	var s source
	folder, file := locate(path, ledgerFile)
	dropped, listErr := reach.Look(folder, func() ([]fs.DirEntry, error) { return os.ReadDir(filepath.Join(folder, "tasks")) })
	if listErr != nil && !errors.Is(listErr, fs.ErrNotExist) {
		return s, listErr
	}
	data, err := readText(file, maxStoreBytes)
	if err == nil {
		var config map[string]any
		if s.entries, config, err = parseLedger(data, current); err != nil {
			return s, message.Error("common.about", file, err)
		}
		s.warnings = suggest(autoQueue, config, current)
	} else if !errors.Is(err, fs.ErrNotExist) || listErr != nil || file == path {
		return s, err
	}
	for _, item := range dropped {
		name := item.Name()
		key := strings.TrimSuffix(name, filepath.Ext(name))
		if item.IsDir() || name[0] == '.' || !strings.EqualFold(filepath.Ext(name), ".md") {
			continue
		}
		if i := slices.IndexFunc(s.entries, func(e entry) bool { return e.key == key }); i < 0 {
			s.entries = append(s.entries, readDropped(filepath.Join(folder, "tasks", name), key, current))
		} else if e := &s.entries[i]; !e.enabled {
			e.notes = append(e.notes, message.New("importer.stale-file", name))
		}
	}
	return s, nil
}

// readDropped reads a file that has not run yet, and so is not in the ledger.
func readDropped(path, key string, current *settings.Settings) entry {
	e := entry{where: message.Plain("tasks/" + filepath.Base(path)), enabled: true, task: ops.ImportedTask{ID: stableID(autoQueue, key)}}
	data, err := readText(path, taskfile.MaxBytes)
	if err == nil {
		e.task.Task, err = taskfile.ParseFor(data, current, task.Spec{})
	}
	if e.err = err; err == nil {
		e.task.Task["name"], e.task.Queued = key, !scheduled(e.task.Task)
	}
	return e
}

func scheduled(patch task.Patch) bool {
	var spec task.Spec
	return spec.Apply(patch) == nil && spec.Scheduled()
}

func parseLedger(data []byte, current *settings.Settings) (entries []entry, config map[string]any, err error) {
	if err := decode(data, new(json.RawMessage)); err != nil {
		return nil, nil, err
	}
	ledger := wire.ParseFields(data)
	if !ledger.Has("tasks") {
		ledger.Refuse("tasks", "importer.missing")
	}
	rows := wire.Get[[]json.RawMessage](ledger, "tasks")
	if len(rows) > maxRows {
		return nil, nil, errTooManyRows
	}
	for i, row := range rows {
		f := wire.ParseFields(row)
		e := readLedgerRow(f, current)
		e.key = f.Text("key")
		e.where, e.err = whereOf(e.key, i), cmp.Or(e.err, f.Err())
		entries = append(entries, e)
	}
	config = map[string]any{}
	if slots := wire.Get[int](ledger.Object("config"), "maxConcurrent"); slots > 0 {
		config["maxConcurrent"] = slots
	}
	return refuseRepeats(entries), config, ledger.Err()
}

func readLedgerRow(f wire.Fields, current *settings.Settings) entry {
	key, status := f.Text("key"), f.Text("status")
	if key == "" {
		f.Refuse("key", "importer.missing")
	}
	patch, err := autoqueue.Definition(cmp.Or(wire.Get[string](f, "raw"), wire.Get[string](f, "body")), f, current, task.Spec{})
	if err != nil {
		return entry{err: err}
	}
	patch["name"] = key
	e := entry{task: ops.ImportedTask{
		ID: stableID(autoQueue, key), Task: patch, Archived: f.Time("archivedAt") != 0, CreatedAt: f.Time("createdAt"),
	}}
	e.enabled = status == "pending" && !e.task.Archived
	e.task.Queued = e.enabled && !scheduled(patch)
	if status != "pending" && patch["at"] != nil {
		e.task.LastTriggeredAt = cmp.Or(f.Time("updatedAt"), e.task.CreatedAt, 1)
	}
	if status != "pending" && patch["cron"] != nil && !e.task.Archived {
		e.notes = append(e.notes, message.New("importer.not-waiting"))
	}
	e.history(f, readAttempt)
	return e
}

func readAttempt(f wire.Fields) ops.RunWithOutput {
	run := task.Run{
		Trigger: task.ByQueue, StartedAt: f.Time("startedAt"), EndedAt: f.Time("endedAt"), Attempts: wire.Get[int](f, "attempt"),
	}
	switch f.Text("result") {
	case "done":
		run.State = task.Done
	case "failed":
		run.State, run.Reason = task.Failed, task.ReasonExit
		run.SetMessage(message.New("importer.failed", autoQueue))
	case "stopped":
		run.State, run.Reason = task.Stopped, task.ReasonUser
		run.SetMessage(message.New("importer.was-stopped", autoQueue))
	}
	return ops.RunWithOutput{Run: run}
}
