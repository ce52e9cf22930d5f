package dispatch

import (
	"errand/core/engine/change"
	"errand/core/engine/runs"
	"errand/core/engine/work"
	"errand/core/host"
	"errand/core/message"
	"errand/core/store"
	"errand/core/task"
)

// leaders finds the runs whose results a follower with a private copy starts from. unapproved
// names a task whose code would gain rights that way, and which the user has yet to agree to.
func leaders(c *change.Change, t *store.Task) (ids []int64, unapproved string, err error) {
	if !t.Follows() {
		return nil, "", nil
	}
	own := c.Snapshot(t.ID, t.Spec)
	if !task.Value(own.Spec.Worktree) {
		return nil, "", nil
	}
	list, err := c.Tx.EarlierTasks(t.Key)
	for _, earlier := range list {
		if earlier.Fresh == 0 {
			continue
		}
		details, err := c.Tx.Details(earlier.Fresh)
		if err != nil {
			return nil, "", err
		}
		s, _ := work.ReadSnapshot(&details)
		switch {
		case s == nil || s.Worktree == nil || s.Worktree.Result() == "":
		case own.Folder != s.Folder && !host.Inside(own.Folder, s.Worktree.Repo) && runs.KnownRoot(c, own.Folder) != s.Worktree.Repo:
		case own.Spec.Outranks(&s.Spec) && earlier.Approved != earlier.Fresh:
			unapproved = earlier.Name
		default:
			ids = append(ids, earlier.Fresh)
		}
	}
	return ids, unapproved, err
}

// askToFollow holds a follower until the user lets it run its leader's code.
func askToFollow(c *change.Change, t *store.Task, run *store.Run, leader string) {
	why := message.New("landing.approve-follower", leader)
	t.NeedsApproval = true
	run.SetMessage(why)
	c.SaveRun(t, run)
	c.Touch(t)
	c.Notify(task.Notice{Kind: "approval", Task: t.Name, Title: t.Heading()}.Saying(why))
}
