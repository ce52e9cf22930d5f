package http_test

import (
	"fmt"
	"slices"
	"strings"
	"sync"
	"testing"
)

func TestJSONOfTooManyPartsIsRefused(t *testing.T) {
	d := open(t)
	for _, route := range []string{"POST /ops/task.create", "POST /v1/jobs", "POST /api/queue/task"} {
		d.want(route, `{"task":`+strings.Repeat("[", 5<<20), 413, `{"error":"~more than 200000 values"}`)
		d.want(route, `{"task":{"env":[`+strings.Repeat("0,", 5<<20)+`0]}}`, 413, `{"error":"~more than 200000 values"}`)
		d.refused(route, `{"task":{"env":`+strings.Repeat("[", 100_000), "max depth")
	}
	d.refused("POST /ops/task.create", `{"task":{"command":"`+strings.Repeat("$(", 5<<20)+`"}}`, "limit")
	d.want("POST /ops/task.create", `{"paused":true,"task":{"prompt":"`+strings.Repeat(`[\",`, 300_000)+`"}}`, 200, `{"paused":true}`)
}

func TestTheOlderAPIRefusesAnEmptyLimit(t *testing.T) {
	d := open(t)
	d.want("POST /api/queue/task", `{"requestId":"1","key":"a","content":"Go","cron":"@yearly","deadline":"@daily","webhook":""}`, 200, `{"ok":true}`)
	for _, name := range []string{"deadline", "timeoutMs", "maxGoalRounds"} {
		d.refused("POST /api/queue/task", `{"requestId":"2","content":"Go","`+name+`":""}`, name+": there is no value")
		d.refused("POST /api/queue/action", `{"requestId":"2","action":{"kind":"update","key":"a","`+name+`":""}}`, name+": there is no value")
	}
	d.want("POST /api/queue/action", `{"requestId":"2","action":{"kind":"update","key":"a","deadline":null}}`, 200, `{"ok":true}`)
	if got := d.Task("a").Deadline; got != "" {
		t.Errorf("null left %q", got)
	}
}

func TestPatchesAtOnceBothCount(t *testing.T) {
	d := open(t)
	d.want("POST /v1/jobs", `{"title":"job","kind":"command","command":"a","cron":"@yearly"}`, 201, `{}`)
	for i := range 30 {
		var both sync.WaitGroup
		for _, name := range []string{"command", "args"} {
			both.Go(func() { d.send("PATCH /v1/jobs/job", fmt.Sprintf(`{%q:"%[1]s%d"}`, name, i)) })
		}
		both.Wait()
		if got := d.Task("job").Command; !slices.Equal(got, []string{fmt.Sprint("command", i), fmt.Sprint("args", i)}) {
			t.Fatalf("round %d left %q", i, got)
		}
	}
}
