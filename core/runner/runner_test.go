//go:build unix

package runner

import (
	"context"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"errand/core/host"
	"errand/core/message"
	"errand/core/outcome"
	"errand/core/round"
	"errand/core/settings"
	"errand/core/supervisor"
	"errand/core/task"
	"errand/core/workcopy"
)

// The test program is its own supervisor, so rounds are real processes.
func TestMain(m *testing.M) {
	if len(os.Args) == 3 && os.Args[1] == "__supervise" {
		os.Exit(supervisor.Main(round.Watch))
	}
	_ = os.Setenv("GORACE", "atexit_sleep_ms=0")
	m.Run()
}

// bench is a runner and a git checkout. It keeps the ledger in the engine's place.
type bench struct {
	*Runner
	t      *testing.T
	repo   string
	env    []string
	stored sync.Map // copies, by run
	live   bool
	stop   task.Reason
	told   chan message.Phrase
}

func (b *bench) Env(context.Context) ([]string, bool) { return b.env, true }
func (b *bench) Standing(int64) (bool, task.Reason)   { return b.live, b.stop }
func (b *bench) HasStarted(string) bool               { return b.live }
func (*bench) Replies(int64) ([]task.Reply, error)    { return nil, nil }

func (b *bench) Say(_ int64, says message.Phrase) { b.told <- says }

func (b *bench) Copy(run int64) (*workcopy.Copy, error) {
	if c, ok := b.stored.Load(run); ok {
		return new(c.(workcopy.Copy)), nil
	}
	return nil, nil
}

func (b *bench) SaveCopy(run int64, c workcopy.Copy) error {
	b.stored.Store(run, c)
	return nil
}

func newBench(t *testing.T) *bench {
	t.Parallel()
	self, err := os.Executable()
	if err != nil {
		t.Fatal(err)
	}
	b := &bench{t: t, repo: t.TempDir(), live: true, told: make(chan message.Phrase, 1000)}
	b.env = []string{"PATH=" + os.Getenv("PATH"), "HOME=" + t.TempDir(), "GIT_CONFIG_NOSYSTEM=1"}
	b.Runner = &Runner{Home: host.Home(t.TempDir()), Launcher: supervisor.NewLauncher(self), Ledger: b, Now: time.Now, Untidy: func() {}}
	b.sh("git init -qb main && git config user.name T && git config user.email t@localhost && echo one >file && git add . && git commit -qm first")
	return b
}

func (b *bench) sh(line string) string {
	b.t.Helper()
	cmd := exec.Command("sh", "-c", line)
	cmd.Dir, cmd.Env = b.repo, b.env
	out, err := cmd.CombinedOutput()
	if err != nil {
		b.t.Fatalf("%s: %v\n%s", line, err, out)
	}
	return strings.TrimSpace(string(out))
}

// first is the first round of a run that has a shell line for its command.
func (b *bench) first(line string, spec task.Spec) Round {
	s := settings.Default()
	spec.Name, spec.Workdir, spec.Command = "fix", b.repo, []string{"sh", "-c", line}
	due := Round{Job: round.Job{Spec: s.Resolve(spec, ""), Folder: b.repo, Home: b.Home, Settings: s, Zone: time.UTC}, Run: task.Run{ID: 1, Task: "fix"}, Number: 1}
	due.Progress = outcome.Start(due.Job.Spec, due.Job.Given, &due.Run)
	if task.Value(spec.Worktree) {
		due.Copy = workcopy.Plan(b.Home, &due.Run, "id")
	}
	return due
}

func (b *bench) play(due Round, state task.State, reason task.Reason) Outcome {
	b.t.Helper()
	o, err := b.Play(b.t.Context(), due)
	if err != nil || o.Step.State != state || o.Step.Reason != reason {
		b.t.Fatalf("got %+v (%v), want %s %s", o.Step, err, state, reason)
	}
	return o
}

func next(o Outcome) Round {
	o.Number++
	return o.Round
}

func (b *bench) equal(got, want string) {
	b.t.Helper()
	if got != want {
		b.t.Errorf("got %q, want %q", got, want)
	}
}

func (b *bench) noCopyIsLeft() {
	b.t.Helper()
	if left, _ := filepath.Glob(b.Home.Path("worktrees", "*")); len(left) > 0 {
		b.t.Errorf("left behind: %s", left)
	}
}

func TestARoundThatIsPlayedAgainRunsOnce(t *testing.T) {
	b := newBench(t)
	due := b.first("echo ran >>count; echo said; exit 3", task.Spec{})
	for range 2 {
		o := b.play(due, task.Failed, task.ReasonExit)
		b.equal(o.Result.Tail+o.Step.Phrase.String(), "said\nThe command exited with code 3; see its output.")
	}
	b.equal(b.sh("cat count"), "ran")
}

func TestEachRoundWorksInTheOneCopy(t *testing.T) {
	b := newBench(t)
	due := b.first("cat tool >file; cat >why", task.Spec{Worktree: new(true), OnlyIf: "echo because", Setup: "echo two >tool", Check: "grep two file"})
	for _, kind := range []string{outcome.KindGate, outcome.KindSetup, outcome.KindCommand} {
		b.equal(due.Progress.Kind, kind)
		due = next(b.play(due, task.Running, ""))
	}
	branch := b.play(due, task.Done, task.ReasonVerified).Copy.Result()
	b.equal(b.sh("git diff --name-only main "+branch+"; git show "+branch+":why; cat file; git status --short"), "file\nwhy\nbecause\none")
	b.noCopyIsLeft()
}

func TestWorkThatNoBranchCanHoldFailsTheRunAndIsKept(t *testing.T) {
	b := newBench(t)
	o := b.play(b.first("echo two >file; git stash", task.Spec{Worktree: new(true)}), task.Failed, task.ReasonCopy)
	b.equal(o.Step.Phrase.In(message.Chinese), "本次运行留下了分支无法容纳的工作：一份 stash。全部内容保留在 "+o.Copy.Path+"。")
	b.equal(b.sh("git -C '"+o.Copy.Path+"' show stash:file"), "two")
}

func TestACopyThatCannotBeMadeEndsTheRunUnstarted(t *testing.T) {
	b := newBench(t)
	o := b.play(b.first("true", task.Spec{Worktree: new(true), Base: "gone", MaxAttempts: 3}), task.Failed, task.ReasonCopy)
	if chinese := o.Step.Phrase.In(message.Chinese); !strings.HasPrefix(chinese, `无法创建本次运行的独立副本：基准 "gone" 不是`) || o.Run.Rounds != 0 {
		t.Errorf("%s, after %d rounds", chinese, o.Run.Rounds)
	}
	b.noCopyIsLeft()
}

func TestASupervisorsComplaintArrivesAsAPhrase(t *testing.T) {
	b := newBench(t)
	b.sh("printf '#!/bin/sh\\r\\n' >script; chmod +x script")
	due := b.first("", task.Spec{})
	due.Job.Spec.Command = []string{"./script"}
	if chinese := b.play(due, task.Failed, task.ReasonSpawn).Step.Phrase.In(message.Chinese); !strings.HasSuffix(chinese, "请改用 Unix 换行符保存。") {
		t.Error(chinese)
	}
}

func TestARunThatIsStoppedFirstNeverStarts(t *testing.T) {
	b := newBench(t)
	b.Stop(1, 1, task.ReasonUser)
	b.play(b.first("touch ran", task.Spec{}), task.Stopped, task.ReasonUser)
	b.equal(b.sh("git status --short"), "")
}

func TestSlowPreparationSaysSoAndCanBeStopped(t *testing.T) {
	b := newBench(t)
	b.sh("echo '* filter=slow' >.git/info/attributes; git config filter.slow.smudge 'sleep 600'")
	go func() {
		<-b.told
		b.Stop(1, 1, task.ReasonDeadline)
	}()
	b.play(b.first("true", task.Spec{Worktree: new(true)}), task.Stopped, task.ReasonDeadline)
	b.noCopyIsLeft()
}

func TestWorkLeftBetweenRoundsIsCollected(t *testing.T) {
	for name, collect := range map[string]func(*bench){
		"stopped":   func(b *bench) { b.Stopped(b.t.Context(), 1) },
		"abandoned": func(b *bench) { b.live = false; b.CloseAbandoned(b.t.Context()) },
	} {
		t.Run(name, func(t *testing.T) {
			b := newBench(t)
			b.play(b.first("echo two >file; false", task.Spec{Worktree: new(true), MaxAttempts: 2}), task.Pending, task.ReasonRetry)
			b.CloseAbandoned(t.Context())
			b.equal(b.sh("git branch --list 'errand/*'"), "")
			collect(b)
			b.equal(b.sh("git show errand/fix-1:file"), "two")
			b.noCopyIsLeft()
		})
	}
}

func TestAnEarlierRunsWorktreeIsNamedByItsBranch(t *testing.T) {
	b := newBench(t)
	b.sh("echo commit >old.base")
	b.stored.Store(int64(7), workcopy.Copy{Path: filepath.Join(b.repo, "old"), Branch: "errand/old"})
	after := b.withBranches([]outcome.Earlier{{Report: "A.", Run: 7}, {Report: "Pruned.", Run: 8}})
	b.equal(after[0].Report+after[1].Report, "A.\n\nIts changes are on the git branch errand/old.Pruned.")
}
