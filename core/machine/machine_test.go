package machine

import (
	"testing"
	"testing/synctest"
	"time"
)

func TestShortGapsInTheWorkDoNotLetGo(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s, began := New(), time.Now()
		go func() {
			for release := s.KeepAwake(); time.Since(began) < time.Minute; release = s.KeepAwake() {
				time.Sleep(time.Second)
				release()
				time.Sleep(releaseDelay - time.Second)
			}
			s.count(-1)
		}()
		s.await(t.Context(), true, holdDelay)
		s.await(t.Context(), false, releaseDelay)
		if held := time.Since(began); held < time.Minute {
			t.Errorf("let go after %s", held)
		}
	})
}
