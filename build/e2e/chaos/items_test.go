//go:build linux

package chaos

import (
	"fmt"
	"math/rand/v2"
	"os"
	"strings"
	"testing"
	"time"

	"errand/build/e2e/rig"
	"errand/core/ops"
	"errand/core/task"
)

// feed prints every number that it ever has, a new one, and two items for the first and only time.
const feed = `cat old; n=$(($(wc -l <old) + 1)); for kind in a b; do echo "once-$kind$n" | tee -a printed; done; echo "$n" | tee -a old printed`

func TestEachItemRunsOnceThoughTheSchedulerIsKilled(t *testing.T) {
	c := &chaos{App: rig.Serve(t), random: rand.New(rand.NewPCG(*seed, 0))}
	c.Write("old", "")
	c.Set("keep-runs", 100000)
	c.Add(task.Patch{"name": "items", "every": "1s", "each": feed, "maxItems": 2, "workdir": c.User, "command": "cat >>ledger", "shell": true})
	for range *kills / 3 {
		// A batch begins the poll and does not wait for it, so the kill can land anywhere in it.
		rig.Do(c.App, ops.TaskBatch, ops.Batch{Action: "run", Names: []string{"items"}})
		c.pause(60 * time.Millisecond)
		c.Kill()
		c.Start()
	}
	rig.Do(c.App, ops.TaskUpdate, ops.TaskChange{Name: "items", Task: task.Patch{"every": "1d", "maxItems": 1000}})
	rig.Do(c.App, ops.TaskRun, ops.RunRequest{Name: "items"}) // this may only join a poll that is under way
	rig.Do(c.App, ops.TaskRun, ops.RunRequest{Name: "items"})
	rig.Until(t, "every run to end", func() bool {
		status := rig.Do(c.App, ops.AppStatus, ops.None{})
		polls, _ := os.ReadDir(c.Home.Path("polls"))
		return status.Running+status.Waiting+len(polls) == 0
	})

	printed, ran, recorded := strings.Fields(c.Read("printed")), map[string]int{}, map[string]int{}
	for name := range strings.FieldsSeq(c.Read("ledger")) {
		ran[name]++
	}
	for _, run := range c.Runs("items") {
		recorded[fmt.Sprint(run.Title, " ", run.State)]++
	}
	for _, name := range printed {
		if ran[name] != 1 || recorded[name+" done"] != 1 {
			t.Errorf("%s ran %d times, and has %d runs that are done", name, ran[name], recorded[name+" done"])
		}
	}
	if len(printed) < 3 || len(recorded) != len(printed) {
		t.Errorf("%d items were printed, and the runs are %v", len(printed), recorded)
	}
	t.Logf("%d items over %d kills", len(printed), *kills/3)
}
