//go:build linux

package bench_test

import (
	"flag"
	"fmt"
	"maps"
	"os/exec"
	"strings"
	"testing"
	"time"

	mock "errand/build/e2e/mockmodel"
	"errand/build/e2e/rig"
	"errand/core/ops"
	"errand/core/task"
)

var agentRounds = flag.Int("rounds", 11, "how many BenchmarkAgent times each way")

// BenchmarkAgent times a round of the real Claude Code on the mock model, bare and through Errand, in turns.
func BenchmarkAgent(b *testing.B) {
	t := newTable("One round")
	for _, size := range []struct{ tasks, prompt int }{{10, 100}, {10_000, 200_000}} {
		model := mock.Start(b, mock.Done("Nothing to do."))
		cli, prompt := model.CLI(b, "claude"), strings.Repeat("Some work\n", size.prompt/10)
		s := newRepository(b, rig.New(b), 300)
		rig.Seed(b, s.Home, size.tasks, size.tasks)
		s.start()
		s.Set("agents.claude.command", cli.Path)
		for name, fields := range map[string]task.Patch{"checkout": {}, "copy": {"worktree": true}} {
			maps.Copy(fields, task.Patch{"name": name, "prompt": prompt, "every": "1d", "agent": "claude", "workdir": s.repo, "env": cli.EnvMap(), "memory": false})
			s.Add(fields)
		}
		ways := []struct {
			name  string
			round func()
			times []time.Duration
		}{
			{name: "The bare CLI", round: func() {
				cmd := exec.Command(cli.Path, "-p", "--output-format", "stream-json", "--verbose")
				cmd.Dir, cmd.Env, cmd.Stdin = s.repo, cli.Env, strings.NewReader(prompt)
				run(b, cmd)
			}},
			{name: "`errand run --wait`, in the checkout", round: func() { s.OK("run", "--wait", "checkout") }},
			{name: "`errand run --wait`, in a copy", round: func() { s.OK("run", "--wait", "copy") }},
			{name: "HTTP `task.run` and `run.wait`, in the checkout", round: func() {
				rig.Do(s.App, ops.TaskRun, ops.RunRequest{Name: "checkout"})
				if run := s.Wait("checkout"); run.State != task.Done {
					b.Fatal(run.Report)
				}
			}},
		}
		for range *agentRounds {
			for i := range ways {
				ways[i].times = append(ways[i].times, once(ways[i].round))
			}
		}
		column, bare := fmt.Sprintf("%d tasks, a prompt of %d bytes", size.tasks, size.prompt), median(ways[0].times)
		t.set(ways[0].name, column, ms(bare))
		for _, way := range ways[1:] {
			t.set(way.name, column, fmt.Sprintf("%s (%+d ms)", ms(median(way.times)), (median(way.times)-bare).Milliseconds()))
		}
		s.Quit()
	}
	t.print()
}
