package taskfile

import (
	"slices"
	"strings"
	"time"
	"unicode"
	"unicode/utf8"

	"errand/core/lazy"
	"errand/core/schedule"
	"errand/core/task"
)

// cutKey splits "key: value", also at the colon that Chinese keyboards type.
func cutKey(text string) (key, value string, ok bool) {
	const longestKey = 40
	at := strings.IndexAny(text, ":：")
	if at <= 0 || at > longestKey {
		return "", "", false
	}
	_, size := utf8.DecodeRuneInString(text[at:])
	key = strings.Trim(trim(text[:at]), `"'`)
	odd := func(r rune) bool {
		return !unicode.IsLetter(r) && !unicode.IsDigit(r) && !strings.ContainsRune("-_ ", r)
	}
	first, _ := utf8.DecodeRuneInString(key)
	return key, trim(text[at+size:]), unicode.IsLetter(first) && !strings.ContainsFunc(key, odd)
}

// findField knows schedule as well, which is at unless its value is plainly cron.
func findField(key, value string) (task.Field, bool) {
	if task.SameKey(key, "schedule") {
		if key = "at"; isCron(value) || isSpokenCron(value) {
			key = "cron"
		}
	}
	return task.FindField(key)
}

// likelyKey is the key that an unknown one was probably meant to be, or "".
func likelyKey(key, value string) string {
	switch {
	case isCron(value), isOneOf(key, "when", "runAt", "corn", "crontab") && isSpokenCron(value):
		return "cron"
	case isOneOf(key, "when", "time", "start", "startAt", "runAt", "once", "due", "on", "ta") && isTime(value):
		return "at"
	case isOneOf(key, "interval", "repeat", "frequency"):
		return "every"
	case isOneOf(key, "cwd", "dir", "directory", "folder", "workspace", "workingDirectory"):
		return "workdir"
	case isOneOf(key, "maxBudget", "maxCost", "costLimit", "budgetLimit"):
		return "budget"
	case isOneOf(key, "timeLimit", "maxTime", "maxDuration"):
		return "timeout"
	case isOneOf(key, "tz"):
		return "timezone"
	}
	return task.Closest(key, func(yield func(string) bool) {
		for _, f := range task.Fields() {
			if !yield(f.Key) {
				return
			}
		}
		_ = yield("schedule") && yield("paused")
	})
}

// meantAsField is true for a line that gives a field, or nearly does.
func meantAsField(text string) bool {
	if key, value, ok := cutKey(text); ok {
		if _, known := findField(key, value); known || likelyKey(key, value) != "" {
			return true
		}
	}
	_, rest, _ := strings.Cut(text, " ")
	return isStraySchedule(text) || isCron(text) || isCron(rest)
}

// isPlainlyField is meantAsField for another tool's file, whose comments are full of "Model:" and "Check:".
func isPlainlyField(text string) bool {
	key, value, _ := cutKey(text)
	return meantAsField(text) && (key == strings.ToLower(key) && !isCaption(text) && !isPromptKey(key) && !isEditorKey(key) && !isNoteKey(key) || isStraySchedule(text) || isCron(value))
}

// isCaption is true for the harmless fields, which other tools also write in comments.
func isCaption(text string) bool {
	key, _, _ := cutKey(text)
	return isOneOf(key, "name", "title", "description")
}

const longestStray = 200

// isStraySchedule is true for a line that says when to run, however it is punctuated:
// cron = "0 8 * * *", or a header comment whose dashes an editor has joined.
func isStraySchedule(text string) bool {
	if len(text) > longestStray || strings.HasPrefix(text, "- ") {
		return false
	}
	text = strings.Trim(text, "<!->–— \t")
	end := strings.IndexFunc(text, func(r rune) bool { return !unicode.IsLetter(r) })
	if end < 0 {
		return false
	}
	key, value := text[:end], strings.TrimLeft(text[end:], ":：= \t")
	switch {
	case isOneOf(key, "cron", "schedule") && (isCron(value) || strings.ContainsAny(text[end:min(end+3, len(text))], ":：=") && isSpokenCron(value)):
		return true
	case isOneOf(key, "at", "schedule"):
		return isTime(value)
	}
	// "Every day" and "Every 2 hours" are prose, unless they are punctuated as a field.
	return isOneOf(key, "every") && isDuration(value) && (strings.ContainsAny(text[end:], ":：=") || !strings.Contains(value, " ") && strings.ContainsAny(value, "0123456789"))
}

var (
	dateLike = lazy.Regexp(`^\d+[-/.]\d+[-/.]\d+(?:[T ][\d:]+)?$`)
	// A line that only a heading, bold type or an editor's escapes set apart from a header.
	dressedUp = lazy.Regexp(`(?i)^(?:&lt;|[^\pL\d\x60])*(?:cron|schedule)[*_ ]*[:：=][*_]*\s*["']?` +
		`(?:@[a-z]+|\d{4}-\d\d-\d\d\S*|(?:\\?[\d*]\S*\s+){3}\S+\s+\S+)(?:&gt;|\PL)*$`)
)

// isDisguisedSchedule is isStraySchedule for a line of the text, where the schedule need not be valid.
func isDisguisedSchedule(text string) bool {
	return isStraySchedule(text) || len(text) <= longestStray && !strings.HasPrefix(text, "- ") && strings.ContainsAny(text, ":：=") && dressedUp().MatchString(text)
}

func isOneOf(key string, names ...string) bool {
	key = task.FoldKey(key)
	return slices.ContainsFunc(names, func(name string) bool { return strings.EqualFold(key, name) })
}

func isCron(value string) bool {
	if !strings.ContainsAny(value, "*@0123456789") { // most text, and the cheap way to tell
		return false
	}
	_, err := schedule.ParseFields(strings.Trim(value, `"'`))
	return err == nil
}

// isTime is true also for a date that would be refused.
func isTime(value string) bool {
	value = strings.Trim(value, `"'`)
	_, err := schedule.ParseTime(value, time.Unix(0, 0).UTC())
	return err == nil || dateLike().MatchString(value)
}

func isDuration(value string) bool {
	d, err := task.ParseDuration(strings.Trim(value, `"'`))
	return err == nil && d > 0
}
