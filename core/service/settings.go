package service

import (
	"cmp"
	"context"
	"errors"

	"errand/core/engine"
	"errand/core/engine/inspect"
	"errand/core/engine/tasks"
	"errand/core/message"
	"errand/core/ops"
	"errand/core/reach"
	"errand/core/schedule"
	"errand/core/settings"
	"errand/core/store"
	"errand/core/task"
	"errand/core/taskfile"
	"errand/core/timetable"
)

const (
	keyBoard        = "board"
	maxPreviewTimes = 1000
)

func (s *Service) serveSettings() {
	Handle(s, ops.SettingsGet, func(context.Context, ops.None) (settings.Settings, error) { return s.engine.Settings().Masked(), nil })
	Handle(s, ops.SettingsRename, func(_ context.Context, r ops.NewName) (settings.Settings, error) {
		return s.sweep(func() (settings.Settings, error) {
			return change(s, ops.SettingsRename, r, func(c *engine.Change, r ops.NewName) (settings.Settings, error) {
				return masked(tasks.RenameSetting(c, r.From, r.To))
			})
		})
	})
	Handle(s, ops.InboxAdopt, s.adoptInbox)
	Handle(s, ops.SchedulePreview, s.preview)
	Handle(s, ops.BoardLoad, func(context.Context, ops.None) (board ops.BoardState, err error) {
		err = s.store.Load(keyBoard, &board.State)
		return board, err
	})
	Handle(s, ops.BoardSave, func(_ context.Context, board ops.BoardState) (ops.None, error) {
		return ops.None{}, s.store.Update(func(tx *store.Tx) error { tx.Save(keyBoard, board.State); return nil })
	})
}

// Configure changes settings. A new inbox must hold no files that would run, and prepare
// gets to make it ready first.
func (s *Service) Configure(r ops.SettingsChange, prepare func(*settings.Settings) error) (settings.Settings, error) {
	return s.configure(r, func(next *settings.Settings) error {
		if next.Inbox != "" { // the home's own holds nothing but tasks
			if err := taskfile.CheckUnused(s.engine.Home.Inbox(next.Inbox), s.engine.Home.Inbox(s.engine.Settings().Inbox)); err != nil {
				return err
			}
		}
		return prepare(next)
	})
}

// adoptInbox is for a user who has asked that a folder's files be run.
func (s *Service) adoptInbox(ctx context.Context, r ops.InboxFolder) (settings.Settings, error) {
	if r.Folder == "" {
		return settings.Settings{}, task.RefuseField("folder", "request.missing")
	}
	next, err := s.configure(ops.SettingsChange{Values: map[string]any{"inbox": r.Folder}}, func(next *settings.Settings) error {
		return reach.Folder(s.engine.Home.Inbox(next.Inbox))
	})
	if err == nil {
		_, err = ops.InboxScan.Call(ctx, s, ops.None{})
	}
	return next, err
}

// sweep makes a change of settings that reaches every task. It waits for any other, and returns once all have followed.
func (s *Service) sweep(change func() (settings.Settings, error)) (settings.Settings, error) {
	s.sweeping.Lock()
	defer s.sweeping.Unlock()
	if err := s.engine.FinishReplan(); err != nil {
		return settings.Settings{}, err
	}
	s.engine.GiveWay(engine.Step)
	next, err := change()
	if err == nil {
		_ = s.engine.FinishReplan() // the change stands, and the engine goes on with what is left
	}
	return next, err
}

func masked(next *settings.Settings, err error) (settings.Settings, error) {
	if err != nil {
		return settings.Settings{}, err
	}
	return next.Masked(), nil
}

func (s *Service) configure(r ops.SettingsChange, prepareInbox func(*settings.Settings) error) (settings.Settings, error) {
	old := s.engine.Settings()
	if next, err := old.With(r.Values); err != nil || !tasks.ReachesTasks(old, next) {
		return s.surveyAndSave(r, false, prepareInbox)
	}
	return s.sweep(func() (settings.Settings, error) {
		defer s.engine.NoteSaves()()
		return s.surveyAndSave(r, true, prepareInbox)
	})
}

// surveyAndSave does all that touches the disk, or every task, before the change, which holds the engine.
func (s *Service) surveyAndSave(r ops.SettingsChange, vet bool, prepareInbox func(*settings.Settings) error) (settings.Settings, error) {
	var seen inspect.Survey
	old := s.engine.Settings()
	if next, err := old.With(r.Values); err == nil { // else the change refuses it
		if seen = s.engine.Inspector().Survey(s.store.Reader, next); seen.Err == nil && vet {
			var agent string
			s.engine.Look(func(v engine.View) { agent = v.DefaultAgent() })
			seen.Err, seen.Vetted = tasks.Vet(s.store.EachTask, old, next, agent), true
			s.engine.GiveWay(engine.Step)
		}
		if seen.Err == nil && next.Inbox != old.Inbox {
			_, err := reach.Look(s.engine.Home.Inbox(next.Inbox), func() (any, error) { return nil, prepareInbox(next) })
			if errors.Is(err, reach.ErrHung) {
				err = message.Error("request.inbox-hung", err)
			}
			if seen.Err = err; err != nil && task.AsError(err).Field == "" {
				seen.Err = task.Blame("inbox", err)
			}
		}
	}
	return change(s, ops.SettingsSet, r, func(c *engine.Change, r ops.SettingsChange) (settings.Settings, error) {
		return masked(tasks.Configure(c, r.Values, seen))
	})
}

func (s *Service) preview(_ context.Context, q ops.PreviewQuery) (preview ops.Preview, err error) {
	spec := task.Spec{Prompt: "any", Cron: q.Cron, Every: q.Every, At: q.At, Timezone: q.Timezone}
	spec.Timezone = s.engine.Settings().Resolve(spec, "").Timezone
	switch err := spec.Validate(); {
	case err != nil:
		return preview, err
	case !spec.Scheduled():
		return preview, task.RefuseField("cron", "request.no-schedule")
	case q.Count > maxPreviewTimes:
		return preview, task.RefuseField("count", "request.too-many", q.Count, maxPreviewTimes)
	}
	zone := timetable.Zone(&spec, s.engine.Zone())
	from := cmp.Or(q.From, task.At(s.engine.Now()))
	preview = ops.Preview{Timezone: zone.String(), Times: []task.Time{}, Hints: []ops.Hint{}}
	cron, _ := schedule.ParseCron(q.Cron) // the zero one, for another kind of schedule
	preview.Cron, preview.Every = cron.String(), q.Every
	for _, hint := range append(cron.Advice(), schedule.ZoneAdvice(q.Timezone)...) {
		preview.Hints = append(preview.Hints, ops.Hint{Kind: hint.Kind, Message: hint.Phrase.String(), Phrase: hint.Phrase, Suggest: hint.Suggest})
	}
	if q.At != "" {
		at, err := schedule.ParseTime(q.At, from.Std().In(zone))
		if err != nil {
			return preview, task.Blame("at", err)
		}
		preview.Times = append(preview.Times, task.At(at))
		return preview, nil
	}
	table, err := timetable.New(q.Cron, q.Every, zone)
	for range cmp.Or(q.Count, 5) {
		from = table.After(from)
		preview.Times = append(preview.Times, from)
	}
	return preview, err
}
