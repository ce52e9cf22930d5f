package checkpoint

import (
	"cmp"
	"io/fs"
	"path"
	"slices"
	"time"

	"errand/core/workcopy/disk"
)

type kind uint8

const (
	absent kind = iota
	file
	link
	folder
	closed    // a folder that was not looked into, a socket, a device, a path in conflict in git's index
	submodule // in git's index and trees
)

// entry is what lies at a path: in the checkout, in git's index or in a commit.
type entry struct {
	Kind    kind
	Perm    fs.FileMode
	Size    int64
	Sum     string // of the content, if that is in a vault
	At      int64  // where in the vault
	Object  string // git's name for it, in the index and in commits; of a conflict, a line for each side
	Ignored bool
	Partial bool // a folder that has become a repository or, being ignored, large: what is new in it is not known

	Modified, Changed int64 // in nanoseconds; no program can set the second
	Inode             uint64
}

func entryOf(info fs.FileInfo) entry {
	e := entry{Kind: closed, Perm: info.Mode().Perm()}
	switch info.Mode().Type() {
	case fs.ModeDir:
		e.Kind = folder
		return e
	case fs.ModeSymlink:
		e.Kind, e.Perm = link, 0
	case 0:
		e.Kind = file
	default:
		return e
	}
	e.Size, e.Modified = info.Size(), info.ModTime().UnixNano()
	e.Changed, e.Inode = disk.Identity(info)
	return e
}

func (e entry) held() bool { return e.Sum != "" }

func (e entry) hasContent() bool { return e.Kind == file || e.Kind == link }

// missed is true of what a checkpoint saw and could not hold.
func (e entry) missed() bool { return e.Kind == closed || e.hasContent() && !e.held() }

func (e entry) same(other entry) bool { return e.Perm == other.Perm && e.sameContent(other) }

func (e entry) sameContent(other entry) bool {
	switch {
	case e.Kind != other.Kind:
		return false
	case e.Object != "" && other.Object != "":
		return e.Object == other.Object
	case e.held() && other.held():
		return e.Sum == other.Sum
	}
	return e.Size == other.Size && e.Modified == other.Modified && e.Inode == other.Inode
}

// change turns one entry into another.
type change struct {
	Path     string
	From, To entry
}

func byPath(a, b change) int { return cmp.Compare(a.Path, b.Path) }

// find looks a path up in sorted changes.
func find(changes []change, name string) (change, bool) {
	i, found := slices.BinarySearchFunc(changes, change{Path: name}, byPath)
	if !found {
		return change{}, false
	}
	return changes[i], true
}

func (c change) ignored() bool { return c.To.Ignored || c.To.Kind == absent && c.From.Ignored }

func (c change) hasContent() bool { return c.From.hasContent() || c.To.hasContent() }

// manifest is a checkout's files at one time, by their paths with slashes.
type manifest struct {
	Taken   time.Time
	Entries map[string]entry
}

// vouches is true if a file cannot have changed since the manifest held it. One that was
// written just before may have been written again within the same tick.
func (m manifest) vouches(old, now entry) bool {
	return old.held() && old.Kind == now.Kind && old.Size == now.Size && old.Inode == now.Inode &&
		old.Modified == now.Modified && old.Changed == now.Changed && max(old.Modified, old.Changed) < m.Taken.Add(-limits.tick).UnixNano()
}

// knower gives a test of whether the manifest holds a file under any name.
func (m manifest) knower() func(entry) bool {
	var inodes map[uint64]bool
	var sums map[string]bool
	return func(e entry) bool {
		if sums == nil {
			inodes, sums = map[uint64]bool{}, map[string]bool{}
			for _, old := range m.Entries {
				if old.held() {
					inodes[old.Inode], sums[old.Sum] = old.Inode != 0, true
				}
			}
		}
		return inodes[e.Inode] || sums[e.Sum]
	}
}

// hides is true of a path that lies in a closed folder.
func (m manifest) hides(name string) bool {
	for dir := path.Dir(name); dir != "."; dir = path.Dir(dir) {
		if e, known := m.Entries[dir]; known {
			return e.Kind == closed
		}
	}
	return false
}
