package taskfile

import (
	"slices"
	"strings"

	"errand/core/lazy"
	"errand/core/task"
)

// restrictions are what other tools' keys forbid, as far as Errand can express it. Nothing here grants:
// a tool that a file allows is not allowed because of that. In doubt, the narrower reading is taken.
type restrictions struct {
	readOnly string // the key that says so, as for the next two
	offline  string
	confined string // it may not do everything, so it must not inherit full access
	off      string // it is switched off
	fields   task.Patch
}

// What tools do, by their names in any tool's spelling, folded. A name that is in none is taken to change no file.
var (
	editsFiles = lazy.Regexp(`^(?:(?:multi|notebook)?edit(?:/.*|files?|notebook)?|write(?:file|tofile)?|create(?:file|directory)?|replace(?:.*infile)?|strreplace.*|(?:apply)?patch|applydiff|inserteditintofile|new|fswrite)$`)
	runsShell  = lazy.Regexp(`^(?:bash|shell|powershell|terminal|execute(?:command|bash|/run.*)?|run(?:shellcommand|commands?|tasks|interminal|terminalcmd|terminalcommand)(?:/run.*)?)$`)
	usesWeb    = lazy.Regexp(`^(?:web.*|fetch.*|browser.*|.*websearch|githubrepo|opensimplebrowser)$`)
	toolInList = lazy.Regexp(`([\w*][\w*./@:-]*)(?:\(([^)]*)\))?`)
	// onlyReads is a shell permission such as "git diff:*".
	onlyReads = lazy.Regexp(`^(?:git (?:status|diff|log|show|blame|rev-parse|rev-list|merge-base|ls-files|grep|describe|shortlog|branch --show-current)|` +
		`gh (?:pr|issue|run) (?:view|list|diff|checks)|ls|cat|head|tail|grep|rg|wc|find|tree|pwd|date|echo|which|stat|jq)\b[^,]*$`)
	nestedEntry = lazy.Regexp(`(?m)["']?([\w*-]+)["']?\s*:\s*["']?([\w-]*)["']?\s*(?:[,}#]|$)`)
)

func (r *restrictions) learn(e entry) {
	value, whole := e.bare(), wholeValue(e)
	is := func(values ...string) bool { return isOneOf(value, values...) }
	switch task.FoldKey(e.key) {
	case "tools", "allowedtools":
		if strings.Contains(whole+"\n", ": ") || strings.Contains(whole+"\n", ":\n") {
			r.learnSwitches(e.key, whole)
		} else if whole != "" {
			r.learnAllowed(e.key, whole)
		}
	case "disallowedtools", "deniedtools", "excludetools":
		for _, tool := range toolInList().FindAllStringSubmatch(whole, -1) {
			if r.confined = e.key; tool[2] == "" {
				r.deny(e.key, tool[1])
			}
		}
	case "permission", "permissions":
		r.learnSwitches(e.key, whole)
	case "mode", "agent", "permissionmode", "sandboxmode", "sandbox", "approvalmode":
		if is("ask", "plan", "explore", "readonly") && !isOneOf(e.key, "agent") { // an agent may be a preset; see Fit
			r.readOnly = e.key
		} else if is("workspacewrite", "true") || isOneOf(e.key, "mode") && is("edit") {
			r.confined = e.key
		}
	case "readonly":
		if is("true", "yes") {
			r.readOnly = e.key
		}
	case "network":
		if is("false", "no", "off", "none", "deny", "{}") {
			r.offline = e.key
		} else if !is("true", "yes", "on", "1", "null") {
			r.confined = e.key // a list of hosts
		}
	case "enabled", "active":
		if is("false", "no") {
			r.off = e.key
		}
	case "disabled", "disable":
		if is("true", "yes") {
			r.off = e.key
		}
	case "isolation":
		if is("worktree") {
			r.set("worktree", true)
		}
	case "timeoutminutes", "timeoutmins":
		r.set("timeout", value+"m")
	case "timeoutseconds":
		r.set("timeout", value+"s")
	case "maxbudgetusd":
		r.set("budget", "$"+value)
	}
}

func (r *restrictions) set(field string, value any) {
	if r.fields == nil {
		r.fields = task.Patch{}
	}
	r.fields[field] = value
}

// wholeValue is an entry's lines without their remarks. It is searched rather than parsed, since
// much that other tools accept is not valid YAML.
func wholeValue(e entry) string {
	lines := []string{strings.TrimLeft(withoutComment(e.value), "|>-+")}
	for _, line := range e.more {
		if text := trim(line); !strings.HasPrefix(text, "#") {
			lines = append(lines, withoutComment(text))
		}
	}
	return trim(strings.Join(lines, "\n"))
}

// learnAllowed reads a list of the only tools that may be used.
func (r *restrictions) learnAllowed(key, list string) {
	var writes, connects bool
	for _, m := range toolInList().FindAllStringSubmatch(list, -1) {
		name, commands := task.FoldKey(m[1]), m[2]
		if name == "*" || name == "all" || name == "inherit" {
			return
		}
		shell := runsShell().MatchString(name)
		looks := commands != "" && !slices.ContainsFunc(strings.Split(commands, ","), func(c string) bool { return !onlyReads().MatchString(trim(c)) })
		writes = writes || editsFiles().MatchString(name) || shell && !looks
		connects = connects || usesWeb().MatchString(name) || shell && (!looks || strings.Contains(commands, "gh "))
	}
	if r.confined = key; !writes {
		r.readOnly = key
	}
	if !connects {
		r.offline = key
	}
}

// learnSwitches reads tools or permissions that are each switched on or off. Nobody is there to ask, so that is off.
func (r *restrictions) learnSwitches(key, text string) {
	r.confined = key
	lower := strings.ToLower(text)
	if isOneOf(lower, "deny", "ask", "readall", "readonly") {
		r.readOnly = key
	}
	mayEdit, first := mentionsEdit().MatchString(lower), true
	for _, m := range nestedEntry().FindAllStringSubmatch(lower, -1) {
		// Only a leading * is about all tools: a later one is among the patterns of one of them.
		all := m[1] == "*" && first || m[1] == "effect" && strings.Contains(lower, `action: "*"`)
		switch denied := isOneOf(m[2], "false", "deny", "ask"); {
		case denied && all && !mayEdit:
			r.readOnly = key
		case denied:
			r.deny(key, m[1])
		}
		first = false
	}
}

var mentionsEdit = lazy.Regexp(`\b(?:edit|write)\b`)

func (r *restrictions) deny(key, tool string) {
	switch name := task.FoldKey(tool); {
	case isOneOf(name, "write", "edit", "writefile", "editfiles", "replace"):
		r.readOnly = key
	case usesWeb().MatchString(name):
		r.offline = key
	}
}
