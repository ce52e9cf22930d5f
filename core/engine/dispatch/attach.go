package dispatch

import (
	"errand/core/engine/change"
	"errand/core/engine/work"
	"errand/core/outcome"
	"errand/core/task"
)

// HandOver moves a live run one step towards a round in the user's terminal. It is called again
// after each change, until that round is under way.
func HandOver(c *change.Change, id int64) error {
	run, t, err := c.RunAndTask(id)
	if err != nil || run.Stop != "" {
		return err
	}
	if run.Round == 0 { // only a checkout that another run is using is worth waiting for
		if c.Runs.Under(c.Conditions(c.Now, c.Zone)).FolderTaken(c.Runs.Get(id)) {
			return nil
		}
		return start(c, id)
	}
	w, err := work.Resume(c.Tx.Reader, run)
	if err != nil {
		return err
	}
	switch kind := w.Progress.Kind; {
	case kind == outcome.KindGate || kind == outcome.KindSetup: // there is nothing to take over before these have ended
	case run.State == task.Pending:
		w.Progress.HandOver()
		return nextRound(c, t, w)
	case kind != outcome.KindAttach:
		c.Then.MakeWay = append(c.Then.MakeWay, run)
	}
	return nil
}
