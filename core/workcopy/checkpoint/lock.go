package checkpoint

import (
	"context"
	"sync"
)

// locked has a channel for each folder in use, which is closed on release.
var locked sync.Map

// lock waits for a folder. A run's is taken before a mirror's.
func lock(ctx context.Context, folder string) (unlock func(), err error) {
	mine := make(chan struct{})
	for {
		other, taken := locked.LoadOrStore(folder, mine)
		if !taken {
			return func() {
				locked.Delete(folder)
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
