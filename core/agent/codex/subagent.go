package codex

import (
	"cmp"
	"path"
	"time"

	"errand/core/agent"
)

// subAgent is what is known of one that Codex has started. Its events leave them out.
type subAgent struct {
	name   string
	first  int   // the number of its first own line; those before are copies of its parent's
	tokens int64 // as its journal last gave them
}

// SubAgentJournal implements agent.Delegator.
func (c *dialect) SubAgentJournal(r *agent.Reader, session string, line []byte) {
	var e struct {
		Type      string
		Timestamp time.Time
		Ordinal   int
		Payload   struct {
			Type, ID string
			Path     string `json:"agent_path"`
			Nickname string `json:"agent_nickname"`
			First    int    `json:"subagent_history_start_ordinal"`
			Info     tokenCount
			Item     journalItem
		}
	}
	if !agent.Decode(line, &e) {
		return
	}
	if c.subAgents == nil {
		c.subAgents = map[string]subAgent{}
	}
	p, sub := e.Payload, c.subAgents[session]
	// One that is given more work has its earlier rounds in the same file.
	isNew := e.Ordinal >= sub.first && !e.Timestamp.Before(r.Began.Truncate(time.Millisecond))
	switch {
	case e.Type == "session_meta" && p.ID == session:
		sub.name, sub.first = path.Base(cmp.Or(p.Path, p.Nickname, session)), p.First
	case p.Type == "token_count" && p.Info.Total.sum() > 0 && p.Info.Total.sum() != sub.tokens:
		if sub.tokens = p.Info.Total.sum(); isNew {
			r.Round.Tokens += p.Info.Last.sum()
		}
	case p.Type == "item_completed" && isNew:
		p.Item.show(r, sub.name)
	}
	c.subAgents[session] = sub
}

func (item *journalItem) show(r *agent.Reader, name string) {
	if c, output, ok := item.call(); ok {
		r.SubAgentCalled(name, c, output, item.failed())
	} else if item.Type == "SubAgentActivity" {
		r.AddSubAgent(item.SubAgent)
	} else if item.Type == "AgentMessage" {
		r.SubAgentSaid(name, agent.TextOf(item.Content))
	}
}
