package service

import (
	"cmp"
	"context"

	"errand/core/message"
	"errand/core/ops"
	"errand/core/supervisor"
	"errand/core/task"
)

const usualChunk = 256 << 10

func (s *Service) serveOutput() {
	Handle(s, ops.RunLog, func(ctx context.Context, q ops.LogQuery) (chunk ops.LogChunk, err error) {
		if q.Limit > ops.LargestChunk {
			return chunk, task.Refuse(task.TooLarge, "request.chunk-too-large")
		}
		err = s.follow(ctx, q.RunRef, q.Wait, func(run *task.Run, rounds []task.Round) (bool, error) {
			chunk, err = s.readLog(run, rounds, q)
			q.Offset = chunk.Next
			return chunk.Text != "" || chunk.Ended, err
		})
		return chunk, err
	})
	Handle(s, ops.RunTranscript, func(ctx context.Context, q ops.TranscriptQuery) (batch ops.Transcript, err error) {
		err = s.follow(ctx, q.RunRef, q.Wait, func(run *task.Run, rounds []task.Round) (bool, error) {
			batch, err = s.readTranscript(run, rounds, q.Cursor)
			return len(batch.Events) > 0 || batch.Ended, err
		})
		return batch, err
	})
}

// follow calls read once or, with wait, each time the run may have moved on, until it is true.
func (s *Service) follow(ctx context.Context, ref ops.RunRef, wait bool, read func(*task.Run, []task.Round) (bool, error)) error {
	id, err := findRun(s.store.Reader, ref)
	if err != nil {
		return err
	}
	var watched *watchedFolder
	defer func() { s.output.release(watched) }()
	for {
		_, changed := s.engine.Changed.Watch()
		var grown <-chan struct{}
		if watched != nil {
			_, grown = watched.written.Watch()
		}
		// The run is read before its files: if it had ended by then, they are complete.
		run, err := s.store.Run(id)
		if err != nil {
			return err
		}
		rounds, err := s.store.Rounds(id)
		if err != nil {
			return err
		}
		if enough, err := read(&run.Run, rounds); enough || !wait || err != nil {
			return err
		}
		if dir := s.engine.Home.Round(id, run.Round); run.State == task.Running && (watched == nil || watched.dir != dir) {
			s.output.release(watched)
			if watched, err = s.output.watch(dir); err != nil {
				return message.Error("request.cannot-follow", err)
			}
			continue // something may have been written before the watch began
		}
		if err := s.await(ctx, changed, grown); err != nil {
			return err
		}
	}
}

// readLog reads from the rounds' logs as if they were one.
func (s *Service) readLog(run *task.Run, rounds []task.Round, q ops.LogQuery) (ops.LogChunk, error) {
	if len(rounds) == 0 {
		return s.readStoredLog(run, q)
	}
	chunk := ops.LogChunk{Run: run.ID}
	sizes := make([]int64, len(rounds))
	for i, round := range rounds {
		sizes[i] = supervisor.Size(s.engine.Home.Round(run.ID, round.Number), supervisor.Log)
		chunk.Size += sizes[i]
	}
	chunk.Offset = clampOffset(q.Offset, chunk.Size)
	chunk.Next = chunk.Offset
	var text []byte
	var start int64
	for i, round := range rounds {
		for room := cmp.Or(q.Limit, usualChunk); chunk.Next >= start && chunk.Next < start+sizes[i] && len(text) < room; {
			data, next, err := supervisor.Read(s.engine.Home.Round(run.ID, round.Number), supervisor.Log, chunk.Next-start, room-len(text))
			if err != nil {
				return chunk, err
			} else if len(data) == 0 {
				break // half a character so far
			}
			text, chunk.Next = append(text, data...), start+next
		}
		start += sizes[i]
	}
	chunk.Text, chunk.Raw = ops.Carry(string(text))
	chunk.Size = max(chunk.Size, chunk.Next)
	chunk.Ended = !run.State.Live() && (chunk.Next == chunk.Size || len(text) == 0)
	return chunk, nil
}

// readStoredLog serves an imported run, which has output but no folder.
func (s *Service) readStoredLog(run *task.Run, q ops.LogQuery) (ops.LogChunk, error) {
	details, err := s.store.Details(run.ID)
	size := int64(len(details.Output))
	offset := clampOffset(q.Offset, size)
	return ops.LogChunk{Run: run.ID, Text: details.Output[offset:], Offset: offset, Next: size, Size: size, Ended: !run.State.Live()}, err
}

func clampOffset(offset, size int64) int64 {
	if offset < 0 {
		offset += size
	}
	return min(max(0, offset), size)
}
