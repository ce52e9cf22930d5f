package task

import "errand/core/message"

// Succeeded is true for a run that others may build on. An agent that never said it
// had finished has not succeeded.
func (r *Run) Succeeded() bool { return r.State == Done && r.Reason != ReasonUnconfirmed }

// Denied is true for a run that is done although something was refused it, unless a check
// verified the work. Some of it may be missing, so it is never shown as plainly done.
func (r *Run) Denied() bool {
	return r.State == Done && r.Reason != ReasonVerified && len(r.Denials) > 0
}

// Clean is true for a success that the user need not look into.
func (r *Run) Clean() bool { return r.Succeeded() && !r.Denied() }

// ReasonDenied is the Verdict of a run that is Denied. No run has it as its Reason.
const ReasonDenied Reason = "denied"

// Verdict is the reason to show beside a run's state.
func (r *Run) Verdict() Reason {
	if r.Denied() {
		return ReasonDenied
	}
	return r.Reason
}

// Caveat says in a sentence what a Denied run was refused. It says nothing for any other.
func (r *Run) Caveat() message.Phrase {
	if !r.Denied() {
		return message.Phrase{}
	}
	what := message.Plain(r.Denials[0].Tool)
	if denial := r.Denials[0]; OneLine(denial.Detail) != "" {
		what = message.New("common.aside", what, Requote(denial.Says(), func(text string) string { return Shorten(OneLine(text), maxTitleLength) }))
	}
	if more := len(r.Denials) - 1; more > 0 {
		what = message.New("common.more", what, more)
	}
	return message.New("run.caveat", what)
}

// Gist is a run in one line: what it did if it succeeded, and otherwise what went wrong.
func (r *Run) Gist() message.Phrase {
	switch {
	case r.Denied():
		return message.Sentences(r.Caveat(), message.Plain(r.Summary))
	case r.Succeeded() && r.Summary != "":
		return message.Plain(r.Summary)
	}
	return r.Says().Or(r.Summary)
}

// NeedsUser is true for a run that left its work undone, or may have, by no choice of the user's.
func (r *Run) NeedsUser() bool {
	return r.State == Failed || r.Reason == ReasonUnconfirmed || r.Reason == ReasonDeadline
}
