package change

import (
	"errand/core/settings"
	"errand/core/store"
	"errand/core/task"
)

// Notify puts a notice in the outbox for each channel, and for the desktop if there is one.
func (c *Change) Notify(notice task.Notice) {
	onDesktop := c.Desktop && c.Settings.Notifications
	if !onDesktop && len(c.Settings.Channels) == 0 {
		return
	}
	if notice.Task != "" {
		if t, err := c.Task(notice.Task); err == nil {
			notice.Title = t.Label() + c.itemOf(notice.Run)
		}
	}
	if onDesktop {
		c.Post(notice.Run, "", notice)
	}
	c.NotifyChannels(notice)
}

// itemOf is what a notice adds to its task's label, so that those of different items can be told apart.
func (c *Change) itemOf(id int64) string {
	if run, err := c.Tx.Run(id); err == nil && run.ForItem() {
		return ": " + run.Item
	}
	return ""
}

// Post puts a message in the outbox, for the carrier that takes its address.
func (c *Change) Post(run int64, address string, body any) {
	c.Tx.Post(run, address, body)
	c.Then.Posted = true
}

// NotifyChannels posts a notice to every channel. For one that takes a digest, a result is
// held until that is due.
func (c *Change) NotifyChannels(notice task.Notice) {
	for name, channel := range c.Settings.Channels {
		if due := c.nextDigest(channel); due != 0 && notice.Kind == "ended" {
			c.Tx.PostAt(due, 0, store.ToDigest+name, notice)
			c.Then.Posted = true
		} else {
			c.Post(notice.Run, store.ToChannel+name, notice)
		}
	}
}

func (c *Change) nextDigest(channel settings.Channel) task.Time {
	return task.At(channel.NextDigest(c.Now.Std().In(c.Zone)))
}

// FollowChannels brings what waits in the outbox in line with channels that have changed.
func (c *Change) FollowChannels(old *settings.Settings) {
	for name, was := range old.Channels {
		now, kept := c.Settings.Channels[name]
		if now == was {
			continue
		}
		c.Then.Posted = true
		if now.URL != was.URL || now.Command != was.Command {
			c.Tx.DropLastTry(name)
			c.Tx.ReschedulePending(store.ToChannel+name, 0)
		}
		if !kept {
			c.Tx.DeletePending(store.ToChannel + name)
			c.Tx.DeletePending(store.ToDigest + name)
		} else if now.Digest != was.Digest {
			c.Tx.ReschedulePending(store.ToDigest+name, c.nextDigest(now))
		}
	}
}
