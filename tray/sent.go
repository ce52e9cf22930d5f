package tray

import (
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"

	"errand/core/ops"
)

// A sentLog tells where a click on a macOS notification leads. beeep gives no identifier back, but
// makes each from the time of sending.
type sentLog struct {
	mu      sync.Mutex
	entries []sentEntry
}

type sentEntry struct {
	before int64 // it was sent, in nanoseconds
	place  ops.Place
}

func (l *sentLog) add(now time.Time, place ops.Place) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.entries = append(l.entries[max(0, len(l.entries)-clickableKept):], sentEntry{now.UnixNano(), place})
}

// place is Today for a notification that is too old, or from before Errand started.
func (l *sentLog) place(id string) ops.Place {
	l.mu.Lock()
	defer l.mu.Unlock()
	at, _ := strconv.ParseInt(strings.TrimPrefix(id, "beeep-"), 10, 64)
	for _, entry := range slices.Backward(l.entries) {
		if entry.before <= at {
			return entry.place
		}
	}
	return ops.Place{View: "today"}
}
