package service

import (
	"context"
	"errors"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"errand/core/engine"
	"errand/core/engine/inspect"
	"errand/core/engine/tasks"
	"errand/core/host"
	"errand/core/message"
	"errand/core/ops"
	"errand/core/task"
	"errand/core/taskfile"
)

func (s *Service) serveFiles() {
	Handle(s, ops.TaskExport, s.exportTasks)
	Handle(s, ops.TaskApply, s.applyFiles)
}

func (s *Service) exportTasks(_ context.Context, r ops.ExportRequest) (ops.Export, error) {
	list, _, err := s.store.ListTasks(ops.TaskQuery{Archived: "also", Order: "name"})
	return taskfile.Export(list, host.ExpandUser("~"), r.Keep...), err
}

// errDryRun rolls a change back. A dry run does all that a real one does, so it cannot say otherwise.
var errDryRun error = &task.Error{Code: task.Conflict}

func (s *Service) applyFiles(_ context.Context, r ops.Application) (ops.Applied, error) {
	wanted, err := s.readFiles(r)
	if err != nil {
		return ops.Applied{}, err
	}
	var takes time.Duration
	for _, w := range wanted {
		takes += weighPatch(w.Patch)
	}
	s.engine.GiveWay(takes)
	applied, err := change(s, ops.TaskApply, r, func(c *engine.Change, r ops.Application) (ops.Applied, error) {
		applied := ops.Applied{Rows: make([]ops.AppliedRow, len(wanted)), DryRun: r.DryRun}
		if err := tasks.Apply(c, wanted); err != nil {
			return applied, err
		}
		for i, w := range wanted {
			applied.Rows[i] = w.Row
		}
		if r.DryRun {
			return applied, errDryRun
		}
		return applied, nil
	})
	if err == nil || errors.Is(err, errDryRun) {
		applied.Others, err = s.tasksWithout(applied.Rows)
	}
	for i := range applied.Rows {
		if row := &applied.Rows[i]; err == nil && row.Outcome != "unchanged" {
			if row.AddNotes(wanted[i].Notes...); taskfile.Holds(row.Missing, row.Outcome == "created") {
				row.AddNotes(message.New("apply.held"))
			}
		}
	}
	return applied, err
}

// tasksWithout names the tasks, outside the archive, that have none of the files.
func (s *Service) tasksWithout(files []ops.AppliedRow) ([]string, error) {
	hasFile, names := map[string]bool{}, []string{}
	for _, file := range files {
		hasFile[file.Name] = true
	}
	rows, _, err := s.store.ListRows(ops.TaskQuery{})
	for i := range rows {
		if !hasFile[rows[i].Name] {
			names = append(names, rows[i].Name)
		}
	}
	return names, err
}

// readFiles does all that needs no lock: it parses the files, and looks at their folders.
func (s *Service) readFiles(r ops.Application) (all []*tasks.Wanted, _ error) {
	var refusals []error
	home, folders := host.ExpandUser("~"), folderCache{s.engine.Inspector(), map[folderUse]inspect.Folder{}}
	for _, given := range r.Files {
		file, err := taskfile.Read(strings.NewReader(given.Text))
		explain := func(err error) error {
			refusal := task.AsError(err)
			return refusal.Reword("common.about", given.File, refusal)
		}
		if err == nil {
			if workdir, _ := file.Patch["workdir"].(string); strings.HasPrefix(workdir, ".") && r.Folder != "" {
				file.Patch["workdir"] = filepath.Join(r.Folder, workdir)
			}
			err = file.Fit(s.engine.Settings())
		}
		if err != nil {
			refusals = append(refusals, explain(err))
			continue
		}
		all = append(all, &tasks.Wanted{
			Row: ops.AppliedRow{File: given.File}, FileName: file.Name(given.File), Patch: file.Patch, Notes: slices.Concat(file.Notes(), file.Patch.Advise()),
			Paused: file.Paused, Archived: file.Archived, Finished: file.Finished, Folder: folders.look(file.Patch),
			Explain: func(err error) error { return explain(file.Explain(err)) },
			Restore: func(spec, stored task.Spec) (task.Spec, []string, bool) {
				spec, missing := file.Restore(spec, stored, home)
				return spec, missing, taskfile.Holds(missing, stored.Name == "")
			},
		})
	}
	return all, tasks.RefuseAll(refusals)
}

// folderUse is all of a definition that bears on what its folder must be.
type folderUse struct {
	workdir, worktree, access, ignoreDefaults any
	isAgent                                   bool
}

// folderCache looks at a folder once, though thousands of files name it.
type folderCache struct {
	inspector inspect.Inspector
	seen      map[folderUse]inspect.Folder
}

func (f folderCache) look(patch task.Patch) inspect.Folder {
	use := folderUse{patch["workdir"], patch["worktree"], patch["access"], patch["ignoreDefaults"], patch["command"] == nil}
	folder, known := f.seen[use]
	if !known {
		folder = f.inspector.Folder(task.Spec{}, patch)
		f.seen[use] = folder
	}
	return folder
}
