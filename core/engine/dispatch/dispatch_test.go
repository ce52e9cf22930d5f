package dispatch_test

import (
	"testing"

	"errand/core/engine/dispatch"
	"errand/core/engine/plantest"
	"errand/core/task"
)

func TestTheMostUrgentRunsFillTheSlots(t *testing.T) {
	plantest.In(t, func(p plantest.Plan) {
		low, mid, high := p.Add("low", task.Patch{"priority": 1}), p.Add("mid", task.Patch{}), p.Add("high", task.Patch{"priority": 9})
		p.Must(dispatch.StartReady(p.Change, func() bool { return false }))
		p.Last(high, task.Pending, task.ReasonSlot)

		p.Must(dispatch.StartReady(p.Change, func() bool { return true }))
		p.Last(low, task.Pending, task.ReasonSlot)
		p.Last(mid, task.Running, "")
		if first := p.Last(high, task.Running, ""); len(p.Then.Launch) != 2 || p.Then.Launch[0].Run.ID != first.ID || first.Round != 1 {
			t.Errorf("%+v, and then %+v", first, p.Then.Launch)
		}
	})
}

func TestAnAdoptedRunKeepsTheDefinitionThatItBeganWith(t *testing.T) {
	plantest.In(t, func(p plantest.Plan) {
		job := p.Add("job", task.Patch{"priority": 7})
		p.Must(dispatch.StartReady(p.Change, func() bool { return true }))
		job.Priority = 2
		w, err := dispatch.Adopt(p.Change, job.LastRunID)
		p.Must(err)
		if w.Snapshot.Spec.Priority != 7 || w.Run.Round != 1 || len(p.Then.Launch) != 1 {
			t.Errorf("%+v, and then %+v", w.Snapshot.Spec, p.Then.Launch)
		}
	})
}
