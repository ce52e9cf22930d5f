package chain

import (
	"slices"
	"strings"

	"errand/core/message"
	"errand/core/task"
)

// Link is a stored task. A deleted one, which others may still name, has the key 0.
type Link struct {
	Name string
	Key  int64
}

// Graph is which task follows which.
type Graph interface {
	// Find gives the zero Link for an unknown name.
	Find(name string) (Link, error)
	// Earlier gives the tasks that one follows.
	Earlier(key int64) ([]Link, error)
}

// Check refuses unknown names and cycles in a task's after field. It gives each name once,
// spelt as its task spells it.
func Check(g Graph, self string, after []string) (names []string, err error) {
	seen := map[int64]bool{}
	for _, name := range after {
		if task.SameName(name, self) {
			return nil, task.RefuseField("after", "chain.follows-itself")
		}
		earlier, err := g.Find(name)
		if err != nil {
			return nil, err
		} else if earlier.Key == 0 {
			return nil, task.RefuseField("after", "chain.unknown-task", message.Quote(name, 80))
		}
		back, err := pathBack(g, self, earlier.Key, seen)
		if err != nil {
			return nil, err
		} else if back != nil {
			back = append(back, earlier.Name, self)
			slices.Reverse(back)
			return nil, task.RefuseField("after", "chain.cycle", strings.Join(back, " after ")) // the field's name, in any language
		}
		if !slices.Contains(names, earlier.Name) {
			names = append(names, earlier.Name)
		}
	}
	return names, nil
}

// pathBack gives the tasks through which one follows the target, the target first, or nil.
func pathBack(g Graph, target string, from int64, seen map[int64]bool) ([]string, error) {
	if seen[from] {
		return nil, nil
	}
	seen[from] = true
	list, err := g.Earlier(from)
	if err != nil {
		return nil, err
	}
	for _, earlier := range list {
		if task.SameName(earlier.Name, target) {
			return []string{target}, nil
		}
		if path, err := pathBack(g, target, earlier.Key, seen); err != nil || path != nil {
			return append(path, earlier.Name), err
		}
	}
	return nil, nil
}
