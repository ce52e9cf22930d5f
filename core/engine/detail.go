package engine

import (
	"context"
	"errors"
	"log/slog"
	"os"
	"path/filepath"

	"errand/core/engine/work"
	"errand/core/ops"
	"errand/core/report"
	"errand/core/task"
)

// Detail puts together what is stored of a run, apart from its report page and deliveries.
func (e *Engine) Detail(ctx context.Context, id int64) (ops.RunDetail, error) {
	run, err := e.Store.Run(id)
	if err != nil {
		return ops.RunDetail{}, err
	}
	details, err := e.Store.Details(id)
	if err != nil {
		return ops.RunDetail{}, err
	}
	detail := ops.RunDetail{
		RunWithOutput: ops.RunWithOutput{Run: run.Run, Output: details.Output},
		Words:         details.Words, RoundList: append([]task.Round{}, details.Rounds...),
	}
	s, err := work.ReadSnapshot(&details)
	if s == nil {
		return detail, err
	}
	detail.Spec, detail.Folder = &s.Spec, s.Folder
	if !s.Given.ByErrand && (s.Given.Reply != "" || len(s.Given.Allowed) > 0) {
		detail.Reply = &ops.SentReply{Text: s.Given.Reply, Allow: s.Given.Allowed}
	}
	if err = e.runner.Describe(ctx, &detail); err == nil && detail.Branch != "" {
		detail.Fate, err = e.Results.Describe(id)
	}
	detail.ResumeCommand = resumeCommand(s.Spec, e.Settings(), &run.Run)
	return detail, err
}

// Diff gives what a run changed.
func (e *Engine) Diff(ctx context.Context, id int64) (ops.Diff, error) {
	run, err := e.Store.Run(id)
	if err != nil {
		return ops.Diff{}, err
	}
	return e.runner.Diff(ctx, &run.Run)
}

// writeReport leaves a copy of the report beside the run's logs. The database has the original.
func (e *Engine) writeReport(id int64) {
	detail, err := e.Detail(e.ctx, id)
	if err == nil {
		err = os.WriteFile(filepath.Join(e.Home.Run(id), "report.md"), []byte(report.Page(&detail).String()), 0o600)
	}
	if err != nil && !errors.Is(err, os.ErrNotExist) && task.AsError(err).Code != task.NotFound { // pruned already
		slog.Warn("cannot write a report", "run", id, "cause", err)
	}
}
