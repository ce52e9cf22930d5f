package report

import (
	"fmt"
	"strings"

	"github.com/dustin/go-humanize"

	"errand/core/ops"
)

func aboutCopy(c *ops.Copy) []string {
	if c == nil {
		return nil
	}
	base := fmt.Sprintf("Started from %s at %.7s.", c.Base, c.BaseCommit)
	if c.Stale {
		base = fmt.Sprintf("Started from %s as it was last fetched, at %.7s.", c.Base, c.BaseCommit)
	}
	lines := []string{base, "A plain copy of " + c.Repository + ", at a path of its own."}
	if c.Way == "mounted" {
		lines[1] = "Mounted at the checkout's own path, " + c.Repository + ", for this run alone."
	}
	if len(c.LeftOut) > 0 {
		lines = append(lines, "Left out: "+strings.Join(c.LeftOut, ", "))
	}
	if c.Kept != "" {
		lines = append(lines, "Kept in "+c.Kept+", because it holds work that the branch lacks. Reply to the run, or delete the folder when you are done with it.")
	}
	return lines
}

// listedInPage is how many ignored files the page names. The run's JSON has more.
const listedInPage = 10

func ignoredFiles(d *ops.RunDetail) (lines []string) {
	if d.Checkpoint != nil {
		lines = append(lines, d.Checkpoint.Ignored...)
	} else if d.Copy != nil {
		for _, file := range d.Copy.Ignored {
			where := "no longer kept"
			if file.Kept != "" {
				where = "kept at " + file.Kept
			}
			lines = append(lines, fmt.Sprintf("%s (%s), %s", file.Path, humanize.IBytes(uint64(file.Bytes)), where))
		}
	}
	if more := len(lines) - listedInPage; more > 0 {
		return append(lines[:listedInPage], "…and more, which `errand report --json` lists.")
	}
	return lines
}

func aboutCheckpoint(c *ops.Checkpoint) []string {
	switch {
	case c == nil:
		return nil
	case c.Problem != "":
		return []string{"Its changes are not known, and cannot be undone: " + c.Problem}
	case c.Undone:
		return []string{"Its changes have been undone."}
	case len(c.NotHeld) > 0:
		return []string{"Undo cannot bring these back: " + strings.Join(c.NotHeld, ", ")}
	}
	return nil
}
