package repo

import (
	"context"
	"errors"
	"io/fs"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"time"
)

// Move takes a branch forward from Old, which is empty for a new branch, to New.
type Move struct {
	Branch string    `json:"branch"`
	Old    string    `json:"old"`
	New    string    `json:"new"`
	Began  time.Time `json:"began"`
}

// Command is the one git process that makes a move, files and all. It is run under a
// supervisor, so that the app's end does not cut it short.
func (r *Repo) Command(m Move, checkouts []Checkout) (argv, env []string, err error) {
	if len(checkouts) == 0 {
		return r.CommandLine("update-ref", "-m", "errand merge", "refs/heads/"+m.Branch, m.New, m.Old)
	}
	return checkouts[0].With("-c", "branch."+m.Branch+".mergeOptions=").WithEnv("GIT_REFLOG_ACTION=errand merge").
		CommandLine("merge", "--quiet", "--ff-only", "--no-autostash", "--no-overwrite-ignore", "--no-verify-signatures", m.New)
}

// Follow brings along the files of a further checkout of a branch that has moved. It is safe to repeat.
func (c Checkout) Follow(ctx context.Context, m Move) error {
	_, _ = c.Run(ctx, "update-index", "-q", "--refresh") // it fails for any changed file
	_, err := c.Run(ctx, "read-tree", "-m", "-u", m.Old, m.New)
	return err
}

// Unlock removes the locks of a git that was killed while it made a move.
func (r *Repo) Unlock(m Move, checkouts []Checkout) {
	locks := []string{filepath.Join(r.Common, "refs", "heads", filepath.FromSlash(m.Branch)+".lock")}
	for _, c := range checkouts {
		for _, name := range []string{"index.lock", "HEAD.lock", "ORIG_HEAD.lock"} {
			locks = append(locks, filepath.Join(c.gitDir, name))
		}
	}
	for _, lock := range locks {
		if info, err := os.Lstat(lock); err == nil && m.madeAt(info) {
			_ = os.Remove(lock) // else git says that it is there
		}
	}
}

// longestMove tells what the move wrote from what the user has written since.
const longestMove = 2 * time.Minute

func (m Move) madeAt(info fs.FileInfo) bool {
	age := info.ModTime().Sub(m.Began)
	return age > -time.Second && age < longestMove
}

// TakeBack puts back the files that a move wrote before it failed. The user had no work in
// any of them; what they have changed since stays.
func (c Checkout) TakeBack(ctx context.Context, m Move) error {
	changes, err := c.Changes(ctx, m.Old, m.New)
	if err != nil {
		return err
	}
	var entries, restored strings.Builder
	var names []string
	for _, name := range slices.Backward(slices.Sorted(maps.Keys(changes))) {
		info, err := os.Lstat(c.file(name))
		if err == nil && !info.IsDir() && !c.isMoves(ctx, m, name, info, changes[name].After) {
			continue
		}
		names = append(names, name)
		entries.WriteString(changes[name].Before + "\t" + name + "\x00")
		if c.fileAbove(name) != "" {
			continue
		}
		_ = os.Remove(c.file(name)) // a folder only if it is empty
		for above := path.Dir(name); above != "." && changes[name].Adds(); above = path.Dir(above) {
			_ = os.Remove(c.file(above))
		}
	}
	if len(names) == 0 {
		return nil
	}
	for _, name := range names {
		if !changes[name].Adds() && !c.has(name) {
			restored.WriteString(name + "\x00")
		}
	}
	_, indexErr := c.Feed(ctx, entries.String(), "update-index", "-z", "--replace", "--index-info")
	// Never with --force, which clears a file's place of whatever the user has put there.
	_, err = c.Feed(ctx, restored.String(), "checkout-index", "-z", "--index", "--stdin")
	return errors.Join(indexErr, err)
}

// isMoves is true for a file that holds the new content, or the start of it.
func (c Checkout) isMoves(ctx context.Context, m Move, name string, info fs.FileInfo, entry string) bool {
	id := strings.Fields(entry)[1]
	if c.blob(ctx, name) == id {
		return true
	} else if !m.madeAt(info) {
		return false
	}
	var whole strings.Builder
	_, gitErr := c.Stream(ctx, nil, &whole, "cat-file", "--filters", "--path="+name, id)
	start, err := os.ReadFile(c.file(name))
	return gitErr == nil && err == nil && strings.HasPrefix(whole.String(), string(start))
}
