package tasks

import (
	"cmp"
	"slices"
	"strings"

	"errand/core/engine/change"
	"errand/core/engine/runs"
	"errand/core/engine/work"
	"errand/core/message"
	"errand/core/ops"
	"errand/core/outcome"
	"errand/core/queue"
	"errand/core/store"
	"errand/core/task"
)

// Reply adds to a live agent run, or answers an ended one with a new one in its session and folder.
// It gives the id of the run that has the reply.
func Reply(c *change.Change, id int64, r ops.Reply) (int64, error) {
	earlier, t, err := c.RunAndTask(id)
	if err == nil && r.Run == 0 {
		earlier, err = Meant(c, t, earlier)
	}
	if err != nil {
		return 0, err
	} else if earlier.IsAgent && earlier.TakesReplies() {
		return earlier.ID, steer(c, t, earlier, r)
	}
	t, past, err := answerable(c, earlier.ID)
	if err != nil {
		return 0, err
	}
	given := outcome.Given{Reply: r.Text, Allowed: r.Allow}
	if len(r.Allow) > 0 && past.Snapshot != nil { // the step that is allowed now may need those before it
		given.Once = past.Snapshot.Given.Once
	}
	always := r.Allow
	if !r.Always {
		given.Once, always = slices.Concat(given.Once, r.Allow), nil
	}
	if id, err = answer(c, t, past, task.ByReply, given, always); err == nil && strings.TrimSpace(r.Text) != "" {
		c.Tx.AddReply(&earlier.Run, id, task.Reply{At: c.Now, Text: r.Text, Opens: true})
	}
	return id, err
}

// Meant gives the run that a task's name stands for in talking to its agent. A closed gate, say, may have come after that.
func Meant(c *change.Change, t *store.Task, current *store.Run) (*store.Run, error) {
	isOther := func(run *queue.Run) bool { return queue.IsStarted(run) && run.ID != current.ID }
	if c.Runs.Oldest(t.Key, isOther) != nil && current.Round > 0 {
		return nil, task.Refuse(task.Conflict, "steering.several-runs", t.Name)
	} else if current.Rounds > 0 || current.TakesReplies() {
		return current, nil
	}
	id, err := c.Tx.LastWorked(t.Key)
	if err != nil {
		return nil, err
	}
	return c.Tx.Run(cmp.Or(id, current.ID))
}

// answerable loads an ended run, unless it cannot be answered now.
func answerable(c *change.Change, id int64) (*store.Task, *work.Work, error) {
	run, t, err := c.RunAndTask(id)
	if err == nil {
		err = t.PermitReply(&run.Run, run.IsAgent, c.Runs.ActivityOn(t.Key, run.ItemKey))
	}
	if err != nil {
		return nil, nil, err
	}
	past, err := work.Load(c.Tx.Reader, run)
	return t, past, err
}

// Retry tries an ended run again, and gives the new one's id. For a reply, that is the same reply,
// and for an item's run the same item. A poll gives 0.
func Retry(c *change.Change, id int64) (int64, error) {
	run, t, err := c.RunAndTask(id)
	if err != nil {
		return 0, err
	} else if run.State.Live() {
		return 0, task.Refuse(task.Conflict, "action.nothing-to-retry", id)
	}
	var next int64
	if !run.Trigger.Answers() || !t.IsAgent() {
		next, err = runAgain(c, t, run)
	} else if err = t.PermitResend(c.Runs.ActivityOn(t.Key, run.ItemKey)); err == nil {
		next, err = resend(c, id)
	}
	if err == nil {
		noteDealtWith(c, t, id)
	}
	return next, err
}

// resend repeats a reply, with what it allowed, from where it got to.
func resend(c *change.Change, id int64) (int64, error) {
	run, t, err := c.RunAndTask(id)
	if err != nil {
		return 0, err
	}
	past, err := work.Load(c.Tx.Reader, run)
	if err != nil {
		return 0, err
	} else if past.Snapshot == nil {
		return 0, task.Refusal(task.Conflict, message.Of(work.ErrUnreadable))
	}
	was := past.Snapshot.Given
	trigger := run.Trigger
	if trigger == task.ByAttach { // there is no terminal now, so the agent goes on
		trigger = task.ByReply
	}
	return answer(c, t, past, trigger, outcome.Given{Reply: was.Reply, ByErrand: was.ByErrand, Allowed: was.Allowed, Once: was.Once}, nil)
}

// answer makes the run that goes on from past. always is granted to the task from now on.
func answer(c *change.Change, t *store.Task, past *work.Work, trigger task.Trigger, given outcome.Given, always []string) (int64, error) {
	kept := t.Spec
	grant(&kept, c.Resolve(kept).Allow, always)
	widened := kept
	grant(&widened, c.Resolve(kept).Allow, given.Once)
	asTask := task.Spec{Prompt: given.Reply, Allow: widened.Allow}
	if err := asTask.ValidateFields(); err != nil {
		return 0, err
	}
	if err := unarchive(c, t); err != nil {
		return 0, err
	}
	if len(always) > 0 {
		if err := save(c, t, kept, false); err != nil {
			return 0, err
		}
	}
	s, was := c.Snapshot(t.ID, widened), past.Snapshot
	if was != nil && (was.Spec.Workdir != "" || s.Spec.Workdir != "") { // its own folder may have been renamed
		s.Folder, s.Spec.Base = was.Folder, was.Spec.Base
		s.Spec.Workdir, s.Spec.Worktree = was.Spec.Workdir, was.Spec.Worktree
	}
	given.IsReply, given.Session, given.SessionAgent, given.Previous = true, past.Run.SessionID, past.Run.Agent, past.Details.Words
	if was != nil && was.Given.IsReply { // it may have ended before the agent said anything
		given.Previous = cmp.Or(given.Previous, was.Given.Previous)
		if given.Session == "" {
			given.Session, given.SessionAgent = was.Given.Session, was.Given.SessionAgent
		}
	}
	s.Given = given

	run := runs.New(c, t, trigger, 0)
	if past.Run.ForItem() {
		runs.Assign(run, past.Run.ItemKey, past.Run.Item, &s.Spec)
	}
	runs.IssueTicket(c, run, s)
	c.SaveRun(t, run)
	c.Tx.CopyInput(past.Run.ID, run.ID)
	if was != nil && was.Worktree != nil {
		s.Worktree = was.Worktree.Reply(c.Home, &run.Run)
	}
	noteDealtWith(c, t, past.Run.ID)
	return run.ID, (&work.Work{Run: run, Snapshot: s}).Save(c.Tx)
}

// noteDealtWith takes a run off those that need the user.
func noteDealtWith(c *change.Change, t *store.Task, id int64) {
	c.Tx.MarkRead(id)
	if t.Attention == id {
		t.Attention = 0
	}
	c.SaveTask(t)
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
