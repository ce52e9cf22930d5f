// Package tray is the desktop program: the scheduler with an icon, a menu, notifications and
// the board. What it says and shows is plain Go; showing it needs the desktop build tag.
package tray

import (
	"cmp"
	"strings"
	"time"

	"errand/core/message"
	"errand/core/ops"
	"errand/core/task"
)

// An overview is all that the icon and the menu are drawn from.
type overview struct {
	ops.Status
	today     ops.Today
	autostart bool
	language  message.Language
	now       time.Time
}

type action int

const (
	noAction action = iota
	showBoard
	togglePause
	openInbox
	toggleAutostart
	quitLeaving
	quitWhenDone
	quitStopping
)

// An entry is one line of the menu. One without a label is hidden; one without an action is a heading.
type entry struct {
	label             string
	action            action
	place             ops.Place
	separator         bool
	checkbox, checked bool
}

func link(label string, place ops.Place) entry {
	return entry{label: label, action: showBoard, place: place}
}

// icon names the picture for the state that matters most.
func (s *overview) icon() string {
	switch {
	case s.NeedsYou > 0 || s.Problem != "":
		return "attention"
	case s.Running > 0:
		return "running"
	case s.Paused:
		return "paused"
	}
	return "errand"
}

// headline says in words what the icon shows.
func (s *overview) headline() string {
	l := s.language
	var parts []string
	add := func(applies bool, text string) {
		if applies {
			parts = append(parts, text)
		}
	}
	add(s.Problem != "", l.Say("tray.cannot-save"))
	add(s.Quitting, l.Say("tray.quitting"))
	add(s.Paused, l.Say("tray.paused"))
	add(s.NeedsYou > 0, l.Say("tray.needs-you-count", s.NeedsYou))
	add(s.Results > 0, l.Say("tray.results-count", s.Results))
	add(s.Running > 0, l.Say("tray.running-count", s.Running))
	add(s.Waiting > 0, l.Say("tray.waiting-count", s.Waiting))
	return cmp.Or(strings.Join(parts, " · "), l.Say("tray.idle"))
}

// menu has the same entries in the same order whatever the state, so that an open menu is
// updated in place, never rebuilt under the pointer.
func (s *overview) menu() []entry {
	l := s.language
	row := func(name, title, detail string, run int64) entry {
		return link("   "+oneLine(cmp.Or(title, name), nameLength)+" · "+detail, ops.Place{Task: name, Run: run})
	}
	result := func(r task.Run) entry {
		return row(r.Task, r.Title, r.State.Brief(r.Verdict()).In(l)+" "+moment(l, r.EndedAt, s.now), r.ID)
	}
	var needs, running, next, recent []entry
	if s.Results > 0 {
		needs = append(needs, link("   "+l.Say("tray.review", s.Results), ops.Place{View: "review"}))
	}
	for _, t := range s.today.Approvals {
		needs = append(needs, row(t.Name, t.Title, l.Say("tray.needs-approval"), 0))
	}
	failures := map[int64]bool{}
	for _, r := range s.today.Failures {
		needs, failures[r.ID] = append(needs, result(r)), true
	}
	for _, t := range s.today.OnlyPaused() {
		needs = append(needs, row(t.Name, t.Title, l.Say("state.paused-itself"), 0))
	}
	for _, r := range s.today.Running {
		running = append(running, row(r.Task, r.Title, l.Say("tray.since", moment(l, r.StartedAt, s.now)), r.ID))
	}
	for _, u := range s.today.Upcoming {
		next = append(next, row(u.Name, u.Title, moment(l, u.At, s.now), 0))
	}
	for _, r := range s.today.Recent {
		if !failures[r.ID] {
			recent = append(recent, result(r))
		}
	}

	menu := []entry{link(l.Say("tray.open"), ops.Place{}), {label: s.headline()}}
	menu = append(append(menu, s.outlook()...), entry{separator: true})
	firstSection := len(menu)
	menu = append(menu, section(l.Say("tray.needs-you"), needs, 3)...)
	menu = append(menu, section(l.Say("tray.running"), running, 4)...)
	menu = append(menu, section(l.Say("tray.next"), next, 3)...)
	menu = append(menu, section(l.Say("tray.recent"), recent, 4)...)
	if len(needs)+len(running)+len(next)+len(recent) == 0 {
		menu[firstSection].label = l.Say("tray.no-runs") // or two separators would touch
	}

	quit := [2]entry{{label: l.Say("tray.quit"), action: quitLeaving}}
	if s.Running > 0 {
		quit[0] = entry{label: l.Say("tray.quit-when-done"), action: quitWhenDone}
		quit[1] = entry{label: l.Say("tray.quit-stopping"), action: quitStopping}
	}
	if s.Quitting {
		quit[0].action = noAction
	}
	return append(menu,
		entry{separator: true},
		link(l.Say("tray.new-task"), ops.Place{View: "new"}),
		entry{label: l.Say("tray.pause-all"), action: togglePause, checkbox: true, checked: s.Paused},
		entry{label: l.Say("tray.open-inbox"), action: openInbox},
		entry{label: l.Say("tray.autostart"), action: toggleAutostart, checkbox: true, checked: s.autostart},
		entry{separator: true}, quit[0], quit[1])
}

// tooltip is the headline, and a warning if tonight's work may not run.
func (s *overview) tooltip() string {
	text := "Errand · " + s.headline()
	if len(s.Tonight.Obstacles) > 0 {
		text += "\n" + s.Tonight.Phrase.In(s.language)
	}
	return text
}

// outlook says whether tonight's work will run. Each obstacle has a line, and one for its fix.
func (s *overview) outlook() []entry {
	const shown = 3
	line := func(r ops.Remark) string {
		return oneLine(strings.ReplaceAll(r.Phrase.In(s.language), "`", ""), remarkLength)
	}
	entries := make([]entry, 2+2*shown)
	if s.Slept != nil {
		entries[0] = link(line(s.Slept.Remark), ops.Place{View: "today"})
	}
	if s.Tonight.Verdict != "no-work" {
		entries[1].label = line(s.Tonight.Remark)
	}
	for i, obstacle := range s.Tonight.Obstacles[:min(shown, len(s.Tonight.Obstacles))] {
		entries[2+2*i] = link("   "+line(obstacle.Remark), ops.Place{View: "today"})
		entries[3+2*i].label = "      " + line(obstacle.Fix)
	}
	return entries
}

// section is a heading and a fixed number of slots.
func section(heading string, rows []entry, slots int) []entry {
	entries := make([]entry, 1+slots)
	if copy(entries[1:], rows) > 0 {
		entries[0].label = heading
	}
	return entries
}

// moment names a time without "today" or "in 5 min", so that the menu needs no clock to stay true.
func moment(l message.Language, at task.Time, now time.Time) string {
	t := at.Std().In(now.Location())
	switch {
	case t.Sub(now).Abs() <= 6*24*time.Hour:
		return l.Date("date.this-week", t)
	case t.Year() == now.Year():
		return l.Date("date.this-year", t)
	}
	return l.Date("date.other-year", t)
}
