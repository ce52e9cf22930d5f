package checkpoint

import (
	"context"
	"fmt"
	"maps"
	"os"
	"path"
	"slices"
	"strings"

	"errand/core/message"
	"errand/core/ops"
	"errand/core/task"
)

// plan is a step worked out against the checkout as it is now. Making one changes nothing there.
type plan struct {
	step
	merger
	top     *os.Root
	git     userGit
	resumed bool

	committed []change        // the changes to commit, as they were asked for
	tip       string          // of Branch
	forward   bool            // Branch has only lost commits, and can go on to Origin
	flags     map[string]byte // of the index's entries, as ls-files -v has them
	merged    map[string]bool
	overlaps  []string
}

func (s Store) newPlan(ctx context.Context, r record, top *os.Root, m merger) (*plan, error) {
	p := &plan{merger: m, top: top, resumed: r.Begun, committed: r.Next.Tree, merged: map[string]bool{}}
	if err := p.planFiles(ctx, r.Next); err != nil {
		return nil, err
	}
	is, readable := s.reopen(ctx, r, p)
	if p.Broken = !readable; readable {
		if busy := r.Repository.busy(); busy != "" && busy != r.Busy {
			return nil, refusal("undo.git-busy", busy)
		} else if err := p.planHistory(ctx, r.Next, is, r.Undos == 0 && !r.Begun); err != nil {
			return nil, err
		}
	}
	if names, more := shortList(p.overlaps); len(names) > 0 {
		if more > 0 {
			return nil, refusal("undo.overlap-and-more", strings.Join(names, ", "), more)
		}
		return nil, refusal("undo.overlap", strings.Join(names, ", "))
	}
	return p, context.Cause(ctx)
}

// reopen reads the repository, if it is still the one from before the run and is whole.
func (s Store) reopen(ctx context.Context, r record, p *plan) (is history, readable bool) {
	if now, err := findRepository(ctx, r.Repository.Root, s.Env); err != nil || now != r.Repository || r.Next.Broken {
		return is, false
	}
	var err error
	if p.git, err = r.Repository.open(s.Env).writing(ctx); err == nil {
		is, err = p.git.refs(ctx)
	}
	if err == nil {
		is.Staged, err = p.git.staged(ctx, is.Head.Commit)
	}
	return is, err == nil
}

// asCommitted allows for a user who has thrown away what the run left uncommitted: the version that it committed is its own too.
func (p *plan) asCommitted(c change, now entry) change {
	if commit, found := find(p.committed, c.Path); found && now.held() && now.Sum == commit.From.Sum && now.Sum != c.From.Sum {
		c.From = now
	}
	return c
}

func refusal(code message.Code, args ...any) error {
	return task.Refuse(task.Conflict, "undo.refused", message.New(code, args...))
}

// describe lists a plan for the user.
func (p *plan) describe() ops.Undo {
	u := ops.Undo{Nothing: p.empty(), Resumed: p.resumed, FilesOnly: p.Broken, Left: p.Left, Files: []ops.UndoFile{}}
	actions := map[string]string{}
	for _, c := range slices.Concat(p.Tree, p.Index) {
		actions[label(c.Path, entry{})] = "index"
	}
	holdsListed := map[string]bool{}
	for _, c := range slices.Backward(p.Files) {
		holdsListed[path.Dir(c.Path)] = true
		switch name := label(c.Path, entry{}); {
		case !c.hasContent() && holdsListed[c.Path] && c.From.Kind != c.To.Kind: // it goes without saying
		case c.To.Kind == absent:
			actions[label(c.Path, c.From)] = "delete"
		case p.merged[c.Path]:
			actions[name] = "merge"
		default:
			actions[label(c.Path, c.To)] = "restore"
		}
	}
	for _, name := range slices.Sorted(maps.Keys(actions)) {
		u.Files = append(u.Files, ops.UndoFile{Path: name, Action: actions[name]})
	}
	if len(p.Tree) > 0 {
		u.Branch, u.Commits = shortRef(p.Branch), p.Commits
	}
	if p.To.Ref != p.From.Ref {
		u.SwitchTo = p.To.name()
	}
	for _, r := range p.Lost {
		u.Refs = append(u.Refs, strings.TrimSpace(shortRef(r.Name)+" "+r.Subject))
	}
	return u
}

func shortRef(name string) string {
	for _, prefix := range []string{"refs/heads/", "refs/tags/", "refs/"} {
		if short, ok := strings.CutPrefix(name, prefix); ok {
			return short
		}
	}
	return name
}

func (h head) name() string {
	if h.Ref == detached {
		return fmt.Sprintf("%.12s", h.Commit)
	}
	return shortRef(h.Ref)
}
