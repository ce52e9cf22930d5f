// Package signin holds an agent's runs back once one has found it signed out, and lets them go
// again. It never asks the CLI: ending one while it renews its token can sign the user out.
package signin

import (
	"cmp"
	"maps"
	"slices"

	"errand/core/engine/change"
	"errand/core/engine/tasks"
	"errand/core/engine/work"
	"errand/core/message"
	"errand/core/ops"
	"errand/core/outcome"
	"errand/core/queue"
	"errand/core/task"
)

// maxRemembered bounds the lists of runs that are kept with an agent.
const maxRemembered = 100

func accountOf(m *change.Memory, spec task.Spec, agent string) string {
	profile, err := m.Settings.Profile(outcome.AsAgent(spec, agent))
	if err != nil {
		return "" // starting its round says why
	}
	return profile.Account(spec.Env)
}

// Refused books a run that is about to fail as auth, and gives what its message is to add.
func Refused(c *change.Change, w *work.Work, why message.Phrase) message.Phrase {
	run := w.Run
	agent, account := c.Agents[run.Agent], accountOf(c.Memory, w.Snapshot.Spec, run.Agent)
	out, known := agent.SignOuts[account]
	if !known {
		out.First = run.ID
	}
	if out.Why = why; run.Trigger != task.ByReply { // the queue would have the task done anew, without the reply
		out.Failed = remember(out.Failed, run.ID)
	}
	if agent.SignOuts == nil {
		agent.SignOuts = map[string]queue.SignOut{}
	}
	agent.SignOuts[account] = out
	c.SaveAgent(run.Agent, agent)
	return message.New("account.others-wait", run.Agent)
}

func remember(ids []int64, id int64) []int64 {
	return append(ids[max(len(ids)+1-maxRemembered, 0):], id)
}

// Worked lets go of the runs that sign in as this one, which has just finished a round.
func Worked(c *change.Change, w *work.Work, name string) error {
	if len(c.Agents[name].SignOuts) == 0 {
		return nil
	}
	works := accountOf(c.Memory, w.Snapshot.Spec, name)
	for _, account := range slices.Sorted(maps.Keys(c.Agents[name].SignOuts)) {
		if account != works && !replaced(c, name, account, works) {
			continue
		}
		if _, err := release(c, name, account, false); err != nil {
			return err
		}
	}
	return nil
}

// replaced is true if the user has mended a refused key by giving another: a task that it failed
// now signs in as works, and nothing waits for the old one.
func replaced(c *change.Change, name, account, works string) bool {
	for live := range c.Runs.All() {
		if c.Accounts[live.ID] == account {
			return false
		}
	}
	out := c.Agents[name].SignOuts[account]
	return slices.ContainsFunc(append([]int64{out.First}, out.Failed...), func(id int64) bool {
		_, t, err := c.RunAndTask(id)
		return err == nil && accountOf(c.Memory, c.Resolve(t.Spec), name) == works
	})
}

// Resume is for a user who says that they have signed in, to one agent or to all.
func Resume(c *change.Change, r ops.AgentRef) (ops.Resumed, error) {
	resumed := ops.Resumed{Agents: []string{}, Requeued: []string{}}
	if _, seen := c.Agents[r.Agent]; r.Agent != "" && !seen {
		if _, err := c.Settings.Profile(task.Spec{Agent: r.Agent}); err != nil {
			return resumed, err
		}
	}
	for _, name := range slices.Sorted(maps.Keys(c.Agents)) {
		accounts := slices.Sorted(maps.Keys(c.Agents[name].SignOuts))
		if len(accounts) == 0 || name != cmp.Or(r.Agent, name) {
			continue
		}
		resumed.Agents = append(resumed.Agents, name)
		for _, account := range accounts {
			requeued, err := release(c, name, account, true)
			if err != nil {
				return resumed, err
			}
			resumed.Requeued = append(resumed.Requeued, requeued...)
		}
	}
	return resumed, nil
}

// release ends a wait, and queues the tasks whose runs failed. Unless the user asks, it does so
// once: a task that alone is refused would otherwise stop the others again and again.
func release(c *change.Change, name, account string, byUser bool) (requeued []string, err error) {
	agent := c.Agents[name]
	out, held := agent.SignOuts[account]
	if !held {
		return nil, nil
	}
	delete(agent.SignOuts, account)
	for _, id := range out.Failed {
		failed, t, err := c.RunAndTask(id)
		if task.HasCode(err, task.NotFound) { // deleted since
			continue
		} else if err != nil {
			return nil, err
		}
		if !byUser && slices.Contains(agent.Requeued, id) {
			continue
		}
		if again, err := tasks.Requeue(c, t, failed); err != nil {
			return nil, err
		} else if again != 0 {
			agent.Requeued, requeued = remember(agent.Requeued, again), append(requeued, t.Name)
		}
	}
	c.SaveAgent(name, agent)
	return requeued, nil
}

// AnyOut is true while some sign-in is known to be refused.
func AnyOut(m *change.Memory) bool {
	for _, agent := range m.Agents {
		if len(agent.SignOuts) > 0 {
			return true
		}
	}
	return false
}

// Account says how a resolved definition signs in to its agent.
func Account(m *change.Memory, spec task.Spec) string { return accountOf(m, spec, spec.Agent) }

// NoteAccounts tells the queue how the waiting runs of a signed-out agent sign in. A task with a
// key of its own neither holds the others back nor is held by them.
func NoteAccounts(c *change.Change) error {
	if !AnyOut(c.Memory) {
		clear(c.Accounts)
		return nil
	}
	for live := range c.Runs.All() {
		name := cmp.Or(live.Agent, c.DefaultAgent())
		if _, known := c.Accounts[live.ID]; known || !live.IsAgent || queue.IsRunning(live) || len(c.Agents[name].SignOuts) == 0 {
			continue
		}
		run, t, err := c.RunAndTask(live.ID)
		if err != nil {
			return err
		}
		spec := c.Resolve(t.Spec)
		if queue.IsStarted(live) {
			if w, err := work.Resume(c.Tx.Reader, run); err == nil { // else starting it says why
				spec = w.Snapshot.Spec
			}
		}
		c.Accounts[live.ID] = accountOf(c.Memory, spec, name)
	}
	return nil
}
