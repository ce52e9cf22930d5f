package repo

import (
	"context"
	"maps"
	"slices"
	"strings"
	"time"

	"errand/core/workcopy/git"
)

const submoduleFetchLimit = time.Minute

// FollowSubmodules takes those that stood at the commit which from records to the one that to does,
// and theirs in turn. Left behind, the user's next "git commit -a" would take the change back.
// It gives the checked-out ones that stay, because they hold work of the user's or the commit cannot be had, and the new ones.
func (c Checkout) FollowSubmodules(ctx context.Context, from, to string) (behind []string) {
	changes, _ := c.Changes(ctx, from, to) // a new branch has no from, and no checkout either
	for _, name := range slices.Sorted(maps.Keys(changes)) {
		old, wasLink := strings.CutPrefix(changes[name].Before, git.Gitlink+" ")
		now, isLink := strings.CutPrefix(changes[name].After, git.Gitlink+" ")
		if !isLink {
			continue
		}
		sub := c
		sub.Dir = c.file(name)
		if !git.IsTop(sub.Dir) {
			if !wasLink { // fetching from a new address is the user's decision
				behind = append(behind, name)
			}
			continue
		}
		if head := sub.Commit(ctx, "HEAD"); head != now && (head != old || sub.switchTo(ctx, now) != nil) {
			behind = append(behind, name)
			continue
		}
		for _, inner := range sub.FollowSubmodules(ctx, old, now) {
			behind = append(behind, name+"/"+inner)
		}
	}
	return behind
}

// switchTo is refused by git itself if a file of the user's is in the way, or a rebase is in progress.
func (c Checkout) switchTo(ctx context.Context, commit string) error {
	if c.Commit(ctx, commit) == "" {
		fetching, cancel := context.WithTimeout(ctx, submoduleFetchLimit)
		defer cancel()
		if err := c.Fetch(fetching, "origin", commit); err != nil {
			return err
		}
	}
	_, err := c.Run(ctx, "switch", "--quiet", "--detach", "--no-overwrite-ignore", "--no-recurse-submodules", commit)
	return err
}
