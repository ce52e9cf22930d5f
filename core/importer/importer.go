// Package importer brings tasks over from timer-agent, autoqueue and cron. It only reads
// the source, and leaves what it imports paused so that nothing fires in two schedulers.
package importer

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"strings"
	"time"

	"github.com/google/uuid"

	"errand/core/host"
	"errand/core/message"
	"errand/core/ops"
	"errand/core/reach"
	"errand/core/settings"
	"errand/core/task"
	"errand/core/timetable"
)

// The sources.
const (
	timerAgent = "timer-agent"
	autoQueue  = "autoqueue"
	crontab    = "crontab"
)

// entry is one row of a source, translated.
type entry struct {
	where   message.Phrase
	key     string // its name in a ledger
	line    string // its text in a crontab
	twin    string // another id under which it may be known
	task    ops.ImportedTask
	enabled bool // the old scheduler would still run it
	skips   bool // its next time is to be passed over
	notes   []message.Phrase
	err     error // why it cannot be taken
}

// source is what was read from one scheduler.
type source struct {
	name     string
	entries  []entry
	warnings []message.Phrase
}

// Run imports what the request names.
func Run(ctx context.Context, c ops.Caller, r ops.ImportRequest) (ops.ImportReport, error) {
	report := ops.ImportReport{Rows: []ops.ImportRow{}, Warnings: []string{}}
	current, err := ops.SettingsGet.Call(ctx, c, ops.None{})
	if err != nil {
		return report, err
	}
	sources, err := read(ctx, r, &current)
	if r.Activate && r.Source == crontab && r.Path+r.Text == "" {
		sources, err = withRemoved(ctx, c, sources, err)
	}
	if err != nil {
		return report, err
	}
	if sources[0].name != crontab {
		sources[0].warnings = append(portTaken(ctx, c, current.Port), sources[0].warnings...)
	}
	chosen := map[string]bool{}
	for _, id := range r.Only {
		chosen[id] = true
	}
	for _, s := range sources {
		for _, warning := range s.warnings {
			report.Warn(warning)
		}
		for _, e := range s.entries {
			if r.Only != nil && e.err == nil && !chosen[e.task.ID] {
				continue
			}
			row, err := store(ctx, c, r, e, &current)
			if err != nil {
				return report, message.Error("importer.stopped", s.name, e.where, err)
			}
			row.Source, row.Where, row.WherePhrase = s.name, e.where.String(), e.where
			row.ID, row.Line = e.task.ID, e.line
			report.Rows = append(report.Rows, row)
			if argument := bypass(e.task.Task); argument != "" && row.Outcome != "refused" {
				report.Warn(message.New("importer.bypass", row.Name, argument))
			}
		}
	}
	return report, nil
}

// portTaken passes on the doctor's word that something, perhaps a plugin, has Errand's port.
func portTaken(ctx context.Context, c ops.Caller, wanted int) (warnings []message.Phrase) {
	if status, err := ops.AppStatus.Call(ctx, c, ops.None{}); err != nil || status.Port == wanted || wanted == 0 {
		return nil
	}
	diagnosis, _ := ops.AppDoctor.Call(ctx, c, ops.None{}) // the import itself will meet any real trouble
	for _, finding := range diagnosis.Findings {
		if finding.Topic == "port" && finding.Level == "problem" {
			warnings = append(warnings, warningOf(finding))
		}
	}
	return warnings
}

func warningOf(f ops.Finding) message.Phrase { return message.Sentences(f.Phrase, f.FixPhrase) }

func read(ctx context.Context, r ops.ImportRequest, current *settings.Settings) ([]source, error) {
	path := host.ExpandUser(r.Path)
	if r.Text != "" && (path != "" || cmp.Or(r.Source, crontab) != crontab) {
		return nil, task.RefuseField("text", "importer.text-or-path")
	}
	name := r.Source
	if name == "" && (path != "" || r.Text != "") {
		name = recognise(path)
	}
	var sources []source
	for _, from := range []struct {
		name string
		read func() (source, error)
	}{
		{timerAgent, func() (source, error) { return readTimerAgent(cmp.Or(path, timerAgentHome()), current) }},
		{autoQueue, func() (source, error) { return readAutoQueue(cmp.Or(path, autoQueueHome()), current) }},
		{crontab, func() (source, error) { return readCrontab(ctx, path, r.Text, r.System) }},
	} {
		if name != from.name && (name != "" || from.name == crontab) {
			continue
		}
		s, err := from.read()
		switch missing := errors.Is(err, fs.ErrNotExist); {
		case err == nil:
			s.name = from.name
			sources = append(sources, s)
		case missing && name != "":
			return nil, task.Refuse(task.NotFound, "importer.no-source", from.name, err)
		case !missing:
			return nil, task.Refuse(task.Invalid, "importer.unreadable-source", from.name, err)
		}
	}
	if sources == nil && name != "" {
		return nil, task.RefuseField("source", "importer.unknown-source", message.Quote(name, 40))
	} else if sources == nil {
		return nil, task.Refuse(task.NotFound, "importer.nothing", timerAgentHome(), autoQueueHome())
	}
	return sources, nil
}

// store imports one entry. Its error is one that concerns the whole import.
func store(ctx context.Context, c ops.Caller, r ops.ImportRequest, e entry, current *settings.Settings) (ops.ImportRow, error) {
	var stored ops.ImportedReply
	err := e.err
	if err == nil {
		if e.twin != "" {
			if _, unknown := ops.TaskGet.Call(ctx, c, ops.Name{Name: e.twin}); unknown == nil {
				e.task.ID = e.twin
			}
		}
		e.task.DryRun = r.DryRun
		stored, err = ops.TaskImport.Call(ctx, c, e.task)
		if err != nil && slices.Contains([]task.Code{task.Unavailable, task.Silent, task.Internal}, task.AsError(err).Code) {
			return ops.ImportRow{}, err
		}
	}
	if err != nil {
		row := ops.ImportRow{Outcome: "refused"}
		row.SetNote(message.Of(err))
		return row, nil
	}
	row := ops.ImportRow{Name: stored.Name, Outcome: "imported"}
	if stored.Known {
		row.Outcome = "known"
	} else if e.skips && !r.DryRun {
		if _, err := ops.TaskSkip.Call(ctx, c, ops.Name{Name: stored.Name}); err != nil {
			e.notes = append(e.notes, message.New("importer.not-skipped", err))
		}
	}
	// A new task is paused and is as the source has it; a known one may have been put right since.
	now := task.Task{Paused: true}
	if stored.Known {
		found, err := ops.TaskGet.Call(ctx, c, ops.Name{Name: stored.Name})
		if err != nil {
			return row, err
		}
		now = found.Task
	} else if err := now.Apply(e.task.Task); err != nil {
		return row, err
	}
	if settings.IsPath(now.Workdir) && !e.task.Archived {
		if info, err := reach.Stat(host.ExpandUser(now.Workdir)); errors.Is(err, reach.ErrHung) {
			e.notes = append(e.notes, message.New("importer.folder-hung", err))
		} else if err != nil || !info.IsDir() {
			e.notes = append(e.notes, message.New("importer.no-folder", now.Workdir))
		}
	}
	if err := current.CheckNames(now.Spec); err != nil {
		e.notes = append(e.notes, message.New("importer.needs-mending", err))
	} else if wanted := r.Activate && e.enabled && now.Paused && !now.Archived; wanted && wasActive(&now) {
		e.notes = append(e.notes, message.New("importer.paused-since"))
	} else if wanted {
		if !r.DryRun {
			_, err = ops.TaskResume.Call(ctx, c, ops.Name{Name: stored.Name})
		}
		if err != nil {
			e.notes = append(e.notes, message.New("importer.stays-paused", err))
		} else {
			row.Outcome = "activated"
		}
	}
	if !now.Archived {
		row.NextRunAt, row.Timezone = nextTime(current.Resolve(now.Spec, ""), cmp.Or(now.NextRunAt, e.task.NextRunAt))
	}
	if !stored.Known {
		e.notes = append(e.notes, e.task.Task.Advise()...)
	}
	row.SetNote(message.Clauses(e.notes...))
	return row, nil
}

// nextTime is when a task runs if it is active from now on, and for cron the zone that this was worked out in.
func nextTime(resolved task.Spec, planned task.Time) (task.Time, string) {
	now := task.At(time.Now())
	switch resolved.TriggerKind() {
	case task.OnCron:
		return timetable.Of(&resolved, host.Zone()).After(now), timetable.Zone(&resolved, host.Zone()).String()
	case task.OnEvery, task.OnAt:
		if planned > now {
			return planned, ""
		}
	}
	return 0, ""
}

// wasActive is true for a task that Errand's own clock last started. Imported and manual
// runs have no scheduled time.
func wasActive(t *task.Task) bool { return t.LastRun != nil && t.LastRun.ScheduledFor != 0 }

// stableID is the same on every import of a row.
func stableID(source, key string) string {
	return uuid.NewSHA1(uuid.NameSpaceURL, []byte("errand:"+source+":"+key)).String()
}

// bypass finds an argument that switches an agent's permission checks off.
func bypass(patch task.Patch) string {
	var spec task.Spec
	if spec.Apply(patch) != nil {
		return ""
	}
	for word := range strings.FieldsSeq(task.Value(spec.CLI).Args + " " + strings.Join(spec.Command, " ")) {
		word = strings.Trim(word, `'";`)
		for _, sign := range []string{"dangerously-", "bypassPermissions", "danger-full-access", "-yolo", "=yolo"} {
			if strings.Contains(word, sign) || word == "yolo" {
				return task.Shorten(word, 60)
			}
		}
	}
	return ""
}

// suggest words the settings that an old scheduler had otherwise. Import changes none.
func suggest(name string, values map[string]any, current *settings.Settings) []message.Phrase {
	var commands []string
	for key, value := range values {
		if ours, err := current.Get(key); err == nil && value != nil && fmt.Sprint(ours) != fmt.Sprint(value) {
			commands = append(commands, fmt.Sprintf("errand config set %s %v", task.Kebab(key), value))
		}
	}
	if commands == nil {
		return nil
	}
	slices.Sort(commands)
	return []message.Phrase{message.New("importer.other-settings", name, strings.Join(commands, "; "))}
}

// interrupted ends a run that the old scheduler never saw the end of.
func interrupted(run *task.Run) {
	run.State, run.Reason, run.EndedAt = task.Failed, task.ReasonInterrupted, cmp.Or(run.EndedAt, run.StartedAt)
	run.SetMessage(message.New("importer.interrupted"))
}
