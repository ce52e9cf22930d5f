package workcopy

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"

	"errand/core/host"
	"errand/core/message"
	"errand/core/workcopy/git"
)

// Options say how a run wants its copy.
type Options struct {
	Folder   string // the task's working folder, in the user's checkout
	Base     string
	Recurs   bool
	HasSetup bool
	Confined bool
	Mount    bool     // at the checkout's own path, if the system allows
	Granted  []string // folders that the run may write to, beside its copy
	Origin   Origin
	Progress func(message.Phrase)
}

func (o *Options) progress(code message.Code, args ...any) {
	if o.Progress != nil {
		o.Progress(message.New(code, args...))
	}
}

// mounts is false too where a mount would hide a granted folder of the checkout.
func (o *Options) mounts(repo string) bool {
	return o.Mount && !slices.ContainsFunc(o.Granted, func(folder string) bool { return host.Inside(folder, repo) })
}

// Prepare makes a planned copy, and gives it open. If it fails, nothing of it is left.
func (s Store) Prepare(ctx context.Context, planned Copy, o Options) (Copy, error) {
	earlier := planned.Earlier
	at := &site{Store: s, books: books{Copy: planned}}
	at.Earlier, at.Confined = nil, o.Confined
	if earlier != nil && earlier.State != Planned {
		// Some CLIs find a session by its folder.
		at.Repo, at.Path, at.Inside, at.Branch = earlier.Repo, earlier.Path, earlier.Inside, earlier.Branch
		at.Confined = o.Confined || earlier.Confined
	} else {
		earlier = nil
	}
	defer lock(at.Path)()
	if err := at.locate(o.Folder); err != nil {
		return planned, err
	}
	taken, err := at.takeOver(ctx, earlier, &o)
	if !taken {
		if err = at.make(ctx, earlier, &o); err != nil {
			err = errors.Join(err, at.remove())
		}
	}
	if err != nil {
		return planned, err
	}
	return at.Copy, nil
}

// locate finds the checkout, and the working folder's place in it.
func (s *site) locate(folder string) (err error) {
	if s.Repo == "" {
		if folder, err = filepath.EvalSymlinks(folder); err != nil {
			return message.Error("copy.folder-unreachable", err)
		}
		s.Repo, _ = git.Root(folder)
		s.Inside, _ = filepath.Rel(s.Repo, folder)
	}
	if !git.IsTop(s.Repo) {
		return message.Error("copy.no-repository", s.Repo)
	}
	return nil
}

// claim finds a folder that holds nobody's work.
func (s *site) claim() error {
	for n, first := 2, s.Path; ; n++ {
		other, found := s.readBooks(&s.Copy)
		if found && (other.State == Closed || other.Run == s.Run && other.TaskID == s.TaskID) || !found && (exists(s.path()) || !exists(s.Path)) {
			break
		}
		s.Path = fmt.Sprintf("%s-%d", first, n)
	}
	if err := s.Discard(s.Path, s.path()); err != nil {
		return err
	}
	return cmp.Or(os.MkdirAll(s.path(), 0o700), os.MkdirAll(s.Path, 0o700))
}

func (s *site) make(ctx context.Context, earlier *Copy, o *Options) error {
	if err := s.claim(); err != nil {
		return err
	}
	// On a large checkout this takes as long as checking out does.
	var ignored []string
	var listErr error
	var listing sync.WaitGroup
	listing.Go(func() { ignored, listErr = ignoredIn(ctx, git.In(s.Repo, s.Env)) })
	defer listing.Wait()

	src, err := readSource(ctx, s.Repo, s.Env)
	if err != nil {
		return err
	}
	if err := s.findStart(ctx, src, earlier, o); err != nil {
		return err
	}
	o.progress("copy.checking-out", s.Base)
	top, err := s.makeTop(ctx, src, s.Start)
	if err == nil {
		err = s.fill(ctx, *top, o)
	}
	if listing.Wait(); err == nil && listErr != nil {
		err = message.Error("copy.ignored-not-listed", listErr)
	}
	if err == nil {
		err = s.furnish(ctx, ignored, o)
	}
	if err != nil {
		return err
	}
	s.compareLockFiles(ctx, top, o)
	if err := s.setMark(); err != nil {
		return err
	}
	if earlier != nil {
		if err := s.restoreIgnored(ctx, earlier); err != nil {
			return err
		}
	}
	return s.finishOpening()
}

// fill checks the files out, with the base merged in if that is asked for.
func (s *site) fill(ctx context.Context, top part, o *Options) error {
	if s.Merging != nil {
		top.Start = s.Merging.Tree
	}
	if err := s.checkOut(ctx, &top); err != nil {
		return err
	} else if err := s.beginMerge(ctx, &top, o.Origin.Stages); err != nil {
		return err
	}
	return s.addSubmodules(ctx, &top, o)
}

// makeTop makes the git folders of the copy itself, and keeps the user's gc from what they borrow.
func (s *site) makeTop(ctx context.Context, src *source, head string) (*part, error) {
	if !s.Trial { // that is short-lived, and a crash would leave its ref behind
		if _, err := src.Run(ctx, "update-ref", s.pin(), s.Start); err != nil {
			return nil, message.Error("copy.repository-read-only", s.Repo, err)
		}
	}
	top, err := s.makePart(ctx, src, part{GitDir: ".git", Start: s.Start}, head)
	if strings.Contains(src.refs, " refs/heads/errand\n") {
		return nil, message.Error("copy.branch-in-the-way", s.Branch)
	}
	return top, err
}

func (s *site) pin() string { return "refs/errand/bases/" + filepath.Base(s.Path) }

func (s *site) finishOpening() error {
	if !reachable(s.Path, filepath.Join(s.Inside, "x")) {
		return message.Error("copy.not-a-folder", s.Inside, s.Base)
	}
	if !exists(s.inTree(s.Inside)) {
		s.note("copy.folder-empty", s.Inside, s.Base)
	}
	s.State = Open
	return cmp.Or(os.MkdirAll(s.inTree(s.Inside), 0o777), s.save())
}

// remove takes the copy's folders away, and lets go of what it borrowed.
func (s *site) remove() error {
	ctx, cancel := context.WithTimeout(context.Background(), 10*time.Second)
	defer cancel()
	_, _ = git.In(s.Repo, s.Env).Run(ctx, "update-ref", "-d", s.pin()) // the repository may be gone
	return s.Discard(s.Path, s.path())
}

// setMark waits for the next step of the file system's clock, and notes it.
func (s *site) setMark() error {
	for s.Mark = 0; ; time.Sleep(500 * time.Microsecond) {
		if err := os.WriteFile(s.path("mark"), []byte("now"), 0o600); err != nil {
			return err
		}
		info, err := os.Stat(s.path("mark"))
		if err != nil {
			return err
		}
		last := s.Mark
		if s.Mark = changedAt(info); last != 0 && s.Mark != last {
			return nil
		}
	}
}
