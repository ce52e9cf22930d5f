package engine

import (
	"cmp"

	"errand/core/queue"
	"errand/core/reach"
	"errand/core/store"
	"errand/core/task"
)

// keyRoot, with a folder after it, holds the checkout that the folder was last seen in.
const keyRoot = "root:"

// issueTicket gives a run that has not started its place in the queue.
func (c *Change) issueTicket(run *store.Run, s *Snapshot) {
	spec := &s.Spec
	run.Ticket = queue.Ticket{
		IsAgent: spec.IsAgent(), Fallback: spec.Fallback, Priority: spec.Priority, Difficulty: spec.Difficulty,
		Deadline: c.deadlineAfter(spec, run.ScheduledFor),
	}
	if run.Agent = spec.Agent; s.defaultAgent {
		run.Agent = ""
	}
	if !sharesFolder(spec) {
		return
	}
	// Agents take turns in a checkout. The disk may hang, so the ticket has the checkout as it
	// was last seen, and is put right afterwards. Only a folder never seen makes a run wait for that.
	folder := s.Folder
	root := c.knownRoot(folder)
	run.Folder = cmp.Or(root, folder)
	if root == "" && run.Reason == task.ReasonSlot {
		run.Reason, run.WaitUntil = task.ReasonFolder, c.Now.Add(2*reach.Limit)
	}
	if root == "" || run.ID == 0 {
		c.afterCommit(func() { go c.reviewRoot(folder, root) })
	}
}

// sharesFolder is false for a task's own folder and for a worktree, which no other task has.
func sharesFolder(resolved *task.Spec) bool {
	return resolved.IsAgent() && resolved.Access != task.ReadOnly && resolved.Workdir != "" && !task.Value(resolved.Worktree)
}

func (c *Change) knownRoot(folder string) (root string) {
	_ = c.Tx.Load(keyRoot+folder, &root) // one that cannot be read is looked for again
	return root
}

// Admit refuses what an inspection found fault with, and otherwise keeps what it saw.
func (c *Change) Admit(seen Inspection) error {
	if seen.root == "" {
		return seen.Err
	}
	return c.moveRoot(seen.folder, seen.root)
}

// reviewRoot looks at a folder again. What is wrong with it is for the run to report.
func (e *Engine) reviewRoot(folder, known string) {
	found, _ := findCheckout(folder)
	if root := cmp.Or(found.root, known, folder); root != known {
		_ = e.Do(func(c *Change) error { return c.moveRoot(folder, root) }) // a failure shows in State, and the wait runs out
	}
}

// moveRoot records a folder's checkout, and brings the tickets that depend on it in line.
func (c *Change) moveRoot(folder, root string) error {
	known := c.knownRoot(folder)
	if known == root {
		return nil
	}
	c.Tx.Save(keyRoot+folder, root)
	var waiting []int64
	for live := range c.runs.All() {
		if !queue.IsStarted(live) && live.Folder == cmp.Or(known, folder) {
			waiting = append(waiting, live.ID)
		}
	}
	for _, id := range waiting {
		run, t, err := c.runAndTask(id)
		if err != nil {
			return err
		}
		if known != "" && c.workdirOf(t.Spec) != folder {
			continue // another folder of the former checkout
		}
		if run.Folder = root; run.Reason == task.ReasonFolder {
			run.Reason, run.WaitUntil = task.ReasonSlot, 0
		}
		c.saveRun(t, run)
	}
	return nil
}

// pruneRoots forgets the folders that no task runs in. One that is wanted after all is looked at again.
func (e *Engine) pruneRoots() error {
	keys, err := e.Store.Keys(keyRoot)
	if err != nil || len(keys) == 0 {
		return err
	}
	used, s := map[string]bool{}, e.Settings()
	if err := e.Store.EachTask(func(t *store.Task) error {
		spec := s.Resolve(t.Spec, "")
		used[keyRoot+e.Folder(&spec)] = true
		return nil
	}); err != nil {
		return err
	}
	return e.Store.Update(func(tx *store.Tx) error {
		for _, key := range keys {
			if !used[key] {
				tx.Drop(key)
			}
		}
		return nil
	})
}

// reissueTickets brings a task's waiting runs in line with its definition and the settings.
func (c *Change) reissueTickets(t *store.Task) error {
	live := c.runs.Oldest(t.Key, queue.IsUnstarted) // a task has at most one
	if live == nil {
		return nil
	}
	run, err := c.Tx.Run(live.ID)
	if err != nil {
		return err
	}
	before := *run
	if c.issueTicket(run, c.snapshot(t)); run.Ticket != before.Ticket || run.Agent != before.Agent || run.Reason != before.Reason {
		c.saveRun(t, run)
	}
	return nil
}
