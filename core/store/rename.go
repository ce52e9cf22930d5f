package store

import (
	"cmp"
	"math"

	"errand/core/store/queries"
)

// Finished is where work in steps has come once nothing is left.
const Finished = math.MaxInt64

// RenameAgentOfRuns files an agent's runs under another name, among the next few after one. It gives how far it has come.
func (tx *Tx) RenameAgentOfRuns(from, to string, after int64, most int) int64 {
	until, err := orZero(tx.q.NthRunAfter(ctx, queries.NthRunAfterParams{After: after, Skip: int64(most)}))
	tx.note(err)
	until = cmp.Or(until, Finished)
	tx.note(tx.write.RenameAgentOfRuns(ctx, queries.RenameAgentOfRunsParams{Old: from, New: to, After: after, Until: until}))
	return until
}

// RenameAgentOfTallies does the same for the tallies from a time on.
func (tx *Tx) RenameAgentOfTallies(from, to string, since int64, most int) int64 {
	until, err := orZero(tx.q.NthTallyAfter(ctx, queries.NthTallyAfterParams{After: since, Skip: int64(most)}))
	tx.note(err)
	until = cmp.Or(until, Finished)
	tx.note(tx.write.CopyAgentTallies(ctx, queries.CopyAgentTalliesParams{Old: from, New: to, Since: since, Until: until}))
	tx.note(tx.write.DeleteAgentTallies(ctx, queries.DeleteAgentTalliesParams{Old: from, Since: since, Until: until}))
	return until
}
