package queue

import (
	"iter"
	"maps"
	"slices"
	"unique"

	"errand/core/task"
)

// Runs is the set of live runs.
type Runs struct {
	// queued has the runs that wait for nothing but their turn. There may be very many, and
	// they are looked at only when a slot is free. active has all the others.
	queued, active map[int64]*Run
	byTask         map[int64][]*Run
}

// New gives an empty set.
func New() *Runs {
	return &Runs{queued: map[int64]*Run{}, active: map[int64]*Run{}, byTask: map[int64][]*Run{}}
}

// Put replaces what is known of a run, and forgets one that has ended.
func (r *Runs) Put(run Run) {
	delete(r.queued, run.ID)
	delete(r.active, run.ID)
	others := slices.DeleteFunc(r.byTask[run.Task], func(other *Run) bool { return other.ID == run.ID })
	if !run.State.Live() {
		if r.byTask[run.Task] = others; len(others) == 0 {
			delete(r.byTask, run.Task)
		}
		return
	}
	// Thousands of runs repeat the same few words.
	run.State, run.Reason, run.Trigger, run.Folder = shared(run.State), shared(run.Reason), shared(run.Trigger), shared(run.Folder)
	r.byTask[run.Task] = append(others, &run)
	if FromQueue(&run) && run.Reason == task.ReasonSlot && run.Deadline == 0 {
		r.queued[run.ID] = &run
	} else {
		r.active[run.ID] = &run
	}
}

func shared[T ~string](text T) T { return unique.Make(text).Value() }

// Get gives nil for a run that has ended.
func (r *Runs) Get(id int64) *Run {
	if run := r.active[id]; run != nil {
		return run
	}
	return r.queued[id]
}

// Of gives a task's runs. Put changes the list, so copy it before changing any of them.
func (r *Runs) Of(key int64) []*Run { return r.byTask[key] }

// Oldest gives the first of a task's runs that match, or nil.
func (r *Runs) Oldest(key int64, match func(*Run) bool) (oldest *Run) {
	for _, run := range r.byTask[key] {
		if match(run) && (oldest == nil || run.ID < oldest.ID) {
			oldest = run
		}
	}
	return oldest
}

// Activity is the most that any of a task's runs is doing.
func (r *Runs) Activity(key int64) task.Activity { return r.activity(key, nil) }

// ActivityOn is Activity for the runs of one item or, with 0, for those that have none.
func (r *Runs) ActivityOn(key, item int64) task.Activity { return r.activity(key, &item) }

// FreeLane is the first that none of a task's started runs has.
func (r *Runs) FreeLane(key int64) int {
	lane := 1
	for r.Oldest(key, func(run *Run) bool { return IsStarted(run) && run.Lane == lane }) != nil {
		lane++
	}
	return lane
}

func (r *Runs) activity(key int64, item *int64) (most task.Activity) {
	for _, run := range r.byTask[key] {
		switch {
		case item != nil && run.Item != *item:
		case IsRunning(run):
			return task.Works
		case run.Reason == task.ReasonAfter:
			most = max(most, task.AwaitsEarlier)
		default:
			most = task.Waits
		}
	}
	return most
}

// Active visits all but the runs that only wait for their turn.
func (r *Runs) Active() iter.Seq[*Run] { return maps.Values(r.active) }

// All visits every run.
func (r *Runs) All() iter.Seq[*Run] {
	return func(yield func(*Run) bool) {
		for _, runs := range []map[int64]*Run{r.active, r.queued} {
			for _, run := range runs {
				if !yield(run) {
					return
				}
			}
		}
	}
}

// Len counts them all.
func (r *Runs) Len() int { return len(r.active) + len(r.queued) }

// Running counts those that are running.
func (r *Runs) Running() (n int) {
	for _, run := range r.active {
		if IsRunning(run) {
			n++
		}
	}
	return n
}
