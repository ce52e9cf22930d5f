// Package notify drains the outbox, each message through the Carrier that takes its address.
// A message is delivered at least once, and a receiver that is slow or dead delays only itself.
package notify

import (
	"context"
	"log/slog"
	"net/url"
	"strings"
	"sync"
	"time"

	"errand/core/engine"
	"errand/core/store"
	"errand/core/task"
)

const (
	longestNap = 30 * time.Second // timers can stop during sleep
	// Calls at one time, to one server and to all. A server may have any number of addresses.
	maxPerServer, maxSenders = 32, 512
)

// retryDelays are the waits after each failed call. Together they cover about a day.
var retryDelays = [...]time.Duration{
	time.Second, 5 * time.Second, 30 * time.Second, 2 * time.Minute, 10 * time.Minute,
	30 * time.Minute, 2 * time.Hour, 6 * time.Hour, 15 * time.Hour,
}

// Outbox delivers what the engine has posted.
type Outbox struct {
	engine   *engine.Engine
	secret   string
	carriers []Carrier
	stop     context.CancelFunc
	workers  sync.WaitGroup
}

// Start delivers in the background, beginning with what an earlier start left.
func Start(e *engine.Engine) (*Outbox, error) {
	secret, err := loadSecret(e.Store)
	if err != nil {
		return nil, err
	}
	ctx, stop := context.WithCancel(context.Background())
	o := &Outbox{engine: e, secret: secret, carriers: carriers(Setup{Engine: e, Alert: e.Alert, Secret: secret}), stop: stop}
	o.workers.Go(func() { o.drain(ctx) })
	o.workers.Go(func() { o.relayUnsaved(ctx) })
	return o, nil
}

// Secret is the key with which receivers verify webhooks.
func (o *Outbox) Secret() string { return o.secret }

// Close abandons the calls in flight; the next start makes them again.
func (o *Outbox) Close() {
	o.stop()
	o.workers.Wait()
}

func (o *Outbox) drain(ctx context.Context) {
	busy := map[string]bool{} // one call at a time to each URL
	finished := make(chan string, maxSenders)
	for {
		_, posted := o.engine.Posted.Watch()
		var retry <-chan time.Time
		if wait, err := o.pass(ctx, busy, finished); err != nil {
			slog.Error("cannot work through the outbox", "cause", err)
			retry = time.After(longestNap)
		} else if wait > 0 {
			retry = time.After(min(wait, longestNap))
		}
		select {
		case <-ctx.Done():
			return
		case address := <-finished:
			for delete(busy, address); len(finished) > 0; {
				delete(busy, <-finished)
			}
		case <-posted:
		case <-retry:
		}
	}
}

// pass starts what is due, and gives the time until the next retry, or 0 if none waits.
func (o *Outbox) pass(ctx context.Context, busy map[string]bool, finished chan<- string) (time.Duration, error) {
	now := task.At(o.engine.Now())
	messages, err := o.engine.Store.DueMessages(now)
	if err != nil {
		return 0, err
	}
	calls := map[string]int{}
	for address := range busy {
		calls[serverOf(address)]++
	}
	var shown []int64
	for _, m := range messages {
		switch {
		case m.URL == "": // for this machine: in order, tried once, and not kept
			o.carrierFor(m.URL).Send(ctx, m.URL, []byte(m.Body))
			shown = append(shown, m.ID)
		case !busy[m.URL] && len(busy) < maxSenders && calls[serverOf(m.URL)] < maxPerServer:
			busy[m.URL] = true
			calls[serverOf(m.URL)]++
			o.workers.Go(func() {
				if name, held := strings.CutPrefix(m.URL, store.ToDigest); held {
					o.closeDigest(ctx, name)
				} else {
					o.deliver(ctx, &m)
				}
				finished <- m.URL
			})
		}
	}
	err = o.engine.Store.Update(func(tx *store.Tx) error {
		for _, id := range shown {
			tx.DeleteMessage(id)
		}
		return nil
	})
	if err != nil {
		return 0, err
	}
	next, err := o.engine.Store.NextMessage(now)
	return max(0, next.Sub(now)), err
}

// deliver makes one try and records how it went.
func (o *Outbox) deliver(ctx context.Context, m *store.Message) {
	before := o.engine.Settings()
	receipt := o.carrierFor(m.URL).Send(ctx, m.URL, []byte(m.Body))
	if ctx.Err() != nil {
		return
	}
	name, toChannel := strings.CutPrefix(m.URL, store.ToChannel)
	current := toChannel && before.Channels[name] == o.engine.Settings().Channels[name]
	if toChannel && !current && receipt.Status != Delivered {
		return // the channel was changed meanwhile, which has made the message due again
	}
	m.Result, m.LastAt, m.NextAt = receipt.Result.String(), task.At(o.engine.Now()), 0
	switch m.Attempts++; {
	case receipt.Status == Delivered:
		m.State = "delivered"
	case receipt.Status == Gone || m.Attempts > len(retryDelays):
		m.State = "failed"
	default:
		m.NextAt = m.LastAt.Add(retryDelays[m.Attempts-1])
	}
	save := func(tx *store.Tx) error {
		// Each try at a dead receiver may take many seconds. One by one, its backlog would only grow.
		if tx.SaveDelivery(m); receipt.Status == Unanswered {
			tx.ShareFailure(m, retryDelays[:])
		}
		if current && receipt.Status != Gone {
			return record(tx, name, receipt, m.LastAt)
		}
		return nil
	}
	// Until this is saved the message counts as due, and would be sent again and again.
	for err := o.engine.Store.Update(save); err != nil && ctx.Err() == nil; err = o.engine.Store.Update(save) {
		slog.Error("cannot record a delivery", "cause", err)
		rest(ctx, longestNap)
	}
	o.engine.Changed.Tick()
}

func rest(ctx context.Context, length time.Duration) {
	select {
	case <-ctx.Done():
	case <-time.After(length):
	}
}

func serverOf(address string) string {
	if parsed, err := url.Parse(address); err == nil && parsed.Host != "" {
		return parsed.Host
	}
	return address
}
