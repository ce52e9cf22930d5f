package task

import (
	"strings"
	"testing"

	"errand/core/message"
)

// These codes are put together from values, so the build's check of the tables cannot see a gap.
func TestEveryStateVerdictAndTriggerHasWords(t *testing.T) {
	phrases := []message.Phrase{State("").Label(""), Done.Label(ReasonDenied), Done.Brief(ReasonDenied), ReasonDenied.Cause()}
	for state, reasons := range Reasons {
		phrases = append(phrases, state.Label(""))
		for _, reason := range reasons {
			phrases = append(phrases, state.Label(reason))
			if !state.Live() {
				phrases = append(phrases, state.Brief(reason), reason.Cause())
			}
		}
	}
	for _, trigger := range []Trigger{BySchedule, ByCatchUp, ByQueue, ByHand, ByAfter, ByReply} {
		phrases = append(phrases, trigger.Label())
	}
	for _, p := range phrases {
		if strings.Contains(p.String(), p.Code) {
			t.Errorf("%s is in no table", p.Code)
		}
	}
}
