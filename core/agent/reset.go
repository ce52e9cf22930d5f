package agent

import (
	"strings"
	"time"

	"errand/core/lazy"
	"errand/core/task"
)

var (
	resetAfter = lazy.Regexp(`(?i)(?:reset after|again in|retry in|resets in) ((?:[\d.]+ ?[a-z]+,? ?)+)`)
	resetPart  = lazy.Regexp(`([\d.]+) ?(ms|[dhms])`)
	resetAt    = lazy.Regexp(`(?i)(?:again at|resets|reset at) (?:([a-z]{3}) (\d+)(?:st|nd|rd|th)?,(?: (\d{4}))? )?(\d+)(:\d\d)? ?([ap]m)(?: \(([\w/+-]+)\))?`)
)

// resetTime reads when a limit ends from the CLI's wording of it, or gives none.
func resetTime(text string, now time.Time) task.Time {
	if found := resetAfter().FindStringSubmatch(text); found != nil {
		var wait time.Duration
		for _, part := range resetPart().FindAllStringSubmatch(strings.ToLower(found[1]), -1) {
			d, _ := task.ParseDuration(part[1] + part[2]) // a part that is no duration adds nothing
			wait += d.Std()
		}
		if wait > 0 {
			return task.At(now.Add(wait))
		}
	}
	found := resetAt().FindStringSubmatch(text)
	if found == nil {
		return 0
	}
	month, day, year, hour, minute, half, zone := found[1], found[2], found[3], found[4], found[5], found[6], found[7]
	if place, err := time.LoadLocation(zone); zone != "" && err == nil {
		now = now.In(place)
	}
	date := now.Format("Jan 2")
	if month != "" {
		date = month + " " + day
	}
	if year == "" {
		year = now.Format("2006")
	}
	if minute == "" {
		minute = ":00"
	}
	at, err := time.ParseInLocation("Jan 2 2006 3:04PM", date+" "+year+" "+hour+minute+strings.ToUpper(half), now.Location())
	if err != nil {
		return 0
	}
	at = at.Add(time.Minute) // the seconds were dropped
	switch {
	case month == "" && now.Sub(at) > time.Hour: // less is a clock that runs ahead, not tomorrow
		at = at.AddDate(0, 0, 1)
	case month == "Jan" && found[3] == "" && now.Month() == time.December:
		at = at.AddDate(1, 0, 0)
	}
	return task.At(at)
}
