package round

import (
	"slices"
	"strings"

	"errand/core/agent"
	"errand/core/host"
	"errand/core/message"
	"errand/core/sandbox"
)

// bill has the round paid for by the right account, and says which that is.
func (r *builder) bill(req *agent.Request, watch *watchConfig) {
	billing := agent.Bill(*req)
	for _, name := range billing.SetAside {
		if !slices.Contains(req.Withheld, name) { // a command may need it all the same
			r.setEnv(agent.AsidePrefix+name, req.Getenv(name))
			req.Aside = append(req.Aside, name)
		}
		r.env = slices.DeleteFunc(r.env, func(entry string) bool { return strings.HasPrefix(entry, name+"=") })
	}
	for name, value := range billing.Env {
		r.setEnv(name, value)
	}
	if !billing.To.IsZero() {
		watch.Notes = append(watch.Notes, message.New("account.billed", req.Traits().Title, billing.To))
	}
}

// BilledTo says who would pay for a task that gives these variables, or nothing if that is unknown.
func BilledTo(profile agent.Profile, env []string, taskEnv map[string]string) message.Phrase {
	for name, value := range taskEnv {
		env = host.Setenv(env, name+"="+value)
	}
	req := agent.Request{Profile: profile, TaskEnv: taskEnv, Getenv: func(name string) string { return host.Getenv(env, name) }}
	req.UserHome, req.Home = sandbox.Homes(profile.Traits().Files, env)
	return agent.Bill(req).To
}
