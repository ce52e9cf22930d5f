package workcopy

import (
	"context"
	"os"
	"path"
	"path/filepath"
	"runtime"
	"strconv"
	"strings"

	"errand/core/agent/builtin"
	"errand/core/lazy"
	"errand/core/message"
	"errand/core/sandbox"
	"errand/core/workcopy/git"
)

// part is one repository in a copy: the first is the top, the others are submodules.
type part struct {
	Number  int      `json:"number"`
	Dir     string   `json:"dir"`    // from the top, with slashes
	GitDir  string   `json:"gitDir"` // the clone's, likewise
	Objects string   `json:"objects"`
	LFS     string   `json:"lfs"`
	Start   string   `json:"start"`
	Filters []string `json:"filters,omitempty"` // that may run the project's own code
}

func (s *site) keeperDir(p *part) string { return s.path("git", strconv.Itoa(p.Number)) }

func (s *site) borrowed(p *part) string { return s.path("borrowed", strconv.Itoa(p.Number)) }

func (s *site) inTree(name string) string { return filepath.Join(s.Path, filepath.FromSlash(name)) }

// trusted is the keeper's git with the user's rights. It is for files that no agent wrote.
func (s *site) trusted(p *part) git.Git {
	return git.In(s.inTree(p.Dir), s.Env).With("--git-dir", s.keeperDir(p), "--work-tree", s.inTree(p.Dir))
}

// keeper is the keeper's git for files that the run may have written. One of the user's own
// filters may well be a script among them.
func (s *site) keeper(p *part) git.Git {
	g := s.confine(s.trusted(p))
	if s.Confined && len(s.box) == 0 {
		for _, name := range p.Filters {
			g = g.With("-c", "filter."+name+".clean=", "-c", "filter."+name+".smudge=", "-c", "filter."+name+".process=", "-c", "filter."+name+".required=true")
		}
	}
	return g
}

// asData is for reading refs and the index from a git folder that belongs to the run. Those
// verbs start no program but a fetch of missing objects, which this forbids.
func (s *site) asData(gitDir string) git.Git {
	return s.confine(git.In(s.Path, s.Env).With("--git-dir", gitDir, "--work-tree", s.path("git"), "--no-replace-objects")).WithEnv("GIT_ALLOW_PROTOCOL=none")
}

func (s *site) confine(g git.Git) git.Git {
	if len(s.box) > 0 {
		g.Box, g.Env = s.box, git.Unplaced(s.boxEnv)
	}
	return g
}

// makeBox sets up the confinement of keeper and asData.
func (s *site) makeBox(ctx context.Context, writable ...string) {
	if !s.Confined {
		return
	}
	readable := []string{s.Path, s.path("borrowed"), s.Home.Cache("")} // a run's temporary folder may hold a worktree of its own
	for _, p := range s.Parts {
		readable = append(readable, p.Objects, p.LFS)
	}
	s.box, s.boxEnv = sandbox.Box(ctx, s.Env, s.Home, append(writable, s.path("git")), readable, builtin.Files())
}

// makePart writes both git folders. `git clone --shared` would not do: it copies a shallow
// repository's objects, and puts the checkout in the place of its remotes.
func (s *site) makePart(ctx context.Context, src *source, p part, head string) (*part, error) {
	if err := src.readRefs(ctx); err != nil {
		return nil, err
	}
	p.Number, p.Objects, p.LFS = len(s.Parts), filepath.Join(src.common, "objects"), src.lfsStore()
	for _, c := range src.config {
		if name, isFilter := strings.CutPrefix(c.key, "filter."); isFilter && !hasPrefix(c.value, "git-lfs ", "git lfs ") && !strings.Contains(c.value, "git-crypt") && !strings.HasSuffix(name, ".required") {
			p.Filters = append(p.Filters, strings.TrimSuffix(name, path.Ext(name)))
		}
	}
	s.Parts = append(s.Parts, p)
	keeper, clone, config := s.keeperDir(&p), s.inTree(p.GitDir), src.cloneConfig()
	w := &writer{}
	for _, dir := range []string{keeper, clone} {
		w.gitFolder(dir, p.Start, src.refs)
		for _, name := range []string{"shallow", "info/exclude", "info/attributes"} {
			w.copy(ctx, filepath.Join(src.common, name), filepath.Join(dir, name))
		}
		for _, name := range []string{"info/sparse-checkout", "git-crypt"} {
			w.copy(ctx, filepath.Join(src.gitDir, name), filepath.Join(dir, name))
		}
	}
	w.file(filepath.Join(keeper, "config"), config)
	w.file(filepath.Join(keeper, "objects/info/alternates"), p.Objects+"\n"+filepath.Join(clone, "objects")+"\n")

	borrowed := p.Objects
	if runtime.GOOS == "linux" { // where the copy is mounted over the user's objects, they show under this name
		borrowed = filepath.Join(s.borrowed(&p), "objects")
		w.link(p.Objects, borrowed)
		w.link(p.LFS, filepath.Join(s.borrowed(&p), "lfs")) // git-lfs looks beside the borrowed objects
	}
	w.file(filepath.Join(clone, "objects/info/alternates"), borrowed+"\n")
	for name, target := range src.symbolic {
		w.file(filepath.Join(clone, name), "ref: "+target+"\n")
	}
	if p.Dir == "" {
		w.file(filepath.Join(clone, "HEAD"), "ref: refs/heads/"+s.Branch+"\n")
		w.file(filepath.Join(clone, "refs/heads", s.Branch), head+"\n")
	} else {
		up, _ := filepath.Rel(s.inTree(p.Dir), clone)
		down, _ := filepath.Rel(clone, s.inTree(p.Dir))
		w.file(filepath.Join(s.inTree(p.Dir), ".git"), "gitdir: "+filepath.ToSlash(up)+"\n")
		config += configLine("core.worktree", filepath.ToSlash(down))
	}
	w.file(filepath.Join(clone, "config"), config)
	w.folder(filepath.Join(clone, "hooks"))
	hooks, _ := os.ReadDir(filepath.Join(src.common, "hooks")) // a repository need have none
	for _, hook := range hooks {
		if !strings.HasSuffix(hook.Name(), ".sample") {
			w.copy(ctx, filepath.Join(src.common, "hooks", hook.Name()), filepath.Join(clone, "hooks", hook.Name()))
		}
	}
	return &p, w.err
}

var failedFilter = lazy.Regexp(`(\S+): smudge filter (\S+) failed|external filter '([^']+)' failed`)

// checkOut writes a part's files, and gives the clone the index that goes with them.
func (s *site) checkOut(ctx context.Context, p *part) error {
	// Borrowing the user's LFS files would make hard links, through which a write reaches them.
	g := s.trusted(p).With("-c", "lfs.storage="+p.LFS)
	if !s.OwnCode && s.Confined {
		s.makeBox(ctx, s.Path)
		g = s.keeper(p)
	}
	if len(p.Filters) == 0 { // one may be a script that must be checked out first
		g = g.With("-c", "checkout.workers=0")
	}
	warnings, err := g.With("-c", "submodule.recurse=false").Stream(ctx, nil, nil, "read-tree", "--reset", "-u", p.Start)
	// Git goes on after a filter that is not required, and leaves the file as it is stored.
	if found := failedFilter().FindAllStringSubmatch(warnings, -1); found != nil && ctx.Err() == nil {
		last := found[len(found)-1]
		return message.Error("copy.filter-failed",
			last[2]+last[3], filepath.Join(s.Repo, p.Dir), &git.Error{Stderr: warnings})
	} else if err != nil {
		return message.Error("copy.not-checked-out", git.Short(p.Start), err)
	}
	w := &writer{}
	for _, name := range []string{"index", "objects/pack"} { // a partial clone has just fetched what it lacked
		w.copy(ctx, filepath.Join(s.keeperDir(p), name), filepath.Join(s.inTree(p.GitDir), name))
	}
	return w.err
}
