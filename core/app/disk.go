package app

import (
	"context"
	"strings"

	"github.com/dustin/go-humanize"

	"errand/core/message"
	"errand/core/ops"
	"errand/core/workcopy"
)

// diskFinding says what the home's folders take, and names the copies that only the user can remove.
func (a *App) diskFinding(ctx context.Context) ops.Finding {
	store := workcopy.Store{Home: a.Home}
	var total int64
	var parts []message.Phrase
	for _, part := range [][]string{
		{"app.disk-runs", "runs"}, {"app.disk-copies", "worktrees", "copies", "trash"}, {"app.disk-kept", "kept"},
		{"app.disk-caches", "cache"}, {"app.disk-checkpoints", "checkpoints"},
		{"app.disk-work", "work"}, {"app.disk-database", "errand.db", "errand.db-wal", "backups"},
	} {
		var bytes int64
		for _, folder := range part[1:] {
			bytes += store.DiskUse(ctx, folder)
		}
		if total += bytes; bytes > 0 {
			parts = append(parts, message.New(part[0], humanize.IBytes(uint64(bytes))))
		}
	}
	var fix message.Phrase
	if kept := store.KeptFolders(); len(kept) > 0 {
		fix = message.New("app.kept-copies", strings.Join(kept, ", "))
	}
	return ops.Finding{Topic: "disk", Level: "ok"}.Saying(message.New("app.disk", humanize.IBytes(uint64(total)), message.List(parts...)), fix)
}
