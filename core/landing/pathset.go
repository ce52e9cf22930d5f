package landing

import (
	"path"
	"slices"
)

// pathSet is true for its files, and false for the folders above them.
type pathSet map[string]bool

// asStored is a file's name as JSON keeps it, which is without the bytes that are no UTF-8.
func asStored(name string) string { return string([]rune(name)) }

func newPathSet(files []string) pathSet {
	set := pathSet{}
	for _, name := range files {
		name = asStored(name)
		for dir := path.Dir(name); dir != "." && !set[dir]; dir = path.Dir(dir) {
			set[dir] = false
		}
		set[name] = true
	}
	return set
}

// meets is true if one of the files is in the set, or is a file on one side and a folder on the other.
func (set pathSet) meets(files []string) bool {
	return slices.ContainsFunc(files, func(name string) bool {
		name = asStored(name)
		_, found := set[name]
		for dir := path.Dir(name); dir != "." && !found; dir = path.Dir(dir) {
			found = set[dir]
		}
		return found
	})
}
