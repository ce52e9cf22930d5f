package task

import (
	"cmp"

	"errand/core/message"
)

// Label names a state with the verdict on it, as in "Failed: out of time".
func (s State) Label(verdict Reason) message.Phrase {
	if verdict == "" {
		return message.New("state." + cmp.Or(string(s), "none"))
	}
	return message.New("state." + string(s) + "-" + string(verdict))
}

// Brief is how a run ended, in a word or two that can follow its title.
func (s State) Brief(verdict Reason) message.Phrase {
	if s == Done && verdict != "" && verdict != ReasonVerified {
		return message.New("state.brief-" + string(verdict))
	}
	return message.New("state.brief-" + string(s))
}

// Cause is why a run ended, in one sentence that holds nothing which a job wrote.
func (r Reason) Cause() message.Phrase {
	return message.New("state.cause-" + cmp.Or(string(r), "none"))
}

// Label says what made a run, as in "By hand".
func (t Trigger) Label() message.Phrase { return message.New("state.trigger-" + string(t)) }
