package service

import (
	"time"

	"errand/core/ops"
	"errand/core/store"
	"errand/core/task"
)

// Generous guesses at how long a change holds the engine, for Engine.GiveWay.
const (
	perByte    = 50 * time.Nanosecond   // of a definition that is checked or stored
	perTask    = 500 * time.Microsecond // likewise
	perRun     = 200 * time.Microsecond // that is imported or deleted
	perWaiting = 2 * time.Microsecond   // run that is put in order

	shrinking = 100 * time.Millisecond // holds no lock, but may take every core
)

func weighPatch(patch task.Patch) time.Duration {
	takes := perTask
	for _, value := range patch {
		if text, ok := value.(string); ok {
			takes += time.Duration(len(text)) * perByte
		}
	}
	return takes
}

// weighDeletion passes over what cannot be read, which is for the change to report.
func (s *Service) weighDeletion(names ...string) (takes time.Duration) {
	for _, name := range names {
		if t, _ := s.store.FindTask(name); t != nil {
			_, runs, _ := s.store.ListRuns(store.RunFilter{Task: t.Key}, ops.Page{Limit: 1})
			takes += perTask + time.Duration(runs)*perRun
		}
	}
	return takes
}
