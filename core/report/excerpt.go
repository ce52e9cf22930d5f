package report

import (
	"strings"

	"errand/core/ops"
)

// Excerpt is what a run itself has to say, for a message: an agent's report, and the end of
// the output where the report page shows that.
func Excerpt(d *ops.RunDetail) (words, output string) {
	if showsOutput(d) {
		output = LastLines(d.Output, outputLines)
	}
	return strings.TrimSpace(d.Words), output
}
