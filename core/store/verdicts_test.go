package store

import (
	"fmt"
	"slices"
	"testing"

	"errand/core/task"
)

// Views and indexes cannot call Go, so the schema says again which runs are doubtful and which need the user.
func TestTheSchemaJudgesEveryEndingAsTheRunDoes(t *testing.T) {
	s := open(t, "a")
	var id int64
	for state, reasons := range task.Reasons {
		if state.Live() {
			continue
		}
		for _, reason := range reasons {
			for _, denials := range [][]task.Denial{nil, {{Tool: "Bash"}}} {
				id++
				run := newRun(id, state, reason)
				run.EndedAt, run.Unread, run.ItemKey, run.Denials = task.Time(id*quarterHour), true, id, denials
				write(t, s, func(tx *Tx) { tx.AddRun(run) })
				name := fmt.Sprintf("%s %q with %d denials", state, reason, len(denials))

				doubtful := state == task.Done && !run.Clean()
				for _, key := range []int64{0, 1} { // the totals, and the tallies
					totals, err := s.Totals(RunFilter{Task: key, Since: run.EndedAt, Until: run.EndedAt + 1})
					if err != nil || len(totals) != 1 || (totals[0].Doubtful == 1) != doubtful {
						t.Errorf("%s, task %d: doubtful is %v, but the totals are %+v, %v", name, key, doubtful, totals, err)
					}
				}
				failures, err := s.Failures(1)
				if listed := slices.ContainsFunc(failures, func(r task.Run) bool { return r.ID == id }); err != nil || listed != run.NeedsUser() {
					t.Errorf("%s: among the failures is %v, %v", name, listed, err)
				}
				endings, err := s.EndingsSince(run.EndedAt-1, run.EndedAt)
				if err != nil || len(endings) != 1 || (endings[0].Kind == "needsYou") != (run.NeedsUser() || doubtful) {
					t.Errorf("%s: the digest has %+v, %v", name, endings, err)
				}
			}
		}
	}
}
