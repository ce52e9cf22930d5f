package ending

import "errand/core/task"

// Webhook is the body of a task's webhook. It starts with the fields that autoqueue's receivers read.
type Webhook struct {
	Key            string     `json:"key"`
	Status         task.State `json:"status"`
	Result         task.State `json:"result"`
	Error          *string    `json:"error"`
	Attempts       int        `json:"attempts"`
	BlockedResumes int        `json:"blockedResumes"`
	FinishedAt     task.Time  `json:"finishedAt"`
	Denied         bool       `json:"denied"`
	Run            *task.Run  `json:"run"`
}

// WebhookOf describes a run that has ended.
func WebhookOf(run *task.Run) Webhook {
	body := Webhook{run.Task, run.State, run.State, nil, run.Attempts, run.Unblocks, run.EndedAt, run.Denied(), run}
	if run.State != task.Done {
		body.Error = &run.Message
	}
	return body
}
