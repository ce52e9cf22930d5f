package importer

import (
	"cmp"
	"context"
	"errors"
	"io/fs"
	"maps"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode/utf8"

	"errand/core/host"
	"errand/core/lazy"
	"errand/core/message"
	"errand/core/ops"
	"errand/core/schedule"
	"errand/core/task"
)

func readCrontab(ctx context.Context, path, text string, system bool) (source, error) {
	data, err := []byte(text), error(nil)
	switch {
	case len(text) > maxCrontabBytes:
		err = message.Error("importer.text-too-large", maxCrontabBytes>>20)
	case !system && (path == "/etc/crontab" || filepath.Base(filepath.Dir(path)) == "cron.d"):
		err = message.Error("importer.system-crontab", path)
	case path != "":
		data, err = readText(path, maxCrontabBytes)
	case text == "":
		data, err = ownCrontab(ctx)
	}
	if err != nil {
		return source{}, err
	}
	return parseCrontab(string(data), cronReader{system: system, own: path+text == ""})
}

func ownCrontab(ctx context.Context) ([]byte, error) {
	ctx, cancel := context.WithTimeout(ctx, 10*time.Second)
	defer cancel()
	data, err := host.Command(ctx, "crontab", "-l").Output()
	if exit, ok := errors.AsType[*exec.ExitError](err); ok {
		return nil, message.Error("importer.no-crontab", strconv.Quote(strings.TrimSpace(string(exit.Stderr))), fs.ErrNotExist)
	}
	return data, err
}

var (
	variableLine = lazy.Regexp(`^["']?([A-Za-z_][\w.-]*)["']?[ \t]*=[ \t]*(.*)$`)
	userHeading  = lazy.Regexp(`(?i)(?:dow|\*)\s+user(?:-?name)?\s+command`)
	jobLine      = lazy.Regexp(`^(@\S+|[^@\s]\S*(?:[ \t]+\S+){4})[ \t]+(.+)$`)
)

// cronReader holds what the lines so far mean for those below.
type cronReader struct {
	system     bool // each line names an account
	own        bool // it is the one that cron runs for the user
	columns    columns
	namesUsers bool // some line surely does, though it was not said to

	env      map[string]string
	envBytes int
	zone     string
	zoned    bool // some job has a zone
	mails    bool
	comment  string         // on the line just above
	seen     map[string]int // identical lines are separate jobs
}

func parseCrontab(text string, r cronReader) (source, error) {
	var s source
	r.env, r.seen, r.columns = map[string]string{}, map[string]int{}, columns{}
	text = strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(strings.TrimPrefix(text, "\ufeff"))
	for i, line := range strings.Split(text, "\n") {
		line = strings.TrimSpace(line)
		if note, isComment := strings.CutPrefix(line, "#"); isComment || line == "" {
			r.comment = describe(note)
			r.namesUsers = r.namesUsers || userHeading().MatchString(note)
			continue
		}
		if variable := variableLine().FindStringSubmatch(line); variable != nil {
			r.set(variable[1], unquote(variable[2]))
		} else {
			e := r.job(line)
			e.where, e.line = message.New("importer.line", i+1), task.Shorten(strings.ToValidUTF8(line, "?"), 1000)
			s.entries = append(s.entries, e)
		}
		if r.comment = ""; len(s.entries) > maxRows || len(r.env) > maxCronVariables || r.envBytes > task.MaxTextBytes || len(s.entries)*r.envBytes > maxCopiedBytes {
			return s, message.Error("importer.crontab-too-large", i+1, maxRows, maxCronVariables)
		}
	}
	if r.mails {
		s.warnings = append(s.warnings, message.New("importer.mailto"))
	}
	if r.zoned {
		s.warnings = append(s.warnings, message.New("importer.cron-tz", host.Zone().String()))
	}
	if len(s.entries) > 0 {
		s.warnings = append(s.warnings, message.New("importer.cron-still-runs"))
	}
	return s, nil
}

// describe keeps a comment unless it is a job that was switched off or the usual column header.
func describe(comment string) string {
	comment = strings.TrimSpace(strings.TrimLeft(comment, "#"))
	if job := jobLine().FindStringSubmatch(comment); job != nil {
		if _, err := schedule.ParseFields(job[1]); err == nil || strings.HasPrefix(comment, "m h ") {
			return ""
		}
	}
	return strings.ToValidUTF8(comment, "?")
}

func unquote(value string) string {
	if len(value) >= 2 && value[0] == value[len(value)-1] && (value[0] == '"' || value[0] == '\'') {
		return value[1 : len(value)-1]
	}
	return value
}

func (r *cronReader) set(name, value string) {
	switch {
	case name == "CRON_TZ":
		r.zone = value
	case name == "MAILTO" && value != "":
		r.mails = true
	case name != "MAILTO":
		if _, known := r.env[name]; !known {
			r.envBytes += len(name) + bytesPerVariable
		}
		r.envBytes += len(value) - len(r.env[name])
		r.env[name] = value
	}
}

func (r *cronReader) job(line string) entry {
	parts := jobLine().FindStringSubmatch(line)
	switch {
	case !utf8.ValidString(line) || slices.ContainsFunc(slices.Collect(maps.Values(r.env)), func(v string) bool { return !utf8.ValidString(v) }):
		return entry{err: message.Error("importer.line-not-utf8")}
	case parts == nil:
		return entry{err: message.Error("importer.not-a-job")}
	case parts[1][0] != '@' && extraTimeFields(parts[2]) > 0:
		return entry{err: message.Error("importer.extra-fields", 5+extraTimeFields(parts[2]))}
	case strings.EqualFold(parts[1], "@reboot"):
		return entry{err: message.Error("importer.reboot")}
	}
	when := strings.Join(strings.Fields(parts[1]), " ")
	if _, err := schedule.ParseFields(when); err != nil {
		return entry{err: err}
	}
	rest, notes, err := r.withoutAccount(parts[2])
	if err != nil {
		return entry{err: err}
	}
	command, input, hasInput := splitPercent(rest)
	key := when + " " + parts[2]
	r.seen[key]++
	id, twin := cronIDs(strconv.Itoa(r.seen[key])+" "+key, r.own)
	e := entry{enabled: true, notes: notes, twin: twin, task: ops.ImportedTask{ID: id, Task: task.Patch{
		"name": shortName(command), "title": task.Shorten(strings.TrimSpace(command), 100), "description": r.comment,
		"cron": when, "workdir": cmp.Or(r.env["HOME"], "~"),
		// As under cron: a time that was slept through is gone, and what a job starts may live on.
		"missed": "skip", "keepChildren": true, "ignoreDefaults": true,
	}}}
	if strings.TrimSpace(command) == "" {
		return entry{err: message.Error("importer.no-command")}
	}
	if hasInput {
		command = "printf %s " + task.JoinWords([]string{input}) + " | {\n" + command + "\n}"
		e.notes = append(e.notes, message.New("importer.percent"))
	}
	patch := e.task.Task
	if shell := cmp.Or(r.env["SHELL"], "/bin/sh"); shell == "/bin/sh" {
		patch["command"], patch["shell"] = []string{command}, true
	} else {
		patch["command"] = []string{shell, "-c", command}
	}
	if r.zone != "" {
		patch["timezone"], r.zoned = r.zone, true
		e.notes = append(e.notes, message.New("importer.zone-taken", r.zone))
	} else if r.env["TZ"] != "" {
		e.notes = append(e.notes, message.New("importer.tz-for-command", r.env["TZ"]))
	}
	if len(r.env) > 0 {
		patch["env"] = maps.Clone(r.env)
	}
	return e
}

// withoutAccount gives the command alone, and refuses an account where none was announced.
func (r *cronReader) withoutAccount(command string) (_ string, notes []message.Phrase, _ error) {
	word, is := r.columns.look(command, r.env["PATH"])
	switch {
	case r.system && (word == "" || is.program && !is.account):
		return "", nil, message.Error("importer.no-user")
	case r.system && !isMe(word):
		notes = append(notes, message.New("importer.other-user", word))
	case !r.system && is.namesUser(r.namesUsers):
		r.namesUsers = true
		return "", nil, message.Error("importer.names-user", word)
	case !r.system && word != "" && !is.program:
		return command, []message.Phrase{message.New("importer.maybe-user", word)}, nil
	case !r.system:
		return command, nil, nil
	}
	return strings.TrimSpace(strings.TrimPrefix(command, word)), notes, nil
}

// A mark starts the id of each task from a crontab. That of the user's own tells its tasks, once
// their lines are gone, from those of a file or of pasted text.
const cronMark, copyMark = "c2047ab0", "c2047ab1"

// cronIDs gives a job's id, and the one that it has if it came in the other way.
func cronIDs(key string, own bool) (id, twin string) {
	tail := stableID(crontab, key)[len(cronMark):]
	if own {
		return cronMark + tail, copyMark + tail
	}
	return copyMark + tail, cronMark + tail
}

// withRemoved adds to what was read of the user's crontab the jobs that have left it since
// they were imported: removing lines is how cron is switched off before activating.
func withRemoved(ctx context.Context, c ops.Caller, sources []source, readErr error) ([]source, error) {
	s := source{name: crontab}
	if readErr == nil {
		s = sources[0]
	} else if !task.HasCode(readErr, task.NotFound) {
		return nil, readErr
	}
	paused, err := ops.TaskList.Call(ctx, c, ops.TaskQuery{Filter: "paused"})
	for _, t := range paused.Tasks {
		listed := slices.ContainsFunc(s.entries, func(e entry) bool { return e.task.ID == t.ID || e.twin == t.ID })
		if strings.HasPrefix(t.ID, cronMark) && !wasActive(&t) && !listed {
			s.entries = append(s.entries, entry{where: message.New("importer.line-removed"), enabled: true, task: ops.ImportedTask{ID: t.ID}})
		}
	}
	if len(s.entries) == 0 {
		err = cmp.Or(err, readErr)
	}
	return []source{s}, err
}

var preamble = lazy.Regexp(`^(?:\s*(?:cd [^&;]*(?:&&|;)|\w+=\S*\s))*`)

// shortName names a job after its program and first arguments, without their folders.
func shortName(command string) string {
	const mostWords = 3
	line := preamble().ReplaceAllString(command, "")
	var words []string
	for word := range strings.FieldsSeq(line[:strings.IndexAny(line+";", "|&;<>#$`")]) {
		if word[0] != '-' && len(words) < mostWords {
			words = append(words, filepath.Base(word))
		}
	}
	return task.Slug(cmp.Or(strings.Join(words, " "), command))
}

// splitPercent follows cron: the first bare % ends the command, later ones end lines of
// its input, and \% is a percent sign.
func splitPercent(text string) (command, input string, hasInput bool) {
	text = strings.NewReplacer(`\\`, `\\`, `\%`, "%", "%", "\n").Replace(text)
	command, input, hasInput = strings.Cut(text, "\n")
	if input != "" && !strings.HasSuffix(input, "\n") {
		input += "\n"
	}
	return command, input, hasInput
}
