package notify

import (
	"cmp"
	"context"
	"strings"

	"errand/core/host"
	"errand/core/message"
	"errand/core/ops"
	"errand/core/receiver"
	"errand/core/report"
	"errand/core/task"
)

const nameLength = 100

// own is a notice that only channels get: a test or a digest. Its first line is its title.
func own(kind string, title, text message.Phrase) task.Notice {
	return task.Notice{Kind: kind, Phrase: message.Lines(title, text)}
}

func headline(n task.Notice) message.Phrase {
	return n.Headline(task.Shorten(task.OneLine(cmp.Or(n.Title, n.Task)), nameLength))
}

// compose words a notice in the user's language.
func (c channels) compose(ctx context.Context, n task.Notice) receiver.Message {
	var run ops.RunDetail
	if n.Kind == "ended" {
		run, _ = c.engine.Detail(ctx, n.Run) // of a run that is gone, the notice says enough
	}
	return word(n, &run, host.LanguageFor(c.engine.Settings().Language))
}

func word(n task.Notice, run *ops.RunDetail, l message.Language) receiver.Message {
	says := n.Phrase.Or(n.Message)
	if n.Kind == "test" || n.Kind == "digest" {
		title, text, _ := strings.Cut(says.In(l), "\n")
		return receiver.Message{Title: title, Text: text}
	}
	words, output := report.Excerpt(run)
	if run.Clean() && run.Summary != "" && words+output != "" {
		says = message.Phrase{} // it is only a line of those
	}
	var where, next message.Phrase
	if n.Run != 0 {
		where = message.New("channel.about-run", n.Task, n.Run)
	}
	switch n.Kind {
	case "approval":
		next = message.New("channel.to-approve", task.JoinWords([]string{"errand", "approve", n.Task}))
	case "unlanded":
		next = message.New("channel.to-review")
	}
	return receiver.Message{Title: headline(n).In(l), Text: message.Lines(says, where, next).In(l) + "\n\n" + words, Output: output}
}
