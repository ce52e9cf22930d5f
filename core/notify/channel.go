package notify

import (
	"context"
	"encoding/json"
	"log/slog"
	"strings"
	"sync"

	"errand/core/engine"
	"errand/core/message"
	"errand/core/receiver"
	"errand/core/settings"
	"errand/core/store"
	"errand/core/task"
)

const resultLength = 200

var _ = register(func(s Setup) Carrier { return channels{s.Engine} })

// channels carries notices to the user's channels. It looks each up as it sends, so what
// waits goes to a URL that has been corrected.
type channels struct{ engine *engine.Engine }

func (channels) Takes(address string) bool { return strings.HasPrefix(address, store.ToChannel) }

func (c channels) Send(ctx context.Context, address string, body []byte) Receipt {
	var notice task.Notice
	channel, known := c.engine.Settings().Channels[strings.TrimPrefix(address, store.ToChannel)]
	if !known || json.Unmarshal(body, &notice) != nil {
		return Receipt{Status: Gone}
	}
	return c.tell(ctx, channel, notice)
}

// tell makes one try.
func (c channels) tell(ctx context.Context, channel settings.Channel, notice task.Notice) Receipt {
	m := c.compose(ctx, notice)
	if channel.Command != "" {
		return c.runCommand(ctx, channel.Command, notice, m)
	}
	to, err := receiver.Parse(channel.URL)
	switch {
	case err != nil:
		return Receipt{Refused, message.Of(err)}
	case to.IsMail():
		return sendMail(ctx, to, m)
	}
	return callService(ctx, to, m)
}

// quote makes what a server, a library or a command has said fit to show.
func quote(text string) message.Phrase {
	return message.Plain(task.Shorten(task.OneLine(receiver.Clean(text)), resultLength))
}

// record notes how a channel is doing. Once it answers again, what has piled up for it goes at once.
// Not so after a refusal, or one message that it never takes would be tried for ever.
func record(tx *store.Tx, name string, receipt Receipt, at task.Time) error {
	last, err := tx.LastTry(name)
	failed := receipt.Status != Delivered
	if failed && !last.Failed {
		slog.Warn("a channel fails", "channel", name, "cause", receipt.Result.String())
	} else if !failed && last.Silent {
		tx.ReschedulePending(store.ToChannel+name, 0)
	}
	tx.SaveLastTry(name, store.LastTry{At: at, Failed: failed, Silent: receipt.Status == Unanswered, Result: receipt.Result})
	return err
}

// relayUnsaved tries each channel once with the notice that the outbox cannot hold.
func (o *Outbox) relayUnsaved(ctx context.Context) {
	for {
		select {
		case <-ctx.Done():
			return
		case notice := <-o.engine.Unsaved:
			var tries sync.WaitGroup
			for _, channel := range o.engine.Settings().Channels {
				tries.Go(func() { channels{o.engine}.tell(ctx, channel, notice) })
			}
			tries.Wait()
		}
	}
}
