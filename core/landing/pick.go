package landing

import (
	"slices"

	"errand/core/message"
	"errand/core/ops"
	"errand/core/store"
	"errand/core/task"
)

// pick finds the waiting result that the user means.
func (d *Desk) pick(entries []*entry, ref ops.ResultRef) (*entry, error) {
	var key int64
	if ref.Name != "" {
		t, err := d.Store.Task(ref.Name)
		if err != nil {
			return nil, err
		}
		key = t.Key
	} else if ref.Run == 0 {
		return nil, task.RefuseField("name", "landing.name-one")
	}
	meant, err := d.meant(key, ref.Run)
	if err != nil {
		return nil, err
	}
	var found []*entry
	var runs []message.Phrase
	for _, e := range entries {
		if ref.Run == 0 && e.TaskKey == key || ref.Run != 0 && meant != nil && e.Run == meant.Run {
			found, runs = append(found, e), append(runs, message.New("common.plain", e.Run))
		}
	}
	what := message.Plain(ref.Name)
	if ref.Run != 0 {
		what = message.New("landing.run", ref.Run)
	}
	switch {
	case len(found) == 1:
		found[0].isUnseen = ref.Version != "" && ref.Version != found[0].version()
		return found[0], nil
	case len(found) > 1:
		return nil, task.Refuse(task.Invalid, "landing.several", ref.Name, len(found), message.List(runs...))
	case meant != nil && !meant.Note.IsZero():
		return nil, task.Refuse(task.Conflict, "landing.none-since", what, meant.Note)
	}
	return nil, task.Refuse(task.NotFound, "landing.none", what)
}

// meant is a run's result or, without a run, the one of a task's that last left the list.
func (d *Desk) meant(taskKey, run int64) (*result, error) {
	var row *store.Result
	var err error
	if run != 0 {
		row, err = d.Store.ResultOf(run)
	} else {
		row, err = d.Store.LastClosedResult(taskKey)
	}
	if row == nil || taskKey != 0 && row.TaskKey != taskKey {
		return nil, err
	}
	return decode(*row), nil
}

func (d *Desk) pickAll(entries []*entry, choice ops.Choice) (chosen []*entry, err error) {
	if len(choice.Results) == 0 {
		return nil, task.RefuseField("results", "landing.name-one")
	}
	for _, ref := range choice.Results {
		e, err := d.pick(entries, ref)
		if err != nil {
			return nil, err
		} else if !slices.Contains(chosen, e) {
			chosen = append(chosen, e)
		}
	}
	return chosen, nil
}
