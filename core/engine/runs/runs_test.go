package runs_test

import (
	"testing"

	"errand/core/engine/plantest"
	"errand/core/engine/runs"
	"errand/core/message"
	"errand/core/task"
)

func TestSuccessLetsOnlyTheNextTaskGo(t *testing.T) {
	plantest.In(t, func(p plantest.Plan) {
		build, test, ship := p.Add("build", task.Patch{}), p.Add("test", task.Patch{"after": []string{"build"}}), p.Add("ship", task.Patch{"after": []string{"test"}})
		p.Last(test, task.Pending, task.ReasonAfter)
		p.Must(runs.End(p.Change, build, p.Last(build, task.Pending, task.ReasonSlot), task.Done, "", message.Phrase{}))
		p.Last(test, task.Pending, task.ReasonSlot)
		p.Last(ship, task.Pending, task.ReasonAfter)
	})
}

func TestFailureSkipsTheWholeChain(t *testing.T) {
	plantest.In(t, func(p plantest.Plan) {
		build, test, ship := p.Add("build", task.Patch{}), p.Add("test", task.Patch{"after": []string{"build"}}), p.Add("ship", task.Patch{"after": []string{"test"}})
		p.Must(runs.End(p.Change, build, p.Last(build, task.Pending, task.ReasonSlot), task.Failed, task.ReasonSpawn, message.Plain("No.")))
		p.Last(test, task.Skipped, task.ReasonAfter)
		p.Last(ship, task.Skipped, task.ReasonAfter)
	})
}

func TestAWaitingRunStopsAtOnce(t *testing.T) {
	plantest.In(t, func(p plantest.Plan) {
		job := p.Add("job", task.Patch{})
		p.Must(runs.Stop(p.Change, job.LastRunID, task.ReasonUser))
		if run := p.Last(job, task.Stopped, task.ReasonUser); run.EndedAt != p.Now || len(p.Then.Stop) > 0 || len(p.Runs.Of(job.Key)) > 0 {
			t.Errorf("%+v, and then %+v", run, p.Then)
		}
	})
}
