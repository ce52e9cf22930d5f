package goal

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/pelletier/go-toml/v2"

	"errand/core/agent"
	"errand/core/host"
	"errand/core/sandbox"
	"errand/core/task"
)

func (r *round) agent() error {
	spec := asAgent(r.job.Spec, r.p.Agent)
	profile, err := validateAgent(spec, r.job.Settings)
	if err != nil {
		return err
	}
	if err := r.openSandbox(false); err != nil {
		return err
	}
	if profile.Adapter != agent.Plain {
		r.env = r.box.OuterEnv()
	}
	program, err := Locate(spec, r.job.Settings, r.spec.Dir, r.env)
	if err != nil {
		return err
	}
	req := agent.Request{
		Profile: profile, Policy: r.box.Policy, Session: r.session(), Dir: r.dir, Title: spec.Title, TaskID: r.job.TaskID, Superuser: os.Geteuid() == 0,
		Getenv: func(name string) string { return host.Getenv(r.env, name) },
	}
	if r.job.ScheduledFor != 0 {
		req.ScheduledFor = r.job.ScheduledFor.Std().In(r.job.Zone).Format(time.RFC3339)
	}
	left := r.p.left(r.job)
	req.MaxUSD = left.USD
	watch := watchConfig{
		Agent: true, Adapter: profile.Adapter, Session: req.Session, SessionFile: r.sessionFile(),
		Repeats: spec.StallThreshold, Left: left, Zone: cmp.Or(req.Getenv("TZ"), host.Zone().String()),
	}
	if err := r.suitCLI(&req, &watch); err != nil {
		return err
	}
	watch.Access = r.box.Policy
	if profile.Adapter == agent.Codex && req.Level != task.Full {
		r.box.Flatten(context.Background())
	}
	if profile.Adapter != agent.Plain {
		r.env, r.view = r.box.OuterEnv(), r.box.View
		if req.RunsCommands() {
			r.box.Occupy(profile.Traits().Devices)
		}
		r.box.Expect(profile.Traits().Litter)
		if profile.Adapter == agent.Codex && req.Level == task.Workspace {
			if err := r.box.IgnoreLitter(context.Background()); err != nil {
				return err
			}
		}
		r.box.ExpectInGit(profile.Traits().GitLitter)
		watch.Traces = r.box.Traces
	}
	req.Policy, req.Outer, req.Inner = r.box.Policy, r.box.Outer, r.box.Inner
	r.writePrompt(&req)
	call := agent.Invoke(req)
	for path, content := range call.Files {
		if err := cmp.Or(os.MkdirAll(r.dir, 0o700), os.WriteFile(path, []byte(content), 0o600)); err != nil {
			return fmt.Errorf("the agent's settings cannot be written: %w", err)
		}
	}
	for name, value := range call.Env {
		r.setEnv(name, value)
	}
	r.spec.Interrupt = profile.Adapter == agent.Claude // only then does it report the round's cost
	watch.Notes = append(watch.Notes, call.Notes...)
	r.spec.Stdin = call.Stdin
	r.spec.Silence, r.spec.Watch = spec.StallAfter.Std(), encode(watch)
	if len(r.view) > 0 { // the supervisor, which would look for a script's interpreter beside it, sees only the view's start
		r.setEnv("PATH", req.Getenv("PATH")+string(filepath.ListSeparator)+filepath.Dir(program))
	}
	return r.start(nil, append([]string{program}, call.Args...))
}

// suitCLI looks up what one CLI or another needs to know of this machine.
func (r *round) suitCLI(req *agent.Request, watch *watchConfig) error {
	confined := req.Level != task.Full
	switch req.Adapter {
	case agent.Plain:
		return nil
	case agent.Claude:
		if confined {
			r.box.AddClaudes()
			if lack := sandbox.ForClaude(context.Background(), r.safeEnv()); lack != nil {
				req.NoSandbox, watch.Lack = true, lack.Fix
				watch.Notes = []string{fmt.Sprintf("Claude Code may run only the commands named in allow, because %s; to let it run any in a sandbox, %s.", lack.Cause, lack.Fix)}
			}
		}
	case agent.Codex:
		home := cmp.Or(req.Getenv("CODEX_HOME"), filepath.Join(req.UserHome, ".codex"))
		readCodexSettings(home, req)
		watch.Journal = newJournal(home, req.Session)
		if _, lack := sandbox.Confiner(context.Background(), r.safeEnv()); confined && lack != nil && lack.Broken { // it brings its own bubblewrap
			watch.Lack = lack.Fix
			watch.Notes = []string{fmt.Sprintf("Codex may be unable to run commands, because %s; to mend that, %s.", lack.Cause, lack.Fix)}
		}
	case agent.Gemini:
		req.Policies = strings.Join(r.view.Existing(filepath.Join(cmp.Or(req.Getenv("GEMINI_CLI_HOME"), req.UserHome), ".gemini", "policies")), "")
	case agent.OpenCode:
		if err := refusePlugins(req.Policy, r.view); err != nil {
			return err
		}
	}
	switch {
	case confined && req.RunsCommands():
		return r.box.AddCaches(context.Background())
	case confined && !req.NoSandbox:
		watch.Notes = []string{req.Traits().Title + " has no sandbox for commands, so it may run only those named in allow (command:PREFIX)."}
	}
	return nil
}

// readCodexSettings finds the MCP servers that the user's Codex starts as programs, and the variables that
// it keeps from commands. A file that cannot be read is for Codex to complain about.
func readCodexSettings(home string, req *agent.Request) {
	var config struct {
		Servers   map[string]struct{ Command string } `toml:"mcp_servers"`
		Variables struct {
			Exclude []string
			Filters map[string]string
		} `toml:"shell_environment_policy"`
	}
	data, _ := os.ReadFile(filepath.Join(home, "config.toml"))
	_ = toml.Unmarshal(data, &config)
	req.Excluded, req.Filtered = config.Variables.Exclude, config.Variables.Filters != nil
	for _, name := range slices.Sorted(maps.Keys(config.Servers)) {
		if config.Servers[name].Command != "" && !strings.Contains(name, ".") {
			req.MCPServers = append(req.MCPServers, name)
		}
	}
}

// sessionFile is where the watcher notes the session as soon as it is known: a round that
// dies with the machine leaves no result to say so.
func (r *round) sessionFile() string { return filepath.Join(filepath.Dir(r.dir), "session") }

func (r *round) session() string {
	if r.p.Session != "" {
		return r.p.Session
	}
	if noted, _ := os.ReadFile(r.sessionFile()); r.p.Cut && agent.IsSessionID(string(noted)) {
		return string(noted)
	}
	_ = os.Remove(r.sessionFile()) // an earlier session's, if there is one
	return ""
}
