// Package inspect looks at the folders and programs that definitions and settings lead to.
// Those may hang, so it is called before or after a change, and never from inside one.
package inspect

import (
	"reflect"
	"slices"

	"errand/core/engine/work"
	"errand/core/host"
	"errand/core/message"
	"errand/core/reach"
	"errand/core/round"
	"errand/core/settings"
	"errand/core/store"
	"errand/core/task"
	"errand/core/workcopy/git"
)

// Inspector looks under the present settings.
type Inspector struct {
	Home     host.Home
	Settings *settings.Settings
	Env      []string // the jobs'
	EnvKnown bool     // the login shell has answered
}

// Folder is what a definition's folder was found to be, just before saving.
type Folder struct {
	Err        error  // why the definition cannot be saved
	Path, Root string // set where agents take turns: the folder, and its checkout
}

// Folder looks at the folder that a patch leads to. It does so only where that has changed,
// so that a task whose drive is unplugged can still be edited. A patch that is wrong in
// itself is left for the change to refuse.
func (in Inspector) Folder(old task.Spec, patch task.Patch) Folder {
	s, spec := in.Settings, old
	if spec.Apply(patch) != nil || spec.Validate() != nil || s.CheckNames(spec) != nil {
		return Folder{}
	}
	now, before := s.Resolve(spec, ""), s.Resolve(old, "")
	moved, copied := old.Name == "" || spec.Workdir != old.Workdir, task.Value(now.Worktree)
	switch {
	case !moved && (!copied || task.Value(before.Worktree)), now.Workdir == "" && !copied:
		return Folder{}
	case now.Workdir == "":
		return Folder{Err: noRepository()}
	}
	folder := work.Folder(in.Home, &now)
	found, err := FindCheckout(folder)
	switch {
	case err != nil:
		return Folder{Err: task.Blame("workdir", err)}
	case copied && !found.InGit:
		return Folder{Err: noRepository()}
	case work.SharesFolder(&now):
		return Folder{Path: folder, Root: found.Root}
	}
	return Folder{}
}

func noRepository() error { return task.RefuseField("worktree", "define.no-repository") }

// Checkout is the repository that a folder is in, or else the folder itself.
type Checkout struct {
	Root  string
	InGit bool
}

// FindCheckout fails for a folder that cannot be worked in.
func FindCheckout(folder string) (Checkout, error) {
	if err := reach.Folder(folder); err != nil {
		return Checkout{}, err
	}
	return reach.Look(folder, func() (found Checkout, _ error) {
		found.Root, found.InGit = git.Root(folder)
		return found, nil
	})
}

// Warnings says what will make a task fail unless it changes before the run.
func (in Inspector) Warnings(resolved task.Spec) (warnings []message.Phrase) {
	if !in.EnvKnown || resolved.Shell {
		return nil
	}
	env, folder := in.Env, work.Folder(in.Home, &resolved)
	if path, set := resolved.Env["PATH"]; set {
		env = append(slices.Clip(env), "PATH="+path)
	}
	var err error
	if resolved.IsAgent() {
		_, err = round.Locate(resolved, in.Settings, folder, env)
	} else {
		_, err = host.LookPath(resolved.Command[0], folder, env)
	}
	if err != nil {
		warnings = append(warnings, message.Of(err))
	}
	return append(warnings, round.Warnings(resolved, in.Settings, folder, env)...)
}

// DefaultAgent is the first that is installed, or "" while the environment is unknown.
func (in Inspector) DefaultAgent() string {
	if !in.EnvKnown {
		return ""
	}
	return round.DefaultAgent(in.Settings, in.Env)
}

// Survey is what the disk had to say of a change to the settings, just before saving.
type Survey struct {
	Err   error  // why the change cannot be saved
	Agent string // the default one under the new settings, if that may have changed
	// Vetted is set if every task has passed tasks.Vet, while the engine noted which were saved meanwhile.
	Vetted bool
}

// Survey looks at what new settings lead to.
func (in Inspector) Survey(r *store.Reader, next *settings.Settings) (seen Survey) {
	old := in.Settings
	if in.Settings = next; !reflect.DeepEqual(next.Agents, old.Agents) {
		seen.Agent = in.DefaultAgent()
	}
	if reflect.DeepEqual([]any{next.Defaults, next.Workspaces}, []any{old.Defaults, old.Workspaces}) {
		return seen
	}
	seen.Err = r.EachTask(func(t *store.Task) error {
		now, before := next.Resolve(t.Spec, ""), old.Resolve(t.Spec, "")
		if t.Archived || !task.Value(now.Worktree) || task.Value(before.Worktree) && now.Workdir == before.Workdir || next.CheckNames(t.Spec) != nil {
			return nil
		} else if now.Workdir == "" {
			return Breaks(t, noRepository())
		}
		found, err := FindCheckout(work.Folder(in.Home, &now))
		if err == nil && !found.InGit {
			err = noRepository()
		}
		return Breaks(t, err)
	})
	return seen
}

// Breaks refuses settings because of what they would do to a task, if there is a cause.
func Breaks(t *store.Task, cause error) error {
	if cause == nil || t.Archived {
		return nil
	}
	return task.Refuse(task.Invalid, "define.settings-break-task", t.Name, cause)
}
