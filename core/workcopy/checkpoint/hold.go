package checkpoint

import (
	"bytes"
	"cmp"
	"context"
	"io"
	"os"
	"runtime"
	"slices"
	"sync"
	"sync/atomic"
	"syscall"

	"errand/core/message"
)

type named struct {
	path string
	entry
}

// hold gives each listed file its content, within the limits. What the earlier manifest has
// already keeps its place in that one's vault, and the rest goes into v. The limits count the
// whole checkout or else only what has changed.
func hold(ctx context.Context, top *os.Root, entries map[string]entry, earlier manifest, v *vault, whole bool) error {
	var unread []named
	room, ignoredRoom := limits.checkout, limits.allIgnored
	spend := func(e entry) {
		if room -= e.Size; e.Ignored {
			ignoredRoom -= e.Size
		}
	}
	for name, e := range entries {
		switch old := earlier.Entries[name]; {
		case earlier.vouches(old, e):
			e.Sum, e.At = old.Sum, old.At
			if entries[name] = e; whole {
				spend(e)
			}
		case !whole && old.missed() && old.same(e):
		case e.hasContent() && e.Size <= limits.file && (!e.Ignored || e.Size <= limits.ignoredFile || old.held()):
			unread = append(unread, named{name, e})
		}
	}
	// Small files first: if there is not room for all, the most are held.
	slices.SortFunc(unread, func(a, b named) int { return cmp.Or(cmp.Compare(a.Size, b.Size), cmp.Compare(a.Inode, b.Inode)) })
	unread = slices.DeleteFunc(unread, func(n named) bool {
		fits := n.Size <= room && (!n.Ignored || n.Size <= ignoredRoom)
		if fits {
			spend(n.entry)
		}
		return !fits
	})
	var next atomic.Int64
	var readers sync.WaitGroup
	for range min(runtime.GOMAXPROCS(0), 4) {
		readers.Go(func() {
			var buffer bytes.Buffer
			for i := next.Add(1) - 1; i < int64(len(unread)) && ctx.Err() == nil; i = next.Add(1) - 1 {
				n := &unread[i]
				if readContent(top, n.path, n.entry, &buffer) != nil {
					continue // it is named as not held
				}
				n.Sum, n.Size = digest(buffer.Bytes()), int64(buffer.Len())
				if old := earlier.Entries[n.path]; old.Sum == n.Sum {
					n.At = old.At
				} else {
					n.entry = v.add(n.entry, buffer.Bytes())
				}
			}
		})
	}
	readers.Wait()
	for _, n := range unread {
		entries[n.path] = n.entry
	}
	return context.Cause(ctx)
}

var errNotHeld = message.Error("undo.not-held")

// readContent reads a file's bytes, or where a link points.
func readContent(top *os.Root, name string, e entry, into *bytes.Buffer) error {
	into.Reset()
	if e.Kind == link {
		target, err := top.Readlink(name)
		into.WriteString(target)
		return err
	}
	f, err := top.OpenFile(name, os.O_RDONLY|syscall.O_NONBLOCK, 0)
	if err != nil {
		return err
	}
	defer f.Close()
	info, err := f.Stat()
	if err != nil {
		return err
	} else if now := entryOf(info); now.Kind != file || now.Inode != e.Inode || now.Size > limits.file {
		return errNotHeld
	}
	into.Grow(int(info.Size()) + bytes.MinRead)
	_, err = into.ReadFrom(io.LimitReader(f, info.Size()))
	return err
}
