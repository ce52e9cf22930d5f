package task

import "errand/core/schedule"

// TriggerKind is what starts a task. A run's Trigger is what started that one run.
type TriggerKind string

// The kinds. Each but the last is named after the field that chooses it.
const (
	OnCron  TriggerKind = "cron"
	OnEvery TriggerKind = "every"
	OnAt    TriggerKind = "at"
	OnAfter TriggerKind = "after"
	OnQueue TriggerKind = "queue" // nothing: it runs once, when its turn comes
)

// triggerRule is all that the rest of Errand knows of a kind.
type triggerRule struct {
	kind      TriggerKind
	chosen    func(*Spec) bool
	check     func(text string) error // of its field, if that is text
	scheduled bool                    // the clock starts it
	recurs    bool                    // and does so again and again
	movable   bool                    // the user may set its next time
}

// triggerRules is in order of precedence: beside a schedule, after is only a condition.
var triggerRules = []triggerRule{
	{kind: OnCron, chosen: func(s *Spec) bool { return s.Cron != "" }, check: checkCron, scheduled: true, recurs: true},
	{kind: OnEvery, chosen: func(s *Spec) bool { return s.Every != 0 }, scheduled: true, recurs: true, movable: true},
	{kind: OnAt, chosen: func(s *Spec) bool { return s.At != "" }, scheduled: true, movable: true},
	{kind: OnAfter, chosen: (*Spec).Follows},
	{kind: OnQueue},
}

func checkCron(text string) error {
	_, err := schedule.ParseCron(text)
	return err
}

// triggerRule gives nil for a field that chooses no kind.
func (f Field) triggerRule() *triggerRule {
	for i := range triggerRules {
		if string(triggerRules[i].kind) == f.Name {
			return &triggerRules[i]
		}
	}
	return nil
}

// IsTrigger is true for a field that says what starts the task.
func (f Field) IsTrigger() bool { return f.triggerRule() != nil }

func (s *Spec) triggerRule() *triggerRule {
	for i := 0; ; i++ {
		if rule := &triggerRules[i]; rule.chosen == nil || rule.chosen(s) {
			return rule
		}
	}
}

// TriggerKind says what starts the task.
func (s *Spec) TriggerKind() TriggerKind { return s.triggerRule().kind }

// Scheduled is true when the clock starts the task.
func (s *Spec) Scheduled() bool { return s.triggerRule().scheduled }

// Recurs is true when it does so again and again.
func (s *Spec) Recurs() bool { return s.triggerRule().recurs }

// Follows is true for a task that waits for others, with a schedule or without.
func (s *Spec) Follows() bool { return len(s.After) > 0 }

// Spent is true for a one-shot whose time has been used.
func (t *Task) Spent() bool { return t.TriggerKind() == OnAt && t.NextRunAt == 0 }

// Choices lists the kinds, for schemas.
func (TriggerKind) Choices() (kinds []string) {
	for _, rule := range triggerRules {
		kinds = append(kinds, string(rule.kind))
	}
	return kinds
}
