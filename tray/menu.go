package tray

import (
	"cmp"
	"strings"
	"time"

	"errand/core/ops"
	"errand/core/task"
)

// A snapshot is all that the icon and the menu are drawn from.
type snapshot struct {
	ops.Status
	today     ops.Today
	autostart bool
	language  language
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
func (s *snapshot) icon() string {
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
func (s *snapshot) headline() string {
	l := s.language
	var parts []string
	add := func(applies bool, text string) {
		if applies {
			parts = append(parts, text)
		}
	}
	add(s.Problem != "", l.say("Cannot save", "无法保存数据"))
	add(s.Quitting, l.say("Quitting", "正在退出"))
	add(s.Paused, l.say("Paused", "已暂停"))
	add(s.NeedsYou == 1, l.say("1 needs you", "1 项需要你处理"))
	add(s.NeedsYou > 1, l.sayf("%d need you", "%d 项需要你处理", s.NeedsYou))
	add(s.Running > 0, l.sayf("%d running", "%d 项运行中", s.Running))
	add(s.Waiting > 0, l.sayf("%d waiting", "%d 项等待中", s.Waiting))
	return cmp.Or(strings.Join(parts, " · "), l.say("Nothing is running", "没有运行中的任务"))
}

// menu has the same entries in the same order whatever the state, so that an open menu is
// updated in place, never rebuilt under the pointer.
func (s *snapshot) menu() []entry {
	l := s.language
	row := func(name, title, detail string, run int64) entry {
		return link("   "+oneLine(cmp.Or(title, name), nameLength)+" · "+detail, ops.Place{Task: name, Run: run})
	}
	result := func(r task.Run) entry {
		return row(r.Task, r.Title, l.outcome(r.State, r.Verdict())+" "+l.moment(r.EndedAt, s.now), r.ID)
	}
	var needs, running, next, recent []entry
	for _, t := range s.today.Approvals {
		needs = append(needs, row(t.Name, t.Title, l.say("needs approval", "需要批准"), 0))
	}
	failures := map[int64]bool{}
	for _, r := range s.today.Failures {
		needs, failures[r.ID] = append(needs, result(r)), true
	}
	for _, r := range s.today.Running {
		running = append(running, row(r.Task, r.Title, l.sayf("since %s", "%s 开始", l.moment(r.StartedAt, s.now)), r.ID))
	}
	for _, u := range s.today.Upcoming {
		next = append(next, row(u.Name, u.Title, l.moment(u.At, s.now), 0))
	}
	for _, r := range s.today.Recent {
		if !failures[r.ID] {
			recent = append(recent, result(r))
		}
	}

	menu := []entry{link(l.say("Open Errand", "打开 Errand"), ops.Place{}), {label: s.headline()}, {separator: true}}
	menu = append(menu, section(l.say("Needs you", "需要你处理"), needs, 3)...)
	menu = append(menu, section(l.say("Running", "运行中"), running, 4)...)
	menu = append(menu, section(l.say("Next", "接下来"), next, 3)...)
	menu = append(menu, section(l.say("Recent", "最近结果"), recent, 4)...)
	if len(needs)+len(running)+len(next)+len(recent) == 0 {
		menu[3].label = l.say("No runs yet", "还没有运行记录") // or two separators would touch
	}

	quit := [2]entry{{label: l.say("Quit", "退出"), action: quitLeaving}}
	if s.Running > 0 {
		quit[0] = entry{label: l.say("Quit when running work has ended", "运行结束后退出"), action: quitWhenDone}
		quit[1] = entry{label: l.say("Stop running work and quit", "停止运行并退出"), action: quitStopping}
	}
	if s.Quitting {
		quit[0].action = noAction
	}
	return append(menu,
		entry{separator: true},
		link(l.say("New task…", "新建任务…"), ops.Place{View: "new"}),
		entry{label: l.say("Pause all", "全部暂停"), action: togglePause, checkbox: true, checked: s.Paused},
		entry{label: l.say("Open inbox folder", "打开收件箱文件夹"), action: openInbox},
		entry{label: l.say("Start at login", "登录时启动"), action: toggleAutostart, checkbox: true, checked: s.autostart},
		entry{separator: true}, quit[0], quit[1])
}

// section is a heading and a fixed number of slots.
func section(heading string, rows []entry, slots int) []entry {
	entries := make([]entry, 1+slots)
	if copy(entries[1:], rows) > 0 {
		entries[0].label = heading
	}
	return entries
}
