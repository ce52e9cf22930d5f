// Package workcopy gives a run a private clone of the user's repository, and brings its
// work back as a branch.
//
// A copy has two git folders. The clone's belongs to the run, so it is only ever read as
// data. The keeper is Errand's, out of the run's reach: it checks the files out, and later
// finds what became of them.
package workcopy

import (
	"context"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strconv"

	"errand/core/host"
	"errand/core/message"
	"errand/core/ops"
	"errand/core/task"
	"errand/core/workcopy/git"
)

// State is where a copy stands.
type State string

// The states. A git worktree of database format 1 has none.
const (
	Planned State = "planned"
	Open    State = "open"
	Closed  State = "closed"
	Kept    State = "kept" // closed, but its folder holds work that the branch lacks
)

// Copy is what is stored of a run's copy.
type Copy struct {
	State  State  `json:"state,omitempty"`
	Run    int64  `json:"run,omitempty"`
	Name   string `json:"name,omitempty"` // NAME-RUN of this very run; a reply inherits Path and Branch
	TaskID string `json:"taskId,omitempty"`
	Title  string `json:"title,omitempty"` // of the closing commit
	Repo   string `json:"repo"`            // the user's checkout
	Path   string `json:"path"`
	Inside string `json:"inside,omitempty"` // the working folder, from the top
	Branch string `json:"branch"`

	// Earlier is the copy of the run that a reply answers, until this one is open.
	Earlier *Copy `json:"earlier,omitempty"`
	Answers int64 `json:"answers,omitempty"` // the id of that run
	// Leaders are the runs from whose results it started. While it is planned, they are those that it follows.
	Leaders []int64 `json:"leaders,omitempty"`
	Merging *Merge  `json:"merging,omitempty"`
	// Trial is set for a copy in which results are only checked. It is never closed.
	Trial bool `json:"trial,omitempty"`

	Base       string     `json:"base,omitempty"`
	BaseCommit string     `json:"baseCommit,omitempty"`
	Stale      bool       `json:"stale,omitempty"`
	Start      string     `json:"start,omitempty"`    // the commit that this run began at
	OwnCode    bool       `json:"ownCode,omitempty"`  // no agent wrote any of what it began with
	Confined   bool       `json:"confined,omitempty"` // so nothing that it wrote may run with more rights
	Mounted    bool       `json:"mounted,omitempty"`
	LeftOut    []string   `json:"leftOut,omitempty"`
	Unmoved    task.Notes `json:"unmoved,omitempty"`    // what works only at the checkout's own path
	OtherLocks bool       `json:"otherLocks,omitempty"` // its lock files differ from the checkout's
	Notes      task.Notes `json:"notes,omitempty"`      // for the user

	// Idle is set for closing if neither the agent nor the command had a round, as behind a closed gate.
	Idle bool `json:"-"`

	From       string            `json:"from,omitempty"`   // the run's own work is the change from this to Tip
	Tip        string            `json:"tip,omitempty"`    // empty if there is no branch
	Others     []string          `json:"others,omitempty"` // the commits of others that it merged or rebased onto
	Lost       string            `json:"lost,omitempty"`   // why it is kept, in English
	LostPhrase message.Phrase    `json:"lostPhrase,omitzero"`
	Ignored    []ops.IgnoredFile `json:"ignored,omitempty"`
}

// Plan names a run's copy. It touches no disk.
func Plan(home host.Home, run *task.Run, taskID string) *Copy {
	name := fmt.Sprintf("%s-%d", task.Slug(run.Task), run.ID)
	return &Copy{State: Planned, Run: run.ID, Name: name, TaskID: taskID, Title: run.Title, Path: home.Path("worktrees", name), Branch: git.BranchPrefix + name}
}

// Reply plans the copy of a run that answers this one's.
func (c *Copy) Reply(home host.Home, run *task.Run) *Copy {
	next := Plan(home, run, c.TaskID)
	if next.Earlier = c; c.State == Planned { // it was never made
		next.Earlier = c.Earlier
	}
	if next.Earlier != nil {
		next.Answers = next.Earlier.Run
	}
	return next
}

// Folder is the working folder, as the run sees it.
func (c *Copy) Folder() string { return filepath.Join(c.top(), c.Inside) }

func (c *Copy) top() string {
	if c.Mounted {
		return c.Repo
	}
	return c.Path
}

// Describe fills in what users see of the copy.
func (c *Copy) Describe(d *ops.RunDetail) {
	if d.Branch = c.ResultOnDisk(); c.State == "" || c.State == Planned {
		return
	}
	d.Copy = &ops.Copy{Repository: c.Repo, Way: "plain", Base: c.Base, BaseCommit: c.BaseCommit, Stale: c.Stale, LeftOut: c.LeftOut}
	if c.Mounted {
		d.Copy.Way = "mounted"
	}
	for _, file := range c.Ignored {
		if !exists(file.Kept) {
			file.Kept = ""
		}
		d.Copy.Ignored = append(d.Copy.Ignored, file)
	}
	if d.Folder = ""; c.State != Closed && exists(c.Path) {
		d.Folder = filepath.Join(c.Path, c.Inside)
		if c.State == Kept {
			d.Copy.Kept = c.Path
		}
	}
}

// Result is the branch that holds the run's work, or "". It touches no disk, and so does not
// know of a format-1 worktree's.
func (c *Copy) Result() string {
	if c.Tip == "" {
		return ""
	}
	return c.Branch
}

// ResultOnDisk is Result for a worktree too.
func (c *Copy) ResultOnDisk() string {
	if c.WorktreeBase() != "" {
		return c.Branch
	}
	return c.Result()
}

// Lose records which of the run's work its branch lacks.
func (c *Copy) Lose(why message.Phrase) { c.Lost, c.LostPhrase = why.String(), why }

// Loss is what Lose recorded, if anything.
func (c *Copy) Loss() message.Phrase { return c.LostPhrase.Or(c.Lost) }

// Store is one home's copies.
type Store struct {
	Home host.Home
	Env  []string
}

// books is all that is known of a copy while its folder exists. It lies beside the keeper,
// so that the work is found again even if the run has left the database.
type books struct {
	Copy
	Parts    []part                `json:"parts"`
	Expect   string                `json:"expect,omitempty"`  // where the user's branch stood at the start
	Brought  []string              `json:"brought,omitempty"` // files and folders that preparation put there
	Layers   []string              `json:"layers,omitempty"`  // those of them that are copy-on-write
	Advice   []string              `json:"advice,omitempty"`  // for the agent
	Mark     int64                 `json:"mark"`              // what has changed since this instant is the run's
	Before   string                `json:"before,omitempty"`  // the tree that setup began with
	Setup    map[string]git.Change `json:"setup,omitempty"`   // what setup did to tracked files
	ClosedAt int64                 `json:"closedAt,omitempty"`
}

// site is a copy whose lock is held.
type site struct {
	Store
	books
	box, boxEnv []string
	adopted     int // keepers made for repositories that the run checked out
}

func (s Store) side(c *Copy, names ...string) string {
	return s.Home.Path(append([]string{"copies", filepath.Base(c.Path)}, names...)...)
}

func (s *site) path(names ...string) string { return s.side(&s.Copy, names...) }

func (s *site) layer(i int) string { return s.path("layers", strconv.Itoa(i)) }

const booksFile = "books.json"

func (s Store) readBooks(c *Copy) (b books, found bool) {
	data, err := os.ReadFile(s.side(c, booksFile))
	return b, err == nil && json.Unmarshal(data, &b) == nil
}

// open gives the copy's books, if its folder is still this run's.
func (s Store) open(c *Copy) (*site, bool) {
	b, found := s.readBooks(c)
	return &site{Store: s, books: b}, found && b.Run == c.Run && b.TaskID == c.TaskID
}

func (s *site) save() error { return writeJSON(s.path(booksFile), &s.books) }

func (s *site) note(code message.Code, args ...any) {
	s.Notes = append(s.Notes, message.New(code, args...))
}

// lock waits for a copy, or a repository's objects, for as long as it takes.
func lock(path string) (unlock func()) {
	unlock, _ = host.Reserve(context.Background(), path) // this context never ends
	return unlock
}
