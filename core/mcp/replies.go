package mcp

import (
	"fmt"
	"maps"
	"slices"

	"errand/core/ops"
	"errand/core/task"
)

// Replies go into a model's context, so they leave out what is unset and cut long text.
const maxText = 8000 // characters

type taskList struct {
	Tasks      []ops.TaskRow     `json:"tasks"`
	Total      int               `json:"total"`
	Workspaces map[string]string `json:"workspaces,omitempty"`
	Now        string            `json:"now"`
}

type taskBrief struct {
	Name          string    `json:"name"`
	Paused        bool      `json:"paused,omitempty"`
	Archived      bool      `json:"archived,omitempty"`
	NeedsApproval bool      `json:"needsApproval,omitempty"`
	Note          string    `json:"note,omitempty"`
	Warnings      []string  `json:"warnings,omitempty"`
	NextRunAt     task.Time `json:"nextRunAt,omitempty"`
	LastRun       *runBrief `json:"lastRun,omitempty"`
}

type runBrief struct {
	State     task.State  `json:"state"`
	Reason    task.Reason `json:"reason,omitempty"`
	Message   string      `json:"message,omitempty"`
	StartedAt task.Time   `json:"startedAt,omitempty"`
	EndedAt   task.Time   `json:"endedAt,omitempty"`
	WaitUntil task.Time   `json:"waitUntil,omitempty"`
	CostUSD   *float64    `json:"costUsd,omitempty"`
}

type taskDetail struct {
	taskBrief
	Fields task.Spec `json:"fields"`
	// Hidden names what is set but may hold a secret.
	Hidden []string    `json:"hidden,omitempty"`
	Folder string      `json:"folder"`
	Runs   []*runBrief `json:"runs,omitempty"`
	Report string      `json:"report,omitempty"`
}

func brief(t task.Task) taskBrief {
	b := taskBrief{
		Name: t.Name, Paused: t.Paused, Archived: t.Archived, NeedsApproval: t.NeedsApproval,
		Warnings: t.Warnings, NextRunAt: t.NextRunAt, LastRun: briefRun(t.LastRun),
	}
	if t.NeedsApproval {
		b.Note = "It will not run until the user approves it, on the board or with: " + task.JoinWords([]string{"errand", "approve", t.Name})
	}
	return b
}

func briefRun(r *task.Run) *runBrief {
	if r == nil {
		return nil
	}
	return &runBrief{r.State, r.Verdict(), r.Message, r.StartedAt, r.EndedAt, r.WaitUntil, r.CostUSD}
}

func detail(t ops.TaskDetail) taskDetail {
	d := taskDetail{taskBrief: brief(t.Task), Fields: t.Spec, Folder: t.Folder}
	for _, name := range slices.Sorted(maps.Keys(t.Env)) {
		d.Hidden = append(d.Hidden, "env."+name)
	}
	if t.Webhook != "" {
		d.Hidden = append(d.Hidden, "webhook")
	}
	d.LastRun = nil // it leads Runs
	d.Fields.Name, d.Fields.Env, d.Fields.Webhook, d.Fields.Prompt = "", nil, "", shorten(t.Prompt)
	return d
}

func shorten(text string) string {
	letters := []rune(text)
	if len(letters) <= maxText {
		return text
	}
	return fmt.Sprintf("%s\n[cut: %d more characters]", string(letters[:maxText]), len(letters)-maxText)
}
