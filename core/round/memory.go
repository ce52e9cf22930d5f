package round

import (
	"strings"
	"time"

	"errand/core/outcome"
)

// memory words what a recurring task knows of its earlier runs, beside their last report.
func (r *builder) memory() string {
	type run struct {
		outcome.PastRun
		Began string
	}
	type reply struct{ Date, Text string }
	var m struct {
		Runs    []run
		Replies []reply
	}
	for _, past := range r.job.Given.Past {
		m.Runs = append(m.Runs, run{past, past.At.Std().In(r.job.Zone).Format(time.RFC3339)})
	}
	for _, past := range r.job.Given.PastReplies {
		m.Replies = append(m.Replies, reply{past.At.Std().In(r.job.Zone).Format(time.DateOnly), strings.ReplaceAll(past.Text, "\n", "\n  ")})
	}
	return render("memory", m)
}
