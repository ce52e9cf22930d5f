package git

import (
	"context"
	"fmt"
	"strings"
)

// OwnEmail marks the commits that Errand makes under its own name.
const OwnEmail = "errand@localhost"

// BranchPrefix begins the name of each run's branch.
const BranchPrefix = "errand/"

// AsErrand makes commits under that name, and at a given second, so that a second try makes the same.
func (g Git) AsErrand(second int64) Git {
	for _, role := range []string{"GIT_AUTHOR_", "GIT_COMMITTER_"} {
		g = g.WithEnv(role+"NAME=Errand", role+"EMAIL="+OwnEmail, fmt.Sprintf("%sDATE=@%d +0000", role, second))
	}
	return g
}

// Commit gives the commit that a name stands for, or "".
func (g Git) Commit(ctx context.Context, name string) string {
	id, _ := g.Run(ctx, "rev-parse", "--verify", "--quiet", name+"^{commit}")
	return id
}

// IsAncestor is true too for a commit and itself.
func (g Git) IsAncestor(ctx context.Context, older, newer string) bool {
	_, err := g.Run(ctx, "merge-base", "--is-ancestor", older, newer)
	return err == nil
}

// Short is a commit's name as people write it.
func Short(id string) string { return id[:min(len(id), 7)] }

// Fetch brings one ref, and changes nothing else.
func (g Git) Fetch(ctx context.Context, remote, spec string) (err error) {
	for range 3 { // runs that start together race for the ref
		_, err = g.Run(ctx, "fetch", "--quiet", "--no-tags", "--no-write-fetch-head", "--no-recurse-submodules", "--", remote, spec)
		if err == nil || !strings.Contains(err.Error(), "lock") {
			break
		}
	}
	return err
}
