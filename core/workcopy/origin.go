package workcopy

import (
	"cmp"
	"context"

	"errand/core/task"
	"errand/core/workcopy/git"
)

// Origin is what the results under review mean for where a run starts. The zero Origin leaves
// that to its base, or for a reply to its branch.
type Origin struct {
	// Base takes the place of the task's. A reply then starts afresh, since its earlier work has landed there.
	Base string
	// Commit holds the results of Leaders, and is what the run starts from. They will land on Base.
	Commit  string
	Leaders []int64
	// Merge is begun in a reply's copy. Stages are the sides of its conflicts, as git's index takes them.
	Merge  *Merge
	Stages []string

	Advice []string   // for the agent
	Notes  task.Notes // for the user
}

// findStart decides which commit the run begins at.
func (s *site) findStart(ctx context.Context, src *source, earlier *Copy, o *Options) error {
	origin := &o.Origin
	s.Advice, s.Notes = append(s.Advice, origin.Advice...), append(s.Notes, origin.Notes...)
	s.Leaders = origin.Leaders
	switch {
	case origin.Commit != "":
		s.Base, s.BaseCommit = origin.Base, origin.Commit
	case earlier != nil && origin.Base == "" && s.continueFrom(ctx, src, earlier):
		s.Merging = origin.Merge
		return nil
	default:
		if earlier != nil && origin.Base != "" {
			s.Branch = git.BranchPrefix + s.Name
		}
		o.Base = cmp.Or(origin.Base, o.Base)
		if err := s.findBase(ctx, src, o); err != nil {
			return err
		}
	}
	s.Start = s.BaseCommit
	return nil
}
