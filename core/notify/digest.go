package notify

import (
	"context"
	"encoding/json"
	"log/slog"
	"slices"
	"time"

	"errand/core/message"
	"errand/core/ops"
	"errand/core/store"
	"errand/core/task"
)

const digestEntries, gistLength = 30, 120

// keySleptTold, with a channel's name, has the end of the last sleep that its digest has named.
const keySleptTold = "slept-told:"

// closeDigest turns all the results held for a channel into one message. That is one
// transaction, so each result is in exactly one digest, however late the app gets to it.
func (o *Outbox) closeDigest(ctx context.Context, name string) {
	toReview, err := o.engine.Results.Count(ctx)
	if err != nil && ctx.Err() == nil { // a repository may be out of reach
		toReview, err = o.engine.Store.CountResults()
	}
	if ctx.Err() != nil {
		return
	}
	now := task.At(o.engine.Now())
	var last task.Time
	_ = o.engine.Store.Load(keySleptTold+name, &last) // without it, sleep may be named twice
	slept := o.engine.Slept(max(last, now.Add(-24*time.Hour)), now)
	if err == nil {
		err = o.engine.Store.Update(func(tx *store.Tx) error {
			bodies, err := tx.PendingBodies(store.ToDigest + name)
			if err != nil || len(bodies) == 0 {
				return err
			}
			results := make([]task.Notice, 0, len(bodies))
			for _, body := range bodies {
				var result task.Notice
				if json.Unmarshal([]byte(body), &result) == nil {
					results = append(results, result)
				}
			}
			tx.DeletePending(store.ToDigest + name)
			tx.Post(0, store.ToChannel+name, digest(results, toReview, slept))
			if slept != nil {
				tx.Save(keySleptTold+name, slept.To)
			}
			return nil
		})
	}
	if err != nil {
		slog.Error("cannot make a digest", "channel", name, "cause", err)
		rest(ctx, longestNap) // it is still due
	}
}

// digest has a line for each task and outcome, with the newest gist. What needs the user comes first.
func digest(results []task.Notice, toReview int, slept *ops.Slept) task.Notice {
	type outcome struct {
		task   string
		state  task.State
		reason task.Reason
	}
	counts := map[outcome]int{}
	var urgent, others []task.Notice
	needYou := 0
	for _, n := range slices.Backward(results) {
		group, key := &others, outcome{n.Task, n.State, n.Reason}
		if n.NeedsUser() {
			group = &urgent
			needYou++
		}
		if counts[key]++; counts[key] == 1 {
			*group = append(*group, n)
		}
	}
	title := message.New("channel.digest-title", len(results))
	if needYou > 0 {
		title = message.New("channel.digest-title-needs-you", len(results), needYou)
	}
	var lines []message.Phrase
	if toReview > 0 {
		lines = append(lines, message.New("channel.digest-review", toReview))
	}
	if slept != nil {
		lines = append(lines, message.Sentences(slept.Phrase, slept.Fix.Phrase))
	}
	entries := slices.Concat(urgent, others)
	for _, n := range entries[:min(len(entries), digestEntries)] {
		line := headline(n)
		if count := counts[outcome{n.Task, n.State, n.Reason}]; count > 1 {
			line = message.New("channel.digest-times", line, count)
		}
		if gist := n.Phrase.Or(n.Message); !gist.IsZero() {
			line = message.New("common.aside", line, task.Brief(task.Requote(gist, task.OneLine), gistLength))
		}
		lines = append(lines, message.New("report.item", line))
	}
	if more := len(entries) - digestEntries; more > 0 {
		lines = append(lines, message.New("channel.digest-more", more))
	}
	return own("digest", title, message.Lines(lines...))
}
