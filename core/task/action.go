package task

import (
	"slices"

	"errand/core/message"
)

// Action is something that the user can do to a task or a run. One rule both refuses an
// operation and keeps it from being offered, so the board, tray and command line have none.
type Action string

// The actions.
const (
	ActRun     Action = "run"
	ActQueue   Action = "queue"
	ActInput   Action = "input" // run it for one item
	ActStop    Action = "stop"
	ActPause   Action = "pause"
	ActResume  Action = "resume"
	ActSkip    Action = "skip"
	ActUnskip  Action = "unskip"
	ActSetNext Action = "set-next"
	ActApprove Action = "approve"
	ActArchive Action = "archive"
	ActRestore Action = "restore"
	ActDelete  Action = "delete"

	ActRetry   Action = "retry" // run its task again, or send a reply again
	ActReply   Action = "reply"
	ActUndo    Action = "undo"
	ActDismiss Action = "dismiss" // it needs the user, so being seen does not mark it as read
)

var taskActions = []Action{ActRun, ActQueue, ActInput, ActStop, ActPause, ActResume, ActSkip, ActUnskip, ActSetNext, ActApprove, ActArchive, ActRestore, ActDelete}

// Choices lists the actions, for schemas.
func (Action) Choices() (actions []string) {
	for _, action := range slices.Concat(taskActions, []Action{ActRetry, ActReply, ActUndo, ActDismiss}) {
		actions = append(actions, string(action))
	}
	return actions
}

// Activity is the most that any of a task's runs is doing.
type Activity int

// The activities, from least to most.
const (
	Idle          Activity = iota // every run has ended
	AwaitsEarlier                 // a run waits for the tasks that it follows
	Waits                         // a run waits for anything else
	Works                         // a run has a process
)

// obstacle is the code of the refusal, or "". Nothing is worded here: a list asks this of every task.
func (t *Task) obstacle(action Action, activity Activity) message.Code {
	starts := action == ActRun || action == ActQueue
	switch {
	case (starts || action == ActInput) && t.NeedsApproval:
		return "action.needs-approval"
	case starts && activity == Works && !t.Polls():
		return "action.running-already"
	case action == ActStop && activity == Idle:
		return "action.idle"
	case action == ActSkip && !t.Recurs():
		return "action.does-not-recur"
	case action == ActSkip && t.SkipAt != 0:
		return "action.skips-already"
	case action == ActUnskip && t.SkipAt == 0:
		return "action.not-skipping"
	case action == ActSetNext && !t.triggerRule().movable:
		return "action.no-next-time"
	case action == ActApprove && !t.NeedsApproval:
		return "action.approved-already"
	case action == ActArchive && t.Archived:
		return "action.archived-already"
	case action == ActArchive && activity == Works:
		return "action.stop-first"
	case action == ActRestore && !t.Archived:
		return "action.not-archived"
	}
	return ""
}

// pointless is true of what is accepted, so that a script may repeat itself, but is not worth offering.
func (t *Task) pointless(action Action, activity Activity) bool {
	switch action {
	case ActQueue:
		return activity != Idle || t.Polls()
	case ActPause:
		return t.Archived || t.Paused
	case ActResume:
		return t.Archived || !t.Paused
	case ActSkip, ActSetNext, ActApprove:
		return t.Archived
	default:
		return false
	}
}

func (t *Task) replyObstacle(run *Run, ofAgent bool, activity Activity) message.Code {
	switch {
	case !t.IsAgent():
		return "action.not-an-agent"
	case activity > AwaitsEarlier:
		return "action.run-not-ended"
	case !ofAgent || run.StartedAt == 0 || run.Reason == ReasonGate:
		return "action.nothing-to-answer"
	}
	return t.obstacle(ActRun, activity)
}

func (t *Task) refusal(obstacle message.Code) error {
	if obstacle == "" {
		return nil
	}
	return Refuse(Conflict, obstacle, t.Name)
}

// Permit refuses an action that the task does not allow now.
func (t *Task) Permit(action Action, activity Activity) error {
	return t.refusal(t.obstacle(action, activity))
}

// PermitAgain refuses another run for an item that has one. activity is that of the item's runs alone.
func (t *Task) PermitAgain(activity Activity) error { return t.refusal(t.againObstacle(activity)) }

func (t *Task) againObstacle(activity Activity) message.Code {
	if activity != Idle {
		return "item.under-way"
	}
	return t.obstacle(ActInput, activity)
}

// PermitReply refuses to answer one of the task's runs, if that cannot be done now. ofAgent says
// that the task was an agent's when the run was made.
func (t *Task) PermitReply(run *Run, ofAgent bool, activity Activity) error {
	return t.refusal(t.replyObstacle(run, ofAgent, activity))
}

// PermitResend refuses to repeat a reply while another could not be sent.
func (t *Task) PermitResend(activity Activity) error {
	if activity > AwaitsEarlier {
		return t.refusal("action.run-not-ended")
	}
	return t.Permit(ActRun, activity)
}

// Offers lists what can be done to the task now.
func (t *Task) Offers(activity Activity) []Action {
	offered := make([]Action, 0, len(taskActions)/2)
	for _, action := range taskActions {
		if t.obstacle(action, activity) == "" && !t.pointless(action, activity) {
			offered = append(offered, action)
		}
	}
	return offered
}

// OffersFor lists what can be done to one of the task's runs now. activity leaves out the runs
// for other items, and undoable says that its changes are known.
func (t *Task) OffersFor(run *Run, activity Activity, undoable bool) (offered []Action) {
	if t.IsAgent() && run.TakesReplies() {
		return []Action{ActStop, ActReply}
	} else if run.State.Live() {
		return []Action{ActStop}
	}
	if !run.Clean() && t.obstacle(ActRun, activity) == "" && (!run.Trigger.Answers() || activity <= AwaitsEarlier) &&
		(!run.ForItem() || t.againObstacle(activity) == "") {
		offered = append(offered, ActRetry)
	}
	if t.replyObstacle(run, run.Agent != "", activity) == "" && run.Reason != ReasonSpawn {
		offered = append(offered, ActReply)
	}
	if undoable {
		offered = append(offered, ActUndo)
	}
	if run.Unread && run.NeedsUser() {
		offered = append(offered, ActDismiss)
	}
	return offered
}
