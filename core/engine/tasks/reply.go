package tasks

import (
	"cmp"
	"slices"

	"errand/core/engine/change"
	"errand/core/engine/runs"
	"errand/core/engine/work"
	"errand/core/ops"
	"errand/core/task"
)

// Reply answers an ended agent run with a new one in its session and folder, and gives that one's id.
func Reply(c *change.Change, id int64, r ops.Reply) (int64, error) {
	earlier, t, err := c.RunAndTask(id)
	if err == nil && r.Run == 0 && earlier.Rounds == 0 { // a closed gate, say, came after the run that is meant
		if id, err = c.Tx.LastWorked(t.Key); err == nil {
			id = cmp.Or(id, earlier.ID)
			earlier, err = c.Tx.Run(id)
		}
	}
	if err != nil {
		return 0, err
	}
	past, err := work.Load(c.Tx.Reader, earlier)
	widened := t.Spec
	grant(&widened, c.Resolve(t.Spec).Allow, r.Allow)
	asTask := task.Spec{Prompt: r.Text, Allow: widened.Allow}
	if err = cmp.Or(err, t.PermitReply(&earlier.Run, earlier.IsAgent, c.Runs.Activity(t.Key)), asTask.ValidateFields()); err != nil {
		return 0, err
	}
	unarchive(c, t)
	if r.Always {
		if err := save(c, t, widened, false); err != nil {
			return 0, err
		}
	}
	s, was := c.Snapshot(t.ID, widened), past.Snapshot
	if was != nil && (was.Spec.Workdir != "" || s.Spec.Workdir != "") { // its own folder may have been renamed
		s.Folder, s.Spec.Base = was.Folder, was.Spec.Base
		s.Spec.Workdir, s.Spec.Worktree = was.Spec.Workdir, was.Spec.Worktree
	}
	s.Given.IsReply, s.Given.Reply, s.Given.Allowed = true, r.Text, r.Allow
	s.Given.Session, s.Given.SessionAgent, s.Given.Previous = earlier.SessionID, earlier.Agent, past.Details.Words

	run := runs.New(c, t, task.ByReply, 0)
	runs.IssueTicket(c, run, s)
	c.SaveRun(t, run)
	if was != nil && was.Worktree != nil {
		s.Worktree = was.Worktree.Reply(c.Home, &run.Run)
	}
	c.Tx.MarkRead(id)
	if t.Attention == id {
		t.Attention = 0
	}
	c.SaveTask(t)
	return run.ID, (&work.Work{Run: run, Snapshot: s}).Save(c.Tx)
}

// grant adds to a definition's rights, on top of those that it has by default.
func grant(spec *task.Spec, inherited, entries []string) {
	for _, entry := range entries {
		if entry == task.AllowNetwork {
			spec.Network = new(true)
		} else if !slices.Contains(inherited, entry) {
			inherited = append(slices.Clip(inherited), entry)
			spec.Allow = inherited
		}
	}
}
