// Package work is what is stored of a started run, and handed from one round to the next.
package work

import (
	"encoding/json"
	"errors"
	"path/filepath"
	"strconv"
	"time"

	"errand/core/host"
	"errand/core/message"
	"errand/core/outcome"
	"errand/core/round"
	"errand/core/settings"
	"errand/core/store"
	"errand/core/task"
	"errand/core/workcopy"
)

// Work is a run with its details read.
type Work struct {
	Run      *store.Run
	Details  store.Details
	Snapshot *Snapshot // nil until the run starts; a reply has it from the outset
	Progress outcome.Progress
}

// Snapshot is what a run works from. It is fixed when the run starts, so later edits to
// the task do not reach it.
type Snapshot struct {
	Spec     task.Spec      `json:"spec"`
	TaskID   string         `json:"taskId"`
	Folder   string         `json:"folder"`
	Worktree *workcopy.Copy `json:"worktree,omitempty"`
	Given    outcome.Given  `json:"given,omitzero"`
	// Boot is the machine's start in which the latest round was given out, if that had nothing to
	// prepare. It stands in for the flush of the round's own folder.
	Boot string `json:"boot,omitempty"`
	// DefaultAgent is set when nothing names the agent, so it may still change while waiting.
	DefaultAgent bool `json:"-"`
}

// ReadSnapshot gives nil for a run that has none yet.
func ReadSnapshot(details *store.Details) (snapshot *Snapshot, err error) {
	if len(details.Snapshot) > 0 {
		err = json.Unmarshal(details.Snapshot, &snapshot)
	}
	return snapshot, err
}

// Load reads as much as has been stored of a run.
func Load(r *store.Reader, run *store.Run) (*Work, error) {
	details, err := r.Details(run.ID)
	if err != nil {
		return nil, err
	}
	return decode(run, details)
}

// ErrUnreadable is for a run that lacks what its next round would go on from.
var ErrUnreadable = message.Error("engine.unreadable-run")

// Resume is Load for a run that is to go on.
func Resume(r *store.Reader, run *store.Run) (*Work, error) {
	details, err := r.Details(run.ID)
	if err != nil {
		return nil, err
	}
	w, err := decode(run, details)
	if err != nil || w.Snapshot == nil || len(details.Progress) == 0 || len(details.Rounds) < min(run.Round, 1) {
		return nil, ErrUnreadable
	}
	return w, nil
}

func decode(run *store.Run, details store.Details) (w *Work, err error) {
	w = &Work{Run: run, Details: details}
	if w.Snapshot, err = ReadSnapshot(&details); err == nil && len(details.Progress) > 0 {
		err = json.Unmarshal(details.Progress, &w.Progress)
	}
	if s := w.Snapshot; s != nil && s.Worktree != nil {
		s.Worktree.Upgrade(&run.Run, s.TaskID, s.Folder)
	}
	return w, err
}

// Save stores the details. The run itself is saved apart.
func (w *Work) Save(tx *store.Tx) error {
	var progressErr, snapshotErr error
	w.Details.Progress, progressErr = json.Marshal(&w.Progress)
	w.Details.Snapshot, snapshotErr = json.Marshal(w.Snapshot)
	tx.SaveDetails(w.Run.ID, &w.Details)
	return errors.Join(progressErr, snapshotErr)
}

// LastRound is the round that is under way, or the last that was.
func (w *Work) LastRound() *task.Round { return &w.Details.Rounds[len(w.Details.Rounds)-1] }

// Job is the run as its rounds see it.
func (w *Work) Job(home host.Home, current *settings.Settings, zone *time.Location) round.Job {
	run, s := w.Run, w.Snapshot
	cache := run.Task
	if run.Lane > 1 {
		cache = SideCache(s.TaskID, strconv.Itoa(run.Lane))
	}
	return round.Job{
		Spec: s.Spec, TaskID: s.TaskID, ScheduledFor: run.ScheduledFor, Folder: s.Folder, Cache: home.Cache(cache),
		Home: home, Settings: current, Deadline: run.Deadline, Zone: zone, Given: s.Given,
		Protected: []string{
			home.TokenFile(), home.Database(), home.Database() + "-wal", home.Database() + "-shm", home.AddressFile(),
			home.Backups(), home.Inbox(current.Inbox), filepath.Dir(home.Run(run.ID)), filepath.Dir(home.LogFile()),
		},
	}
}
