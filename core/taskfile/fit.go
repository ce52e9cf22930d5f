package taskfile

import (
	"cmp"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"errand/core/host"
	"errand/core/message"
	"errand/core/ops"
	"errand/core/settings"
	"errand/core/task"
)

// isOthersAgent has the values that agent takes in other tools, where it chooses a way of working.
var isOthersAgent = keySet(`agent ask edit plan build explore general generalpurpose`)

// NeedsSettings is false where Fit would not look at them.
func (f *File) NeedsSettings() bool {
	return f.origin.foreign || f.Patch["agent"] != nil || f.Patch["fallback"] != nil
}

// Overrule sets fields that the user gave beside the file. They count for more than its restrictions.
func (f *File) Overrule(fields task.Patch) {
	maps.Copy(f.Patch, fields)
	if fields["access"] != nil {
		f.restrictions.readOnly, f.restrictions.confined = "", ""
	}
	if fields["network"] != nil || fields["access"] == task.Full {
		f.restrictions.offline = ""
	}
	f.agentChosen = fields["agent"] != nil
}

// Fit decides what depends on the user's settings: whether an agent is one of theirs, and what
// keeps another tool's restrictions under their defaults. The patch must have its workdir by now.
func (f *File) Fit(s *settings.Settings) error { return f.fit(s, task.Spec{}) }

func (f *File) fit(s *settings.Settings, beside task.Spec) error {
	if !f.NeedsSettings() {
		return nil
	}
	f.Patch = s.Respell(f.Patch)
	if agent, _ := f.Patch["agent"].(string); agent != "" && !s.KnowsAgent(agent) && !f.agentChosen &&
		(isOthersAgent(agent) && (f.origin.foreign || !f.origin.errands) || f.origin.known && !f.origin.errands && task.Closest(agent, slices.Values(s.AgentNames())) == "") {
		if isOneOf(agent, "ask", "plan", "explore") {
			f.restrictions.readOnly = "agent"
		}
		for _, name := range []string{"agent", "model"} {
			if f.Patch[name] != nil {
				delete(f.Patch, name)
				f.passOver(name)
			}
		}
	}
	if f.Patch["command"] != nil && f.restrictions.readOnly != "" {
		return f.contradicts("command", f.restrictions.readOnly)
	} else if f.Patch["command"] != nil {
		return nil
	}
	workdir, _ := f.Patch["workdir"].(string)
	// Either folder may be the one that counts, so the wider access does.
	isFull := func(workdir string) bool {
		return s.Resolve(task.Spec{Workdir: workdir, Access: beside.Access}, "").Access == task.Full
	}
	return f.keepRestrictions(isFull(cmp.Or(workdir, beside.Workdir)) || isFull(cmp.Or(beside.Workdir, workdir)))
}

func (f *File) keepRestrictions(usuallyFull bool) error {
	r, kept := f.restrictions, task.Patch{}
	maps.Copy(kept, r.fields)
	confined := cmp.Or(r.confined, r.offline)
	switch given := f.Patch["access"]; {
	case r.readOnly != "" && given != nil && given != task.ReadOnly:
		return f.contradicts("access", r.readOnly)
	case confined != "" && given == task.Full:
		return f.contradicts("access", confined)
	case r.offline != "" && f.Patch["network"] == true:
		return f.contradicts("network", r.offline)
	case r.readOnly != "":
		kept["access"] = task.ReadOnly
	case confined != "" && usuallyFull:
		kept["access"] = task.Workspace
	}
	if r.offline != "" {
		kept["network"] = false
	}
	for _, name := range slices.Sorted(maps.Keys(kept)) {
		if f.Patch[name] == nil {
			f.Patch[name] = kept[name]
			f.kept = append(f.kept, fmt.Sprintf("%s: %v", name, kept[name]))
		}
	}
	return nil
}

func (f *File) contradicts(field, key string) error {
	return refuseLine(f.lines[field], "taskfile.contradicts", field, key)
}

// Notes says what was made of the keys that are not Errand's.
func (f *File) Notes() (notes []message.Phrase) {
	if len(f.PassedOver) > 0 {
		notes = append(notes, message.New("taskfile.passed-over", strings.Join(f.PassedOver, ", ")))
	}
	if len(f.kept) > 0 {
		notes = append(notes, message.New("taskfile.kept-limits", strings.Join(f.kept, ", ")))
	}
	if f.restrictions.off != "" {
		notes = append(notes, message.New("taskfile.switched-off", f.restrictions.off))
	}
	return notes
}

// Name is what a file at a path calls a task whose header gives no name of Errand's. Another tool's
// name counts as a file's does, since every project has a "review" and a "Bug report".
func (f *File) Name(path string) string {
	name := NameOf(path)
	switch {
	case f.label != "" && task.CheckName(f.label) == nil && !strings.Contains(f.label, " "):
		return f.label
	case f.label != "":
		return task.Slug(f.label)
	case name == "SKILL" && task.CheckName(filepath.Base(filepath.Dir(path))) == nil && f.origin.foreign:
		return filepath.Base(filepath.Dir(path))
	case path == "-":
		return ""
	}
	return name
}

// Addition is the request that adds the file's task, or replaces it whole.
func (f *File) Addition(path string) (ops.NewTask, error) {
	if len(f.LeftOut) > 0 {
		return ops.NewTask{}, refuseLine(f.lines["leftOut"], "taskfile.needs-apply")
	}
	patch, err := f.withHome(host.ExpandUser("~"))
	return ops.NewTask{Task: patch, FileName: f.Name(path), Replace: true, Paused: task.Value(f.Paused) || task.Value(f.Archived)}, err
}
