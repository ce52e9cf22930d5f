package due_test

import (
	"testing"
	"time"

	"errand/core/engine/due"
	"errand/core/engine/plantest"
	"errand/core/task"
)

func TestEachTimeGetsOneRunAndNoneOverlaps(t *testing.T) {
	plantest.In(t, func(p plantest.Plan) {
		job := p.Add("job", task.Patch{"every": "1h"})
		p.Now = p.Now.Add(time.Hour)
		p.Must(due.Fire(p.Change))
		p.Must(due.Fire(p.Change))
		if run := p.Last(job, task.Pending, task.ReasonSlot); run.ID != 1 || run.ScheduledFor != p.Now {
			t.Errorf("%+v", run)
		}
		p.Now = job.NextRunAt
		p.Must(due.Fire(p.Change))
		p.Last(job, task.Skipped, task.ReasonOverlap)
	})
}

func TestMissedTimesAreOneRecord(t *testing.T) {
	plantest.In(t, func(p plantest.Plan) {
		job := p.Add("job", task.Patch{"cron": "0 * * * *", "missed": "skip"})
		p.Now = p.Now.Add(210 * time.Minute)
		p.Must(due.Fire(p.Change))
		if run := p.Last(job, task.Skipped, task.ReasonMissed); run.Missed != 3 || job.NextRunAt != p.Now.Add(30*time.Minute) {
			t.Errorf("%d missed, and the next at %v", run.Missed, job.NextRunAt.Std())
		}
	})
}

func TestADeadlineThatWasSleptThroughStillStops(t *testing.T) {
	plantest.In(t, func(p plantest.Plan) {
		job := p.Add("job", task.Patch{"cron": "0 9 * * *", "deadline": "0 10 * * *"})
		p.Now = job.NextRunAt
		p.Must(due.Fire(p.Change))
		p.Must(due.EnforceDeadlines(p.Change))
		p.Last(job, task.Pending, task.ReasonSlot)
		p.Now = p.Now.Add(5 * time.Hour)
		p.Must(due.EnforceDeadlines(p.Change))
		p.Last(job, task.Stopped, task.ReasonDeadline)
	})
}
