package agent

import (
	"path/filepath"
	"slices"

	"errand/core/sandbox"
	"errand/core/task"
)

// SearchesSecrets is true if a search through the run's folders would pass through a hidden one, which no rule can prevent.
func SearchesSecrets(a sandbox.Policy) bool {
	return a.Level != task.Full && slices.ContainsFunc(a.Masks(), func(path string) bool { return Spellings(a, path, "") != nil })
}

// Spellings gives a protected path as it is and from base, for a CLI whose rules match
// text. It gives none where the path lies beyond the run's reach anyway.
func Spellings(a sandbox.Policy, path, base string) []string {
	if a.Level != task.Full && !sandbox.Inside(path, append([]string{a.Folder, a.Root}, a.Paths...)...) {
		return nil
	}
	if rel, err := filepath.Rel(base, path); err == nil {
		return []string{path, rel}
	}
	return []string{path}
}
