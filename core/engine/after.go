package engine

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"errand/core/goal"
	"errand/core/queue"
	"errand/core/store"
	"errand/core/task"
)

// checkAfter refuses unknown names and cycles, and spells each name as its task does.
func (c *Change) checkAfter(spec *task.Spec, self string) error {
	names := make([]string, 0, len(spec.After))
	seen := map[int64]bool{}
	for _, name := range spec.After {
		if task.SameName(name, self) {
			return task.FieldErrorf("after", "a task cannot follow itself")
		}
		earlier, err := c.Tx.FindTask(name)
		if err != nil {
			return err
		} else if earlier == nil {
			return task.FieldErrorf("after", "there is no task named %.80q", name)
		}
		path, err := c.pathTo(self, earlier.Key, seen)
		if err != nil {
			return err
		} else if path != "" {
			return task.FieldErrorf("after", "that makes a cycle: %s after %s after %s", self, earlier.Name, path)
		}
		if !slices.Contains(names, earlier.Name) {
			names = append(names, earlier.Name)
		}
	}
	if len(names) > 0 {
		spec.After = names
	}
	return nil
}

// pathTo gives the chain by which a task follows the target, or "".
func (c *Change) pathTo(target string, from int64, seen map[int64]bool) (string, error) {
	if seen[from] {
		return "", nil
	}
	seen[from] = true
	list, err := c.Tx.EarlierTasks(from)
	if err != nil {
		return "", err
	}
	for _, earlier := range list {
		if task.SameName(earlier.Name, target) {
			return target, nil
		}
		if path, err := c.pathTo(target, earlier.Key, seen); err != nil || path != "" {
			return earlier.Name + " after " + path, err
		}
	}
	return "", nil
}

func awaitsEarlier(run *queue.Run) bool { return run.Reason == task.ReasonAfter }

// isComing is true for a run whose result can be expected, and will outdate the last one.
func isComing(run *queue.Run) bool {
	return queue.IsRunning(run) || !awaitsEarlier(run) && !run.TaskHeld
}

// wakeFollowers passes the end of a run on to the tasks that follow its task.
func (c *Change) wakeFollowers(earlier *store.Task, ended *task.Run) error {
	return c.eachFollower(earlier.Name, func(t *store.Task) error {
		waiting := c.runs.Oldest(t.Key, queue.IsUnstarted)
		switch {
		case t.Archived || waiting == nil && (t.Scheduled() || ended.Reason == task.ReasonGate):
			return nil
		case ended.Succeeded() && waiting == nil:
			return c.awaitEarlier(t)
		case ended.Succeeded(), ended.State == task.Skipped && t.Scheduled():
			return c.reviewFollower(t)
		case waiting == nil && c.skipped[t.Key]:
			return nil // one failure has reached it by two paths
		case waiting != nil && (queue.ByHand(waiting) || waiting.Trigger == task.ByQueue):
			return nil // the user asked for this run
		case waiting != nil && !awaitsEarlier(waiting) && ended.State == task.Skipped:
			return nil // its success stands, and it waits only for its turn
		}
		how := map[task.State]string{task.Done: "never confirmed that it was done", task.Failed: "failed", task.Stopped: "was stopped", task.Skipped: "was skipped"}
		return c.skipFollower(t, waiting, fmt.Sprintf("It follows %s, which %s.", earlier.Name, how[ended.State]))
	})
}

func (c *Change) eachFollower(name string, visit func(*store.Task) error) error {
	names, err := c.Tx.LaterTasks(name)
	if err != nil {
		return err
	}
	for _, name := range names {
		t, err := c.Task(name)
		if err != nil {
			return err
		}
		if err := visit(t); err != nil {
			return err
		}
	}
	return nil
}

// awaitEarlier gives a task without a schedule a run that waits for those it follows.
func (c *Change) awaitEarlier(t *store.Task) error {
	run := c.newRun(t, task.ByAfter, 0)
	run.Reason = task.ReasonAfter
	c.enqueue(t, run)
	return c.reviewFollower(t)
}

// reviewFollower lets a waiting run go once every earlier task has a success that it has
// not used, and skips it once one can no longer be expected.
func (c *Change) reviewFollower(t *store.Task) error {
	waiting := c.runs.Oldest(t.Key, awaitsEarlier)
	if waiting == nil {
		return nil
	}
	list, err := c.Tx.EarlierTasks(t.Key)
	if err != nil {
		return err
	}
	var awaited []string
	for _, earlier := range list {
		busy := len(c.runs.Of(earlier.Key)) > 0
		switch {
		case earlier.Key == 0:
			return c.skipFollower(t, waiting, fmt.Sprintf("It follows %s, which has been deleted; edit its after field.", earlier.Name))
		case t.Scheduled() && earlier.Fresh == 0 && !busy:
			return c.skipFollower(t, waiting, fmt.Sprintf("It follows %s, which has not succeeded since this task last ran.", earlier.Name))
		case earlier.Fresh == 0, t.Scheduled() && busy, len(list) > 1 && c.runs.Oldest(earlier.Key, isComing) != nil:
			awaited = append(awaited, earlier.Name)
		}
	}
	run, err := c.Tx.Run(waiting.ID)
	if err != nil {
		return err
	}
	if run.Message = "It starts after the next success of " + strings.Join(awaited, " and ") + "."; len(awaited) == 0 {
		run.Reason, run.Message = task.ReasonSlot, ""
	}
	c.saveRun(t, run)
	return nil
}

// skipFollower ends the waiting run or, without one, records a run that never was.
func (c *Change) skipFollower(t *store.Task, waiting *queue.Run, message string) (err error) {
	run := c.newRun(t, task.ByAfter, 0)
	if waiting != nil {
		if run, err = c.Tx.Run(waiting.ID); err != nil {
			return err
		}
	}
	if c.skipped == nil {
		c.skipped = map[int64]bool{}
	}
	c.skipped[t.Key] = true
	return c.end(t, run, task.Skipped, task.ReasonAfter, message)
}

// earlierReports hands over the successes that a starting run follows, and uses them up.
func (c *Change) earlierReports(t *store.Task) (reports []goal.Earlier, err error) {
	list, err := c.Tx.EarlierTasks(t.Key)
	if err != nil {
		return nil, err
	}
	for _, earlier := range list {
		if earlier.Fresh == 0 {
			continue // a run by hand does not wait for one
		}
		details, err := c.Tx.Details(earlier.Fresh)
		if err != nil {
			return nil, err
		}
		report := cmp.Or(details.Words, details.Output)
		if s, _ := ReadSnapshot(&details); s != nil && s.Worktree != nil && s.Worktree.Result() != "" {
			report += "\n\nIts changes are on the git branch " + s.Worktree.Branch + "."
		}
		reports = append(reports, goal.Earlier{Task: earlier.Name, Report: report})
	}
	c.Tx.UseSuccesses(t.Key)
	return reports, nil
}
