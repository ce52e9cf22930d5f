package landing

import (
	"slices"

	"errand/core/message"
	"errand/core/task"
)

// landsUnasked is true if its task's land has yet to be acted on, and could be now.
func (e *entry) landsUnasked() bool {
	return e.Unasked != "" && e.Unasked == e.source.Round.Job.Spec.Land && e.unavailable().IsZero()
}

// actUnasked lands or proposes the results whose tasks say so.
func (d *Desk) actUnasked(entries []*entry) {
	var merges []*ticket
	for _, e := range entries {
		if !e.landsUnasked() || len(e.warnings()) > 0 || len(e.follows) > 0 {
			continue
		}
		t := d.claim(e)
		if t == nil {
			continue
		}
		if t.unasked = true; e.Unasked == task.LandPR {
			d.awake(func() { d.propose(d.ctx, t) })
		} else {
			merges = append(merges, t)
		}
	}
	d.enqueue(merges)
}

// explainHeld tells the user, once, why a result does not land by itself though its task says so.
// One with a warning then waits for them. A follower still lands when its leader has.
func (d *Desk) explainHeld(entries []*entry) error {
	for _, e := range entries {
		if !e.landsUnasked() {
			continue
		}
		var why message.Phrase
		if warnings := e.warnings(); len(warnings) > 0 {
			why, e.Unasked = message.Sentences(message.New("landing.held-warned", e.Unasked, len(warnings)), warnings[0].Phrase), ""
		} else if i := slices.IndexFunc(e.leaders, (*entry).needsUser); i >= 0 && e.Note.IsZero() {
			why = message.New("landing.held-follows", e.Unasked, e.leaders[i].run.Task)
		} else {
			continue
		}
		e.Note = why
		if err := d.save(e.result); err != nil {
			return err
		}
		d.notifyUnlanded(e, why)
	}
	return nil
}

func (e *entry) needsUser() bool {
	return e.isFree() && (!e.landsUnasked() || slices.ContainsFunc(e.leaders, (*entry).needsUser))
}

func (d *Desk) notifyUnlanded(e *entry, why message.Phrase) {
	if e.source.Round.Job.Spec.Notify != "never" {
		d.Ledger.Notify(task.Notice{Kind: "unlanded", Task: e.run.Task, Title: e.run.Title, Run: e.Run}.Saying(why))
	}
}
