package goal

import (
	"bytes"
	"encoding/json"

	"errand/core/host"
	"errand/core/task"
)

const maxGateBytes = 1 << 20

// gate prepares the only-if line. It has the user's rights, unless it runs code that an agent may have written.
func (r *round) gate() error {
	spec := r.job.Spec
	argv := host.ShellCommand(spec.OnlyIf)
	r.spec.Watch = encode(watchConfig{Gate: true})
	if !spec.IsAgent() || spec.Access == task.Full {
		return r.start(nil, argv)
	}
	if err := r.openSandbox(false); err != nil {
		return err
	}
	folders := r.box.Writable()
	if r.job.OwnCode {
		folders = r.box.Paths
	}
	if runs, scripts := r.box.OwnCode(spec.OnlyIf, folders); runs {
		return r.confine(watchConfig{Gate: true, Confined: "only-if line", Lacked: r.box.Lacked(paragraphs(append(scripts, spec.OnlyIf)...))}, argv)
	}
	if runs, _ := r.box.OwnCode(spec.OnlyIf, []string{r.box.Root}); !runs {
		r.view = nil // in which ssh and docker misbehave
	}
	if !r.job.OwnCode && r.box.Level == task.Workspace {
		r.env = r.box.OuterEnv()
	}
	return r.start(nil, argv)
}

// gateOutput keeps what only-if prints on standard output, to hand it to the task.
type gateOutput struct {
	Text    []byte `json:"text,omitempty"`
	TooLong bool   `json:"tooLong,omitempty"`
}

func (g *gateOutput) add(line []byte) {
	if !g.TooLong {
		g.Text = append(append(g.Text, bytes.TrimSuffix(line, []byte("\n"))...), '\n')
		if len(g.Text) > maxGateBytes {
			*g = gateOutput{TooLong: true}
		}
	}
}

func (t *turn) afterGate() Step {
	var out lineResult
	_ = json.Unmarshal(t.result.Watch, &out) // absent if the gate never started
	switch {
	case t.exitedWell() && out.TooLong:
		return t.end(task.Failed, task.ReasonGate, "The only-if line printed more than the 1 MiB that can be handed on; make it print less.")
	case t.exitedWell():
		t.p.Gate = string(out.Text)
		t.note("gate", "The only-if line exited with code 0, so the task runs.")
		return t.next(workKind(t.job))
	case len(out.Denials) > 0:
		t.run.Denials = out.Denials
		advice := "move its script out of the agent's reach"
		if allow := out.Denials[0].Allow; allow != "" {
			advice = "allow " + quote(allow) + ", or " + advice
		}
		return t.end(task.Failed, task.ReasonGate, "The only-if line runs code that the agent can change, so it is confined, and it was refused something%s; %s.",
			aside(out.Denials[0].Detail), advice)
	case t.result.Cause == "" && task.Value(t.result.ExitCode) == 1:
		return t.end(task.Skipped, task.ReasonGate, "The only-if line exited with code 1, so there was nothing to do.")
	default:
		return t.end(task.Failed, task.ReasonGate, "The only-if line %s%s; fix it so that it exits with 0 to run or 1 to skip.",
			t.howItEnded(), aside(lastLine(t.result.Tail)))
	}
}
