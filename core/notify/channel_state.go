package notify

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"slices"

	"errand/core/message"
	"errand/core/ops"
	"errand/core/settings"
	"errand/core/store"
	"errand/core/task"
)

// Channels says how each channel is doing.
func (o *Outbox) Channels() (ops.Channels, error) {
	all, db := o.engine.Settings().Masked().Channels, o.engine.Store
	list := ops.Channels{Channels: []ops.ChannelState{}}
	for _, name := range slices.Sorted(maps.Keys(all)) {
		last, lastErr := db.LastTry(name)
		waiting, waitingErr := db.CountPending(store.ToChannel + name)
		held, heldErr := db.CountPending(store.ToDigest + name)
		if err := errors.Join(lastErr, waitingErr, heldErr); err != nil {
			return list, err
		}
		state, says := "works", message.New("channel.works")
		if last.At == 0 {
			state, says = "untried", message.New("channel.untried")
		} else if last.Failed {
			state, says = "fails", message.Sentence(message.New("channel.fails", last.Result))
		}
		if waiting > 0 {
			says = message.Sentences(says, message.New("channel.waiting", waiting))
		}
		if held > 0 {
			says = message.Sentences(says, message.New("channel.held", held))
		}
		c := all[name]
		list.Channels = append(list.Channels, ops.ChannelState{
			Name: name, Target: cmp.Or(c.URL, c.Command), Digest: c.Digest, State: state, LastAt: last.At, Waiting: waiting, Held: held, Note: ops.Remarks(says),
		})
	}
	return list, nil
}

// Test sends a message past the outbox, once. It counts as the channel's last try, and if it
// gets through, what waits is sent at once.
func (o *Outbox) Test(ctx context.Context, r ops.ChannelRef) (trial ops.ChannelTrial, err error) {
	if err := settings.CheckChannelName(r.Name); err != nil {
		return trial, err
	}
	channel, known := o.engine.Settings().Channels[r.Name]
	if !known {
		return trial, task.Refuse(task.NotFound, "channel.unknown", r.Name)
	}
	receipt := channels{o.engine}.tell(ctx, channel, own("test", message.New("channel.test-title"), message.New("channel.test-text", r.Name)))
	if ctx.Err() != nil {
		return trial, ctx.Err()
	}
	trial = ops.ChannelTrial{Name: r.Name, Delivered: true, Note: ops.Remarks(message.New("channel.test-delivered", r.Name))}
	if receipt.Status != Delivered {
		trial.Delivered, trial.Note = false, ops.Remarks(message.New("channel.test-failed", r.Name, receipt.Result))
	}
	if o.engine.Settings().Channels[r.Name] == channel {
		err = o.engine.Store.Update(func(tx *store.Tx) error {
			if trial.Delivered {
				tx.ReschedulePending(store.ToChannel+r.Name, 0)
			}
			return record(tx, r.Name, receipt, task.At(o.engine.Now()))
		})
		o.engine.Posted.Tick()
		o.engine.Changed.Tick()
	}
	return trial, err
}
