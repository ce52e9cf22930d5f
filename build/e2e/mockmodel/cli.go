package mockmodel

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"testing"
)

// CLI is a real agent program, pinned in build/agents and pointed at the mock.
type CLI struct {
	Path string
	Home string   // fresh, and set as HOME in Env
	Env  []string // the whole environment: add nothing of the machine's
}

// EnvMap is Env as a task's env field takes it.
func (c CLI) EnvMap() map[string]string {
	env := map[string]string{}
	for _, entry := range c.Env {
		name, value, _ := strings.Cut(entry, "=")
		env[name] = value
	}
	return env
}

// Subscribed signs Claude Code in as with a subscription, where it has usage windows.
func (c CLI) Subscribed() CLI {
	env := c.EnvMap()
	delete(env, "ANTHROPIC_API_KEY")
	c.Env = []string{"CLAUDE_CODE_OAUTH_TOKEN=dummy"}
	for name, value := range env {
		c.Env = append(c.Env, name+"="+value)
	}
	return c
}

const codexConfig = `model_provider = "mock"
check_for_update_on_startup = false
[analytics]
enabled = false
[feedback]
enabled = false
[features]
plugins = false
apps = false
[model_providers.mock]
name = "mock"
base_url = "%s/v1"
env_key = "CODEX_API_KEY"
wire_api = "responses"
`

// CLI sets up claude, codex, gemini or opencode with a home of its own and a dummy key.
func (s *Server) CLI(t testing.TB, name string) CLI {
	t.Helper()
	root := t.TempDir()
	c := CLI{Home: filepath.Join(root, "home")}
	put := func(path, content string) {
		path = filepath.Join(root, path)
		if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(path, []byte(content), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	put("home/.keep", "")
	put("tmp/.keep", "")
	path := "/usr/bin:/bin"
	switch name {
	case "claude":
		c.Path = installed(t, "main/node_modules/@anthropic-ai/claude-code-"+platform()+"/claude")
		c.Env = []string{
			"ANTHROPIC_API_KEY=dummy", "ANTHROPIC_BASE_URL=" + s.URL, "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC=1",
			"DISABLE_TELEMETRY=1", "DISABLE_AUTOUPDATER=1", "DISABLE_ERROR_REPORTING=1",
		}
	case "codex":
		c.Path = installed(t, "main/node_modules/@openai/codex-"+platform()+"/vendor/*/bin/codex")
		c.Env = []string{"CODEX_API_KEY=dummy"}
		put("home/.codex/config.toml", fmt.Sprintf(codexConfig, s.URL))
	case "gemini":
		c.Path = installed(t, "extra/node_modules/.bin/gemini")
		c.Env = []string{"GEMINI_API_KEY=dummy", "GOOGLE_GEMINI_BASE_URL=" + s.URL}
		path += ":" + onlyNode(t)
		put("home/.gemini/settings.json", encode(object{
			"security": object{"auth": object{"selectedType": "gemini-api-key"}}, "model": object{"name": "gemini-2.5-pro"},
			"privacy": object{"usageStatisticsEnabled": false}, "telemetry": object{"enabled": false}, "general": object{"enableAutoUpdate": false},
		}))
	case "opencode":
		c.Path = installed(t, "extra/node_modules/opencode-"+platform()+"/bin/opencode")
		c.Env = []string{"ANTHROPIC_API_KEY=dummy", "npm_config_offline=true", "npm_config_registry=" + s.URL}
		for _, feature := range []string{"AUTOUPDATE", "MODELS_FETCH", "DEFAULT_PLUGINS", "LSP_DOWNLOAD", "SHARE"} {
			c.Env = append(c.Env, "OPENCODE_DISABLE_"+feature+"=1")
		}
		put("home/.config/opencode/opencode.json", encode(object{
			"model": "anthropic/claude-sonnet-4-5", "provider": object{"anthropic": object{"options": object{"baseURL": s.URL + "/v1"}}},
		}))
	default:
		t.Fatalf("there is no pinned CLI named %q", name)
	}
	c.Env = append(c.Env, "HOME="+c.Home, "TMPDIR="+filepath.Join(root, "tmp"), "PATH="+path, "LANG=C.UTF-8", "SHELL=/bin/bash")
	return c
}

// Tool is the path of pnpm or yarn, which are pinned beside the agents.
func Tool(t testing.TB, name string) string {
	return installed(t, "tools/node_modules/"+map[string]string{"pnpm": "@pnpm/exe." + platform() + "/pnpm", "yarn": ".bin/yarn"}[name])
}

// platform is this system as npm's package names spell it.
func platform() string {
	return runtime.GOOS + "-" + strings.Replace(runtime.GOARCH, "amd64", "x64", 1)
}

// installed finds a file that build/agents/install has put in place.
func installed(t testing.TB, pattern string) string {
	t.Helper()
	cache := os.Getenv("XDG_CACHE_HOME")
	if cache == "" {
		cache = filepath.Join(os.Getenv("HOME"), ".cache")
	}
	found, _ := filepath.Glob(filepath.Join(cache, "errand-build", "agents", pattern))
	if len(found) == 0 {
		t.Fatalf("%s is not installed; run build/agents/install (with \"all\" for Gemini CLI and OpenCode)", pattern)
	}
	return found[0]
}

// onlyNode gives a folder that holds node alone: its real one may hold the user's own agents.
func onlyNode(t testing.TB) string {
	t.Helper()
	dir := t.TempDir()
	node, err := exec.LookPath("node")
	if err == nil {
		err = os.Symlink(node, filepath.Join(dir, "node"))
	}
	if err != nil {
		t.Fatal(err)
	}
	return dir
}
