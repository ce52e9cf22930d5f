package runner

import (
	"slices"

	"errand/core/ops"
	"errand/core/outcome"
	"errand/core/workcopy/checkpoint"
)

// recall adds to a recurring task's earlier runs what only the disk and the results can tell.
func (r *Runner) recall(past []outcome.PastRun) []outcome.PastRun {
	past = slices.Clone(past)
	for i := range past {
		run, checkpoints := &past[i], checkpoint.Store{Home: r.Home}
		if c, _ := r.Ledger.Copy(run.ID); c != nil { // it may have been pruned
			run.Commit, run.Fate = c.BaseCommit, "It changed nothing."
			if branch := c.ResultOnDisk(); branch != "" {
				fate, _ := r.Fate(run.ID) // without it, the branch is still named
				run.Fate = fateOf(branch, fate)
			}
		} else if held := checkpoints.Describe(run.ID); held != nil {
			if run.Commit = checkpoints.Commit(run.ID); held.Undone {
				run.Fate = "The user undid its changes."
			} else if held.Undoable {
				run.Fate = "It left its changes in the folder."
			}
		}
	}
	return past
}

// fateOf words a result's fate for the agent.
func fateOf(branch string, fate *ops.Fate) string {
	if fate == nil {
		return "Its work is on the git branch " + branch + "."
	}
	switch fate.Stage {
	case "landed", "merged":
		return "Its work was merged."
	case "reverted":
		return "Its work was merged, and the user then took it back."
	case "discarded", "dropped":
		return "Its work was discarded."
	}
	if fate.PullRequest != "" {
		return "Its work is not merged yet: it is in the pull request " + fate.PullRequest + "."
	}
	return "Its work is not merged yet: it waits for review on the git branch " + branch + "."
}
