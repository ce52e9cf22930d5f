package tray

import (
	"testing"
	"time"

	"errand/core/ops"
)

func TestAClickOnMacOSLeadsToItsOwnRun(t *testing.T) {
	var sent sentLog
	sent.add(time.Unix(0, 100), ops.Place{Run: 1})
	sent.add(time.Unix(0, 200), ops.Place{Run: 2})
	for id, want := range map[string]ops.Place{"beeep-100": {Run: 1}, "beeep-199": {Run: 1}, "beeep-250": {Run: 2}, "beeep-99": {View: "today"}, "": {View: "today"}} {
		if got := sent.place(id); got != want {
			t.Errorf("%q leads to %+v", id, got)
		}
	}
}
