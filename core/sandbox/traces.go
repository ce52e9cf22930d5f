package sandbox

import (
	"cmp"
	"encoding/json"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"github.com/gofrs/flock"

	"errand/core/task"
)

// Traces is what a sandbox leaves in the user's folders while a round lasts. The paths are
// outside any view, and free of links.
type Traces struct {
	Litter []string `json:"litter,omitempty"` // placeholders: each goes if it is empty, and a folder is listed after what it holds
	Blanks []string `json:"blanks,omitempty"` // empty folders to make, which are litter too
	Pins   []string `json:"pins,omitempty"`   // see pin
	Edits  []Edit   `json:"edits,omitempty"`
	Record string   `json:"record,omitempty"` // keeps this list, in case the round dies with the machine
}

// Edit replaces text in a file.
type Edit struct{ File, Old, New string }

// Expect notes those of a CLI's placeholders that the round would be the one to make.
func (s *Sandbox) Expect(names []string) {
	folders := slices.Concat(s.Ancestry(), s.Paths)
	if own, common := gitFolders(s.View, filepath.Join(s.Root, ".git")); s.Root != "" && own != common { // a linked worktree's main checkout
		folders = append(folders, filepath.Dir(common))
	}
	for _, folder := range folders {
		for _, name := range names {
			s.expect(filepath.Join(folder, name))
		}
	}
}

// Occupy takes free names that a CLI's sandbox would fill with devices, on which pytest and others
// fail. Empty folders bother neither them nor git.
func (s *Sandbox) Occupy(names []string) {
	before := len(s.Traces.Litter)
	s.Expect(names)
	for _, path := range s.Traces.Litter[before:] {
		// Above the working folder it guards only the list of MCP servers.
		folder := filepath.Dir(path)
		guarded := folder == View(nil).Resolve(s.View.Real(s.Folder)) || filepath.Base(path) == ".mcp.json" && slices.Contains(s.Open, s.Root)
		if guarded && runtime.GOOS == "linux" && s.Level == task.Workspace && folder != s.UserHome {
			s.Traces.Blanks = append(s.Traces.Blanks, path)
		}
	}
}

// ExpectInGit is Expect for names in the checkout's git folders.
func (s *Sandbox) ExpectInGit(names []string) {
	folders := s.gitFolders
	if s.Level == task.ReadOnly && s.Root != "" { // they are made from outside, and so even where nothing may be written
		if own, common := gitFolders(s.View, filepath.Join(s.Root, ".git")); common != "" {
			writing := Sandbox{View: s.View}
			writing.addGitFolder(common, own)
			folders = writing.gitFolders
		}
	}
	for _, folder := range folders {
		for _, name := range names {
			s.expect(filepath.Join(folder, name))
		}
	}
}

// expect also takes on a placeholder of a round that still lasts, since this one would make it again.
func (s *Sandbox) expect(path string) {
	if s.othersLitter == nil {
		s.othersLitter = map[string]bool{}
		for _, record := range View(nil).Glob(filepath.Dir(s.Traces.Record), "*") {
			for _, path := range recorded(record).Litter {
				s.othersLitter[path] = true
			}
		}
	}
	path = View(nil).Resolve(s.View.Real(path))
	if _, err := os.Lstat(path); errors.Is(err, fs.ErrNotExist) || s.othersLitter[path] {
		s.Traces.Litter = append(s.Traces.Litter, path)
	}
}

// Leave makes the traces, and gives the function that removes them.
func (t Traces) Leave() (remove func()) {
	if data, err := json.Marshal(t); err == nil && t.Record != "" {
		_ = cmp.Or(os.MkdirAll(filepath.Dir(t.Record), 0o700), os.WriteFile(t.Record, data, 0o600)) // at worst, empty placeholders stay
	}
	for _, path := range t.Blanks {
		_ = os.Mkdir(path, 0o750)
	}
	var held []*flock.Flock
	for _, path := range t.Pins {
		held = append(held, pin(path))
	}
	for _, e := range t.Edits {
		replaceIn(e.File, e.Old, e.New)
	}
	return func() {
		for _, lock := range held {
			_ = lock.Close()
		}
		t.remove()
	}
}

// Sweep removes the traces of a task's round that was cut off.
func Sweep(cache string) { recorded(recordOf(cache)).remove() }

// recordOf names a task's record. The records have a folder to themselves, beside that of the caches,
// so that the rounds that still last are found without a look at every task.
func recordOf(cache string) string {
	return filepath.Join(filepath.Dir(filepath.Dir(cache)), "traces", filepath.Base(cache))
}

// recorded gives the traces of a round that has not been cleared away, if there is one.
func recorded(record string) (t Traces) {
	_ = json.Unmarshal([]byte(readSmall(record)), &t)
	return t
}

func (t Traces) remove() {
	for _, path := range t.Litter {
		if info, err := os.Lstat(path); err == nil && direct(path) && (info.IsDir() || info.Mode().IsRegular() && info.Size() == 0) {
			_ = os.Remove(path) // which spares a folder that holds something
		}
	}
	for _, path := range t.Pins {
		lock := flock.New(path, flock.SetFlag(os.O_RDONLY))
		if last, _ := lock.TryLock(); last && direct(path) {
			_ = os.Remove(path)
		}
		_ = lock.Close()
	}
	for _, e := range t.Edits {
		replaceIn(e.File, e.New, e.Old)
	}
	_ = os.Remove(t.Record)
}

// direct is false if the run has put a link on the way to a path.
func direct(path string) bool { return View(nil).Resolve(path) == path }

// pinText makes a commondir file say nothing: the folder is its own.
const pinText = ".\n"

// pin takes the place of a git folder's commondir file, by which a run could have git read other
// hooks and config. Only a file that exists can be frozen. Rounds in one checkout share it.
func pin(path string) *flock.Flock {
	for attempt := 0; ; attempt++ {
		if draft, err := os.CreateTemp(filepath.Dir(path), "pin"); err == nil { // git dies of an empty one
			_, err = draft.WriteString(pinText)
			if cmp.Or(err, draft.Chmod(0o644), draft.Sync(), draft.Close()) == nil {
				if err := os.Link(draft.Name(), path); err != nil && !errors.Is(err, fs.ErrExist) { // a disk without links
					_ = os.Rename(draft.Name(), path)
				}
			}
			_ = os.Remove(draft.Name())
		}
		lock := flock.New(path, flock.SetFlag(os.O_RDONLY))
		if lock.RLock() == nil && readSmall(path) != "" || attempt == 2 {
			return lock
		}
		_ = lock.Close() // another round removed it meanwhile
	}
}

func replaceIn(file, old, text string) {
	if content := readSmall(file); direct(file) && strings.Contains(content, old) {
		_ = replaceFile(file, strings.NewReader(strings.ReplaceAll(content, old, text))) // else the tool says what is amiss
	}
}
