package engine

import (
	"cmp"
	"encoding/json"
	"path/filepath"

	"errand/core/goal"
	"errand/core/host"
	"errand/core/settings"
	"errand/core/store"
	"errand/core/task"
	"errand/core/workcopy"
)

// Snapshot is what a run works from. It is fixed when the run starts, so later edits to
// the task do not reach it.
type Snapshot struct {
	Spec     task.Spec      `json:"spec"`
	TaskID   string         `json:"taskId"`
	Folder   string         `json:"folder"`
	Worktree *workcopy.Copy `json:"worktree,omitempty"`
	Given    goal.Given     `json:"given,omitzero"`
	// defaultAgent is set when nothing names the agent, so it may still change while waiting.
	defaultAgent bool
}

// ReadSnapshot gives nil for a run that has none yet.
func ReadSnapshot(details *store.Details) (snapshot *Snapshot, err error) {
	if len(details.Snapshot) > 0 {
		err = json.Unmarshal(details.Snapshot, &snapshot)
	}
	return snapshot, err
}

func (e *Engine) defaultAgent() string { return cmp.Or(e.found, settings.BuiltInAgents[0]) }

// Resolve fills in a definition's defaults.
func (c *Change) Resolve(spec task.Spec) task.Spec {
	return c.Settings().Resolve(spec, c.defaultAgent())
}

// Folder is where a resolved definition runs.
func (e *Engine) Folder(spec *task.Spec) string {
	if spec.Workdir == "" {
		return e.Home.Work(spec.Name)
	}
	return filepath.Clean(host.ExpandUser(spec.Workdir))
}

func (c *Change) snapshot(t *store.Task) *Snapshot {
	s := &Snapshot{Spec: c.Resolve(t.Spec), TaskID: t.ID}
	s.Folder = c.Folder(&s.Spec)
	s.defaultAgent = t.IsAgent() && t.Agent == "" && c.Settings().Resolve(t.Spec, "").Agent == ""
	return s
}

// gather finds what a starting run is told of earlier ones.
func (c *Change) gather(t *store.Task, s *Snapshot) (err error) {
	if len(t.After) > 0 {
		if s.Given.After, err = c.earlierReports(t); err != nil {
			return err
		}
	}
	if !s.Spec.IsAgent() {
		return nil
	}
	switch s.Spec.Session {
	case "new":
	case "continue":
		last, err := c.Tx.LastSession(t.Key)
		if err != nil {
			return err
		} else if last != nil {
			s.Given.Session, s.Given.SessionAgent = last.SessionID, last.Agent
		}
	default:
		s.Given.Session = s.Spec.Session
	}
	if t.Recurs() && task.Value(s.Spec.Memory) {
		s.Given.Previous, err = c.Tx.LastWords(t.Key)
	}
	return err
}

// Job is a run as the goal loop sees it.
func (e *Engine) Job(run *store.Run, s *Snapshot) goal.Job {
	current := e.Settings()
	return goal.Job{
		Spec: s.Spec, TaskID: s.TaskID, ScheduledFor: run.ScheduledFor, Folder: s.Folder, Cache: e.Home.Cache(run.Task),
		Home: e.Home, Settings: current, Deadline: run.Deadline, Zone: e.Zone(), Given: s.Given,
		Protected: []string{
			e.Home.TokenFile(), e.Home.Database(), e.Home.Database() + "-wal", e.Home.Database() + "-shm", e.Home.AddressFile(),
			e.Home.Backups(), e.Home.Inbox(current.Inbox), filepath.Dir(e.Home.Run(run.ID)), filepath.Dir(e.Home.LogFile()),
		},
	}
}
