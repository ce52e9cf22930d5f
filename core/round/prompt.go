package round

import (
	"cmp"
	"embed"
	"strings"
	"sync"
	"text/template"

	"errand/core/agent"
	"errand/core/outcome"
	"errand/core/sandbox"
	"errand/core/task"
)

//go:embed prompts/*.md
var promptFiles embed.FS

// maxDataBytes bounds each report or output that a prompt passes on.
const maxDataBytes = 16 << 10

var prompts = sync.OnceValue(func() *template.Template {
	return template.Must(template.New("").Funcs(template.FuncMap{
		"data":  func(name, text string) string { return asData(name, agent.Clip(strings.TrimSpace(text), maxDataBytes)) },
		"lines": func(lines []string) string { return strings.Join(lines, "\n") },
		"fence": func(text string) string { return "    " + strings.ReplaceAll(text, "\n", "\n    ") },
	}).ParseFS(promptFiles, "prompts/*.md"))
})

func render(name string, data any) string {
	var out strings.Builder
	if err := prompts().ExecuteTemplate(&out, name+".md", data); err != nil {
		panic(err) // the templates are part of the program, and tests render them all
	}
	return strings.TrimSpace(out.String())
}

func paragraphs(parts ...string) string {
	var out []string
	for _, part := range parts {
		if part != "" {
			out = append(out, part)
		}
	}
	return strings.Join(out, "\n\n")
}

// writePrompt fills in what the agent is told in this round.
func (r *builder) writePrompt(req *agent.Request) {
	p, given := r.p, r.job.Given
	var cue string
	if p.Cue.Step == "steer" && len(p.Stuck.Blockers) > 1 {
		cue = render("steer-again", p.Stuck)
	} else if p.Cue.Step != "" {
		cue = render(p.Cue.Step, p.Cue.Detail)
	}
	var rules string
	if req.Adapter != agent.Plain {
		rules = render("rules", struct {
			*agent.Request
			Check string
			Place sandbox.Place
		}{req, r.job.Spec.Check, r.job.Place})
		req.Rules = paragraphs(rules, guidance(req), skills(req))
	}
	inherited := req.Session != "" && req.Session == given.Session
	// A session without a word may never have heard the task.
	needsTask := !given.IsReply || !inherited || given.Previous == ""
	var reply string
	if given.IsReply {
		reply = render("reply", given)
	}
	var command string
	if given.Item == "" || given.ItemTyped { // a CLI would put a poll's item into its command's shell lines
		command = ownCommand(req, r.job.Spec.Prompt)
	}
	if req.FreshRules = command != ""; req.FreshRules && needsTask {
		req.Rules = paragraphs(req.Rules, r.context(req.Adapter, inherited), reply)
	}
	if p.Briefed && req.Session != "" {
		if req.FreshRules && needsTask { // the session has kept nothing of the rules that its first round gave them in
			req.Rules = paragraphs(req.Rules, render("replies", told{Earlier: r.toldReplies().Earlier}))
		}
		req.Prompt = cmp.Or(paragraphs(cue, r.replies(false)), render("continue", nil))
		return
	}
	if cue = paragraphs(cue, r.replies(true)); cue == "" && given.IsReply && reply == "" {
		cue = render("continue", nil)
	}
	if command != "" && needsTask {
		req.Prompt, req.Rules = command, paragraphs(req.Rules, cue)
		return
	}
	var parts []string
	switch {
	case !req.Traits().SystemPrompt:
		parts = append(parts, req.Rules)
	case inherited: // a session keeps the system prompt that it began with
		parts = append(parts, rules)
	}
	if needsTask {
		if len(parts) > 0 && parts[0] != "" {
			parts = append(parts, "# The task")
		}
		parts = append(parts, expandCommand(req, r.job.Spec.Prompt), r.context(req.Adapter, inherited))
	}
	req.Prompt = paragraphs(append(parts, reply, cue)...)
}

// context is what a session is told beside the task: all of it bounded, and marked as data.
func (r *builder) context(adapter agent.Adapter, inherited bool) string {
	spec, given := r.job.Spec, r.job.Given
	c := struct {
		Gate, Previous, Words string
		After                 []outcome.Earlier
		Handover              outcome.Handover
	}{Gate: strings.TrimSpace(r.p.Gate), Words: r.p.Words, After: given.After, Handover: r.p.Handover}
	if adapter == agent.Plain && r.p.Cue.Step != "" || given.IsReply && !inherited { // there is no session that remembers
		c.Handover.Why = cmp.Or(c.Handover.Why, "lost")
	}
	// A CLI without an adapter gets the prompt unchanged, unless the task asks for more.
	remembers := task.Value(spec.Memory) && spec.Recurs() && adapter != agent.Plain
	if !inherited && (remembers || given.IsReply || given.Session != "") {
		c.Previous = given.Previous
	}
	if remembers {
		return paragraphs(r.memory(), render("context", c))
	}
	return render("context", c)
}
