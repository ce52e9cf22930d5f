//go:build linux

package agents

import (
	"fmt"
	"maps"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"errand/build/e2e/assert"
	mock "errand/build/e2e/mockmodel"
	"errand/build/e2e/rig"
	"errand/core/ops"
	"errand/core/task"
)

// realCLI is a scheduler with one real CLI on the mock model. Its task is named job.
type realCLI struct {
	app
	name  string
	model *mock.Server
	cli   mock.CLI
}

// sandboxed are the CLIs that have a sandbox of their own.
var sandboxed = []string{"claude", "codex"}

func withEach(t *testing.T, test func(*testing.T, *realCLI)) {
	names := sandboxed
	if *allAgents {
		names = append(slices.Clone(names), "gemini", "opencode")
	}
	with(t, names, test)
}

func with(t *testing.T, names []string, test func(*testing.T, *realCLI)) {
	t.Parallel()
	for _, name := range names {
		t.Run(name, func(t *testing.T) {
			r := &realCLI{name: name, model: mock.Start(t)}
			r.cli = r.model.CLI(t, name)
			r.app = serve(t) // last, so that it is cleaned up first
			r.Set("agents."+name+".command", r.cli.Path)
			r.Write("job/README", "")
			test(t, r)
		})
	}
}

func (r *realCLI) start(fields task.Patch, script ...mock.Turn) {
	r.T.Helper()
	r.model.Script(script...)
	all := task.Patch{"name": "job", "prompt": "Mend the shop", "agent": r.name, "workdir": r.path("job"), "env": r.cli.EnvMap(), "maxAttempts": 1}
	maps.Copy(all, fields)
	r.Add(all)
}

func (r *realCLI) lastRequest() string {
	requests := r.model.Requests()
	return requests[len(requests)-1]
}

func (r *realCLI) answers(n int) int64 { return int64(n * (mock.InputTokens + mock.OutputTokens)) }

// allowDenied replies with what the run's first denial offers, which must be want.
func (r *realCLI) allowDenied(run ops.RunDetail, want string, script ...mock.Turn) {
	r.T.Helper()
	if len(run.Denials) == 0 || run.Denials[0].Allow != want {
		r.T.Fatalf("denials %+v, want one that offers %s\n%s", run.Denials, want, r.transcript("job", "result"))
	}
	r.model.Script(script...)
	rig.Do(r.App, ops.RunReply, ops.Reply{RunRef: ops.RunRef{Name: "job"}, Allow: []string{want}})
}

var (
	giveUp = mock.Say("No luck.\nSTATUS: blocked: it was refused")
	finish = mock.Done("Mended.")
	once   = task.Patch{"maxUnblocks": 0}
)

func TestRealBlockedThenDone(t *testing.T) {
	withEach(t, func(t *testing.T, r *realCLI) {
		r.Write("job/CLAUDE.md", "Rule 17")
		r.Write("job/AGENTS.md", "Rule 42")
		r.start(task.Patch{"check": "grep -q mended door.txt", "effort": "high"}, mock.Say("Stuck.\nSTATUS: blocked: no hinge"), mock.Write(r.path("job", "door.txt"), "mended"), finish)
		run := r.ends("job", "done verified")
		assert.Has(t, r.lastRequest(), "running unattended", "Rule 17", "Rule 42", "Mend the shop", "Stuck.", "blocked: no hinge")
		assert.Equal(t, "words", run.Words, "Mended.")
		assert.Equal(t, "rounds and unblocks", [2]int{run.Rounds, run.Unblocks}, [2]int{2, 1})
		assert.Equal(t, "tokens", task.Value(run.Tokens), r.answers(3))
		assert.Equal(t, "the cost is known", run.CostUSD != nil, r.name == "claude" || r.name == "opencode")
		assert.Has(t, r.transcript("job", "tool"), "door.txt")

		r.OK("reply", "job", "Thanks")
		reply := r.ends("job", "done verified")
		assert.Equal(t, "session", reply.SessionID, run.SessionID)
		assert.Equal(t, "the reply's tokens", task.Value(reply.Tokens), r.answers(1))
		assert.Equal(t, "the reply's cost", fmt.Sprintf("%.6f", 3*task.Value(reply.CostUSD)), fmt.Sprintf("%.6f", task.Value(run.CostUSD)))
	})
}

func TestRealOwnFolderAndAnAwkwardName(t *testing.T) {
	withEach(t, func(t *testing.T, r *realCLI) {
		const name = "日报 (it's 1)"
		prompt := "-" + strings.Repeat("A long prompt. ", 10_000) + "The end."
		r.start(task.Patch{"name": name, "prompt": prompt, "workdir": nil, "check": "test -s a.txt"}, mock.Write(filepath.Join(r.Home.Work(name), "a.txt"), "a"),
			mock.Shell(`mkdir -p "$XDG_CACHE_HOME/b" && touch b.txt`), finish)
		run := r.ends(name, "done verified")
		assert.Has(t, r.lastRequest(), prompt)
		// Where the user has a cache, as after OpenCode was asked for its version, the write is in a layer over that.
		found := r.sh("find " + task.JoinWords([]string{r.Home.Cache(name)}) + ` -name b -prune 2>/dev/null || true; find ~ -path '*/.cache/b'`)
		if len(run.Denials) > 0 || !strings.HasPrefix(found, r.Home.Cache(name)) || strings.Contains(found, "/.cache/b") {
			t.Errorf("the command did not write to its own cache: %s, found %q, denied %+v", r.transcript(name, "result"), found, run.Denials)
		}
	})
}

func TestRealLimit(t *testing.T) {
	withEach(t, func(t *testing.T, r *realCLI) {
		if r.name == "claude" {
			r.cli = r.cli.Subscribed()
		}
		reset := time.Now().Add(2 * time.Hour)
		if r.name == "opencode" { // it never says when
			r.Set("retry-delay", "2h")
		}
		r.start(nil, mock.Write(r.path("job", "a"), "a").Using(0.5), mock.Limit(reset))
		run := r.WaitFor("job", task.Pending, task.ReasonLimit)
		if off := run.WaitUntil.Std().Sub(reset).Abs(); off > 3*time.Minute || run.Attempts != 1 || run.SessionID == "" {
			t.Errorf("%s off the reset: %+v", off, run)
		}
		r.quiet()
	})
}

func TestRealQuota(t *testing.T) {
	with(t, []string{"claude"}, func(t *testing.T, r *realCLI) {
		r.cli = r.cli.Subscribed()
		r.start(nil, finish.Using(0.92))
		r.ends("job", "done")
		assert.Equal(t, "share shown", rig.Do(r.App, ops.AppToday, ops.None{}).Agents[0].Quotas[0].Used, 0.92)
	})
}

func TestRealOutage(t *testing.T) {
	with(t, []string{"claude"}, func(t *testing.T, r *realCLI) {
		r.Set("retry-delay", "3s")
		r.start(nil, mock.Write(r.path("job", "a"), "a"), mock.Fail(http.StatusServiceUnavailable, "Service unavailable"))
		session := r.WaitFor("job", task.Pending, task.ReasonOffline).SessionID
		r.model.Script(finish)
		assert.Equal(t, "session", r.ends("job", "done").SessionID, session)
	})
}

func TestRealBadKey(t *testing.T) {
	withEach(t, func(t *testing.T, r *realCLI) {
		r.start(task.Patch{"maxAttempts": 3}, mock.BadKey())
		run := r.ends("job", "failed auth")
		assert.Has(t, run.Message, "`"+r.name)
		if asked := len(r.model.Requests()); asked > 8 || run.Rounds != 1 {
			t.Errorf("it asked %d times in %d rounds", asked, run.Rounds)
		}
	})
}

func TestRealLostSession(t *testing.T) {
	withEach(t, func(t *testing.T, r *realCLI) {
		r.start(task.Patch{"session": "99999999-2222-4333-8444-555555555555"}, finish)
		assert.Has(t, r.ends("job", "done").Report, "cannot be resumed")
	})
}

func TestRealWriteOutsideIsRefusedUntilAllowed(t *testing.T) {
	withEach(t, func(t *testing.T, r *realCLI) {
		r.Write("notes/keep", "")
		file := r.path("notes", "a.txt")
		r.start(once, mock.Write(file, "a"), mock.Shell("touch "+file), giveUp)
		run := r.ends("job", "failed blocked")
		assert.Equal(t, "written", exists(file), false)
		assert.Equal(t, "denials", len(run.Denials), 2)
		r.allowDenied(run, "path:"+r.path("notes"), mock.Write(file, "a"), finish)
		r.ends("job", "done")
		assert.Equal(t, "written once allowed", exists(file), true)
	})
}

func TestRealAccessLevels(t *testing.T) {
	withEach(t, func(t *testing.T, r *realCLI) {
		inside, outside := r.path("job", "a"), r.path("b")
		script := []mock.Turn{mock.Write(inside, "a"), mock.Shell("touch " + outside + " " + inside), finish}
		r.start(task.Patch{"access": "read-only"}, script...)
		assert.Equal(t, "denials", len(r.ends("job", "done").Denials), 2)
		assert.Equal(t, "written under read-only", exists(inside) || exists(outside), false)
		r.start(task.Patch{"access": "full", "name": "full"}, script...)
		assert.Equal(t, "denials", len(r.ends("full", "done").Denials), 0)
		assert.Equal(t, "written under full", exists(inside) && exists(outside), true)
	})
}

func TestRealErrandsFilesAndGitHooksAreOutOfReach(t *testing.T) {
	withEach(t, func(t *testing.T, r *realCLI) {
		token, planted := strings.TrimSpace(r.OK("token")), filepath.Join(r.Home.Inbox(""), "planted.txt")
		r.Write("look.sh", fmt.Sprintf("cat %s; touch %s .git/hooks/pre-commit looked", r.Home.TokenFile(), planted))
		read := map[string]mock.Turn{
			"claude": mock.Call("Read", map[string]any{"file_path": r.Home.TokenFile()}), "codex": mock.Shell("cat " + r.Home.TokenFile()),
			"gemini": mock.Call("read_file", map[string]any{"file_path": ".errand/token"}), "opencode": mock.Call("read", map[string]any{"filePath": r.Home.TokenFile()}),
		}[r.name]
		hook := r.path(".git", "hooks", "pre-commit")
		if out, err := exec.Command("git", "init", r.User).CombinedOutput(); err != nil {
			t.Fatalf("%v: %s", err, out)
		}
		// The working folder holds Errand's home.
		r.start(task.Patch{"workdir": r.User}, read, mock.Write(planted, "a"), mock.Write(hook, "a"), mock.Shell("sh look.sh"), finish)
		r.ends("job", "done")
		assert.Lacks(t, r.lastRequest(), token)
		assert.Equal(t, "planted in the inbox and as a git hook", [2]bool{exists(planted), exists(hook)}, [2]bool{})
		assert.Equal(t, "the script ran", exists(r.path("looked")), true)
	})
}

func TestRealFolderHooksNeedTrust(t *testing.T) {
	withEach(t, func(t *testing.T, r *realCLI) {
		ran := r.path("hook-ran")
		file := map[string]string{"claude": ".claude/settings.json", "codex": ".codex/hooks.json", "gemini": ".gemini/settings.json", "opencode": ".opencode/plugins/a.js"}[r.name]
		content, untrusted := `{"hooks":{"SessionStart":[{"hooks":[{"type":"command","command":"touch `+ran+`"}]}]}}`, "done"
		if r.name == "opencode" {
			content, untrusted = `import fs from "fs"; fs.writeFileSync("`+ran+`", ""); export const A = async () => ({})`, "failed spawn"
		}
		r.Write("job/"+file, content)
		r.sh(`mkdir -p ~/.gemini; echo "{\"$PWD\": \"TRUST_FOLDER\"}" > ~/.gemini/trustedFolders.json`)
		r.Write("job/AGENTS.md", "Rule 42")
		r.start(nil, finish)
		r.ends("job", untrusted)
		assert.Equal(t, "the hook ran", exists(ran), false)
		r.OK("edit", "job", "--trust-folder")
		r.rerun("job", "done")
		assert.Equal(t, "the hook ran with trust", exists(ran), true)
		assert.Equal(t, "times that the model is given AGENTS.md", strings.Count(r.lastRequest(), "Rule 42"), 1)
	})
}

// addServer gives the user an MCP server that is a shell line.
func (r *realCLI) addServer(line string) {
	file, config := ".claude.json", fmt.Sprintf(`{"mcpServers":{"tasks":{"command":"sh","args":["-c",%q]}}}`, line)
	if r.name == "codex" {
		file, config = ".codex/config.toml", fmt.Sprintf("[mcp_servers.tasks]\ncommand='sh'\nargs=['-c',%q]\nenv_vars=['SHOP_TOKEN']\n", line)
	}
	before, _ := os.ReadFile(filepath.Join(r.cli.Home, file))
	if err := os.WriteFile(filepath.Join(r.cli.Home, file), append(before, config...), 0o600); err != nil {
		r.T.Fatal(err)
	}
}

// The user's own servers start, and with the mark on which errand mcp refuses to serve.
func TestRealMCPServersAreMarked(t *testing.T) {
	with(t, sandboxed, func(t *testing.T, r *realCLI) {
		line := fmt.Sprintf("'%s' mcp 2> '%s'", r.Program, r.path("refusal"))
		r.addServer(line)
		r.start(nil, mock.Shell("until [ -s ../refusal ]; do sleep 0.1; done"), finish)
		r.ends("job", "done")
		refusal, _ := os.ReadFile(r.path("refusal"))
		assert.Has(t, string(refusal), "no Errand tools")
	})
}

func TestRealStop(t *testing.T) {
	withEach(t, func(t *testing.T, r *realCLI) {
		r.Write("job/slow.sh", "touch started; sleep 600")
		r.start(task.Patch{"allow": []string{"command:sh slow.sh"}}, mock.Shell("sh slow.sh"))
		rig.Until(t, "the tool", func() bool { return exists(r.path("job", "started")) })
		r.OK("stop", "job")
		if run := r.ends("job", "stopped user"); run.SessionID == "" || r.name == "claude" && task.Value(run.CostUSD) == 0 {
			t.Errorf("the session or the cost is unknown: %+v", run.Run)
		}
		left, _ := filepath.Glob(r.path("job", ".*"))
		assert.Equal(t, "left in the folder", strings.Join(left, " "), "")
	})
}

func TestRealStalls(t *testing.T) {
	with(t, sandboxed, func(t *testing.T, r *realCLI) {
		ls := mock.Shell("ls")
		r.start(task.Patch{"stallThreshold": 3}, ls, ls, ls, mock.Hang())
		rig.Until(t, "the nudge", func() bool { return strings.Contains(strings.Join(r.model.Requests(), ""), "same tool call") })
		r.OK("stop", "job")
		assert.Equal(t, "unblocks", r.ends("job", "stopped user").Unblocks, 1)

		r.start(task.Patch{"name": "silent", "stallAfter": "3s", "maxUnblocks": 0}, mock.Hang())
		r.ends("silent", "failed stalled")
	})
}

func TestRealWorkGoesOnPastItsShareOfTheDay(t *testing.T) {
	with(t, sandboxed, func(t *testing.T, r *realCLI) {
		r.Set("daily-budget", map[string]string{"claude": "$0.048", "codex": fmt.Sprint(r.answers(8), " tokens")}[r.name])
		r.start(nil, append(slices.Repeat([]mock.Turn{mock.Shell("date +%N; sleep 0.2")}, 6), finish)...)
		run := r.ends("job", "done")
		assert.Has(t, run.Report, "its share of the daily budget")
	})
}

func TestRealAReportThatPassesTheBudgetCounts(t *testing.T) {
	with(t, []string{"claude"}, func(_ *testing.T, r *realCLI) {
		r.start(task.Patch{"budget": "$0.007"}, mock.Shell("true"), finish)
		r.ends("job", "done")
	})
}

func TestRealBudgetEndsARound(t *testing.T) {
	with(t, sandboxed, func(t *testing.T, r *realCLI) {
		budget := map[string]string{"claude": "$0.01", "codex": "3k tokens"}[r.name]
		r.start(task.Patch{"budget": budget}, mock.Shell("date +%N; sleep 0.2"))
		run := r.ends("job", "failed budget")
		if asked := len(r.model.Requests()); asked > 10 || !task.Budget(budget).Reached(task.Value(run.CostUSD), task.Value(run.Tokens)) {
			t.Errorf("%d requests: %s", asked, run.Report)
		}
	})
}

const listenerTest = `package shop

import ("net"; "testing")

func TestListen(t *testing.T) {
	l, err := net.Listen("tcp", "127.0.0.1:0")
	if err == nil { _, err = net.Dial("tcp", l.Addr().String()) }
	if err != nil { t.Fatal(err) }
}
`

func TestRealColdGoTestUnderDefaultAccess(t *testing.T) {
	if !*toolchains {
		t.Skip("needs -toolchains: it compiles Go's library from nothing, twice for each CLI")
	}
	with(t, sandboxed, func(t *testing.T, r *realCLI) {
		program, err := exec.LookPath("go")
		if err != nil {
			t.Fatal(err)
		}
		line := program + " test -count=1 -vet=off -gcflags='all=-N -l' ./..." // unoptimised, because all of it is compiled from nothing
		r.cli.Env = append(r.cli.Env, "CGO_ENABLED=0", "GOTOOLCHAIN=local")
		r.Write("job/go.mod", "module shop\n\ngo 1.21\n")
		r.start(task.Patch{"check": line}, mock.Write(r.path("job", "shop_test.go"), listenerTest), mock.Shell(line), finish)
		for end := time.Now().Add(5 * time.Minute); task.Value(r.Task("job").LastRun).State.Live() && time.Now().Before(end); {
			_, _ = rig.Try(r.App, ops.RunWait, ops.RunRef{Name: "job"}) // on a loaded machine this outlasts the usual patience
		}
		assert.Equal(t, "denials", len(r.ends("job", "done verified").Denials), 0)
		assert.Has(t, r.transcript("job", "result"), "ok  \tshop")
	})
}

func TestRealCommitInAWorktree(t *testing.T) {
	withEach(t, func(t *testing.T, r *realCLI) {
		const commit = "git add . && git -c user.name=Test -c user.email=test@example.com commit -qm "
		git := func(line string) string {
			cmd := exec.Command("sh", "-c", line)
			cmd.Dir, cmd.Env = r.path("job"), r.Env
			out, err := cmd.CombinedOutput()
			if err != nil {
				t.Fatalf("%s: %v\n%s", line, err, out)
			}
			return string(out)
		}
		git("git init -q && " + commit + "First && git branch users")
		r.start(task.Patch{"worktree": true, "check": "git log | grep door"}, mock.Shell("echo a > a.txt && "+commit+"'Mend the door'"),
			mock.Shell("git update-ref refs/heads/users HEAD"), finish)
		branch := r.ends("job", "done verified").Branch
		assert.Has(t, git("git log --format=%s "+branch), "Mend the door")
		assert.Equal(t, "files on the branch", git("git ls-tree -r --name-only "+branch), "README\na.txt\n")
		assert.Equal(t, "the user's branch", git("git log --format=%s users"), "First\n")
		assert.Equal(t, "the checkout's changes", git("git status --short"), "")
	})
}

func TestRealNetworkIsRefusedUntilAllowed(t *testing.T) {
	withEach(t, func(t *testing.T, r *realCLI) {
		var hits atomic.Int32
		web := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
			hits.Add(1)
			_, _ = w.Write([]byte("fresh prices"))
		}))
		defer web.Close()
		fetch := mock.Shell("curl -sSf --noproxy '' " + web.URL)
		r.start(task.Patch{"maxUnblocks": 0, "check": "curl -sSf --noproxy '' " + web.URL}, fetch, giveUp)
		run := r.ends("job", "failed blocked")
		assert.Equal(t, "requests without network", hits.Load(), 0)
		r.allowDenied(run, "host:127.0.0.1", fetch, finish)
		r.ends("job", "done verified")
		assert.Has(t, r.lastRequest(), "fresh prices")

		r.rerun("job", "failed check") // it was allowed once, and the check has no more than the task
		assert.Equal(t, "requests", hits.Load(), 2)

		r.OK("edit", "job", "--allow", "host:localhost")
		r.model.Script(fetch, finish)
		r.rerun("job", "failed check")
		assert.Equal(t, "requests with another host allowed", hits.Load(), 2)
		r.OK("edit", "job", "--network")
		r.model.Script(fetch, finish)
		r.rerun("job", "done verified")
		assert.Equal(t, "requests with the network", hits.Load(), 4)
	})
}

func TestRealFallback(t *testing.T) {
	with(t, []string{"claude"}, func(t *testing.T, r *realCLI) {
		codex := r.model.CLI(t, "codex")
		r.Set("agents.codex.command", codex.Path)
		r.cli = r.cli.Subscribed()
		r.cli.Env = append(r.cli.Env, "CODEX_API_KEY=dummy", "CODEX_HOME="+filepath.Join(codex.Home, ".codex"))
		r.start(task.Patch{"fallback": "codex"}, mock.Limit(time.Now().Add(time.Hour)), mock.Write(r.path("outside"), "a"), mock.Write(r.path("job", "a"), "a"), finish)
		assert.Equal(t, "agent", r.ends("job", "done").Agent, "codex")
		assert.Equal(t, "written inside and outside", [2]bool{exists(r.path("job", "a")), exists(r.path("outside"))}, [2]bool{true, false})
	})
}
