package timeragent

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"errand/core/ops"
	"errand/core/task"
)

// job is a task as timer-agent shows it. Times are epoch milliseconds.
type job struct {
	ID             string      `json:"id"`
	Title          string      `json:"title"`
	Description    string      `json:"description"`
	Prompt         string      `json:"prompt"`
	Kind           string      `json:"kind,omitempty"`
	Command        string      `json:"command,omitempty"`
	Args           *string     `json:"args,omitempty"`
	Status         string      `json:"status"`
	Workdir        string      `json:"workdir,omitempty"`
	Session        string      `json:"session,omitempty"`
	Model          string      `json:"model,omitempty"`
	Effort         string      `json:"effort,omitempty"`
	TimeoutMs      int64       `json:"timeoutMs,omitempty"`
	Tool           string      `json:"tool,omitempty"`
	CLI            *task.CLI   `json:"cli,omitempty"`
	Inbox          bool        `json:"inbox,omitempty"`
	Priority       int         `json:"priority,omitempty"`
	Difficulty     int         `json:"difficulty,omitempty"`
	TargetProject  string      `json:"targetProject,omitempty"`
	CreatedAt      int64       `json:"createdAt"`
	UpdatedAt      int64       `json:"updatedAt"`
	RunRequestedAt int64       `json:"runRequestedAt,omitempty"`
	Schedule       *rule       `json:"schedule,omitempty"`
	Executions     []execution `json:"executions"`
}

type rule struct {
	Enabled         bool    `json:"enabled"`
	Cron            string  `json:"cron"`
	IntervalMinutes float64 `json:"intervalMinutes,omitempty"`
	NextRunAt       int64   `json:"nextRunAt,omitempty"`
	LastTriggeredAt int64   `json:"lastTriggeredAt,omitempty"`
	SkipNextAt      int64   `json:"skipNextAt,omitempty"`
}

type execution struct {
	ID        string `json:"id"`
	StartedAt int64  `json:"startedAt"`
	EndedAt   int64  `json:"endedAt,omitempty"`
	Result    string `json:"result,omitempty"`
	Error     string `json:"error,omitempty"`
	Trigger   string `json:"trigger"`
	ExitCode  *int   `json:"exitCode,omitempty"`
	Output    string `json:"output,omitempty"`
	SessionID string `json:"sessionId,omitempty"`
}

const maxExecutions = 200

func newJob(t *ops.History) *job {
	j := &job{
		ID: t.ID, Title: t.Heading(), Description: t.Description, Prompt: strings.TrimSpace(t.Prompt), Status: "idle",
		Workdir: t.Workdir, Session: t.Session, Model: t.Model, Effort: t.Effort, Tool: t.Agent, CLI: t.CLI,
		CreatedAt: int64(t.CreatedAt), UpdatedAt: int64(t.UpdatedAt), Executions: make([]execution, 0, len(t.Runs)),
	}
	if !t.IsAgent() {
		j.Kind, j.Args = "command", new("")
		j.Command, *j.Args = commandOf(t.Spec)
	}
	if timeout := task.Value(t.Timeout); timeout != DefaultTimeout {
		j.TimeoutMs = timeout.Std().Milliseconds()
	}
	if t.Priority != 0 || t.Difficulty != 0 {
		j.Priority, j.Difficulty = cmp.Or(olderPriority(t.Priority), 3), cmp.Or(t.Difficulty, 3)
	}
	if t.Scheduled() {
		j.Schedule = &rule{
			Enabled: !t.Paused && !t.Spent(), Cron: t.Cron, IntervalMinutes: t.Every.Std().Minutes(),
			NextRunAt: int64(cmp.Or(t.SkipAt, t.NextRunAt)), LastTriggeredAt: int64(t.LastTriggeredAt), SkipNextAt: int64(t.SkipAt),
		}
	} else {
		j.Inbox, j.TargetProject = true, t.Workdir
	}
	j.addHistory(t.Runs)
	if t.Archived {
		j.Status = "archived"
	}
	return j
}

func olderPriority(p int) int { return (p + 1) / 2 }

// addHistory leaves out runs that never started, which timer-agent does not record.
func (j *job) addHistory(runs []ops.BriefRun) {
	for _, run := range slices.Backward(runs) {
		if run.State == task.Pending && run.StartedAt == 0 {
			if run.Trigger == task.ByHand {
				j.RunRequestedAt = int64(run.QueuedAt)
			} else if j.Inbox && j.Status != "running" {
				j.Status = "idle"
			}
			continue
		}
		if run.State == task.Skipped || run.State == task.Stopped && run.StartedAt == 0 {
			continue
		}
		e := execution{
			ID: strconv.FormatInt(run.ID, 10), StartedAt: int64(cmp.Or(run.StartedAt, run.EndedAt)), EndedAt: int64(run.EndedAt),
			Trigger: olderTrigger(run.Trigger), ExitCode: run.ExitCode, Output: run.Output, SessionID: run.SessionID,
		}
		switch {
		case run.State.Live():
			j.Status = "running"
		case run.State == task.Done:
			j.Status, e.Result = "done", "succeeded"
		case run.State == task.Stopped, run.Reason == task.ReasonTimeout:
			j.Status, e.Result, e.Error = "idle", "cancelled", run.Message
		default:
			j.Status, e.Result, e.Error = "failed", "failed", run.Message
		}
		j.Executions = append(j.Executions, e)
	}
}

func olderTrigger(trigger task.Trigger) string {
	switch trigger {
	case task.BySchedule, task.ByCatchUp:
		return "scheduled"
	case task.ByHand, task.ByReply, task.BySendBack, task.ByAttach:
		return "manual"
	default:
		return "dispatch"
	}
}
