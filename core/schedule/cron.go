// Package schedule reads cron expressions, zones and times, and says when a cron
// expression next fires. It never reads the clock.
package schedule

import (
	"errors"
	"strings"
	"time"

	"errand/core/lazy"
	"errand/core/message"
)

// The positions of the five fields.
const (
	minute = iota
	hour
	day
	month
	weekday
)

const maxCronBytes = 1024

// Cron is a checked expression that fires at some time. Make one with ParseCron.
type Cron struct {
	fields [5]field
	text   string
}

// ParseCron reads what ParseFields does, or a schedule in words such as "weekdays 9:00".
func ParseCron(expr string) (Cron, error) {
	c, err := ParseFields(expr)
	if err == nil || len(expr) > maxCronBytes || meantAsFields().MatchString(expr) {
		return c, err
	}
	fields, err := fromWords(expr)
	if errors.Is(err, errNotSpoken) {
		return c, message.Error("schedule.not-understood", message.Quote(expr, 60))
	} else if err != nil {
		return c, err
	}
	return ParseFields(fields)
}

var meantAsFields = lazy.Regexp(`^[\s\d,/-]*$|[*?@=#]|^\s*[\d,/-]+\s+[\d,/-]+\s`)

// InFields gives the cron expression that a schedule in words becomes, and any other text as it is.
func InFields(expr string) string {
	if expr != "" && !strings.Contains(expr, "*") && !meantAsFields().MatchString(expr) {
		if c, err := ParseCron(expr); err == nil {
			return c.String()
		}
	}
	return expr
}

// ParseFields reads five fields as Debian's cron does, and also @daily and its kin, full
// names, ranges of names that wrap (SAT-SUN), L and #.
func ParseFields(expr string) (Cron, error) {
	words, err := splitFields(expr)
	if err != nil {
		return Cron{}, err
	}
	var c Cron
	for i, word := range words {
		if c.fields[i], err = units[i].parse(word); err != nil {
			return Cron{}, err
		}
		words[i] = c.fields[i].text
	}
	c.text = strings.Join(words, " ")
	if !c.eitherDay() && !c.dateExists() {
		return Cron{}, message.Error("schedule.no-such-day", message.Quote(c.text, 60))
	}
	// Only # and L beside a stepped day of the month can still rule out every date.
	if c.fields[weekday].special && !c.eitherDay() && c.Next(time.Unix(0, 0).UTC()).IsZero() {
		return Cron{}, message.Error("schedule.no-such-weekday", message.Quote(c.text, 60))
	}
	return c, nil
}

// String gives five fields, with numbers in place of names.
func (c Cron) String() string { return c.text }

func splitFields(expr string) ([]string, error) {
	if len(expr) > maxCronBytes {
		return nil, message.Error("schedule.too-long", maxCronBytes)
	}
	words := strings.Fields(strings.ToLower(expr))
	if len(words) == 0 {
		return nil, message.Error("schedule.empty")
	}
	switch first := words[0]; {
	case strings.HasPrefix(first, "tz=") || strings.HasPrefix(first, "cron_tz="):
		return nil, message.Error("schedule.zone-inside")
	case first == "@every":
		return nil, message.Error("schedule.at-every")
	case first == "@reboot":
		return nil, message.Error("schedule.at-reboot")
	case first[0] == '@':
		plain := shorthand(first)
		if plain == "" || len(words) > 1 {
			return nil, message.Error("schedule.unknown-shorthand", message.Quote(strings.Join(words, " "), 40))
		}
		return strings.Fields(plain), nil
	case len(words) == 1:
		return nil, message.Error("schedule.one-field", message.Quote(first, 40))
	case len(words) < 5:
		return nil, message.Error("schedule.few-fields", len(words))
	case len(words) > 5:
		return nil, message.Error("schedule.many-fields", len(words))
	}
	return words, nil
}

func shorthand(name string) string {
	switch name {
	case "@hourly":
		return "0 * * * *"
	case "@daily", "@midnight":
		return "0 0 * * *"
	case "@weekly":
		return "0 0 * * 0"
	case "@monthly":
		return "0 0 1 * *"
	case "@yearly", "@annually":
		return "0 0 1 1 *"
	}
	return ""
}

// eitherDay is cron's rule that, when neither day field starts with a star, a match of
// one of them is enough.
func (c Cron) eitherDay() bool { return !c.fields[day].starred() && !c.fields[weekday].starred() }

// dateExists tells whether any of the days is in any of the months.
func (c Cron) dateExists() bool {
	const leapYear = 2000
	for m := time.January; m <= time.December; m++ {
		length := time.Date(leapYear, m+1, 0, 0, 0, 0, 0, time.UTC).Day()
		if c.fields[month].values&span(int(m), int(m)) != 0 && (c.fields[day].special || c.fields[day].values&span(1, length) != 0) {
			return true
		}
	}
	return false
}
