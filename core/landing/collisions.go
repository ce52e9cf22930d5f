package landing

import (
	"context"
	"slices"

	"errand/core/ops"
)

// maxPairs bounds the trial merges of one list. Those that are left out are tried for the next.
const maxPairs = 2000

// collisions finds the results that each apply, but not together.
func (d *Desk) collisions(ctx context.Context, entries []*entry) map[int64][]ops.Collision {
	d.surveying.Lock()
	defer d.surveying.Unlock()
	known := map[[2]string][]string{}
	var all, untried [][2]*entry
	for i, a := range entries {
		paths := newPathSet(a.Size.Paths)
		for _, b := range entries[i+1:] {
			related := slices.Contains(a.follows, b.Run) || slices.Contains(b.follows, a.Run)
			if a.repo == nil || a.repo != b.repo || a.standing.onto != b.standing.onto || !a.standing.applies || !b.standing.applies || related || !paths.meets(b.Size.Paths) {
				continue
			}
			all = append(all, [2]*entry{a, b})
			if files, tried := d.clashes[pairOf(a, b)]; tried {
				known[pairOf(a, b)] = files
			} else if len(untried) < maxPairs {
				untried = append(untried, [2]*entry{a, b})
			}
		}
	}
	for len(untried) > 0 {
		end := slices.IndexFunc(untried, func(pair [2]*entry) bool { return pair[0].repo != untried[0][0].repo })
		if end < 0 {
			end = len(untried)
		}
		d.tryPairs(ctx, untried[:end], known)
		untried = untried[end:]
	}
	d.clashes = known
	found := map[int64][]ops.Collision{}
	for _, pair := range all {
		if a, b := pair[0], pair[1]; len(known[pairOf(a, b)]) > 0 {
			found[a.Run] = append(found[a.Run], ops.Collision{Run: b.Run, Task: b.run.Task, Files: known[pairOf(a, b)]})
			found[b.Run] = append(found[b.Run], ops.Collision{Run: a.Run, Task: a.run.Task, Files: known[pairOf(a, b)]})
		}
	}
	return found
}

func pairOf(a, b *entry) [2]string { return [2]string{a.Work.Tip, b.Work.Tip} }

// tryPairs merges pairs of one repository's results. What fails stays untried.
func (d *Desk) tryPairs(ctx context.Context, pairs [][2]*entry, known map[[2]string][]string) {
	scratch, remove, err := pairs[0][0].repo.Scratch(d.Home.Path("landing"))
	if err != nil {
		return
	}
	defer remove()
	placed := map[*entry]string{}
	commits := make([][2]string, len(pairs))
	for i, pair := range pairs {
		if pair[0].Work.From == pair[1].Work.From || pair[0].standing.builtOnTarget && pair[1].standing.builtOnTarget { // git then finds the right base by itself
			commits[i] = pairOf(pair[0], pair[1])
			continue
		}
		for side, e := range pair {
			if placed[e] == "" {
				applied, err := scratch.Apply(ctx, e.standing.onto, e.Work)
				if err != nil {
					return
				}
				placed[e], _ = scratch.Draft(ctx, applied.Tree, e.standing.onto) // the merge then fails
			}
			commits[i][side] = placed[e]
		}
	}
	merged, _ := scratch.Clashes(ctx, commits)
	for i, m := range merged {
		known[pairOf(pairs[i][0], pairs[i][1])] = m.Conflicts
	}
}
