//go:build linux

package bench_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"errand/build/e2e/rig"
	"errand/core/item"
	"errand/core/ops"
	"errand/core/store"
	"errand/core/task"
)

// BenchmarkItems times a poll by hand that finds nothing new, from the request to its answer.
func BenchmarkItems(b *testing.B) {
	line := func(n int) string {
		return fmt.Sprintf(`{"number":%d,"title":"Something is wrong","url":"https://example.com/issues/%d"}`, n, n)
	}
	results := newTable("A poll that prints")
	for _, seen := range []int{10_000, 100_000} {
		a := rig.Serve(b)
		a.Add(task.Patch{"name": "items", "every": "1d", "each": "cat list", "workdir": a.User, "command": "true"})
		a.Quit()
		db, err := store.Open(a.Home)
		must(b, err)
		t, err := db.Task("items")
		must(b, err)
		must(b, db.Update(func(tx *store.Tx) error {
			for n := range seen {
				tx.SeeItem(t.Key, item.Of(line(n)).Key)
			}
			return nil
		}))
		must(b, db.Close())
		a.Start()
		for _, listed := range []int{0, 100, 10_000} {
			var list strings.Builder
			for n := range listed {
				list.WriteString(line(n) + "\n")
			}
			a.Write("list", list.String())
			times := make([]time.Duration, 15)
			for i := range times {
				times[i] = timed(func() {
					if poll := rig.Do(a, ops.TaskRun, ops.RunRequest{Name: "items"}).Poll; poll.Listed != listed || len(poll.Runs) > 0 {
						b.Fatalf("%+v", poll)
					}
				})
			}
			results.set(fmt.Sprint(listed, " known items"), fmt.Sprint(seen, " seen"), ms(median(times)))
		}
		a.Quit()
	}
	results.print()
}
