package engine

import (
	"cmp"
	"fmt"
	"strings"
	"time"

	"errand/core/store"
	"errand/core/supervisor"
	"errand/core/task"
)

// One notice stands for all of an agent's sign-in failures within this time.
const authQuiet = 6 * time.Hour

// end is the one way that a run ends for good. Whatever follows from that is stored with it.
func (c *Change) end(t *store.Task, run *store.Run, state task.State, reason task.Reason, message string) error {
	run.State, run.Reason = state, reason
	run.ShownReason = run.Verdict()
	run.EndedAt, run.WaitUntil = cmp.Or(run.EndedAt, c.Now), 0
	run.Message = strings.TrimSpace(run.Caveat().String() + " " + message)
	spec := c.Resolve(t.Spec)
	isResult := state != task.Skipped && reason != task.ReasonUser
	isNews := isResult && c.isNews(t, &run.Run, spec.Notify)
	// A routine success of a frequent command would bury the results that matter.
	run.Unread = isResult && (isNews || !t.Recurs() || !run.Clean() || run.IsAgent && reason != task.ReasonNothing) ||
		state == task.Skipped && !t.Scheduled() || t.At != "" && reason != task.ReasonUser
	c.saveRun(t, run)

	if isNews && !c.toldOfAuth(run) {
		t.NotifiedAt = c.Now
		c.Notify(task.Notice{Kind: "ended", Task: t.Name, Title: run.Title, Run: run.ID, State: state, Reason: run.Verdict(), Message: run.Gist().String()})
	}
	if spec.Webhook != "" && state != task.Skipped {
		c.post(run.ID, spec.Webhook, webhookBody(&run.Run))
	}
	c.record(t, run)
	spent := t.At != "" && t.NextRunAt == 0
	if (spent || !t.Scheduled() && len(t.After) == 0 && state == task.Done && !run.Denied() && task.Value(spec.AutoArchive)) && len(c.runs.Of(t.Key)) == 0 {
		t.ArchivedAt = cmp.Or(t.ArchivedAt, c.Now)
	}
	c.saveTask(t)
	if c.Tx.Prune(t, c.Settings().KeepRuns, run) {
		c.afterCommit(c.upkeep.Sweep)
	}
	if run.Round > 0 {
		c.afterCommit(func() {
			for round := range run.Round {
				supervisor.Forget(c.Home.Round(run.ID, round+1))
			}
			c.workers.Go(func() { c.writeReport(run.ID) })
		})
	}
	if passedOver(&run.Run) {
		return nil
	}
	return c.wakeFollowers(t, &run.Run)
}

// passedOver is true for a due time that says nothing about how the task is doing.
func passedOver(run *task.Run) bool {
	return run.State == task.Skipped && run.Reason != task.ReasonGate && run.Reason != task.ReasonAfter
}

func outcome(run *task.Run) string {
	if run.State == task.Done && !run.Clean() {
		return string(run.Verdict())
	}
	return string(run.State)
}

// isNews applies a task's notify rule to a result.
func (c *Change) isNews(t *store.Task, run *task.Run, rule string) bool {
	switch {
	case rule == "never", run.Verdict() == task.ReasonNothing && t.Recurs():
		return false
	case rule == "failure":
		return !run.Clean()
	case rule == "change":
		return outcome(run) != t.Outcome || !run.Clean() && c.Now.Sub(t.NotifiedAt) >= 24*time.Hour
	}
	return true
}

// toldOfAuth is true if the user knows already that this run's agent is signed out.
func (c *Change) toldOfAuth(run *store.Run) bool {
	if run.Reason != task.ReasonAuth {
		return false
	}
	agent := c.agents[run.Agent]
	if agent.ToldOfAuth != 0 && c.Now.Sub(agent.ToldOfAuth).Abs() < authQuiet {
		return true
	}
	agent.ToldOfAuth = c.Now
	c.saveAgent(run.Agent, agent)
	return false
}

// record updates the task's track record, and pauses an agent task that keeps failing.
func (c *Change) record(t *store.Task, run *store.Run) {
	if run.State == task.Skipped {
		return
	}
	if t.Success = 0; run.Succeeded() {
		t.Success, t.Attention = run.ID, 0
	}
	if run.Reason != task.ReasonUser {
		t.Outcome = outcome(&run.Run)
	}
	if run.State == task.Done {
		t.Failures = 0
	}
	if run.State != task.Failed {
		return
	}
	t.Attention = run.ID
	t.Failures++
	if limit := c.Settings().PauseAfterFailures; limit > 0 && t.Failures >= limit && t.IsAgent() && t.Recurs() && !t.Paused {
		t.Paused = true
		message := fmt.Sprintf("It failed %d runs in a row, so it paused itself; fix the cause, then resume it.", t.Failures)
		c.Tx.AppendMessage(run.ID, message)
		c.Notify(task.Notice{Kind: "paused", Task: t.Name, Title: run.Title, Run: run.ID, Message: message})
	}
}

// webhookBody starts with the fields that autoqueue's receivers read.
func webhookBody(run *task.Run) any {
	body := struct {
		Key            string     `json:"key"`
		Status         task.State `json:"status"`
		Result         task.State `json:"result"`
		Error          *string    `json:"error"`
		Attempts       int        `json:"attempts"`
		BlockedResumes int        `json:"blockedResumes"`
		FinishedAt     task.Time  `json:"finishedAt"`
		Denied         bool       `json:"denied"`
		Run            *task.Run  `json:"run"`
	}{run.Task, run.State, run.State, nil, run.Attempts, run.Unblocks, run.EndedAt, run.Denied(), run}
	if run.State != task.Done {
		body.Error = &run.Message
	}
	return body
}
