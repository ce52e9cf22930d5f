//go:build linux

package landing

import (
	"strings"
	"testing"

	"errand/build/e2e/assert"
	"errand/build/e2e/rig"
	"errand/core/task"
)

func TestAChannelHearsOfAResultThatCouldNotLand(t *testing.T) {
	u := newUser(t)
	u.Set("channels.log.command", "cat >>told", "channels.log.digest", "08:00")
	u.sh("echo mine >new")
	u.command("job", "echo theirs >new", task.Patch{"land": "merge"})
	rig.Until(t, "the channel to be told", func() bool { return strings.Contains(u.Read("told"), "errand review") })
	assert.Has(u.T, u.Read("told"), "job: not landed", "new")
}
