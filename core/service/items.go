package service

import (
	"cmp"
	"context"

	"github.com/google/uuid"

	"errand/core/engine"
	"errand/core/engine/tasks"
	"errand/core/engine/work"
	"errand/core/item"
	"errand/core/message"
	"errand/core/ops"
	"errand/core/store"
	"errand/core/task"
)

func (s *Service) serveItems() {
	Handle(s, ops.TaskPreview, s.previewPoll)
	handleChange(s, ops.RunStop, func(c *engine.Change, r ops.StopRequest) (task.Run, error) {
		id, err := findRun(c.Tx.Reader, r.RunRef)
		if err != nil {
			return task.Run{}, err
		}
		return s.runAfter(c)(tasks.StopRun(c, id))
	})
}

// awaitPoll gives the first run that a poll by hand has queued. Without one, it fills in a run that was never stored.
func (s *Service) awaitPoll(ctx context.Context, run task.Run) (task.Run, error) {
	t, err := s.store.Task(run.Task)
	if err != nil {
		return run, err
	}
	var poll store.Poll
	err = s.until(ctx, func() (_ bool, err error) {
		poll, err = s.store.Poll(t.Key)
		return poll.Current == "" || poll.Last.At > run.Poll.At, err
	})
	switch last := &poll.Last; {
	case err != nil:
		return run, err
	case last.At <= run.Poll.At:
		return run, task.Refuse(task.Conflict, "item.poll-called-off", t.Name)
	case len(last.Runs) > 0:
		first, err := s.store.Run(last.Runs[0])
		if err != nil {
			return run, err
		}
		run = first.Run
	default:
		if run.State, run.Reason = task.Skipped, task.ReasonGate; last.Failed {
			run.State = task.Failed
		}
		run.SetMessage(last.Phrase)
	}
	run.Poll = &poll.Last
	s.engine.Look(func(v engine.View) { v.Explain(&run) })
	return run, nil
}

func (s *Service) previewPoll(ctx context.Context, r ops.TaskChange) (ops.PollPreview, error) {
	var stored store.Task
	var snapshot *work.Snapshot
	err := s.checked(r, func(c *engine.Change, t *store.Task, spec task.Spec) error {
		if !spec.Polls() {
			return task.RefuseField("each", "item.no-line")
		}
		spec.Name = cmp.Or(t.Name, spec.Name, task.Slug(spec.Heading()))
		stored, snapshot = *t, c.Snapshot(uuid.NewString(), spec) // its cache is not that of a real poll
		return t.Permit(task.ActInput, task.Idle)                 // trying an assistant's line is running it
	})
	if err != nil {
		return ops.PollPreview{}, err
	}
	polled, err := s.engine.TryPoll(ctx, snapshot)
	if err != nil {
		return ops.PollPreview{}, err
	} else if !polled.Failure.IsZero() {
		return ops.PollPreview{}, task.Refusal(task.Conflict, polled.Failure).Of("each")
	}
	return s.foresee(&stored, &snapshot.Spec, polled.Items)
}

// foresee counts as a poll does: first what is held, unless the edit would drop that, and then what is new.
func (s *Service) foresee(stored *store.Task, spec *task.Spec, listed []item.Item) (ops.PollPreview, error) {
	fresh, held, err := s.store.SortItems(stored.Key, listed)
	if err != nil {
		return ops.PollPreview{}, err
	}
	next, waiting := held, len(held)
	if spec.Each == stored.Each {
		next, waiting, err = s.store.HeldItems(stored.Key, item.Cap(spec))
		next = item.Latest(next, held)
	}
	next = append(next, fresh...)
	preview := ops.PollPreview{Listed: len(listed), Seen: len(listed) - len(fresh) - len(held), Starts: []ops.PreviewItem{}}
	for _, it := range next[:min(len(next), item.Cap(spec))] {
		preview.Starts = append(preview.Starts, ops.PreviewItem{Title: it.Title(), Text: it.Text})
	}
	preview.Held = waiting + len(fresh) - len(preview.Starts)
	preview.Phrase = message.New("item.would-start", preview.Listed, preview.Seen, len(preview.Starts))
	if preview.Held > 0 {
		preview.Phrase = message.Sentences(preview.Phrase, message.New("item.would-hold", preview.Held))
	}
	preview.Message = preview.Phrase.String()
	return preview, err
}

// lastPoll gives nil unless a task has polled.
func (s *Service) lastPoll(t *store.Task) (*task.Poll, error) {
	if !t.Polls() {
		return nil, nil
	}
	poll, err := s.store.Poll(t.Key)
	if poll.Last.At == 0 {
		return nil, err
	}
	return &poll.Last, nil
}
