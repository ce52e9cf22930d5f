package host

import (
	"context"
	"path/filepath"
	"sync"
)

// Inside is true if path is the folder, or lies below it. It goes by the names and follows no link.
func Inside(path, folder string) bool {
	rel, err := filepath.Rel(folder, path)
	return err == nil && filepath.IsLocal(rel)
}

// reserved has a channel for each folder in use, which is closed on release.
var reserved sync.Map

// Reserve waits until nothing else in this process has reserved the folder. It fails only if ctx ends.
func Reserve(ctx context.Context, folder string) (release func(), err error) {
	mine := make(chan struct{})
	for {
		other, taken := reserved.LoadOrStore(folder, mine)
		if !taken {
			return func() {
				reserved.Delete(folder)
				close(mine)
			}, nil
		}
		select {
		case <-other.(chan struct{}):
		case <-ctx.Done():
			return nil, context.Cause(ctx)
		}
	}
}
