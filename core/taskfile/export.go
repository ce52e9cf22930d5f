package taskfile

import (
	"strconv"
	"strings"

	"errand/core/agent/builtin"
	"errand/core/lazy"
	"errand/core/ops"
	"errand/core/task"
)

// Export gives each task as a file from which apply makes it again, and does not run it again.
// It may write the variables in keep, as NAME=value.
func Export(tasks []task.Task, home string, keep ...string) ops.Export {
	public := map[string]bool{}
	for _, variable := range keep {
		public[variable] = true
	}
	export := ops.Export{Files: []ops.ExportedFile{}}
	taken := map[string]bool{}
	for i := range tasks {
		taken[task.FoldName(tasks[i].Name)] = true
	}
	for i := range tasks {
		t := &tasks[i]
		if len(t.Warnings) > 0 {
			export.Unreadable = append(export.Unreadable, t.Name)
			continue
		}
		spec, state := Portable(Definition(t.Spec), home, public)
		if t.Paused || t.NeedsApproval {
			state.Paused = new(true)
		}
		if t.Archived {
			state.Archived = new(true)
		}
		waits := t.LastRun != nil && t.LastRun.State == task.Pending && t.LastRun.StartedAt == 0
		state.Finished = t.Spent() || !t.Scheduled() && !waits
		export.Files = append(export.Files, ops.ExportedFile{Name: t.Name, File: fileStem(t.Name, taken) + ".md", Text: string(format(spec, state)), LeftOut: state.LeftOut})
	}
	return export
}

// Definition drops the title that replies derive from the prompt, so that it goes on
// following the prompt when the file is edited.
func Definition(spec task.Spec) task.Spec {
	untitled := spec
	if untitled.Title = ""; untitled.Heading() == spec.Title {
		return untitled
	}
	return spec
}

// reserved are the names that Windows keeps for devices, and those of files that explain a folder or instruct an agent in it.
var reserved = lazy.Regexp(`(?i)^(?:(?:con|prn|aux|nul|com[\d¹²³]|lpt[\d¹²³]) *(?:\..*)?|readme|changelog|contributing|license|` +
	strings.Join(builtin.Instructions(), "|") + `)$`)

// fileStem is the task's name, unless a file of that name would be refused or passed over.
func fileStem(name string, taken map[string]bool) string {
	if !isHidden(name) && !reserved().MatchString(name) {
		return name
	}
	stem := "_" + name
	for n := 2; taken[task.FoldName(stem)]; n++ {
		stem = "_" + strconv.Itoa(n) + "_" + name
	}
	taken[task.FoldName(stem)] = true
	return stem
}

// isApplied is true for the files of a folder that are tasks, going by name: not a README.md or its kin.
func isApplied(fileName string) bool {
	name := stem(fileName)
	return !isHidden(fileName) && isMarkdown(fileName) && !strings.EqualFold(name, "readme") && (name != strings.ToUpper(name) || !reserved().MatchString(name))
}
