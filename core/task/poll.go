package task

import "errand/core/message"

// Poll is how a task's each line last fared. A poll is no run, and only the latest is kept.
type Poll struct {
	At     Time    `json:"at"`             // when it ended; null before the first has
	Listed int     `json:"listed"`         // items that it printed, new or not
	Runs   []int64 `json:"runs,omitempty"` // that it queued
	Held   int     `json:"held"`           // new items that wait for a later poll
	Failed bool    `json:"failed,omitempty"`
	// FailedRun is the run that reported the first of the failures in a row.
	FailedRun int64          `json:"failedRun,omitempty"`
	Message   string         `json:"message"` // the outcome in a sentence; Phrase in English
	Phrase    message.Phrase `json:"phrase,omitzero"`
}

// Conclude words the outcome, which is the failure if there is one.
func (p *Poll) Conclude(failure message.Phrase) {
	switch p.Failed = !failure.IsZero(); {
	case p.Failed:
		p.Phrase = failure
	case len(p.Runs) == 0:
		p.Phrase = message.New("item.none-new", p.Listed)
	case p.Held == 0:
		p.Phrase = message.New("item.queued", len(p.Runs))
	default:
		p.Phrase = message.Sentences(message.New("item.queued", len(p.Runs)), message.New("item.held", p.Held))
	}
	p.Message = p.Phrase.String()
}

// Polls is true for a task whose runs come from the items that its each line prints.
func (s *Spec) Polls() bool { return s.Each != "" }

// ForItem is true for a run that was given an item, by a poll or as its input.
func (r *Run) ForItem() bool { return r.ItemKey != 0 }

func (s *Spec) validateEach() error {
	switch {
	case !s.Polls() && s.MaxItems != 0:
		return RefuseField("maxItems", "item.cap-alone")
	case s.Polls() && s.At != "":
		return RefuseField("each", "item.not-with", "at")
	case s.Polls() && s.Follows():
		return RefuseField("each", "item.not-with", "after")
	}
	return nil
}
