package engine

import (
	"slices"

	"errand/core/goal"
	"errand/core/host"
	"errand/core/reach"
	"errand/core/settings"
	"errand/core/task"
	"errand/core/workcopy/git"
)

// What is in this file touches the user's folders, which may hang. None of it may be
// called from inside a change.

// Inspection is what a definition's folder was found to be, just before saving.
type Inspection struct {
	Err          error // why the definition cannot be saved
	folder, root string
}

// Inspect looks at the folder that a patch leads to. It does so only where that has
// changed, so that a task whose drive is unplugged can still be edited. A patch that is
// wrong in itself is left for Check to refuse.
func (e *Engine) Inspect(old task.Spec, patch task.Patch) Inspection {
	s, spec := e.Settings(), old
	if spec.Apply(patch) != nil || spec.Validate() != nil || s.CheckNames(spec) != nil {
		return Inspection{}
	}
	now, before := s.Resolve(spec, ""), s.Resolve(old, "")
	moved, copied := old.Name == "" || spec.Workdir != old.Workdir, task.Value(now.Worktree)
	switch {
	case !moved && (!copied || task.Value(before.Worktree)), now.Workdir == "" && !copied:
		return Inspection{}
	case now.Workdir == "":
		return Inspection{Err: errNoRepository}
	}
	folder := e.Folder(&now)
	found, err := findCheckout(folder)
	switch {
	case err != nil:
		return Inspection{Err: task.FieldErrorf("workdir", "%v", err)}
	case copied && !found.inGit:
		return Inspection{Err: errNoRepository}
	case sharesFolder(&now):
		return Inspection{folder: folder, root: found.root}
	}
	return Inspection{}
}

var errNoRepository = task.FieldErrorf("worktree", "it needs a workdir inside a git repository; choose one, or switch worktree off for this task")

type checkout struct {
	root  string
	inGit bool
}

func findCheckout(folder string) (checkout, error) {
	if err := reach.Folder(folder); err != nil {
		return checkout{}, err
	}
	return reach.Look(folder, func() (found checkout, _ error) {
		found.root, found.inGit = git.Root(folder)
		return found, nil
	})
}

// Warnings says what will make a task fail unless it changes before the run. resolved has its defaults.
func (e *Engine) Warnings(resolved task.Spec) []string {
	env, ok := e.knownEnv()
	if !ok || resolved.Shell {
		return nil
	}
	if path, set := resolved.Env["PATH"]; set {
		env = append(slices.Clip(env), "PATH="+path)
	}
	var err error
	if folder := e.Folder(&resolved); resolved.IsAgent() {
		_, err = goal.Locate(resolved, e.Settings(), folder, env)
	} else {
		_, err = host.LookPath(resolved.Command[0], folder, env)
	}
	warnings := goal.Warnings(resolved, e.Settings(), e.Folder(&resolved), env)
	if err != nil {
		return append([]string{err.Error()}, warnings...)
	}
	return warnings
}

// installedAgent is the default agent under some settings, or "" while the environment is unknown.
func (e *Engine) installedAgent(s *settings.Settings) (name string) {
	if env, ok := e.knownEnv(); ok {
		name = goal.DefaultAgent(s, env)
	}
	return name
}
