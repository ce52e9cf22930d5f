//go:build unix

package engine_test

import (
	"flag"
	"fmt"
	"math/rand/v2"
	"testing"
	"time"

	"errand/core/engine"
	"errand/core/engine/tasks"
	"errand/core/ops"
	"errand/core/task"
)

var seeds = flag.Int("seeds", 2, "how many random nights to go through")

// Whatever is done in whatever order, each request is carried out or refused with a cause,
// no task runs twice at once, and every run says why it waits or how it ended.
func TestARandomNight(t *testing.T) {
	for seed := range *seeds {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			w := newWorld(t)
			n := night{w, rand.New(rand.NewPCG(uint64(seed), 0))}
			for range 250 {
				if what, err := n.act(); task.HasCode(err, task.Internal) {
					t.Fatalf("%s: %v", what, err)
				}
				running := map[string]bool{}
				for _, run := range do(w, ops.RunList, ops.RunQuery{State: task.Running}).Runs {
					if running[run.Task] {
						t.Fatalf("%s runs twice at once", run.Task)
					}
					running[run.Task] = true
				}
			}
			n.morning()
		})
	}
}

type night struct {
	*world
	random *rand.Rand
}

func pick[T any](n night, choices ...T) T { return choices[n.random.IntN(len(choices))] }

func (n night) name() string { return pick(n, "a", "b", "c", "d", "e") }

func (n night) fields() task.Patch {
	line := pick(n, "true", "true", "false", "sleep 0.03")
	return pick(n,
		task.Patch{"command": line}, task.Patch{"prompt": "work", "cli": task.CLI{Command: "sh", Args: task.JoinWords([]string{"-c", line})}},
		task.Patch{"every": "1h"}, task.Patch{"cron": "0 */2 * * *"}, task.Patch{"at": time.UnixMilli(n.now.Load()).UTC().Add(time.Hour)},
		task.Patch{"cron": nil, "every": nil, "at": nil}, task.Patch{"after": []string{n.name()}}, task.Patch{"after": []string{n.name(), n.name()}},
		task.Patch{"after": nil}, task.Patch{"onlyIf": line}, task.Patch{"check": line}, task.Patch{"maxAttempts": 2}, task.Patch{"deadline": "30 * * * *"},
		task.Patch{"workdir": n.dir}, task.Patch{"autoArchive": true}, task.Patch{"name": n.name()},
	)
}

func (n night) act() (what string, err error) {
	ctx, name := n.t.Context(), n.name()
	switch what = pick(n, "add", "add", "edit", "edit", "edit", "run", "run", "reply", "action", "action", "set", "time", "time", "rest", "restart"); what {
	case "add":
		patch := n.fields()
		if patch["name"] = name; patch["prompt"] == nil && patch["command"] == nil {
			patch["command"] = "true"
		}
		_, err = ops.TaskCreate.Call(ctx, n.service, ops.NewTask{Task: patch, Replace: true})
	case "edit":
		_, err = ops.TaskUpdate.Call(ctx, n.service, ops.TaskChange{Name: name, Task: n.fields(), Assistant: n.random.IntN(8) == 0})
	case "run":
		_, err = ops.TaskRun.Call(ctx, n.service, ops.RunRequest{Name: name, Queue: pick(n, true, false), Follow: pick(n, true, false)})
	case "reply":
		_, err = ops.RunReply.Call(ctx, n.service, ops.Reply{RunRef: ops.RunRef{Name: name}, Text: "Go on"})
	case "action":
		action := pick(n, tasks.Stop, tasks.Pause, tasks.Resume, tasks.Skip, tasks.Unskip,
			tasks.Archive, tasks.Restore, tasks.Delete)
		err = n.engine.Do(func(c *engine.Change) error {
			t, err := c.Task(name)
			if err != nil {
				return err
			}
			return action(c, t)
		})
	case "set":
		err = n.trySet(pick(n, []any{"paused", n.random.IntN(4) == 0}, []any{"dispatch", n.random.IntN(4) > 0}, []any{"keep-runs", pick(n, 1, 50)})...)
	case "time":
		n.now.Add(pick(n, time.Minute, 30*time.Minute, time.Hour, 9*time.Hour, -time.Hour).Milliseconds())
		err = n.engine.Do(func(*engine.Change) error { return nil })
	case "rest":
		n.rest()
	case "restart":
		n.stop()
		n.start()
	}
	if problem := n.status().Problem; problem != "" {
		n.t.Fatalf("after %s %s: %s", what, name, problem)
	}
	return what + " " + name, err
}

func (n night) morning() {
	n.set("paused", false, "dispatch", true)
	n.rest()
	for _, run := range do(n.world, ops.RunList, ops.RunQuery{}).Runs {
		switch {
		case run.Reason != "" && run.Message == "":
			n.t.Errorf("it does not say why: %+v", run)
		case run.State == task.Pending && n.task(run.Task).Archived:
			n.t.Errorf("it waits in the archive: %+v", run)
		}
	}
}
