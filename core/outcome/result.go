package outcome

import (
	"bytes"
	"encoding/json"
	"time"

	"errand/core/agent"
	"errand/core/message"
	"errand/core/task"
)

// Result is how a round's process ended.
type Result struct {
	// Cause is empty if it exited by itself. Otherwise it is one of the constants, or the
	// reason for which the run was stopped.
	Cause    string
	Error    message.Phrase // why it could not start
	ExitCode *int
	Signal   string
	Elapsed  time.Duration
	Tail     string          // the end of its output
	Watch    json.RawMessage // a Watched or a WatchedLine; empty if it never started, or was cut off
}

// Why a supervisor ends a round.
const (
	CauseSpawn       = "spawn"
	CauseTimeout     = "timeout"
	CauseSilence     = "silence"
	CauseInterrupted = "interrupted"
)

// Why the watcher of an agent's output ends a round.
const (
	CauseFinished = "finished" // the agent gave its result and did not exit
	CauseLoop     = "loop"
	CauseFault    = "fault" // the CLI keeps retrying; Errand waits better, and without a slot
	CauseBudget   = "budget"
)

// Watched is what an agent's output showed.
type Watched struct {
	agent.Outcome
	// Changes is a digest of the files that a blocked agent wrote in this round, if it wrote any.
	Changes    string         `json:"changes,omitempty"`
	Notes      task.Notes     `json:"notes,omitempty"`
	Lack       string         `json:"lack,omitempty"` // what would give the agent a sandbox
	LackPhrase message.Phrase `json:"lackPhrase,omitzero"`
}

// WatchedLine is what the output of a gate, a setup or a check showed. Its denials count only
// if the line failed.
type WatchedLine struct {
	GateOutput
	Notes   task.Notes    `json:"notes,omitempty"`
	Denials []task.Denial `json:"denials,omitempty"`
}

// GateOutput is what an only-if or each line prints on standard output.
type GateOutput struct {
	Text    []byte `json:"text,omitempty"`
	TooLong bool   `json:"tooLong,omitempty"`
}

// MaxGateBytes is the most of only-if's output that is handed on.
const MaxGateBytes = 1 << 20

// Add takes one more line, while all of them fit into limit.
func (g *GateOutput) Add(line []byte, limit int) {
	if !g.TooLong {
		g.Text = append(append(g.Text, bytes.TrimSuffix(line, []byte("\n"))...), '\n')
		if len(g.Text) > limit {
			*g = GateOutput{TooLong: true}
		}
	}
}

// AsAgent is spec as another agent runs it. Program, model and effort belong to the first.
func AsAgent(spec task.Spec, name string) task.Spec {
	if name != "" && name != spec.Agent {
		spec.Agent, spec.CLI, spec.Model, spec.Effort = name, nil, "", ""
	}
	return spec
}

// ExitedWell is true if the process ended by itself, with the code 0.
func (r Result) ExitedWell() bool {
	return r.Cause == "" && r.ExitCode != nil && *r.ExitCode == 0
}

// HowItEnded completes a sentence whose subject is the round's process.
func (r Result) HowItEnded() message.Phrase {
	switch {
	case r.Cause == CauseSpawn:
		return message.New("outcome.ended-unstarted", withoutStop(r.Error))
	case r.Cause == CauseTimeout:
		return message.New("outcome.ended-timeout")
	case r.Signal != "":
		return message.New("outcome.ended-signal", r.Signal)
	case r.ExitCode == nil:
		return message.New("outcome.ended-no-code")
	default:
		return message.New("outcome.ended-code", *r.ExitCode)
	}
}
