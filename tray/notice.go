package tray

import (
	"cmp"

	"errand/core/message"
	"errand/core/task"
)

// describe gives a notice's title, and its cause in words that hold nothing which a job wrote.
func describe(l message.Language, n task.Notice) (title, cause string) {
	title = n.Headline(oneLine(cmp.Or(n.Title, n.Task), nameLength)).In(l)
	if n.Kind == "ended" {
		return title, n.Reason.Cause().In(l)
	}
	return title, l.Say("tray.cause-" + n.Kind)
}

func noTray(l message.Language) notification {
	return notification{title: l.Say("tray.in-background"), body: l.Say("tray.start-again")}
}
