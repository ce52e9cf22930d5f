package app

import (
	"context"
	"fmt"
	"strings"

	"github.com/dustin/go-humanize"

	"errand/core/ops"
	"errand/core/workcopy"
)

// diskFinding says what the home's folders take, and names the copies that only the user can remove.
func (a *App) diskFinding(ctx context.Context) ops.Finding {
	store := workcopy.Store{Home: a.Home}
	var total int64
	var parts []string
	for _, part := range [][]string{
		{"runs", "runs"}, {"copies", "worktrees", "copies", "trash"}, {"large ignored files", "kept"},
		{"caches", "cache"}, {"checkpoints", "checkpoints"}, {"tasks' own folders", "work"}, {"database", "errand.db", "errand.db-wal", "backups"},
	} {
		var bytes int64
		for _, folder := range part[1:] {
			bytes += store.DiskUse(ctx, folder)
		}
		if total += bytes; bytes > 0 {
			parts = append(parts, part[0]+" "+humanize.IBytes(uint64(bytes)))
		}
	}
	f := ops.Finding{Topic: "disk", Level: "ok", Message: fmt.Sprintf("Errand uses %s of disk: %s.", humanize.IBytes(uint64(total)), strings.Join(parts, ", "))}
	if kept := store.KeptFolders(); len(kept) > 0 {
		f.Fix = "These copies hold work that is on no branch, and stay until you delete them: " + strings.Join(kept, ", ")
	}
	return f
}
