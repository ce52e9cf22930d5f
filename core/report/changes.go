package report

import (
	"fmt"
	"strings"

	"github.com/dustin/go-humanize"

	"errand/core/message"
	"errand/core/ops"
)

func aboutCopy(c *ops.Copy) []message.Phrase {
	if c == nil {
		return nil
	}
	commit := fmt.Sprintf("%.7s", c.BaseCommit)
	base := message.New("report.base", c.Base, commit)
	if c.Stale {
		base = message.New("report.base-stale", c.Base, commit)
	}
	lines := []message.Phrase{base, message.New("report.copy-plain", c.Repository)}
	if c.Way == "mounted" {
		lines[1] = message.New("report.copy-mounted", c.Repository)
	}
	if len(c.LeftOut) > 0 {
		lines = append(lines, message.New("report.left-out", strings.Join(c.LeftOut, ", ")))
	}
	if c.Kept != "" {
		lines = append(lines, message.New("report.kept", c.Kept))
	}
	return lines
}

// listedInPage is how many ignored files the page names. The run's JSON has more.
const listedInPage = 10

func ignoredFiles(d *ops.RunDetail) (lines []message.Phrase) {
	if d.Checkpoint != nil {
		for _, name := range d.Checkpoint.Ignored {
			lines = append(lines, message.Plain(name))
		}
	} else if d.Copy != nil {
		for _, file := range d.Copy.Ignored {
			where := message.New("report.file-gone")
			if file.Kept != "" {
				where = message.New("report.file-kept", file.Kept)
			}
			lines = append(lines, message.New("report.file", file.Path, humanize.IBytes(uint64(file.Bytes)), where))
		}
	}
	if more := len(lines) - listedInPage; more > 0 {
		return append(lines[:listedInPage], message.New("report.more-files"))
	}
	return lines
}

func aboutCheckpoint(c *ops.Checkpoint) []message.Phrase {
	switch {
	case c == nil:
		return nil
	case c.Problem != "":
		return []message.Phrase{message.New("report.changes-unknown", c.ProblemPhrase.Or(c.Problem))}
	case c.Undone:
		return []message.Phrase{message.New("report.undone")}
	case len(c.NotHeld) > 0:
		return []message.Phrase{message.New("report.not-held", strings.Join(c.NotHeld, ", "))}
	}
	return nil
}
