package taskfile

import (
	"cmp"
	"context"
	"errors"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"errand/core/message"
	"errand/core/ops"
	"errand/core/task"
)

// ReadFolder is the request that applies the task files in a folder, or the one file that the path names.
func ReadFolder(path string) (request ops.Application, _ error) {
	folder, names, err := taskFilesAt(path)
	if err != nil {
		return request, err
	}
	if names == nil {
		return request, task.Refuse(task.NotFound, "apply.no-files", path)
	}
	for _, name := range names {
		text, err := ReadText(filepath.Join(folder, name))
		if err != nil {
			return request, task.Refuse(task.Invalid, "common.about", name, err)
		}
		request.Files = append(request.Files, ops.TaskFile{File: name, Text: text})
	}
	request.Folder, err = filepath.Abs(folder)
	return request, err
}

// taskFilesAt lists a folder's task files, or the one file that the path names.
func taskFilesAt(path string) (folder string, names []string, err error) {
	if info, err := os.Stat(path); err == nil && info.Mode().IsRegular() {
		return filepath.Dir(path), []string{filepath.Base(path)}, nil
	}
	entries, err := os.ReadDir(path)
	if err != nil {
		return "", nil, task.Refusal(task.Invalid, message.Of(err))
	}
	for _, entry := range entries {
		if (entry.Type().IsRegular() || entry.Type() == os.ModeSymlink) && isApplied(entry.Name()) {
			names = append(names, entry.Name())
		}
	}
	return path, names, nil
}

// Exported is what ExportTo did.
type Exported struct {
	ops.Export
	Written int      `json:"written"` // the others were as they should be
	Strays  []string `json:"strays"`  // task files whose tasks are not here
}

// ExportTo writes every task to a folder, which it makes if need be.
func ExportTo(ctx context.Context, from ops.Caller, folder string) (done Exported, _ error) {
	status, err := ops.AppStatus.Call(ctx, from, ops.None{})
	if err != nil {
		return done, err
	}
	if isSameFolder(folder, status.Inbox) {
		return done, task.Refuse(task.Conflict, "apply.is-inbox", folder)
	}
	there, err := readExportFolder(folder)
	if err != nil {
		return done, task.Refusal(task.Invalid, message.Of(err))
	}
	if done.Export, err = ops.TaskExport.Call(ctx, from, ops.ExportRequest{Keep: there.variables}); err != nil {
		return done, err
	}
	if err := done.writeTo(folder, there); err != nil {
		return done, task.Refusal(task.Invalid, message.Of(err))
	}
	return done, nil
}

// exportFolder is what a folder holds before an export.
type exportFolder struct {
	fileOf    map[string]string // by a task's folded name
	texts     map[string]string // by file
	variables []string          // as NAME=value; whoever wrote one there takes it for no secret
}

func readExportFolder(folder string) (exportFolder, error) {
	there := exportFolder{fileOf: map[string]string{}, texts: map[string]string{}}
	if err := os.MkdirAll(folder, 0o777); err != nil {
		return there, err
	}
	_, names, err := taskFilesAt(folder)
	for _, name := range names {
		there.texts[name], _ = ReadText(filepath.Join(folder, name)) // what cannot be read is no task's file
		if file, err := Read(strings.NewReader(there.texts[name])); err == nil && file.HasOwnHeader() {
			given, _ := file.Patch["name"].(string)
			there.fileOf[task.FoldName(cmp.Or(given, file.Name(name)))] = name
			var spec task.Spec
			_ = spec.Apply(task.Patch{"env": file.Patch["env"]}) // what is refused keeps nothing
			for variable, value := range spec.Env {
				there.variables = append(there.variables, variable+"="+value)
			}
		}
	}
	return there, err
}

// writeTo keeps each task in the file that it has there, and writes over no other file.
func (e *Exported) writeTo(folder string, there exportFolder) error {
	fileOf, texts := there.fileOf, there.texts
	for i := range e.Files {
		file := &e.Files[i]
		if present, has := fileOf[task.FoldName(file.Name)]; has {
			file.File = present
			delete(fileOf, task.FoldName(file.Name))
		} else if _, err := os.Lstat(filepath.Join(folder, file.File)); !errors.Is(err, fs.ErrNotExist) {
			return message.Error("apply.in-the-way", filepath.Join(folder, file.File), file.Name)
		}
	}
	e.Strays = slices.AppendSeq([]string{}, maps.Values(fileOf))
	slices.Sort(e.Strays)
	for i := range e.Files {
		file := &e.Files[i]
		if texts[file.File] != file.Text {
			if err := replaceFile(filepath.Join(folder, file.File), file.Text); err != nil {
				return err
			}
			e.Written++
		}
		file.Text = ""
	}
	return nil
}

// replaceFile leaves no half of a task behind, which could still be applied.
func replaceFile(path, text string) error {
	draft := filepath.Join(filepath.Dir(path), ".errand-export")
	err := os.WriteFile(draft, []byte(text), 0o666)
	if err == nil {
		err = os.Rename(draft, path)
	}
	if err != nil {
		_ = os.Remove(draft)
	}
	return err
}
