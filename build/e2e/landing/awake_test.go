//go:build linux

package landing

import (
	"testing"

	"errand/build/e2e/assert"
	"errand/build/e2e/rig"
	"errand/core/task"
)

func TestTheMergeQueueKeepsTheMachineAwake(t *testing.T) {
	var laptop rig.Laptop
	u := newUser(t, func(u *user) { laptop = u.OnLaptop() })
	laptop.Power(true, 50)
	awaitHold := func(held bool) {
		rig.Until(t, "logind's lock to follow", func() bool { return laptop.Locks() != "" == held })
	}
	u.command("job", "touch new", task.Patch{"check": "while [ -e moved -a ! -e '" + u.User + "/go' ]; do sleep 0.05; done"})
	u.done("job")
	u.sh("touch moved; git add moved; git commit -qm Move")
	awaitHold(false)
	merge := u.Command("merge", "job")
	if err := merge.Start(); err != nil {
		t.Fatal(err)
	}
	awaitHold(true)
	u.Write("go", "")
	assert.Equal(u.T, "merging", merge.Wait(), nil)
	awaitHold(false)
}
