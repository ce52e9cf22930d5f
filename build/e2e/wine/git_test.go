//go:build linux && wine

package wine

import (
	"os"
	"path/filepath"
	"strings"

	"errand/core/task"
)

// The user's checkout, as Wine and as Linux know it.
const (
	shop     = `C:\my code\shop`
	shopHere = "wine/drive_c/my code/shop/"
)

// git runs git's Windows build in the checkout.
func (w windows) git(args ...string) string {
	w.T.Helper()
	w.tool(nil, "wine", append([]string{"git", "-C", shop}, args...)...)
	return strings.TrimSpace(w.Read("tool.log"))
}

func (w windows) openShop() {
	w.T.Helper()
	w.Write(shopHere+".gitignore", ".env\nnode_modules\n")
	w.Write(shopHere+".env", "PORT=1\n")
	w.Write(shopHere+"node_modules/left pad/index.js", "pad\n")
	w.Write(shopHere+"src/价格 list.txt", "one\r\n")
	w.git("init", "-qb", "main")
	w.git("config", "--global", "user.name", "User")
	w.git("config", "--global", "user.email", "user@localhost")
	w.git("config", "--global", "core.autocrlf", "true") // as Git for Windows sets it
	w.git("add", ".")
	w.git("commit", "-qm", "Start")
}

// agent adds a task in the checkout for the scripted agent.
func (w windows) agent(name, script string, args ...string) {
	w.T.Helper()
	w.OK("config", "set", "agents.claude.command", tools+"fakeagent.exe")
	w.Write(toolsHere+name+".script", script+"\ndone\n")
	w.add(name, append(args, "--workdir", shop, "--env", "FAKE_AGENT_SCRIPT="+tools+name+".script", "Do it")...)
}

func (w windows) holds(file, want string) {
	w.T.Helper()
	if got, _ := os.ReadFile(filepath.Join(w.User, shopHere, file)); string(got) != want {
		w.T.Errorf("%s holds %q, not %q", file, got, want)
	}
}

func checkpoint(w windows) {
	w.Write(shopHere+"notes.txt", "mine\r\n")
	w.agent("tidy", "write notes.txt theirs\nwrite src/new.txt new")
	w.want("tidy", task.Done, "")
	if diff := w.OK("diff", "tidy"); !strings.Contains(diff, "+theirs") || !strings.Contains(diff, "b/src/new.txt") || strings.Contains(diff, "list.txt") {
		w.T.Error(diff)
	}
	w.OK("undo", "tidy")
	w.holds("notes.txt", "mine\r\n")
	w.holds("src/new.txt", "")
	if status := w.git("status", "--porcelain"); status != "?? notes.txt" {
		w.T.Error(status)
	}
}

func copyAndLanding(w windows) {
	// The check passes only in a copy that has the ignored files too.
	check := `type .env && type "node_modules\left pad\index.js" && if not exist broken (exit 0) else (exit 1)`
	for name, script := range map[string]string{"first": "write src/first.txt 1", "second": "write second.txt 2"} {
		w.agent(name, script, "--worktree", "--check", check, "--allow", task.AllowUnconfined)
		w.want(name, task.Done, task.ReasonVerified)
	}
	w.holds("src/first.txt", "")
	if diff := w.OK("diff", "first"); !strings.Contains(diff, "b/src/first.txt") || strings.Count(diff, "diff --git") != 1 {
		w.T.Error(diff)
	}
	w.tool(nil, w.Program, "merge", "--all") // slow enough here to outlast the rig's patience
	if files := w.git("diff", "--name-only", "HEAD", w.git("rev-list", "--max-parents=0", "HEAD")); files != "second.txt\nsrc/first.txt" {
		w.T.Error(files)
	}
	w.holds("second.txt", "2")
	w.holds("src/价格 list.txt", "one\r\n")
	if status := w.git("status", "--porcelain", "--untracked-files=no"); status != "" {
		w.T.Error(status)
	}
	w.OK("undo", "second")
	w.holds("second.txt", "")
}

func agentsRules(w windows) {
	w.agent("granted", "", "--allow", "command:git push")
	w.want("granted", task.Done, "")
	files, _ := filepath.Glob(filepath.Join(w.User, homeHere, "runs/*/*/claude-settings.json"))
	var all []byte
	for _, file := range files {
		settings, _ := os.ReadFile(file)
		all = append(all, settings...)
	}
	if !strings.Contains(string(all), `"PowerShell(git push *)"`) {
		w.T.Errorf("%s", all)
	}

	w.OK("config", "set", "agents.codex.command", tools+"fakeagent.exe")
	w.add("plain", "--agent", "codex", "Do it")
	if run := w.want("plain", task.Failed, task.ReasonSpawn); !strings.Contains(run.Message, "elevated") {
		w.T.Error(run.Message)
	}
}
