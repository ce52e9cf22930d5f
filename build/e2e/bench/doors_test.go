//go:build linux

package bench_test

import (
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"errand/build/e2e/rig"
	"errand/core/ops"
	"errand/core/task"
)

// doors times operations on one home. In a request, @ stands for a task that is new each time.
type doors struct {
	*rig.App
	b      *testing.B
	record func(row string, took time.Duration)
	token  string
}

// BenchmarkDoors times every operation through each interface but the board, which has its own benchmark.
func BenchmarkDoors(b *testing.B) {
	t := newTable("Operation")
	for _, tasks := range []int{10, 10_000, 100_000} {
		b.Run(fmt.Sprint(tasks, "-tasks"), func(b *testing.B) {
			d := &doors{App: rig.New(b), b: b}
			d.record = func(row string, took time.Duration) { t.set(row, fmt.Sprint(tasks, " tasks"), ms(took)) }
			rig.Seed(b, d.Home, tasks, 10*tasks)
			var starts []time.Duration
			for range 5 {
				start := time.Now()
				d.Start()
				starts = append(starts, time.Since(start))
				d.Quit()
			}
			d.record("Start to ready", median(starts))
			d.Start()
			d.UseFakeAgent()
			d.Set("dispatch", false)
			d.token = rig.Do(d.App, ops.AppToken, ops.TokenRequest{}).Token
			d.reads()
			d.writes()
			d.assistant()
			d.inbox()
			d.lateness(tasks)
		})
	}
	t.print()
}

func (d *doors) send(method, path, body string) {
	request, err := http.NewRequest(method, fmt.Sprintf("http://127.0.0.1:%d%s", d.Port, path), strings.NewReader(body))
	must(d.b, err)
	request.Header.Set("Authorization", "Bearer "+d.token)
	response, err := http.DefaultClient.Do(request)
	must(d.b, err)
	defer response.Body.Close()
	if response.StatusCode/100 != 2 {
		text, _ := io.ReadAll(response.Body)
		d.b.Fatalf("%s %.200s: %s", path, body, text)
	}
	_, err = io.Copy(io.Discard, response.Body)
	must(d.b, err)
}

func (d *doors) op(name, body string) { d.send(http.MethodPost, "/ops/"+name, body) }

func (d *doors) cli(line string) { run(d.b, d.Command(strings.Fields(line)...)) }

func (d *doors) reads() {
	for _, line := range []string{
		"ls", "ls --json", "ls flaky", "show task-2", "export task-2", "runs", "runs task-2", "report task-2", "logs task-2",
		"queue", "status", "digest --peek", "config get", "next @daily",
	} {
		d.record("`errand "+line+"`", timed(func() { d.cli(line) }))
	}
	for _, call := range [][2]string{
		{"app.status", ""}, {"app.today", ""}, {"app.digest", `{"peek":true}`}, {"app.doctor", ""}, {"settings.get", ""},
		{"task.get", `{"name":"task-2"}`}, {"task.check", `{"task":{"prompt":"x","cron":"0 9 * * *"}}`}, {"schedule.preview", `{"cron":"0 9 * * *"}`},
		{"task.rows", `{"limit":100}`}, {"task.rows", `{"limit":100,"text":"flaky tests"}`}, {"task.rows", `{"limit":100,"order":"updated"}`}, {"task.list", `{"limit":100}`},
		{"run.list", `{"limit":100}`}, {"run.list", `{"limit":100,"state":"done"}`}, {"run.list", `{"limit":100,"text":"flaky"}`}, {"run.stats", ""},
		{"run.list", `{"limit":100,"from":"2020-01-01"}`}, {"run.figures", `{"state":"failed"}`}, {"run.figures", `{"name":"task-2"}`}, {"run.costs", ""},
		{"run.get", `{"name":"task-2"}`}, {"run.wait", `{"name":"task-2"}`}, {"run.log", `{"name":"task-2"}`}, {"run.transcript", `{"name":"task-2"}`},
	} {
		d.record("HTTP `"+strings.TrimSpace(call[0]+" "+call[1])+"`", timed(func() { d.op(call[0], call[1]) }))
	}
	for _, path := range []string{"/v1/jobs", "/v1/dispatch", "/api/queue/state", "/api/queue/detail?key=task-2"} {
		d.record("HTTP `GET "+path+"`", timed(func() { d.send(http.MethodGet, path, "") }))
	}
}

// life takes 21 new tasks through the steps, and records the median of each step.
func (d *doors) life(label string, steps [][2]string, perform func(verb, arguments string)) {
	for _, step := range steps {
		var times []time.Duration
		for i := range 21 {
			arguments := strings.ReplaceAll(step[1], "@", fmt.Sprint("new-", i))
			start := time.Now()
			perform(step[0], arguments)
			times = append(times, time.Since(start))
		}
		d.record(fmt.Sprintf(label, step[0]), median(times))
	}
}

func (d *doors) writes() {
	d.life("`errand %s`", [][2]string{
		{"add", "--name @ --every 1d -- true"}, {"edit", "@ --priority 7"}, {"pause", "@"}, {"resume", "@"}, {"skip", "@"}, {"unskip", "@"},
		{"run --queue", "@"}, {"stop", "@"}, {"run --wait", "@"}, {"archive", "@"}, {"restore", "@"}, {"rm", "@"},
	}, func(verb, arguments string) { d.cli(verb + " " + arguments) })

	const name = `{"name":"@"}`
	d.life("HTTP `%s`", [][2]string{
		{"task.create", `{"task":{"name":"@","every":"1d","command":["true"]}}`}, {"task.update", `{"name":"@","task":{"priority":7}}`},
		{"task.pause", name}, {"task.resume", name}, {"task.skip", name}, {"task.unskip", name}, {"task.run", `{"name":"@","queue":true}`},
		{"task.stop", name}, {"task.archive", name}, {"task.restore", name}, {"task.delete", name}, {"run.markRead", `{"all":true}`},
	}, d.op)
	d.life("HTTP `POST %s`", [][2]string{
		{"/v1/jobs", `{"title":"job @","prompt":"x","cron":"0 9 * * *"}`}, {"/api/queue/task", `{"requestId":"@","key":"queued-@","content":"x"}`},
	}, func(path, body string) { d.send(http.MethodPost, path, body) })
	rounds := 10
	d.record("HTTP `settings.set` of a default", timed(func() { rounds++; d.Set("max-rounds", rounds) }))
	prompt, _ := json.Marshal(strings.Repeat("Some words, \"quoted\".\n", task.MaxPromptBytes/22))
	d.record("HTTP `task.create`, 2 MiB prompt", timed(func() { d.op("task.create", `{"task":{"every":"1d","prompt":`+string(prompt)+`}}`) }))
}

func (d *doors) assistant() {
	session, err := sdk.NewClient(&sdk.Implementation{Name: "bench"}, nil).Connect(d.b.Context(), &sdk.CommandTransport{Command: d.Command("mcp")}, nil)
	must(d.b, err)
	defer session.Close()
	const name = `{"name":"@"}`
	d.life("MCP `%s`", [][2]string{
		{"create_task", `{"name":"@","prompt":"x","every":"1d"}`}, {"list_tasks", `{}`}, {"get_task", name}, {"update_task", `{"name":"@","priority":7}`},
		{"rerun_task", name}, {"stop_task", name}, {"archive_task", name}, {"restore_task", name}, {"delete_task", name},
	}, func(tool, arguments string) {
		result, err := session.CallTool(d.b.Context(), &sdk.CallToolParams{Name: tool, Arguments: json.RawMessage(arguments)})
		must(d.b, err)
		if result.IsError {
			d.b.Fatalf("%s: %+v", tool, result.Content[0])
		}
	})
}

func (d *doors) inbox() {
	for _, files := range []int{1, 1000} {
		want, start := rig.Do(d.App, ops.AppStatus, ops.None{}).Tasks+files, time.Now()
		for i := range files {
			must(d.b, os.WriteFile(filepath.Join(d.Home.Inbox(""), fmt.Sprint(files, "-", i, ".md")), []byte("# Write the report\n"), 0o600))
		}
		for rig.Do(d.App, ops.AppStatus, ops.None{}).Tasks < want {
			time.Sleep(5 * time.Millisecond)
		}
		d.record(fmt.Sprintf("Inbox: %d dropped, beyond the second's wait", files), time.Since(start)-time.Second)
	}
	d.record("HTTP `queue.list` of 1,000", timed(func() { d.op("queue.list", `{"limit":100}`) }))
}
