package checkpoint

import (
	"context"
	"os"
	"path/filepath"
	"slices"
	"time"

	"errand/core/host"
	"errand/core/message"
)

// limits are stated in the manual. Tests lower them.
var limits = struct {
	file, checkout          int64 // bytes
	ignoredFile, allIgnored int64 // bytes; an ignored folder counts as one file
	ignoredEntries, entries int   // in an ignored folder, and in the checkout
	home                    int64 // bytes, of all mirrors and runs
	time, age, mirrorAge    time.Duration
	tick                    time.Duration // the coarsest step of a file system's clock
}{
	file: 64 << 20, checkout: 2 << 30, ignoredFile: 8 << 20, allIgnored: 128 << 20, ignoredEntries: 200, entries: 500_000,
	home: 5 << 30, time: 2 * time.Minute, age: 30 * 24 * time.Hour, mirrorAge: 7 * 24 * time.Hour, tick: 2 * time.Second,
}

func withTimeLimit(ctx context.Context) (context.Context, context.CancelFunc) {
	return context.WithTimeoutCause(ctx, limits.time, message.Error("undo.too-slow", limits.time.Round(time.Second).Seconds()))
}

// holding is a folder that Trim may empty.
type holding struct {
	dir   string
	used  time.Time
	bytes int64
}

// holdings gives the folders that have a vault, by the time of one of their files, newest first.
func holdings(parent, vault, dated string) (all []holding) {
	folders, _ := os.ReadDir(parent) // there is none before the first checkpoint
	for _, folder := range folders {
		dir := filepath.Join(parent, folder.Name())
		content, missing := os.Stat(filepath.Join(dir, vault))
		if date, err := os.Stat(filepath.Join(dir, dated)); err == nil && missing == nil {
			all = append(all, holding{dir, date.ModTime(), content.Size()})
		}
	}
	slices.SortFunc(all, func(a, b holding) int { return b.used.Compare(a.used) })
	return all
}

// Trim enforces the limits of age and total size. Mirrors go first, since they only save time.
func (s Store) Trim(ctx context.Context, now time.Time) {
	var total int64
	for _, run := range holdings(s.runs(), keptFile, summaryFile) {
		switch {
		case now.Sub(run.used) > limits.age:
			expire(ctx, run.dir, message.New("undo.expired", int(limits.age/(24*time.Hour))))
		case total > 0 && total+run.bytes > limits.home:
			expire(ctx, run.dir, message.New("undo.displaced"))
		default:
			total += run.bytes
		}
	}
	for _, mirror := range holdings(s.mirrors(), mirrorFile, ".") {
		if now.Sub(mirror.used) <= limits.mirrorAge && total+mirror.bytes <= limits.home {
			total += mirror.bytes
		} else if unlock, err := host.Reserve(ctx, mirror.dir); err == nil {
			discard(mirror.dir, manifestFile, "") // a live run has links of its own to both files
			unlock()
		}
	}
}

func expire(ctx context.Context, dir string, why message.Phrase) {
	unlock, err := host.Reserve(ctx, dir)
	if err != nil {
		return
	}
	defer unlock()
	if sum, exists := readSummary(dir); exists {
		sum.spoil(why)
		if save(filepath.Join(dir, summaryFile), sum) == nil {
			discardContent(dir)
		}
	}
}
