package schedule

import (
	"regexp"
	"strconv"
	"strings"
	"sync"
	"time"
	_ "time/tzdata" // Windows and small containers have no zone files

	"errand/core/message"
)

var zones sync.Map

// Zone finds a zone by its IANA name.
func Zone(name string) (*time.Location, error) {
	if known, ok := zones.Load(name); ok {
		return known.(*time.Location), nil
	}
	zone, err := time.LoadLocation(name)
	if err != nil || name == "" || name == "Local" {
		return nil, message.Error("schedule.unknown-zone", message.Quote(name, 60))
	}
	zones.Store(name, zone)
	return zone, nil
}

// The parts of a time, matched against lower-case text.
const (
	datePart  = `(?:(\d{4})[-/.](\d\d?)[-/.](\d\d?)|(today|tomorrow))`
	clockPart = `(\d\d?(?::\d\d(?::\d\d(?:[.,]\d+)?)?)?(?: ?[ap]m)?)`
	zonePart  = `(z|utc|gmt|[+-]\d\d(?::?\d\d)?)`
)

var (
	absolute = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`^(?:` + datePart + `(?:t| at | |$))?(?:` + clockPart + ` ?` + zonePart + `?)?$`)
	})
	yearLast = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^\d\d?[-/.]\d\d?\b`) })
	inWords  = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`^(?:(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*,? )?([a-z]+ \d\d?|\d\d? [a-z]+),? (\d{4}),?`)
	})
	relative = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`^(?:in |\+)(\d{1,5}) ?(s|secs?|seconds?|m|mins?|minutes?|h|hours?|d|days?)$`)
	})
)

// ParseTime reads a moment: RFC 3339, 2027-03-01 09:00, 1 March 2027 (its midnight),
// 09:00 or 9am (the next one), tomorrow 09:00, in 10m, or now. Without an offset it is in
// now's location, and a time that is skipped or repeated there falls as it does for cron.
func ParseTime(text string, now time.Time) (time.Time, error) {
	plain := normalize(text)
	if plain == "now" {
		return now, nil
	}
	if m := relative().FindStringSubmatch(plain); m != nil {
		size := map[byte]time.Duration{'s': time.Second, 'm': time.Minute, 'h': time.Hour, 'd': 24 * time.Hour}[m[2][0]]
		count, err := strconv.Atoi(m[1]) // five digits of days still fit a duration
		return now.Add(time.Duration(count) * size), err
	}
	m := absolute().FindStringSubmatch(plain)
	if m == nil && yearLast().MatchString(plain) {
		return time.Time{}, message.Error("schedule.ambiguous-date", message.Quote(text, 40))
	}
	if m == nil || plain == "" {
		return time.Time{}, message.Error("schedule.bad-time", message.Quote(text, 40))
	}
	year, word, clockText, zoneText := m[1], m[4], m[5], m[6]
	clock, clockOK := firstFit(clockText, "", "15:04", "15:04:05", "3pm", "3:04pm", "3:04:05pm")
	zone, zoneOK := firstFit(strings.ToUpper(zoneText), "", "UTC", "GMT", "Z07:00", "Z0700", "Z07")
	if !clockOK || !zoneOK {
		return time.Time{}, message.Error("schedule.bad-clock", message.Quote(text, 40))
	}
	if zoneText != "" {
		now = now.In(time.FixedZone("", int(offset(zone).Seconds())))
	}
	date := wallClock(now)
	if year != "" {
		var ok bool
		if date, ok = firstFit(strings.Join(m[1:4], "-"), "2006-1-2"); !ok || date.Year() < 1970 {
			return time.Time{}, message.Error("schedule.bad-date", message.Quote(text, 40))
		}
	}
	wall := time.Date(date.Year(), date.Month(), date.Day(), clock.Hour(), clock.Minute(), clock.Second(), clock.Nanosecond(), time.UTC)
	if word == "tomorrow" || word == "" && year == "" && !firstReaching(wall, now.Location()).After(now) {
		wall = wall.AddDate(0, 0, 1)
	}
	at := firstReaching(wall, now.Location())
	if max(at.Year(), at.UTC().Year()) > 9999 {
		return time.Time{}, message.Error("schedule.too-late", message.Quote(text, 40))
	}
	return at, nil
}

// normalize gives lower-case text, with a date in words (1 March 2027, 2027年3月1日) in digits.
func normalize(text string) string {
	text = strings.NewReplacer("年", "-", "月", "-", "日", " ", "：", ":").Replace(text)
	text = strings.ToLower(strings.Join(strings.Fields(text), " "))
	if m := inWords().FindStringSubmatch(text); m != nil {
		if date, ok := firstFit(m[1]+"/"+m[2], "January2/2006", "Jan2/2006", "2January/2006", "2Jan/2006"); ok {
			return date.Format(time.DateOnly) + text[len(m[0]):]
		}
	}
	return text
}

func firstFit(text string, layouts ...string) (time.Time, bool) {
	for _, layout := range layouts {
		if t, err := time.Parse(layout, strings.ReplaceAll(text, " ", "")); err == nil {
			return t, true
		}
	}
	return time.Time{}, false
}

// firstReaching is the first instant at which the zone's clocks show wall or later.
func firstReaching(wall time.Time, zone *time.Location) time.Time {
	for from := wall.Add(-24 * time.Hour).In(zone); ; from = stretchEnd(from) {
		at := wall.Add(-offset(from)).In(zone)
		if at.Before(from) {
			return from
		}
		if end := stretchEnd(from); end.IsZero() || at.Before(end) {
			return at
		}
	}
}
