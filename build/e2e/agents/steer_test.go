//go:build linux

package agents

import (
	"fmt"
	"strings"
	"testing"

	"errand/build/e2e/assert"
	mock "errand/build/e2e/mockmodel"
	"errand/build/e2e/rig"
	"errand/core/task"
)

func (a app) awaitFile(names ...string) {
	a.T.Helper()
	rig.Until(a.T, strings.Join(names, "/"), func() bool { return exists(a.path(names...)) })
}

// timesTold counts a text in all that the scripted agent was started with.
func (a app) timesTold(name, text string) (n int) {
	for _, c := range a.calls(name) {
		n += strings.Count(c.Prompt, text)
	}
	return n
}

func TestRealReplyJoinsALiveRun(t *testing.T) {
	withEach(t, func(t *testing.T, r *realCLI) {
		r.start(nil, mock.Shell("touch started; until [ -e go-on ]; do sleep 0.1; done; sleep 1"), finish)
		r.awaitFile("job", "started")
		assert.Has(t, r.OK("reply", "job", "/use the brass hinge"), "has your reply")
		r.Kill()
		r.Start()
		r.Write("job/go-on", "")
		run := r.ends("job", "done")
		assert.Equal(t, "runs", len(r.Runs("job")), 1)
		assert.Equal(t, "times in the session", strings.Count(r.lastRequest(), "/use the brass hinge"), 1)
		assert.Equal(t, "it came in the same round", run.Rounds == 1, r.name == "claude")
		assert.Equal(t, "shown", r.transcript("job", "reply"), "/use the brass hinge\n")
		assert.Equal(t, "times taken", strings.Count(r.transcript("job", "step"), "took your reply"), 1)
	})
}

func TestAReplyThatTheRoundMissesGetsAnother(t *testing.T) {
	a := serve(t)
	a.script("job", "sh touch started; await go-on; done | done", task.Patch{"maxRounds": 1})
	a.awaitFile("job", "started")
	a.OK("reply", "job", "First this")
	a.OK("reply", "job", "Then that")
	assert.Has(t, a.CLI("reply", "job", "--allow", "network").Stderr, "keeps the rights")
	a.Write("job/go-on", "")
	assert.Equal(t, "rounds", a.ends("job", "done").Rounds, 2)
	assert.Has(t, a.calls("job")[1].Prompt, "First this\n\nThen that")
	assert.Equal(t, "times told", a.timesTold("job", "First this"), 1)
	assert.Has(t, a.OK("logs", "job", "--transcript"), "you: First this\nyou: Then that\nAll done.")
}

func TestAReplyDuringTheCheckIsCheckedToo(t *testing.T) {
	a := serve(t)
	a.script("job", "done", task.Patch{"check": "echo >>checks; until [ -e go-on ]; do sleep 0.05; done"})
	a.awaitFile("job", "checks")
	a.OK("reply", "job", "One more thing")
	a.Write("job/go-on", "")
	a.ends("job", "done verified")
	assert.Equal(t, "runs, times told and checks", [3]int{len(a.Runs("job")), a.timesTold("job", "One more thing"), len(a.Read("job/checks"))}, [3]int{1, 1, 2})
}

func TestAReplyWaitsWithItsRunAndReachesANewSession(t *testing.T) {
	a := serve(t)
	a.script("job", "tool ls; limit 1h | say STATUS: continue | lost | done", nil)
	a.WaitFor("job", task.Pending, task.ReasonLimit)
	a.OK("reply", "job", "Mind the step")
	a.OK("run", "job")
	a.ends("job", "done")
	var told []int
	for _, c := range a.calls("job") {
		told = append(told, strings.Count(c.Prompt, "Mind the step"))
	}
	assert.Equal(t, "told in each round", fmt.Sprint(told), "[0 1 0 1]")
}

func TestAReplyOutlastsAStop(t *testing.T) {
	a := serve(t)
	a.script("job", "sh touch started; hang | done", nil)
	a.awaitFile("job", "started")
	a.OK("reply", "job", "Not the red one")
	a.OK("stop", "job")
	a.ends("job", "stopped user")
	assert.Has(t, a.transcript("job", "step"), "next run gets it")
	a.rerun("job", "done")
	a.rerun("job", "done")
	assert.Equal(t, "times told", a.timesTold("job", "Not the red one"), 1)
}

// Each reply falls somewhere in a short run: in its round, its check, its closing, or after it.
func TestNoReplyIsLostOrDoubledAsRunsEnd(t *testing.T) {
	a := serve(t)
	a.script("job", "done", task.Patch{"check": "true", "access": "full"})
	const replies = 25
	for i := range replies {
		a.OK("reply", "job", fmt.Sprintf("<%d>", i))
	}
	rig.Until(t, "the last run", func() bool { return !a.Wait("job").State.Live() && !a.Runs("job")[0].State.Live() })
	for i := range replies {
		assert.Equal(t, fmt.Sprint("times told of reply ", i), a.timesTold("job", fmt.Sprintf("<%d>", i)), 1)
	}
}

func TestARecurringTaskRemembersItsLastRunAndTheUsersReplies(t *testing.T) {
	a := serve(t)
	a.Write("job/README", "")
	commit := a.git("git init -qb main && git add . && git commit -qm First && git rev-parse HEAD")
	a.script("job", "write a a; done", task.Patch{"every": "24h", "worktree": true})
	first := a.rerun("job", "done")
	a.OK("reply", "job", "Write in French")
	last := a.ends("job", "done")
	a.OK("discard", "job")
	a.git("git commit -q --allow-empty -m Second")
	a.rerun("job", "done")
	assert.Lacks(t, a.calls("job")[0].Prompt, "last time")
	assert.Has(t, a.calls("job")[2].Prompt, fmt.Sprint("Run ", last.ID, " began at 20"), commit, "was discarded", ": Write in French")
	assert.Equal(t, "the reply was a run of its own", last.ID > first.ID, true)

	a.script("inplace", "done", task.Patch{"every": "24h", "workdir": a.path("job"), "access": "read-only"})
	a.rerun("inplace", "done")
	a.rerun("inplace", "done")
	assert.Has(t, a.calls("inplace")[1].Prompt, a.git("git rev-parse HEAD"))
}
