package service

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"math"
	"slices"

	"errand/core/message"
	"errand/core/ops"
	"errand/core/supervisor"
	"errand/core/task"
)

// readTranscript gives each round's events, followed by what Errand decided at its end. The user's
// replies stand where they were written. A cursor is a round, an offset in it, and the last reply given.
func (s *Service) readTranscript(run *task.Run, rounds []task.Round, cursor string) (ops.Transcript, error) {
	batch := ops.Transcript{Run: run.ID, Events: []task.Event{}}
	var index int
	var offset, lastReply int64
	if read, _ := fmt.Sscanf(cmp.Or(cursor, "0:0"), "%d:%d:%d", &index, &offset, &lastReply); read < 2 || index < 0 || offset < 0 {
		return batch, task.RefuseField("cursor", "request.bad-cursor")
	}
	replies, err := s.store.RepliesTo(run.ID)
	if err != nil {
		return batch, err
	}
	add := func(until task.Time, events ...task.Event) {
		for _, reply := range replies {
			if reply.ID > lastReply && reply.At <= until {
				batch.Events, lastReply = append(batch.Events, task.Event{At: reply.At, Kind: "reply", Text: reply.Text}), reply.ID
			}
		}
		batch.Events = append(batch.Events, events...)
	}
	size := 0
	for index < len(rounds) && size < usualChunk {
		round := rounds[index]
		data, next, err := supervisor.Read(s.engine.Home.Round(run.ID, round.Number), supervisor.Events, offset, usualChunk)
		if err != nil {
			return batch, err
		}
		for line := range bytes.Lines(data) {
			var event task.Event
			if json.Unmarshal(line, &event) == nil { // a full disk can leave half a line
				add(event.At, event)
			}
		}
		if size, offset = size+len(data), next; len(data) > 0 {
			continue
		} else if round.EndedAt == 0 {
			break
		}
		add(round.EndedAt, round.Steps...)
		index, offset = index+1, 0
	}
	if size < usualChunk {
		add(math.MaxInt64)
	}
	if batch.Ended = !run.State.Live() && index >= len(rounds); batch.Ended && index == len(rounds) && slices.ContainsFunc(replies, task.Reply.Waits) {
		says := message.New("steering.not-taken")
		add(math.MaxInt64, task.Event{At: run.EndedAt, Kind: "step", Step: "reply", Text: says.String(), Phrase: says})
		index++
	}
	batch.Cursor = fmt.Sprintf("%d:%d:%d", index, offset, lastReply)
	return batch, nil
}
