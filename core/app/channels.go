package app

import (
	"errand/core/message"
	"errand/core/ops"
	"errand/core/task"
)

// channelFindings go by each channel's last message. The doctor sends none.
func (a *App) channelFindings() (findings []ops.Finding) {
	list, err := a.outbox.Channels()
	if err != nil {
		return []ops.Finding{problem("channel", message.Of(err), message.Phrase{})}
	}
	for _, c := range list.Channels {
		says := message.New("common.about", c.Name, c.Note.Phrase)
		if c.State == "fails" {
			findings = append(findings, problem("channel", says, message.New("channel.to-mend", task.JoinWords([]string{"errand", "channel", "test", c.Name}))))
		} else {
			findings = append(findings, fine("channel", says))
		}
	}
	return findings
}
