package cli

import (
	"cmp"
	"fmt"
	"strconv"
	"time"

	"errand/core/host"
	"errand/core/schedule"
	"errand/core/task"
)

// relative words a time as "3m ago" or "in 2h". It is empty for none.
func (c *cli) relative(t task.Time) string {
	const msPerYear = 365.2425 * 24 * 60 * 60 * 1000
	years := float64(t-task.At(c.now)) / msPerYear // a duration ends at 292 of them
	switch d := t.Sub(task.At(c.now)); {
	case t == 0:
		return ""
	case years >= 2:
		return c.recurring("listing.in-y", fmt.Sprintf("%.0f", years))
	case years <= -2:
		return c.recurring("listing.ago-y", fmt.Sprintf("%.0f", -years))
	case d > time.Second/2:
		count, unit := roughly(d)
		return c.recurring("listing.in-"+unit, count)
	case d > -time.Second:
		return c.recurring("listing.just-now", "")
	default:
		count, unit := roughly(-d)
		return c.recurring("listing.ago-"+unit, count)
	}
}

// moment words a time both ways: "Mon 1 Mar 2027 09:00 (in 2h)".
func (c *cli) moment(t task.Time) string {
	if t == 0 {
		return ""
	}
	return c.words("common.aside", c.calendar(t.Std()), c.relative(t))
}

func (c *cli) calendar(t time.Time) string { return c.language().Date("date.full", t) }

// roughly gives the nearest whole number of the largest unit that says enough.
func roughly(d time.Duration) (count, unit string) {
	size, unit := 24*time.Hour, "d"
	switch {
	case d.Round(time.Second) < time.Minute:
		size, unit = time.Second, "s"
	case d.Round(time.Minute) < time.Hour:
		size, unit = time.Minute, "m"
	case d.Round(time.Hour) < 24*time.Hour:
		size, unit = time.Hour, "h"
	}
	return strconv.FormatInt(int64(d.Round(size)/size), 10), unit
}

// took is how long a run ran, or has run so far.
func (c *cli) took(run *task.Run) string {
	if run.StartedAt == 0 {
		return ""
	}
	d := max(0, cmp.Or(run.EndedAt, task.At(c.now)).Sub(run.StartedAt))
	if d >= time.Second {
		d = d.Round(time.Second)
	}
	return d.String()
}

// began is when a run started or, if it has not, when it was due.
func began(run *task.Run) task.Time {
	return cmp.Or(run.StartedAt, run.ScheduledFor, run.QueuedAt, run.EndedAt)
}

// parseTime reads a flag's time in the named zone, or in the system's.
func (c *cli) parseTime(flag, text, zoneName string) (time.Time, error) {
	zone, err := findZone(zoneName)
	if err != nil {
		return time.Time{}, err
	}
	at, err := schedule.ParseTime(text, c.now.In(zone))
	if err != nil {
		return time.Time{}, task.Blame(flag, err)
	}
	return at.In(zone), nil
}

func findZone(name string) (*time.Location, error) {
	if name == "" {
		return host.Zone(), nil
	}
	zone, err := schedule.Zone(name)
	if err != nil {
		return nil, task.Blame("timezone", err)
	}
	return zone, nil
}
