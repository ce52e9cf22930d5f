//go:build linux

package procs

import (
	"fmt"
	"strconv"
	"strings"
	"testing"
	"time"

	"errand/core/task"
)

// Runs are recorded a moment before their time.
func TestNothingStartsBeforeItsTime(t *testing.T) {
	a := serve(t)
	due := time.Now().Truncate(time.Second).Add(2 * time.Second)
	for i := range 2 {
		at := due.Add(time.Duration(i) * time.Second)
		a.Add(task.Patch{"name": fmt.Sprint("t", i), "at": at.Format(time.RFC3339), "command": []string{"date", "+%s"}})
	}
	for i := range int64(2) {
		a.WaitFor(fmt.Sprint("t", i), task.Done, "")
		run := a.Wait(fmt.Sprint("t", i))
		if saw, _ := strconv.ParseInt(strings.TrimSpace(run.Output), 10, 64); saw < due.Unix()+i || run.StartedAt < run.ScheduledFor || run.EndedAt < run.StartedAt {
			t.Errorf("due at %d: %+v", due.Unix()+i, run.RunWithOutput)
		}
	}
}
