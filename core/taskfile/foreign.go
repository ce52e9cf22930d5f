package taskfile

import (
	"reflect"
	"slices"
	"strings"
	"sync"

	"errand/core/lazy"
	"errand/core/message"
	"errand/core/schedule"
	"errand/core/task"
)

// Other tools put front matter on Markdown too. Their own keys are passed over. The harder
// case is a key that Errand has as well, with another meaning: command names a slash command,
// effort is an estimate, and priority 1 is the highest.

func keySet(keys string) func(key string) bool {
	set := sync.OnceValue(func() map[string]bool {
		set := map[string]bool{}
		for key := range strings.FieldsSeq(keys) {
			set[key] = true
		}
		return set
	})
	return func(key string) bool { return set()[task.FoldKey(key)] }
}

var (
	// isEditorKey marks the prompts of tools that have model names of their own.
	isEditorKey = keySet(`mode applyto handoffs target agents permission permissions temperature globs alwaysapply engine safeoutputs subtask`)
	// isPromptKey marks slash commands, skills and sub-agents.
	isPromptKey = keySet(`allowedtools disallowedtools tools argumenthint arguments args permissionmode disablemodelinvocation userinvocable
		maxturns skills hooks mcpservers isolation license compatibility whentouse triggers inclusion models context`)
	// isNoteKey marks notes, pages, backlog items and issue templates. It has the common words that are one slip from a key of Errand's.
	isNoteKey = keySet(`tags tag aliases alias cssclass cssclasses date created updated modified lastmod draft publish published author authors categories category
		layout slug permalink weight summary id uid type kind status labels assignee assignees about milestone dependencies version metadata color scheduled
		lang language icon note notes case end event cover owner project source url keywords commands prompts names titles sessions game`)

	// isOnlyErrands shows that the header was written for Errand, whatever else is in it.
	isOnlyErrands = keySet(`cron every at workdir onlyif trustfolder maxrounds maxunblocks maxunreachable stallafter stallthreshold keepchildren autoarchive ignoredefaults`)
	// givesRights would run something, or let something out, if it were taken for Errand's by mistake.
	givesRights = keySet(`command shell cli setup env network webhook session base land each`)
	// isHarmless guards no run, so a value that is not Errand's can be passed over in any file.
	isHarmless = keySet(`name title description priority difficulty memory effort model prompt archived finished`)
	// mustHold says when or for how long a task runs, so a value that cannot be read is never passed over.
	mustHold = keySet(`cron every at timeout onlyif workdir paused`)
)

// origin is what a file's front matter shows of the tool that it was written for.
type origin struct {
	foreign  bool // it has a key that is not Errand's
	known    bool // and one that other tools are known to write
	prompt   bool // it is another tool's prompt
	editor   bool // and one whose model names no agent here knows
	template bool // an issue template, whose title is only the start of one
	errands  bool // it has a key that only Errand has
}

var (
	noModel    = lazy.Regexp(`^inherit$|^\[|^[^#]*\w [\w(]`)
	cronShaped = lazy.Regexp(`^["']?(?:@[a-z]+|(?:[\d*][\d*/,-]*\s+){2,}\S+)`)
	slashName  = lazy.Regexp(`^/[\w:-]+(?: [<\[].*)?$`)
	// garbledRestriction is a restriction that cannot be read, and must not be lost.
	garbledRestriction = lazy.Regexp(`(?i)^(?:\x1b\[[\d;]*m|\PL)*(?:(?:dis)?allowed[-_ ]?tools|tools\W*[:=]|permissions?\W*[:=])`)
	pathedTool         = lazy.Regexp(`^\[?\s*["']?[a-z]`)
)

func (o *origin) learn(entries []entry) {
	otherModel := false
	for _, e := range entries {
		field, own := findHeaderField(e)
		o.errands = o.errands || isOnlyErrands(e.key) || field.Name == "access" && isValid(field, e)
		otherModel = otherModel || field.Name == "model" && noModel().MatchString(e.bare())
		o.editor = o.editor || isEditorKey(e.key) || isOneOf(e.key, "tools") && pathedTool().MatchString(e.value)
		o.prompt = o.prompt || o.editor || isPromptKey(e.key)
		o.known = o.known || o.prompt || isNoteKey(e.key)
		o.template = o.template || isOneOf(e.key, "about")
		o.foreign = o.foreign || !own && e.key != ""
	}
	if otherModel && !o.errands {
		o.foreign, o.known, o.prompt, o.editor = true, true, true, true
	}
}

// isSlip is true for an entry that is not Errand's, but was probably meant to be.
func (o *origin) isSlip(e entry) bool {
	if e.key == "" {
		return !o.known || meantAsField(e.value) || garbledRestriction().MatchString(e.value)
	}
	switch likely := likelyKey(e.key, e.value); {
	case likely == "", !isCron(e.value) && (isEditorKey(e.key) || isPromptKey(e.key) || isNoteKey(e.key)):
		return false
	case !o.known:
		return true
	case likely == "at" && !o.errands && isOneOf(e.key, "due", "start", "time", "on"), isOneOf(e.key, "repeat", "interval", "frequency", "workspace", "directory", "folder") && !o.errands:
		return false // a note's own dates
	case len(e.key) <= 3 && len(likely) <= 3: // alt and lat are one slip from at
		field, _ := task.FindField(likely)
		return isValid(field, e)
	default:
		return !isOneOf(likely, "name", "title", "description")
	}
}

// isValid tries an entry's value for a field, on its own.
func isValid(field task.Field, e entry) bool {
	value, err := new(File).readValue(field, e.value, e.more)
	if _, inSpec := task.FindField(field.Name); err != nil || !inSpec {
		return err == nil
	}
	var spec task.Spec
	if field.Name == "at" {
		return isTime(e.value)
	}
	return spec.Apply(task.Patch{field.Name: value}) == nil && spec.ValidateFields() == nil
}

// takeOrPassOver decides on a key that Errand has too.
func (f *File) takeOrPassOver(field task.Field, e entry) error {
	o, name := f.origin, field.Name
	if !o.foreign {
		return f.take(field, e)
	}
	if name == "title" && o.template || f.lines[name] != 0 && isCaption(e.key+":") {
		f.passOver(e.key)
		return nil
	}
	if name == "name" && !o.errands {
		value, _ := f.readValue(field, e.value, e.more)
		f.label, _ = value.(string)
		return nil
	}
	switch ours, err := o.isOurs(field, e); {
	case err != nil:
		return err
	case ours:
		return f.take(field, e)
	}
	f.passOver(e.key)
	return nil
}

func (o *origin) isOurs(field task.Field, e entry) (bool, error) {
	name := field.Name
	switch isSchedule := isOneOf(e.key, "schedule"); {
	case name == "command" && (o.prompt || slashName().MatchString(e.bare())):
		return false, nil
	case o.errands || !o.known && name != "command":
		return !isHarmless(name) || isValid(field, e), nil
	case name == "command":
		return false, refuseLine(e.line, "taskfile.unclear-command")
	case isSchedule && (isCron(e.value) || cronShaped().MatchString(e.value) || name == "cron" && strings.ContainsAny(e.value, "0123456789")):
		return true, nil
	case isSchedule && (name == "cron" || isTime(e.value) || strings.ContainsAny(e.value, "0123456789")):
		return false, refuseLine(e.line, "taskfile.unclear-schedule", message.Quote(e.value, 40))
	case isSchedule:
		return false, nil
	case mustHold(name), name == "budget" && o.prompt:
		return true, nil
	case givesRights(name), name == "after" && o.prompt, name == "effort" && !o.prompt, name == "prompt":
		return false, nil
	case name == "model" && (!o.prompt || o.editor || strings.Contains(e.value, "/")):
		return false, nil
	case name == "priority" && strings.ContainsAny(e.value, "0123456789"): // other tools count down from 1
		return false, nil
	case name == "deadline" && !isCron(e.value), field.Type.Kind() == reflect.String && field.Enum == nil && isOneOf(e.bare(), "true", "false"):
		return false, nil
	case name == "access" && task.Closest(e.bare(), slices.Values(field.Enum)) != "":
		return true, nil
	}
	return isValid(field, e), nil
}

// isSpokenCron is true for words that can only be a recurring schedule.
func isSpokenCron(value string) bool {
	value = strings.Trim(withoutComment(value), `"'`)
	_, err := schedule.ParseCron(value)
	return err == nil && !isTime(value)
}
