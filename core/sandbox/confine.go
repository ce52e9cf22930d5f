package sandbox

import (
	"context"
	"encoding/json"
	"runtime"
	"slices"
	"strings"

	"errand/core/host"
)

// Available is nil if Errand can confine a program here.
func Available(ctx context.Context, env []string) *Lack {
	_, lack := Confiner(ctx, env)
	if landlockWorks() {
		return nil
	}
	return lack
}

// Confine gives the start of a command line that runs a program under the policy, once inside the
// view. Without the network, it gets a proxy that passes the policy's hosts and names the others.
func (s *Sandbox) Confine(ctx context.Context) []string {
	_, lack := Confiner(ctx, s.OuterEnv())
	s.Landlock = lack != nil
	return s.confine(ctx, s.View, s.OuterEnv(), !s.Network)
}

// confine gives nothing where nothing can confine.
func (p Policy) confine(ctx context.Context, v View, env []string, proxied bool) []string {
	program, lack := Confiner(ctx, env)
	hosts := strings.Join(p.Hosts, ",")
	self := helper("")[0]
	if p.Mode(View(nil).Resolve(self)) == Hide {
		p.Readable = append(slices.Clip(p.Readable), View(nil).Resolve(self))
	}
	switch {
	case lack != nil && landlockWorks():
		policy, _ := json.Marshal(p) // only text and lists of it
		return helper("broker", string(policy))
	case lack != nil:
		return nil
	case runtime.GOOS == "darwin" && proxied:
		return helper("proxy", hosts, program, "-p", seatbeltProfile(p))
	case runtime.GOOS == "darwin":
		return []string{program, "-p", seatbeltProfile(p)}
	}
	start := slices.Concat([]string{program}, bubblewrapFlags(p, v), []string{"--"})
	switch {
	case proxied:
		return slices.Concat(helper("proxy", hosts), start, helper("listen"))
	case p.Network:
		return append(start, helper("scope")...)
	default:
		return start
	}
}

// Box gives the start of a command line that confines one of Errand's own helper programs
// while it handles what a run wrote: it may write to the given folders alone, and has no network
// and no secrets. The helper must be started with the environment that comes back. Errand's home is
// hidden but for those folders and the readable ones. Where nothing can confine, the start is empty.
func Box(ctx context.Context, env []string, home host.Home, writable, readable []string, agents []AgentFiles) (start, boxEnv []string) {
	var here View
	p := Policy{Open: here.Existing(writable...), Readable: here.Existing(readable...), Hidden: here.Existing(string(home))}
	p.UserHome = here.Resolve(homeIn(env))
	p.addSecrets(user{home: p.UserHome, env: env}, agents, nil, false)
	start = p.confine(ctx, nil, env, false)
	if len(start) > 0 && start[len(start)-1] == "--" {
		start = slices.Insert(start, 1, "--die-with-parent")
	}
	return start, p.withhold(env)
}
