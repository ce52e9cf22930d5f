package round

import (
	"cmp"
	"context"
	"os"
	"path/filepath"
	"strings"
	"time"

	"errand/core/agent"
	"errand/core/host"
	"errand/core/message"
	"errand/core/outcome"
	"errand/core/sandbox"
	"errand/core/task"
)

func (r *builder) agent() error {
	spec := outcome.AsAgent(r.job.Spec, r.p.Agent)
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
	traits := profile.Traits()
	if _, err := CheckVersion(traits, program, r.env); err != nil {
		return err
	}
	req := agent.Request{
		Profile: profile, Program: program, Policy: r.box.Policy, Session: r.session(), Dir: r.dir, Title: spec.Title, TaskID: r.job.TaskID, Superuser: os.Geteuid() == 0,
		Home: r.box.HomeOf(traits.Files), View: r.view, TaskEnv: spec.Env, Getenv: func(name string) string { return host.Getenv(r.env, name) },
	}
	if r.job.ScheduledFor != 0 {
		req.ScheduledFor = r.job.ScheduledFor.Std().In(r.job.Zone).Format(time.RFC3339)
	}
	left := r.p.Left(r.job.Spec, r.job.Given)
	req.MaxUSD = left.USD
	watch := watchConfig{
		Agent: true, Adapter: traits.Name, Session: req.Session, SessionFile: r.sessionFile(), Folder: r.spec.Dir,
		Repeats: spec.StallThreshold, Left: left, Zone: cmp.Or(req.Getenv("TZ"), host.Zone().String()),
	}
	if traits.Journal != "" {
		watch.Journal = newJournal(req.Home, traits.Journal, req.Session)
	}
	watch.Access = r.box.Policy
	if profile.Adapter != agent.Plain {
		if err := r.fitSandbox(&req, &watch); err != nil {
			return err
		}
	}
	req.Policy, req.Outer, req.Inner = r.box.Policy, r.box.Outer, r.box.Inner
	r.bill(&req, &watch)
	if req.Attended = r.p.Kind == outcome.KindAttach; req.Attended {
		req.Rules, req.MaxUSD = paragraphs(render("attended", nil), guidance(&req)), 0
		watch = watchConfig{Traces: watch.Traces, Notes: watch.Notes, Adapter: watch.Adapter, Session: watch.Session, Access: watch.Access}
	} else {
		r.writePrompt(&req)
		watch.Mailbox = newMailbox(r.dir, r.job.Replies)
	}
	call := agent.Invoke(req)
	if call.Refusal != nil {
		return call.Refusal
	}
	if req.Attended && call.Record.Pattern != "" {
		watch.Record = newJournal(call.Record.Folder, call.Record.Pattern, req.Session)
	}
	for path, content := range call.Files {
		if err := cmp.Or(os.MkdirAll(filepath.Dir(path), 0o700), os.WriteFile(path, []byte(content), 0o700)); err != nil {
			return message.Error("agent.settings-not-written", err)
		}
	}
	for name, value := range call.Env {
		r.setEnv(name, value)
	}
	r.spec.Interrupt = traits.Interrupt
	watch.Notes = append(watch.Notes, call.Notes...)
	r.spec.Stdin, r.spec.Talks = call.Stdin, call.Listens
	r.spec.Silence, r.spec.Watch = spec.StallAfter.Std(), encode(watch)
	if len(r.view) > 0 { // the supervisor, which would look for a script's interpreter beside it, sees only the view's start
		r.setEnv("PATH", req.Getenv("PATH")+string(filepath.ListSeparator)+filepath.Dir(program))
	}
	return r.start(nil, append([]string{program}, call.Args...))
}

// fitSandbox makes the round's sandbox what the CLI's traits call for.
func (r *builder) fitSandbox(req *agent.Request, watch *watchConfig) error {
	ctx, confined, own := context.Background(), req.Level != task.Full, task.Value(req.Traits().Sandbox)
	if err := req.Adapter.Fit(*req, r.box); err != nil {
		return err
	}
	if confined {
		r.findLack(ctx, req, watch)
	}
	if confined && req.RunsCommands() {
		if err := r.box.AddCaches(ctx); err != nil {
			return err
		}
	}
	var err error
	if req.Beside, err = r.box.Beside(ctx, r.dir); err != nil {
		return err
	}
	if confined && own.Borrowed && req.RunsCommands() {
		if req.Shell, err = r.box.Shell(ctx); err != nil {
			return err
		}
	}
	watch.Access = r.box.Policy
	if confined && own.Flat {
		r.box.Flatten(ctx)
	}
	if req.RunsCommands() {
		r.box.Occupy(strings.Fields(own.Devices))
	}
	r.box.Expect(strings.Fields(own.Litter))
	if own.IgnoreLitter && req.Level == task.Workspace {
		if err := r.box.IgnoreLitter(ctx); err != nil {
			return err
		}
	}
	r.box.ExpectInGit(strings.Fields(own.GitLitter))
	r.env, r.view, watch.Traces = r.box.OuterEnv(), r.box.View, r.box.Traces
	return nil
}

// findLack notes what keeps the CLI from confining commands on this machine.
func (r *builder) findLack(ctx context.Context, req *agent.Request, watch *watchConfig) {
	traits := req.Traits()
	lack := sandbox.Lacks(ctx, r.safeEnv(), traits.Sandbox.Needs, traits.Sandbox.Nests)
	if traits.Sandbox.Borrowed {
		lack = sandbox.Available(ctx, r.safeEnv())
	}
	switch {
	case lack == nil:
	case !traits.Sandbox.Bundled:
		req.NoSandbox, watch.Lack = true, lack.Fix
		watch.Notes = task.Notes{message.New("agent.sandbox-lacks", traits.Title, lack.Cause, lack.Fix)}
	case lack.Broken:
		watch.Lack = lack.Fix
		watch.Notes = task.Notes{message.New("agent.sandbox-broken", traits.Title, lack.Cause, lack.Fix)}
	}
}

// sessionFile is where the watcher notes the session as soon as it is known: a round that
// dies with the machine leaves no result to say so.
func (r *builder) sessionFile() string { return filepath.Join(filepath.Dir(r.dir), "session") }

func (r *builder) session() string {
	if r.p.Session != "" {
		return r.p.Session
	}
	if noted, _ := os.ReadFile(r.sessionFile()); r.p.Cut && agent.IsSessionID(string(noted)) {
		return string(noted)
	}
	_ = os.Remove(r.sessionFile()) // an earlier session's, if there is one
	return ""
}
