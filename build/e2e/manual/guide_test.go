//go:build linux

package manual_test

import (
	"strings"
	"testing"

	mock "errand/build/e2e/mockmodel"
	"errand/build/e2e/rig"
)

func TestReadme(t *testing.T) {
	r := newReader(t, mock.Shell("sed -i 's/a - b/a + b/' cart.js"), mock.Done("The total subtracted."))
	r.Start()
	r.does("sed -i 's/a + b/a - b/' cart.js; git commit -qam Slip\n"+strings.Join(rig.Fenced(rig.Page(t, readmePage), "sh"), "")+"git show main",
		"done: verified", "Errand-Run:", "+exports.total = (prices) => prices.reduce((a, b) => a + b, 0);")
}

var guideScript = []mock.Turn{
	mock.Shell(`echo 'require("assert").equal(require("./cart").total([5, -5]), 0);' >refund.test.js`), mock.Done("Refunds are tested now."),
	mock.Shell(`echo 'require("assert").equal(require("./cart").total([]), 0);' >>refund.test.js`), mock.Done("So is an empty cart."),
}

func TestGuide(t *testing.T) {
	r := newReader(t, guideScript...)
	r.Start()
	r.does(strings.Join(rig.Fenced(rig.Page(t, guidePage), "sh"), ""), "Refunds are tested now.", "done: verified", "+++ b/refund.test.js", "Errand-Run:")
	r.hasTheGuidesChange()
}

func (r reader) hasTheGuidesChange() {
	r.T.Helper()
	r.does("cat refund.test.js; git rev-list --count main; git status --short --branch", "[5, -5]", "total([]), 0);\n2\n## main\n")
}
