package agent

import (
	"strings"

	"github.com/charmbracelet/x/ansi"

	"errand/core/sandbox"
	"errand/core/task"
)

// Plain stands in for the adapter of a program that has none.
var Plain Adapter = noAdapter{}

type noAdapter struct{}

func (noAdapter) Traits() Traits                      { return Traits{} }
func (noAdapter) Fit(Request, *sandbox.Sandbox) error { return nil }
func (noAdapter) Dialect() Dialect                    { return &plain{} }

func (noAdapter) Invoke(r Request, call *Invocation) {
	call.Args = r.fill(r.Args)
	if r.Level != task.Full {
		call.Note("agent.no-adapter", r.Traits().Title)
	}
	if r.Model != "" || r.Effort != "" {
		call.Note("agent.no-model")
	}
}

// plain reads a CLI whose whole standard output is its message.
type plain struct{ text []byte }

func (p *plain) Stdout(r *Reader, line []byte) {
	text := ansi.Strip(Clip(string(line), MaxMessageBytes))
	if p.text = append(append(p.text, text...), '\n'); len(p.text) > 2*MaxMessageBytes {
		p.text = []byte(Clip(string(p.text), MaxMessageBytes))
	}
	if strings.TrimSpace(text) != "" {
		r.Answered()
		r.emit(task.Event{Kind: "message", Text: Clip(text, MaxResultBytes)})
	}
}

func (*plain) Stderr(*Reader, string) {}

func (p *plain) End(r *Reader) { r.Final = Clip(strings.TrimSpace(string(p.text)), MaxMessageBytes) }
