package engine

import (
	"errand/core/store"
	"errand/core/task"
	"errand/core/workcopy/git"
)

// issueTicket gives a run that has not started its place in the queue.
func (c *Change) issueTicket(run *store.Run, s *Snapshot) {
	spec := &s.Spec
	run.Ticket = store.Ticket{
		IsAgent: spec.IsAgent(), Fallback: spec.Fallback, Priority: spec.Priority, Difficulty: spec.Difficulty,
		Deadline: c.deadlineAfter(spec, run.ScheduledFor),
	}
	if run.Agent = spec.Agent; s.defaultAgent {
		run.Agent = ""
	}
	// A task's own folder and a worktree are shared with no other task.
	if spec.IsAgent() && spec.Access != task.ReadOnly && spec.Workdir != "" && !task.Value(spec.Worktree) {
		run.Folder, _ = git.Root(s.Folder)
	}
}

// reissueTickets brings a task's waiting runs in line with its definition and the settings.
func (c *Change) reissueTickets(t *store.Task) error {
	live := c.liveOf(t.Key, isUnstarted) // a task has at most one
	if live == nil {
		return nil
	}
	run, err := c.Tx.Run(live.ID)
	if err != nil {
		return err
	}
	before := *run
	if c.issueTicket(run, c.snapshot(t)); run.Ticket != before.Ticket || run.Agent != before.Agent {
		c.saveRun(t, run)
	}
	return nil
}
