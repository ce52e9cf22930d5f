//go:build linux

package results

import (
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"sync/atomic"
	"testing"

	"errand/build/e2e/rig"
	"errand/core/ops"
	"errand/core/store"
	"errand/core/task"
)

// withBacklog starts an app whose outbox holds a call to each of n addresses, all for run 1.
func withBacklog(t *testing.T, n int, address func(int) string) *rig.App {
	a := rig.New(t)
	rig.Seed(t, a.Home, 1, 1)
	db, err := store.Open(a.Home)
	if err == nil {
		err = db.Update(func(tx *store.Tx) error {
			for i := range n {
				tx.Post(1, address(i), i)
			}
			return nil
		})
		_ = db.Close()
	}
	if err != nil {
		t.Fatal(err)
	}
	a.Start()
	return a
}

func TestAServerThatHangsDelaysNoOther(t *testing.T) {
	t.Parallel()
	var givenUp, givenUpBefore atomic.Int64
	hung := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
		if r.URL.Path == "/sound" {
			return
		}
		_, _ = io.Copy(io.Discard, r.Body)
		<-r.Context().Done()
		givenUp.Add(1)
	}))
	t.Cleanup(hung.Close)
	sound := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { givenUpBefore.Store(givenUp.Load()) }))
	t.Cleanup(sound.Close)
	a := withBacklog(t, 2000, func(i int) string { return fmt.Sprint(hung.URL, "/", i%1000) })
	a.Add(task.Patch{"name": "job", "command": "true", "webhook": sound.URL})
	rig.Until(t, "the delivery", func() bool { return a.Wait("job").Deliveries[0].State == "delivered" })
	// Waiting in line, it would come after a thousand calls had run out of time.
	if n := givenUpBefore.Load(); n > 200 {
		t.Errorf("it waited for %d calls to the other server", n)
	}
	a.Add(task.Patch{"name": "neighbour", "command": "true", "webhook": hung.URL + "/sound"})
	rig.Until(t, "a delivery beside the dead addresses", func() bool { return a.Wait("neighbour").Deliveries[0].State == "delivered" })
}

func TestOneCallWithoutAnAnswerStandsForTheBacklog(t *testing.T) {
	t.Parallel()
	const backlog = 3000
	var back atomic.Bool
	var dropped atomic.Int64
	receiver := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) {
		if !back.Load() {
			dropped.Add(1)
			panic(http.ErrAbortHandler)
		}
	}))
	t.Cleanup(receiver.Close)
	a := withBacklog(t, backlog, func(int) string { return receiver.URL })
	delivery := func(i int) ops.Delivery { return rig.Do(a, ops.RunGet, ops.RunRef{Run: 1}).Deliveries[i] }
	rig.Until(t, "the last to count a try", func() bool { return delivery(backlog-1).Attempts > 0 })
	back.Store(true)
	rig.Until(t, "the next to be delivered", func() bool { return delivery(5).State == "delivered" })
	if dropped.Load() > 10 {
		t.Errorf("%d calls were made to a dead receiver", dropped.Load())
	}
}
