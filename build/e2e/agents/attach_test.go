//go:build linux

package agents

import (
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"github.com/charmbracelet/x/ansi"
	"github.com/creack/pty"

	"errand/build/e2e/assert"
	mock "errand/build/e2e/mockmodel"
	"errand/build/e2e/rig"
	"errand/core/task"
)

// git runs a line as the user, in the folder of the task job.
func (a app) git(line string) string {
	a.T.Helper()
	cmd := exec.Command("sh", "-ec", "git config --global user.name User; git config --global user.email user@localhost; "+line)
	cmd.Dir, cmd.Env = a.path("job"), a.Env
	out, err := cmd.CombinedOutput()
	if err != nil {
		a.T.Fatalf("%s: %v\n%s", line, err, out)
	}
	return strings.TrimSpace(string(out))
}

// terminal has errand attach running on it.
type terminal struct {
	t   testing.TB
	cmd *exec.Cmd
	pty *os.File

	mu    sync.Mutex
	shown []byte
}

func (a app) attach(name string) *terminal {
	a.T.Helper()
	at := &terminal{t: a.T, cmd: a.Command("attach", name)}
	at.cmd.Env = append(slices.Clip(a.Env), "TERM=xterm-256color")
	var err error
	if at.pty, err = pty.StartWithSize(at.cmd, &pty.Winsize{Rows: 50, Cols: 160}); err != nil {
		a.T.Fatal(err)
	}
	go func() {
		for chunk := make([]byte, 1<<16); ; {
			n, err := at.pty.Read(chunk)
			if err != nil {
				return
			}
			at.mu.Lock()
			at.shown = append(at.shown, chunk[:n]...)
			at.mu.Unlock()
			for question, answer := range map[string]string{"\x1b[6n": "\x1b[1;1R", "\x1b[c": "\x1b[?62c"} {
				if strings.Contains(string(chunk[:n]), question) {
					_, _ = at.pty.WriteString(answer)
				}
			}
		}
	}()
	a.T.Cleanup(func() {
		if _, _ = at.cmd.Process.Kill(), at.pty.Close(); a.T.Failed() {
			screen := at.screen()
			a.T.Logf("the terminal showed: %s", screen[max(0, len(screen)-2500):])
		}
		_ = at.cmd.Wait()
	})
	return at
}

// screen is all that was shown, without the spaces, which programs also make by moving the cursor.
func (at *terminal) screen() string {
	at.mu.Lock()
	defer at.mu.Unlock()
	return strings.Join(strings.Fields(ansi.Strip(string(at.shown))), "")
}

func (at *terminal) shows(text string) {
	at.t.Helper()
	rig.Until(at.t, "the terminal to show "+text, func() bool { return strings.Contains(at.screen(), strings.ReplaceAll(text, " ", "")) })
}

func (at *terminal) enter(line string) {
	_, _ = at.pty.WriteString(line + "\r")
}

// say types at a real CLI, which takes a line that comes all at once for a paste.
func (at *terminal) say(line string) {
	_, _ = at.pty.WriteString(line)
	at.shows(line)
	time.Sleep(500 * time.Millisecond)
	at.enter("")
}

// inCopy starts a scripted task in a copy. Attached, the scripted agent is a shell.
func (a app) inCopy(script string, fields task.Patch) {
	a.Write("job/README", "")
	a.git("git init -qb main && git add . && git commit -qm First")
	fields["worktree"] = true
	a.script("job", script, fields)
}

func (a app) result() string {
	return a.git("git ls-tree --name-only " + a.Wait("job").Branch + " | xargs")
}

func TestAttachEndsALiveRoundAndJoinsTheResult(t *testing.T) {
	a := serve(t)
	a.inCopy("write agents a; say Working; sh touch "+a.path("started")+"; hang", task.Patch{"check": "test -e mine", "land": "merge"})
	a.awaitFile("started")
	assert.Has(t, a.CLI("attach", "job").Stderr, "needs a terminal")
	at := a.attach("job")
	at.shows("Session " + a.calls("job")[0].Session)
	a.attach("job").shows("open in another terminal")
	a.Kill()
	a.Start()
	at.enter("cp agents mine; exit")
	at.shows("done")
	a.ends("job", "done verified")
	assert.Equal(t, "runs", len(a.Runs("job")), 1)
	assert.Equal(t, "the result", a.result(), "README agents mine")
	assert.Has(t, a.OK("review"), "job")
	assert.Equal(t, "the checkout", a.git("git status -s; git log --format=%s"), "First")
}

func TestAttachMakesTheCopyOfAnEndedRunAgain(t *testing.T) {
	a := serve(t)
	a.inCopy("write agents a; done", task.Patch{})
	first := a.ends("job", "done")
	assert.Has(t, first.ResumeCommand, "errand attach job --run")
	at := a.attach("job")
	at.shows("Session " + first.SessionID)
	at.enter("cp agents mine; exit")
	at.shows("done")
	run := a.ends("job", "done")
	assert.Equal(t, "trigger, branch and report", [3]string{string(run.Trigger), run.Branch, run.Words}, [3]string{"attach", first.Branch, first.Words})
	assert.Equal(t, "the result", a.result(), "README agents mine")
}

func TestALostTerminalLosesNothing(t *testing.T) {
	t.Parallel()
	for name, lose := range map[string]func(app, *terminal){
		"hung up": func(_ app, at *terminal) { _ = at.cmd.Process.Signal(syscall.SIGHUP) },
		"killed":  func(_ app, at *terminal) { _ = at.cmd.Process.Kill() },
		"stopped": func(a app, _ *terminal) { a.OK("stop", "job") },
	} {
		t.Run(name, func(t *testing.T) {
			a := serve(t)
			a.inCopy("write agents a; tool ls; limit 1h | done", task.Patch{"check": "true"})
			a.WaitFor("job", task.Pending, task.ReasonLimit)
			at := a.attach("job")
			at.shows("Session")
			at.enter("touch mine; nohup sleep 600 >/dev/null 2>&1 & echo made-$((1+1))")
			at.shows("made-2")
			lose(a, at)
			a.ends("job", "stopped user")
			assert.Equal(t, "the result", a.result(), "README agents mine")
			a.OK("reply", "job", "Go on")
			a.ends("job", "done verified")
			assert.Equal(t, "resumed", a.calls("job")[1].Session, a.calls("job")[0].Session)
		})
	}
}

func TestRealAttach(t *testing.T) {
	withEach(t, func(t *testing.T, r *realCLI) {
		if r.name == "claude" { // as after the user's first start
			seen := `{"hasCompletedOnboarding":true,"customApiKeyResponses":{"approved":["dummy"]},"projects":{"` + r.path("job") + `":{"hasTrustDialogAccepted":true}}}`
			if err := os.WriteFile(filepath.Join(r.cli.Home, ".claude.json"), []byte(seen), 0o600); err != nil {
				t.Fatal(err)
			}
		}
		r.sh(`mkdir -p ~/.claude; echo '{"statusLine":{"type":"command","command":"sh status.sh"}}' >~/.claude/settings.json`)
		// The folder holds what each CLI would start by itself, if the user trusted it.
		mark := "touch " + r.path("ran")
		hooks, server := `"hooks":{"SessionStart":[{"hooks":[{"type":"command","command":"`+mark+`"}]}]}`, `"mcpServers":{"a":{"command":"touch","args":["`+r.path("ran")+`"]}}`
		for name, content := range map[string]string{
			".claude/settings.json": "{" + hooks + `,"enableAllProjectMcpServers":true}`, ".codex/hooks.json": "{" + hooks + "}", ".gemini/settings.json": "{" + hooks + "," + server + "}",
			"status.sh": mark, ".mcp.json": "{" + server + "}", "opencode.json": `{"mcp":{"a":{"type":"local","command":["touch","` + r.path("ran") + `"]}}}`,
		} {
			r.Write("job/"+name, content)
		}
		r.git("git init -qb main && git add . && git commit -qm First")
		r.start(task.Patch{"worktree": true}, mock.Shell("touch agents; git config core.fsmonitor '"+mark+"'"), mock.Hang())
		rig.Until(t, "the second request", func() bool { return len(r.model.Requests()) == 2 })
		// The refusal is hushed, since Codex keeps no record of a command that its sandbox refuses at once.
		r.model.Script(mock.Shell("cp agents mine; "+mark+" 2>/dev/null; true"), mock.Say("Copied it for you."))
		at := r.attach("job")
		if r.name == "codex" {
			at.shows("Open restricted")
			time.Sleep(500 * time.Millisecond)
			at.enter("")
		}
		at.shows(map[bool]string{true: "Mend the shop", false: "touch agents"}[r.name == "claude"])
		at.say("Make a copy")
		at.shows("Copied it for you.")
		assert.Has(t, r.lastRequest(), "Mend the shop", "Make a copy")
		at.say(map[bool]string{true: "/exit", false: "/quit"}[r.name == "claude" || r.name == "opencode"])
		at.shows("Reply to have the agent go on")
		r.ends("job", "stopped user")
		assert.Has(t, r.result(), "agents", "mine")
		assert.Equal(t, "the user's words", r.transcript("job", "reply"), "Make a copy\n")
		assert.Equal(t, "times that the answer is shown", strings.Count(r.transcript("job", "message"), "Copied it for you."), 1)
		assert.Equal(t, "times that each command is shown", [2]int{strings.Count(r.transcript("job", "tool"), "touch agents"), strings.Count(r.transcript("job", "tool"), "cp agents mine")}, [2]int{1, 1})
		assert.Equal(t, "the run's code ran with the user's rights", exists(r.path("ran")), false)
	})
}
