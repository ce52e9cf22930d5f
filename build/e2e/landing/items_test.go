//go:build linux

package landing

import (
	"strings"
	"testing"

	"errand/build/e2e/assert"
	"errand/core/task"
)

func TestAnItemsConflictGoesBackToItsOwnRun(t *testing.T) {
	u := newUser(t)
	u.agent("fix", []string{`sed -i "/^[<=>]/d; s/^20$/run $$/" list`}, task.Patch{"each": "printf 'door\\nroof\\n'", "every": "1d"})
	u.OK("run", "fix", "--wait")
	u.merge("fix:landed fix:sent-back", "--all")
	back := u.Wait("fix")
	assert.Equal(u.T, "the send-back", back.State, task.Done)
	if waiting := u.review()["fix"]; waiting.Item != back.Item || back.Item == "" || !waiting.Revised {
		t.Fatalf("the run for %q left %+v", back.Item, waiting)
	}
	u.merge("fix:landed", "fix")
	assert.Equal(u.T, "lines of both items", strings.Count(u.sh("cat list"), "run "), 2)
	u.whole(0)
}
