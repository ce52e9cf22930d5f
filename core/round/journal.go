package round

import (
	"bufio"
	"io"
	"os"
	"strings"

	"errand/core/sandbox"
	"errand/core/supervisor"
)

// journal follows the file in which a CLI records a session.
type journal struct {
	Home    string `json:"home"`
	Pattern string `json:"pattern"` // see agent.Traits.Journal
	Path    string `json:"path,omitempty"`
	Offset  int64  `json:"offset,omitempty"`

	subAgents map[string]*journal
}

// newJournal starts after all that earlier rounds wrote.
func newJournal(home, pattern, session string) *journal {
	j := &journal{Home: home, Pattern: pattern}
	if info, err := os.Stat(j.find(session)); err == nil {
		j.Offset = info.Size()
	}
	return j
}

func (j *journal) find(session string) string {
	if j.Path == "" && session != "" {
		if found := sandbox.View(nil).Glob(j.Home, strings.ReplaceAll(j.Pattern, "{{session}}", session)); len(found) > 0 {
			j.Path = found[0]
		}
	}
	return j.Path
}

// ofSubAgent follows another session's file, from its start.
func (j *journal) ofSubAgent(session string) *journal {
	if j.subAgents == nil {
		j.subAgents = map[string]*journal{}
	}
	if j.subAgents[session] == nil {
		j.subAgents[session] = &journal{Home: j.Home, Pattern: j.Pattern}
	}
	return j.subAgents[session]
}

// read gives each whole line that is new. A journal that cannot be read has none.
func (j *journal) read(session string, each func(line []byte)) {
	file, err := os.Open(j.find(session))
	if err != nil {
		return
	}
	defer file.Close()
	for {
		lines := bufio.NewReader(io.NewSectionReader(file, j.Offset, supervisor.MaxLine))
		start := j.Offset
		line, err := lines.ReadBytes('\n')
		for ; err == nil; line, err = lines.ReadBytes('\n') {
			j.Offset += int64(len(line))
			each(line)
		}
		if j.Offset-start+int64(len(line)) < supervisor.MaxLine {
			return
		}
		if j.Offset == start { // one line too long to read
			j.Offset += supervisor.MaxLine
		}
	}
}
