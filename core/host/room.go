package host

import (
	"cmp"
	"os"
)

// leastRoom is enough to record a round's start and end, and for SQLite's shared index.
var leastRoom [64 << 10]byte

// Room fails if the home cannot take a small file. It writes one, because a count of free
// blocks knows nothing of quotas, inodes or a disk that has turned read-only.
func (h Home) Room() error {
	probe := h.Path(".room")
	return cmp.Or(os.WriteFile(probe, leastRoom[:], 0o600), os.Remove(probe))
}
