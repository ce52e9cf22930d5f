package agent

import (
	"slices"
	"testing"
	"time"

	"errand/core/sandbox"
)

func TestTemplateIsSplitBeforeItIsFilled(t *testing.T) {
	r := Request{Profile: Profile{Adapter: Plain}, Policy: sandbox.Policy{Folder: "/shop"}, Prompt: "-it's {{title}} $HOME", Title: "A b"}
	if call := Invoke(r); len(call.Args) != 0 || call.Stdin != r.Prompt {
		t.Errorf("%+v", call)
	}
	r.Args, _ = SplitTemplate("--in={{workdir}} {{title}} -m {{prompt}}")
	if call := Invoke(r); !slices.Equal(call.Args, []string{"--in=/shop", "A b", "-m", r.Prompt}) || call.Stdin != "" {
		t.Errorf("%+v", call)
	}
}

func TestPlainOutputIsNeverAFault(t *testing.T) {
	r := NewReader(Plain, sandbox.Policy{})
	r.Line(true, []byte("You've hit your usage limit"), time.Now())
	r.Line(false, []byte("\x1b[31mNot logged in\x1b[0m"), time.Now())
	if out := r.End(); out.Fault != nil || out.Final != "Not logged in" {
		t.Errorf("%+v", out)
	}
}
