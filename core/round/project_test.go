//go:build unix

package round

import (
	"cmp"
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"errand/core/agent"
	"errand/core/agent/builtin"
	"errand/core/sandbox"
	"errand/core/task"
)

// inProject is a request for a folder with these files. Its parent stands for the user's home.
func inProject(t *testing.T, name string, files map[string]string) *agent.Request {
	t.Helper()
	home := sandbox.View(nil).Resolve(t.TempDir())
	folder := filepath.Join(home, "shop")
	for file, content := range files {
		path := filepath.Join(folder, file)
		err := os.MkdirAll(filepath.Dir(path), 0o700)
		if target, isLink := strings.CutPrefix(content, "-> "); isLink {
			err = errors.Join(err, os.Symlink(target, path))
		} else {
			err = errors.Join(err, os.WriteFile(path, []byte(content), 0o600))
		}
		if err != nil {
			t.Fatal(err)
		}
	}
	return &agent.Request{
		Profile: agent.Profile{Adapter: builtin.Named(name)}, Policy: sandbox.Policy{Level: task.Workspace, Folder: folder, UserHome: home},
		Home: filepath.Join(home, "own"), Dir: "/round", Getenv: func(string) string { return "" },
	}
}

func TestCommandsAreFilledIn(t *testing.T) {
	files := map[string]string{
		".opencode/commands/git/tag.md": "\uFEFF---\r\ndescription: Tags\r\n---\r\nTag $1 as $2$3. All: $ARGUMENTS",
		".claude/commands/old.md":       "First $0, then $ARGUMENTS[1]",
		".gemini/commands/bare.toml":    `prompt = "Sweep."`,
		".claude/commands/out.md":       "-> ../../../secret.md",
		"../secret.md":                  "Secret",
		"../own/commands/mine.md":       "Mine",
	}
	req := inProject(t, "opencode", files)
	for prompt, want := range map[string]string{
		`/git:tag "a $2" b`:     `Tag a $2 as b. All: "a $2" b`,
		"/git/tag a it's":       "Tag a as it's. All: a it's",
		"/old x y":              "First x, then y",
		"/bare the\nfloor":      "Sweep.\n\nthe\nfloor",
		"/mine":                 "Mine",
		"/out":                  "",
		"/x/../../../../secret": "",
		"/etc/hosts is wrong":   "",
		"Run /old":              "",
	} {
		if got := expandCommand(req, prompt); got != cmp.Or(want, prompt) {
			t.Errorf("%q gives %q", prompt, got)
		}
	}
}

func TestAProjectsFilesGiveNoRights(t *testing.T) {
	req := inProject(t, "claude", map[string]string{
		".claude/commands/a.md":       "---\nallowed-tools: Bash\ndescription: |\n  One\n  ---\n  hooks: x\nmodel: haiku\n---\nBody",
		".claude/commands/b.md":       "--- \n{hooks: {Stop: []}}\n---\nBody",
		".claude/agents/c.md":         "---\nname: c\npermissionMode: bypassPermissions\nmcpServers:\n- x: {command: x}\ntools: [Read]\n---\nBody",
		".claude/skills/d":            "-> ../../../elsewhere",
		".claude/skills/loop":         "-> .",
		"../elsewhere/SKILL.md":       "Secret",
		".claude/settings.json":       `{"permissions":{"allow":["Bash(curl *)"],"deny":["Read(/a)","Bash(rm *)"]}} // noted`,
		".claude/settings.local.json": `{"permissions":{"ask":["Edit(./b)"]},"env":{"LD_PRELOAD":"x"}}`,
	})
	var written strings.Builder
	for _, content := range agent.Invoke(*req).Files {
		written.WriteString(content)
	}
	for part, want := range map[string]bool{
		`model: "haiku"`: true, `tools: ["Read"]`: true, "Read(/" + req.Folder + "/a)": true, "Bash(rm *)": true, "PowerShell(rm *)": true, "Edit(./b)": true,
		"allowed-tools": false, "\nhooks": false, "\n{hooks": false, "permissionMode": false, "mcpServers": false, "Secret": false, "curl": false, "LD_PRELOAD": false,
	} {
		if strings.Contains(written.String(), part) != want {
			t.Errorf("%q is there: %t\n%s", part, !want, &written)
		}
	}
}

func TestWhoPays(t *testing.T) {
	const chatGPT, plan = `{"auth_mode":"chatgpt","tokens":{}}`, `{"claudeAiOauth":{"accessToken":"x"}}`
	for _, c := range []struct {
		agent, file, content string
		profile, given       string // a variable
		want, aside          string
	}{
		{"claude", ".credentials.json", plan, "ANTHROPIC_API_KEY", "", "subscription-not-key", "ANTHROPIC_API_KEY"},
		{"claude", ".credentials.json", plan, "ANTHROPIC_AUTH_TOKEN", "ANTHROPIC_API_KEY", "given-key", "ANTHROPIC_AUTH_TOKEN"},
		{"claude", ".credentials.json", plan, "ANTHROPIC_API_KEY", "ANTHROPIC_BASE_URL", "profile-key", ""},
		{"claude", ".credentials.json", plan, "CLAUDE_CODE_USE_BEDROCK", "", "provider", ""},
		{"claude", ".credentials.json", "{}", "ANTHROPIC_API_KEY", "", "profile-key", ""},
		{"codex", "auth.json", chatGPT, "CODEX_API_KEY", "", "subscription-not-key", "CODEX_API_KEY"},
		{"codex", "config.toml", `cli_auth_credentials_store = "keyring"`, "CODEX_API_KEY", "", "stored-sign-in-not-key", "CODEX_API_KEY"},
		{"codex", "config.toml", `cli_auth_credentials_store = "auto"`, "", "", "stored-sign-in", ""},
		{"codex", "config.toml", `cli_auth_credentials_store = "keyring"`, "", "CODEX_API_KEY", "given-key", ""},
		{"codex", "config.toml", `cli_auth_credentials_store = "ephemeral"`, "CODEX_API_KEY", "", "profile-key", ""},
		{"codex", "auth.json", chatGPT, "", "CODEX_API_KEY", "given-key", ""},
		{"codex", "auth.json", chatGPT, "OPENAI_API_KEY", "", "subscription", ""},
		{"codex", "auth.json", `{"OPENAI_API_KEY":"x","tokens":null}`, "", "", "stored-key", ""},
		{"gemini", "settings.json", `{"security":{"auth":{"selectedType":"oauth-personal"}}}`, "GEMINI_API_KEY", "", "subscription", ""},
		{"opencode", "../.local/share/opencode/auth.json", `{"openai":{"type":"oauth"}}`, "OPENAI_API_KEY", "", "subscription", ""},
	} {
		req := inProject(t, c.agent, map[string]string{"../own/" + c.file: c.content})
		const value = "https://gateway.example"
		req.Model, req.TaskEnv = "openai/any", map[string]string{c.given: value}
		req.Getenv = func(name string) string { return map[string]string{c.profile: value, c.given: value}[name] }
		if got := agent.Bill(*req); got.To.Code != "account."+c.want || strings.Join(got.SetAside, " ") != c.aside {
			t.Errorf("%+v: %+v", c, got)
		}
	}
}
