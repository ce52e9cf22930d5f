package goal

import (
	"errand/core/agent"
	"errand/core/outcome"
	"errand/core/task"
)

// These have moved to package outcome.
type (
	Progress = outcome.Progress
	Step     = outcome.Step
	Given    = outcome.Given
	Earlier  = outcome.Earlier
	Handover = outcome.Handover
)

// So have these.
const (
	KindGate    = outcome.KindGate
	KindSetup   = outcome.KindSetup
	KindCommand = outcome.KindCommand
	KindAgent   = outcome.KindAgent
	KindCheck   = outcome.KindCheck
)

var reached = outcome.Reached

// Start has moved.
func Start(job Job, run *task.Run) Progress { return outcome.Start(job.Spec, job.Given, run) }

// Begin has moved.
func Begin(run *task.Run, p Progress) { outcome.Begin(run, p) }

// StopMessage has moved.
func StopMessage(reason task.Reason) string { return outcome.StopMessage(reason).String() }

type progress struct{ Progress }

func (p progress) left(job Job) agent.Usage { return p.Left(job.Spec, job.Given) }
