package agent

import (
	"strings"
	"testing"

	"errand/core/sandbox"
)

func TestAHugeResultIsCut(t *testing.T) {
	r := NewReader(Plain, sandbox.Policy{})
	huge := strings.Repeat("é", 1<<20)
	r.Called("1", NewCall("Bash", Object{"command": huge}))
	r.Returned("1", huge, false)
	if size := len(Encode(r.events)); len(r.events) != 2 || size > 3*MaxResultBytes {
		t.Errorf("%d events take %d bytes", len(r.events), size)
	}
}
