package claude

import (
	"fmt"
	"strconv"
	"strings"

	"errand/core/agent"
)

// replyPrefix and a reply's id make up a UUID, by which Claude Code tells that it has taken the message.
const replyPrefix = "e44a4d00-0000-4000-8000-"

// Input implements agent.Listener.
func (Adapter) Input(id int64, text string) string {
	line := agent.Object{"type": "user", "message": agent.Object{"role": "user", "content": text}}
	if id != 0 {
		line["uuid"] = fmt.Sprintf("%s%012d", replyPrefix, id)
	}
	return agent.Encode(line) + "\n"
}

// heard reads the id of a message that is played back.
func heard(r *agent.Reader, uuid string) {
	if number, ours := strings.CutPrefix(uuid, replyPrefix); ours {
		id, _ := strconv.ParseInt(number, 10, 64) // 0 is no reply's
		r.Heard = append(r.Heard, id)
	}
}
