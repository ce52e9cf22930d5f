package http_test

import (
	"bufio"
	"crypto/rand"
	"encoding/json"
	"fmt"
	"net"
	"strings"
	"testing"

	"errand/build/e2e/rig"
	"errand/core/ops"
	"errand/core/task"
)

const (
	postTask   = "POST /api/queue/task"
	postAction = "POST /api/queue/action"
	succeeds   = `{"ok":true}`
	declines   = `{"ok":false,"error":"*"}`
)

// withID adds a fresh requestId to a body's fields.
func withID(fields string) string { return `{"requestId":"` + rand.Text() + `",` + fields + `}` }

// act sends an action twice: a replay gets the same answer, and a refusal holds.
func (d door) act(fields, pattern string) {
	d.T.Helper()
	body := withID(`"action":{` + fields + `}`)
	for range 2 {
		d.want(postAction, body, 200, pattern)
	}
}

func (d door) detail(key, pattern string) {
	d.T.Helper()
	d.want("GET /api/queue/detail?key="+key, "", 200, `{"ok":true,"task":`+pattern+`}`)
}

func TestQueueCreate(t *testing.T) {
	d := open(t)
	d.Set("workspaces.shop", d.User, "agents.careful.command", rig.FakeAgent(t))
	d.want("GET /api/queue/options", "", 200, fmt.Sprintf(`{"workspaces":[{"workspaceId":"shop","path":%q,"title":"shop"}],
		"presets":[{"id":"claude","isDefault":true},{},{},{},{"id":"careful","name":"careful","isDefault":false,"trust":"user"}]}`, d.User))
	for body, words := range map[string]string{
		`{`: "", `{"content":"x"}`: "requestId: ", `{"requestId":"r"}`: "content: ",
		`{"requestId":"` + strings.Repeat("r", 257) + `","content":"x"}`: "requestId: ",
		withID(`"content":"x","priority":11`):                            "priority: ",
		withID(`"content":"x","maxGoalRounds":0`):                        "maxGoalRounds: ",
		withID(`"content":"x","unknownThreshold":"3"`):                   "unknownThreshold: ",
		withID(`"content":"x","timeoutMs":-1`):                           "timeoutMs: ",
		withID(`"content":"x","schedule":"soon"`):                        "schedule: ",
		withID(`"content":"x","workspace":"none"`):                       "workspace: ",
		withID(`"content":"x","agentPreset":"none"`):                     "agentPreset: ",
		withID(`"content":"---\ncorn: x\n---\nx"`):                       "content: line 2",
	} {
		d.refused(postTask, body, words)
	}
	options := `"priority":7,"cron":"0 0 29 2 *","webhook":"http://127.0.0.1:` + fmt.Sprint(d.Port) + `/unused","workspace":"shop","agentPreset":"careful",
		"maxGoalRounds":9,"maxBlockedResumes":0,"timeoutMs":60000,"autoArchive":false,"stallThreshold":4,"unknownThreshold":2,"maxAttempts":5`
	body := strings.Repeat("长", 300)
	d.want(postTask, withID(`"key":"full","content":"<!-- deadline: 0 22 * * * -->\n<!-- schedule: `+never+` -->\n`+body+`",`+options), 200, `{"ok":true,"key":"full"}`)
	d.detail("full", fmt.Sprintf(`{"key":"full","status":"pending","body":%q,"deadline":"0 22 * * *","schedule":"-","workDir":%q,"sessionId":null,
		"archivedAt":null,"attempts":0,"executions":[],"reports":{"report":"-"},%s}`, body, d.User, options))
	d.want(postTask, withID(`"key":"full","content":"x"`), 409,
		`{"ok":false,"key":"full","error":"*","existing":{"status":"pending","cron":"0 0 29 2 *","schedule":null,"createdAt":"*","body":"`+body[:600]+`"}}`)
	d.want("GET /api/queue/detail?key=none", "", 200, declines)
	d.refused("GET /api/queue/detail", "", "key: ")

	d.want(postTask, withID(`"content":"# Check links"`), 200, `{"key":"check-links"}`)
	d.Wait("check-links")
	d.detail("check-links", `{"status":"done","attempts":1,"sessionId":"*","workspace":null,"reports":{"goal":"# Check links","result":"~All done","report":"~All done"},
		"executions":[{"attempt":1,"result":"done","sessionId":"*","startedAt":"~Z","endedAt":"~Z","error":"-"}]}`)
	d.want("GET /api/queue/state", "", 200, `{"revision":"*","config":{"maxConcurrent":2,"webhook":null,"queueDir":null,"workspace":null},
		"tasks":[{"key":"check-links","status":"done","raw":"~# Check links","workDir":"~check-links","executions":[{}]},{"key":"full","raw":"~deadline"}]}`)
}

func TestQueueActions(t *testing.T) {
	d := open(t)
	for body, words := range map[string]string{
		`{"action":{"kind":"force-scan"}}`: "requestId: ", withID(`"action":3`): "action: ", withID(`"x":1`): "action.kind: ",
		withID(`"action":{"kind":"explode"}`): "explode", withID(`"action":{"kind":"stop"}`): "action.key: ",
		withID(`"action":{"kind":"set-concurrency","maxConcurrent":0}`): "maxConcurrent: ",
	} {
		d.refused(postAction, body, words)
	}
	for _, kind := range []string{"stop", "archive", "restore", "delete", "rerun", "update"} {
		d.act(`"kind":"`+kind+`","key":"none"`, declines)
	}
	d.act(`"kind":"set-concurrency","maxConcurrent":5`, succeeds)
	d.want("GET /api/queue/state", "", 200, `{"config":{"maxConcurrent":5}}`)
	d.act(`"kind":"set-concurrency"`, succeeds)

	d.Add(task.Patch{"name": "busy", "command": "sleep 600"})
	d.WaitFor("busy", task.Running, "")
	d.want(postTask, withID(`"key":"next","content":"x"`), 200, succeeds)
	d.detail("next", `{"status":"pending"}`)
	d.detail("busy", `{"status":"running","body":"sleep 600","executions":[{"result":"-"}]}`)
	for _, kind := range []string{"archive", "restore", "rerun", "update"} {
		d.act(`"kind":"`+kind+`","key":"busy"`, declines)
	}
	d.act(`"kind":"update","key":"next","content":"<!-- priority: 9 -->\nnew","maxAttempts":2`, `{"ok":true,"key":"next"}`)
	d.act(`"kind":"stop","key":"next"`, succeeds)
	d.detail("next", `{"status":"stopped","body":"new","priority":9,"maxAttempts":2}`)
	d.act(`"kind":"stop","key":"next"`, declines)
	d.act(`"kind":"archive","key":"next"`, succeeds)
	d.act(`"kind":"archive","key":"next"`, declines)
	d.act(`"kind":"archive","keys":["next","busy","none"]`,
		`{"ok":true,"results":[{"key":"next","ok":true,"error":"-"},{"key":"busy","ok":false,"error":"*"},{"ok":false}]}`)
	d.want("GET /api/queue/state", "", 200, `{"tasks":[{"key":"busy"}]}`)
	d.want("GET /api/queue/state?archived=1", "", 200, `{"tasks":[{"key":"next","archivedAt":"~Z"},{}]}`)
	d.act(`"kind":"restore","key":"next"`, succeeds)
	d.act(`"kind":"delete","key":"busy"`, succeeds)
	d.act(`"kind":"rerun","key":"next"`, succeeds)
	if d.Wait("next"); len(d.Runs("next")) != 2 || d.count() != 1 {
		t.Errorf("%d tasks, and the runs %+v", d.count(), d.Runs("next"))
	}

	d.want(postTask, withID(`"key":"later","content":"x","schedule":"`+never+`"`), 200, succeeds)
	d.act(`"kind":"stop","key":"later"`, succeeds)
	d.detail("later", `{"status":"stopped"}`)
	d.act(`"kind":"rerun","key":"later"`, succeeds)
	d.detail("later", `{"status":"pending","executions":[],"nextRunAt":"~2100"}`)

	d.want(postAction, `{"requestId":"used","action":{"kind":"stop","key":"later"}}`, 200, succeeds)
	for _, other := range []string{`"kind":"rerun","key":"later"`, `"kind":"stop","key":"next"`, `"kind":"delete","key":"later"`} {
		d.refused(postAction, `{"requestId":"used","action":{`+other+`}}`, "requestId: ")
	}
	d.Write(".errand/inbox/dropped.md", "<!-- schedule: "+never+" -->\nx")
	d.act(`"kind":"force-scan"`, succeeds)
	d.detail("dropped", `{"schedule":"`+never+`"}`)
}

func TestQueueConfig(t *testing.T) {
	d := open(t)
	const get, post = "GET /api/queue/config", "POST /api/queue/config"
	standard := `{"maxGoalRounds":40,"maxBlockedResumes":3,"autoArchive":false,"stallThreshold":10,"unknownThreshold":3,"maxAttempts":3,
		"agentPreset":null,"priority":5,"webhook":null,"workspace":null,"queueDir":null,"defaultDeadline":null}`
	d.want(get, "", 200, standard)
	d.want("PUT /api/queue/config", "{}", 405, `{"error":"*"}`)
	for body, words := range map[string]string{
		`{`: "", `{"priority":9,"maxGoalRounds":0}`: "maxGoalRounds: ", `{"priority":11}`: "priority: ", `{"autoArchive":1}`: "autoArchive: ",
		`{"defaultDeadline":"dusk"}`: "defaultDeadline: ", `{"queueDir":"relative"}`: "queueDir: ",
	} {
		d.refused(post, body, words)
	}
	d.want(get, "", 200, standard)
	changed := fmt.Sprintf(`{"maxBlockedResumes":0,"autoArchive":true,"agentPreset":"codex","defaultDeadline":"0 7 * * *","queueDir":%q}`, d.User+"/drop")
	d.want(post, changed, 200, changed)
	d.Kill()
	d.Start()
	d.want(get, "", 200, changed)
	d.want(post, `{"agentPreset":"","defaultDeadline":null}`, 200, `{"agentPreset":null,"defaultDeadline":null,"autoArchive":true}`)
}

const events = "GET /api/queue/events"

func TestEventsFollowChanges(t *testing.T) {
	d := open(t)
	response, err := d.do(events, "")
	if err != nil || response.Header.Get("Content-Type") != "text/event-stream" {
		t.Fatal(response, err)
	}
	defer response.Body.Close()
	lines := bufio.NewScanner(response.Body)
	lines.Buffer(nil, 1<<20)
	next := func() string {
		for lines.Scan() {
			if data, ok := strings.CutPrefix(lines.Text(), "data: "); ok {
				return data
			}
		}
		t.Fatal("the stream ended:", lines.Err())
		return ""
	}
	rig.Match(t, next(), `{"revision":"*","tasks":[],"config":{}}`)
	const burst = 100
	for i := range burst {
		d.Add(task.Patch{"name": fmt.Sprint("t", i+1), "prompt": "a\n\ndata: b", "at": never})
	}
	messages := 1
	for !strings.Contains(next(), fmt.Sprintf(`"t%d"`, burst)) {
		messages++
	}
	if messages >= burst {
		t.Errorf("%d changes made %d messages", burst, messages)
	}
	d.Quit() // an open stream does not hold it up
	for lines.Scan() {
	}
	if lines.Err() != nil {
		t.Error("the stream was cut off:", lines.Err())
	}
}

func TestEventsOfALargeStateAreWhole(t *testing.T) {
	const tasks = 2200 // more than the readers share
	d := open(t)
	var files []ops.TaskFile
	for i := range tasks {
		files = append(files, ops.TaskFile{File: fmt.Sprint("t", i, ".md"), Text: "---\nevery: 1d\ncommand: 'true'\n---\n"})
	}
	rig.Do(d.App, ops.TaskApply, ops.Application{Files: files})
	response, err := d.do(events, "")
	if err != nil {
		t.Fatal(err)
	}
	defer response.Body.Close()
	lines := bufio.NewReader(response.Body)
	for i := range 2 {
		line, _ := lines.ReadString('\n')
		gap, _ := lines.ReadString('\n')
		var state struct{ Tasks []struct{} }
		if err := json.Unmarshal([]byte(strings.TrimPrefix(line, "data: ")), &state); err != nil || len(state.Tasks) != tasks-i || gap != "\n" {
			t.Fatalf("%d tasks, then %q: %v", len(state.Tasks), gap, err)
		}
		d.OK("rm", fmt.Sprint("t", i))
	}
}

func TestEventReadersAreLimitedAndSlowOnesDropped(t *testing.T) {
	d := open(t)
	var readers []net.Conn
	for range 32 {
		readers = append(readers, d.dial(events, "\r\n"))
		if status := d.status(readers[len(readers)-1]); status != 200 {
			t.Fatalf("reader %d got %d", len(readers), status)
		}
	}
	d.want(events, "", 503, `{"error":"~32 readers"}`)
	// None of them reads on, and this state is more than their sockets can hold.
	d.Add(task.Patch{"prompt": strings.Repeat("<", task.MaxPromptBytes/2), "at": never})
	rig.Until(t, "a reader's place to come free", func() bool {
		conn := d.dial(events, "\r\n")
		defer conn.Close()
		return d.status(conn) == 200
	})
}

func TestQueueTaskThatLosesItsScheduleRuns(t *testing.T) {
	d := open(t)
	for _, key := range []string{"waits", "held"} {
		d.want(postTask, withID(`"key":"`+key+`","content":"x","schedule":"`+never+`"`), 200, succeeds)
	}
	d.act(`"kind":"stop","key":"held"`, succeeds)
	d.act(`"kind":"update","key":"held","schedule":null`, succeeds)
	d.detail("held", `{"status":"stopped"}`)
	d.act(`"kind":"update","key":"waits","schedule":null`, succeeds)
	d.Wait("waits")
	d.detail("waits", `{"status":"done","executions":[{}]}`)
}

func TestAnotherToolsContentKeepsItsLimits(t *testing.T) {
	d := open(t)
	d.Set("dispatch", false, "workspaces.open", d.User, "workspaces.open.access", "full")
	const content = `"content":"---\nallowed-tools: Edit, WebFetch\n---\nTidy up"`
	has := func(key, access string) {
		t.Helper()
		if got := rig.Do(d.App, ops.TaskGet, ops.Name{Name: key}).Access; got != access {
			t.Errorf("%s has the access %q, want %q", key, got, access)
		}
	}
	d.want(postTask, withID(`"key":"in-workspace","workspace":"open",`+content), 200, `{"ok":true}`)
	has("in-workspace", task.Workspace)
	d.want(postTask, withID(`"key":"updated","content":"---\naccess: full\n---\nGo"`), 200, `{"ok":true}`)
	d.want(postAction, withID(`"action":{"kind":"update","key":"updated",`+content+`}`), 200, `{"ok":true}`)
	has("updated", task.Workspace)
	for usual, want := range map[string]string{task.Full: task.Workspace, task.ReadOnly: ""} {
		d.Set("defaults.access", usual)
		d.want(postTask, withID(`"key":"`+usual+`",`+content), 200, `{"ok":true}`)
		has(usual, want)
	}
}
