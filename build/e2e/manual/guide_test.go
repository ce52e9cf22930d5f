//go:build linux

package manual_test

import (
	"strings"
	"testing"

	mock "errand/build/e2e/mockmodel"
)

func TestGuide(t *testing.T) {
	r := newReader(t,
		mock.Shell(`echo 'require("assert").equal(require("./cart").total([5, -5]), 0);' >refund.test.js`), mock.Done("Refunds are tested now."),
		mock.Shell(`echo 'require("assert").equal(require("./cart").total([]), 0);' >>refund.test.js`), mock.Done("So is an empty cart."))
	r.Start()
	r.does(strings.Join(fenced(read(t, guidePage), "sh"), ""), "Refunds are tested now.", "done: verified", "+++ b/refund.test.js", "Errand-Run:")
	r.does("cat refund.test.js; git rev-list --count main; git status --short --branch", "[5, -5]", "total([]), 0);\n2\n## main\n")
}
