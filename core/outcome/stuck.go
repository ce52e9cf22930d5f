package outcome

import (
	"slices"
	"strings"
	"unicode"

	"errand/core/agent"
	"errand/core/message"
	"errand/core/task"
)

// How many rounds in a row may end the same way. Neither steering nor another attempt mends these.
const (
	maxSameBlocker = 3
	maxOverruns    = 3
	maxRefusals    = 2
)

// maxBlockers is how many of the latest are remembered.
const maxBlockers = 5

// Stuck is what keeps coming back, over all of a run's attempts.
type Stuck struct {
	Blockers []Blocker `json:"blockers,omitempty"` // oldest first
	Same     int       `json:"same,omitempty"`     // rounds in a row that met the last one and got no further
	Balks    int       `json:"balks,omitempty"`    // rounds in a row that the model refused or overran
}

// Blocker is a round that ended blocked.
type Blocker struct {
	Why     string   `json:"why,omitempty"`
	Tried   []string `json:"tried,omitempty"`
	Changes string   `json:"changes,omitempty"` // see Watched
}

// blocked steers the agent, unless that has been seen not to help.
func (t *turn) blocked() Step {
	stuck, now := &t.p.Stuck, Blocker{quote(t.status.Why), t.out.Tried, t.out.Changes}
	progress := now.Changes != "" && !slices.ContainsFunc(stuck.Blockers, func(b Blocker) bool { return b.Changes == now.Changes })
	// Two blockers that take turns are no better than one.
	if progress || !slices.ContainsFunc(stuck.Blockers, func(b Blocker) bool { return alike(b.Why, now.Why) }) {
		stuck.Same = 0
	}
	stuck.Same++
	stuck.Blockers = append(slices.Clip(stuck.Blockers[max(len(stuck.Blockers)+1-maxBlockers, 0):]), now)

	why := message.Plain(now.Why)
	if why.IsZero() {
		why = message.New("outcome.no-cause")
	}
	failure, note := message.New("outcome.blocked", why, t.remedy()), message.New("outcome.steer", why)
	if stuck.Same >= maxSameBlocker {
		return t.end(task.Failed, task.ReasonBlocked, message.Sentences(failure, message.New("trouble.no-progress", stuck.Same), t.setupHint(task.ReasonBlocked)))
	} else if stuck.Same > 1 {
		note = message.New("trouble.steer-again", why)
	}
	return t.unblock(Cue{"steer", now.Why}, note, task.ReasonBlocked, failure)
}

// alike is true of two wordings of one cause: most of the shorter one's telling words are in the other.
func alike(a, b string) bool {
	few, many := tellingWords(a), tellingWords(b)
	if len(few) > len(many) {
		few, many = many, few
	}
	shared := 0
	for _, word := range few {
		if slices.Contains(many, word) {
			shared++
		}
	}
	return len(many) == 0 || shared*3 >= max(len(few), 1)*2
}

const fillers = " a an the is are was be been it its i to of on in at for and or so but as still again yet not no cannot can t could isn because that this with "

// tellingWords leaves out numbers, which are times and ports as often as not. Chinese counts by the character.
func tellingWords(text string) []string {
	var spaced strings.Builder
	for _, c := range strings.ToLower(text) {
		if unicode.Is(unicode.Han, c) {
			spaced.WriteString(" " + string(c) + " ")
		} else {
			spaced.WriteRune(c)
		}
	}
	words := strings.FieldsFunc(spaced.String(), func(c rune) bool { return !unicode.IsLetter(c) })
	words = slices.DeleteFunc(words, func(word string) bool { return strings.Contains(fillers, " "+word+" ") })
	return slices.Compact(slices.Sorted(slices.Values(words)))
}

// balked follows an answer that was refused, or cut at the cap on its length.
func (t *turn) balked(f *agent.Fault) Step {
	t.p.Try.Rounds++
	t.p.Stuck.Balks, t.p.Try.Lost = t.p.Stuck.Balks+1, 0
	balks, cause := t.p.Stuck.Balks, asideOf(f.Says())
	last := t.p.Try.Rounds >= t.terms.Spec.MaxRounds
	switch {
	case f.Kind == agent.Overrun && (last || balks >= maxOverruns):
		return t.end(task.Failed, task.ReasonBlocked, message.New("trouble.overran", t.title(), cause))
	case f.Kind == agent.Overrun:
		if !t.p.Briefed { // a session without an answer may not have been kept
			t.replaceSession()
		}
		return t.again(Cue{"resume", string(f.Kind)}, message.New("trouble.overran-once", cause))
	case last || balks >= maxRefusals:
		return t.end(task.Failed, task.ReasonBlocked, message.New("trouble.refused", t.title(), cause))
	}
	// What set the filter off may be something that the session read, and stays in it. The task is not reworded.
	t.replaceSession()
	return t.again(t.p.Cue, message.New("trouble.refused-once", cause))
}
