package work

import (
	"path/filepath"

	"errand/core/host"
	"errand/core/task"
)

// Folder is where a definition that has its defaults runs.
func Folder(home host.Home, resolved *task.Spec) string {
	if resolved.Workdir == "" {
		return home.Work(resolved.Name)
	}
	return filepath.Clean(host.ExpandUser(resolved.Workdir))
}

// SharesFolder is true for an agent that takes turns with others in its checkout. It is
// false for a task's own folder and for a private copy, which no other task has.
func SharesFolder(resolved *task.Spec) bool {
	return resolved.IsAgent() && resolved.Access != task.ReadOnly && resolved.Workdir != "" && !task.Value(resolved.Worktree)
}
