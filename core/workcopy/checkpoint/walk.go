package checkpoint

import (
	"context"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"sync"

	"errand/core/message"
)

// openCheckout gives a handle that no link can lead out of.
func openCheckout(root string) (*os.Root, error) {
	if resolved(root) != root {
		return nil, message.Error("undo.replaced-by-link", root)
	}
	return os.OpenRoot(root)
}

// walker lists a checkout. It follows no link.
type walker struct {
	top     *os.Root
	home    string           // Errand's, if it lies in the checkout
	ignored map[string]bool  // the topmost paths that git ignores
	before  map[string]entry // in a second checkpoint: the first, whose folders are opened or closed as they were then

	stop    context.CancelCauseFunc
	helpers chan struct{}
	busy    sync.WaitGroup
	mu      sync.Mutex
	found   map[string]entry
}

// place is a folder to list, and what holds for all that is in it.
type place struct {
	path    string
	ignored bool
	partial bool // only what was there before is followed
}

func (s Store) list(ctx context.Context, top *os.Root, ignored map[string]bool, before map[string]entry, expect int) (map[string]entry, error) {
	ctx, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	home, _ := filepath.Rel(top.Name(), resolved(string(s.Home))) // empty on another drive
	w := &walker{
		top: top, home: filepath.ToSlash(home), ignored: ignored, before: before,
		stop: stop, helpers: make(chan struct{}, runtime.GOMAXPROCS(0)), found: make(map[string]entry, expect),
	}
	infos, err := readFolder(top, ".")
	if err != nil {
		return nil, err
	}
	w.note(ctx, place{}, infos)
	w.busy.Wait()
	return w.found, context.Cause(ctx)
}

func readFolder(top *os.Root, name string) ([]fs.FileInfo, error) {
	dir, err := top.Open(name + "/.") // which fails on a pipe that has taken its place, and does not wait
	if err != nil {
		return nil, err
	}
	defer dir.Close()
	return dir.Readdir(-1)
}

func isGit(info fs.FileInfo) bool { return strings.EqualFold(info.Name(), ".git") }

func (w *walker) note(ctx context.Context, in place, infos []fs.FileInfo) {
	var folders []place
	w.mu.Lock()
	for _, info := range infos {
		name, e := path.Join(in.path, info.Name()), entryOf(info)
		if name == w.home || e.Kind == closed || isGit(info) || in.partial && w.before[name].Kind == absent {
			continue
		}
		e.Ignored = in.ignored || w.ignored[name]
		if w.found[name] = e; e.Kind == folder {
			folders = append(folders, place{name, e.Ignored, in.partial})
		}
	}
	if len(w.found) > limits.entries {
		w.stop(message.Error("undo.too-many-files", limits.entries))
	}
	w.mu.Unlock()
	for _, next := range folders {
		select {
		case <-ctx.Done():
			return
		case w.helpers <- struct{}{}:
			w.busy.Go(func() {
				w.enter(ctx, next)
				<-w.helpers
			})
		default:
			w.enter(ctx, next)
		}
	}
}

func (w *walker) enter(ctx context.Context, in place) {
	was := w.before[in.path]
	room := allowance{limits.ignoredEntries, limits.ignoredFile}
	large := w.ignored[in.path] && (was.Kind != folder || was.Ignored) && !room.covers(w.top, in.path)
	var infos []fs.FileInfo
	open := was.Kind == folder || was.Kind != closed && !large
	if open {
		var err error
		infos, err = readFolder(w.top, in.path)
		open = err == nil
	}
	apart := large || slices.ContainsFunc(infos, func(info fs.FileInfo) bool { return w.isRepository(in.path, info) })
	if open = open && (!apart || was.Kind == folder); !open || apart {
		w.mu.Lock()
		e := w.found[in.path]
		if e.Partial = true; !open {
			e = entry{Kind: closed, Ignored: in.ignored}
		}
		w.found[in.path] = e
		w.mu.Unlock()
	}
	if in.partial = in.partial || apart; open {
		w.note(ctx, in, infos)
	}
}

// isRepository is false of the empty .git that a sandbox may put in the folder where it works.
func (w *walker) isRepository(dir string, info fs.FileInfo) bool {
	if !isGit(info) || !info.IsDir() {
		return isGit(info) && info.Size() > 0
	}
	_, err := w.top.Lstat(path.Join(dir, info.Name(), "HEAD"))
	return err == nil
}

// allowance tells a small ignored folder, such as an editor's settings, from dependencies and build output.
type allowance struct {
	entries int
	bytes   int64
}

func (a *allowance) covers(top *os.Root, name string) bool {
	infos, err := readFolder(top, name)
	if a.entries -= len(infos); err != nil || a.entries < 0 {
		return false
	}
	for _, info := range infos {
		if a.bytes -= entryOf(info).Size; a.bytes < 0 || info.IsDir() && !a.covers(top, name+"/"+info.Name()) {
			return false
		}
	}
	return true
}
