package tasks

import (
	"cmp"
	"reflect"
	"slices"
	"strings"

	"github.com/google/uuid"

	"errand/core/chain"
	"errand/core/engine/change"
	"errand/core/engine/inspect"
	"errand/core/message"
	"errand/core/ops"
	"errand/core/schedule"
	"errand/core/store"
	"errand/core/task"
	"errand/core/timetable"
)

// Wanted is a task as a file has it.
type Wanted struct {
	Row      ops.AppliedRow
	FileName string // names it, if Patch does not
	Patch    task.Patch
	// Nil leaves a task as it is, since it may have been paused or archived for a reason of this machine's.
	Paused, Archived *bool
	Finished         bool
	Folder           inspect.Folder
	Notes            []message.Phrase // for a task that changes
	// Restore puts back what a file cannot hold. It names the secrets that are missing still,
	// and says whether the task cannot run without them.
	Restore func(spec, stored task.Spec) (_ task.Spec, missing []string, hold bool)
	// Explain puts the file and line before a refusal.
	Explain func(error) error

	spec task.Spec
}

// Apply makes the tasks what the files say, and fills in their rows. It refuses after writing,
// so the caller must let the change fail.
func Apply(c *change.Change, all []*Wanted) error {
	var refusals []error
	named := map[string]*Wanted{}
	c.Tx.Begin()
	for _, w := range all {
		if err := w.read(c, named); err != nil {
			refusals = append(refusals, w.Explain(err))
		}
	}
	if refusals != nil {
		return RefuseAll(refusals)
	}
	ordered, err := leadersFirst(all, named)
	if err != nil {
		return err
	}
	refused := map[*Wanted]bool{}
	for _, w := range ordered {
		// It would only be refused for following a task that is not there.
		if refused[w] = slices.ContainsFunc(w.spec.After, func(name string) bool { return refused[named[task.FoldName(name)]] }); refused[w] {
			continue
		}
		if err := w.store(c); task.HasCode(err, task.Internal) {
			return err
		} else if err != nil {
			refusals, refused[w] = append(refusals, w.Explain(err)), true
		}
	}
	return RefuseAll(refusals)
}

// RefuseAll gives one refusal for the first few of many, and nil for none.
func RefuseAll(refusals []error) error {
	const mostShown = 20
	if refusals == nil {
		return nil
	}
	lines := []message.Phrase{message.New("apply.refused", len(refusals))}
	for _, err := range refusals[:min(len(refusals), mostShown)] {
		lines = append(lines, message.Of(err))
	}
	return task.Refusal(task.Invalid, message.Lines(lines...)).Of(task.AsError(refusals[0]).Field)
}

// read checks a file on its own, and finds the name of its task.
func (w *Wanted) read(c *change.Change, named map[string]*Wanted) (err error) {
	if w.spec, err = patched(c, task.Spec{}, w.Patch); err != nil {
		return err
	}
	if text, _ := w.Patch["at"].(string); text != "" && !schedule.IsDated(text) {
		return task.RefuseField("at", "apply.moving-time", message.Quote(text, 40))
	}
	if w.spec.Name == "" {
		if err := nameFromFile(c, &w.spec, w.FileName); err != nil {
			return err
		}
	}
	if other := named[task.FoldName(w.spec.Name)]; other != nil {
		return task.RefuseField("name", "apply.same-name", w.spec.Name, other.Row.File)
	}
	named[task.FoldName(w.spec.Name)] = w
	return nil
}

// leadersFirst puts each file after those that it follows.
func leadersFirst(all []*Wanted, named map[string]*Wanted) (ordered []*Wanted, err error) {
	byFile := map[string]*Wanted{} // a file's own name means its task, whatever that had to be called
	for _, w := range all {
		if w.Patch["name"] == nil {
			byFile[task.FoldName(w.FileName)] = w
		}
	}
	var path []string
	done := map[*Wanted]bool{} // false while it is on the path
	var visit func(w *Wanted) error
	visit = func(w *Wanted) error {
		if finished, met := done[w]; finished {
			return nil
		} else if met {
			cycle := slices.Concat(path[slices.Index(path, w.spec.Name):], []string{w.spec.Name})
			return RefuseAll([]error{w.Explain(task.RefuseField("after", "chain.cycle", task.Shorten(strings.Join(cycle, " after "), 400)))})
		}
		done[w], path = false, append(path, w.spec.Name)
		for i, name := range w.spec.After {
			if leader := cmp.Or(named[task.FoldName(name)], byFile[task.FoldName(name)]); leader != nil {
				w.spec.After[i] = leader.spec.Name
				if err := visit(leader); err != nil {
					return err
				}
			}
		}
		done[w], path, ordered = true, path[:len(path)-1], append(ordered, w)
		return nil
	}
	for _, w := range all {
		if err := visit(w); err != nil {
			return nil, err
		}
	}
	return ordered, nil
}

func (w *Wanted) store(c *change.Change) error {
	t, err := c.Tx.FindTask(w.spec.Name)
	if err != nil {
		return err
	}
	isNew := t == nil
	if isNew {
		t = &store.Task{Task: task.Task{ID: uuid.NewString(), CreatedAt: c.Now}}
	} else {
		t = c.Own(t)
	}
	spec, missing, hold := w.Restore(w.spec, t.Spec)
	spec.Name = cmp.Or(t.Name, spec.Name)
	newTime := timetable.Instant(&spec) != timetable.Instant(&t.Spec)
	if !newTime {
		spec.At = t.At
	}
	if err := w.check(c, t, &spec); err != nil {
		return err
	}
	row := &w.Row
	row.Name, row.Missing, row.Changed, row.Outcome = spec.Name, missing, differences(&t.Spec, &spec), "unchanged"
	if row.Changed != nil {
		if t.Archived && newTime && spec.Scheduled() && timetable.Instant(&spec) > c.Now && w.Archived == nil {
			w.Archived = new(false) // as when it is edited
		}
		if err := save(c, t, spec, false); err != nil {
			return err
		}
	}
	// A file is applied long after it was written, and on many machines.
	if passed := spec.At != "" && newTime && t.NextRunAt <= c.Now; passed || isNew && w.Finished && !spec.Recurs() {
		if t.NextRunAt = 0; !w.Finished {
			row.AddNotes(message.New("apply.time-passed", spec.At))
		}
		c.SaveTask(t)
	}
	if hold {
		w.Paused = new(true)
	}
	if err := w.setFlags(c, t); err != nil {
		return err
	}
	switch {
	case isNew && (w.Finished || t.Archived):
		row.Outcome, row.Changed = "created", nil
	case isNew:
		err = join(c, t)
		row.Outcome, row.Changed = "created", nil
		row.Queued = t.TriggerKind() == task.OnQueue && !t.Paused && len(c.Runs.Of(t.Key)) > 0
	case row.Changed != nil:
		row.Outcome = "updated"
	}
	return err
}

// check looks only at what changes, so that a task whose drive is unplugged holds up no other.
// One in the archive need not be able to run here.
func (w *Wanted) check(c *change.Change, t *store.Task, spec *task.Spec) error {
	if !slices.EqualFunc(spec.After, t.After, task.SameName) {
		if err := checkLeaders(c, spec); err != nil {
			return err
		}
	} else {
		spec.After = t.After
	}
	if task.Value(w.Archived) || differences(&t.Spec, spec) == nil {
		return nil
	}
	if err := checkAgainst(c.Settings, *spec, c.DefaultAgent()); err != nil {
		return err
	}
	if t.Key != 0 && spec.Workdir == t.Workdir && reflect.DeepEqual(spec.Worktree, t.Worktree) {
		return nil
	}
	return Admit(c, w.Folder)
}

// checkLeaders is checkAfter without the walk up a chain that may be thousands long, where it can be
// spared: a task that nothing follows is on no cycle.
func checkLeaders(c *change.Change, spec *task.Spec) error {
	if later, err := c.Tx.LaterTasks(spec.Name); err != nil || len(later) > 0 {
		return cmp.Or(err, checkAfter(c, spec, spec.Name))
	}
	names, err := chain.Check(unlinked{graph{c.Tx}}, spec.Name, spec.After)
	spec.After = names
	return err
}

type unlinked struct{ graph }

func (unlinked) Earlier(int64) ([]chain.Link, error) { return nil, nil }

func (w *Wanted) setFlags(c *change.Change, t *store.Task) error {
	// One that awaits approval is exported as paused, so that it does not run elsewhere either.
	if w.Paused != nil && *w.Paused != t.Paused && (!*w.Paused || !t.NeedsApproval) {
		act := Resume
		if *w.Paused {
			act = Pause
		}
		w.Row.Changed = append(w.Row.Changed, "paused")
		if err := act(c, t); err != nil {
			return err
		}
	}
	if w.Archived == nil || *w.Archived == (t.ArchivedAt != 0) {
		return nil
	}
	w.Row.Changed = append(w.Row.Changed, "archived")
	if *w.Archived {
		return Archive(c, t)
	}
	if err := unarchive(c, t); err != nil {
		return err
	}
	c.Touch(t)
	return nil
}

// differences lists the keys whose values differ. An empty list or map is an unset one.
func differences(a, b *task.Spec) (keys []string) {
	for _, f := range task.Fields() {
		x, y := f.In(a), f.In(b)
		bothEmpty := (x.Kind() == reflect.Slice || x.Kind() == reflect.Map) && x.Len()+y.Len() == 0
		if !bothEmpty && !reflect.DeepEqual(x.Interface(), y.Interface()) {
			keys = append(keys, f.Key)
		}
	}
	return keys
}
