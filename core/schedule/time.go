package schedule

import (
	"cmp"
	"fmt"
	"strconv"
	"strings"
	"time"

	"errand/core/lazy"
	"errand/core/message"
)

// The parts of a time, matched against lower-case text.
const (
	datePart  = `(?:(\d{4})[-/.](\d\d?)[-/.](\d\d?)|(today|tomorrow))`
	clockPart = `(\d\d?(?::\d\d(?::\d\d(?:[.,]\d+)?)?)?(?: ?[ap]m)?)`
	zonePart  = `(z|utc|gmt|[+-]\d\d(?::?\d\d)?)`
)

var (
	absolute    = lazy.Regexp(`^(?:` + datePart + `(?:t|,? at |,? |$))?(?:(?:at )?` + clockPart + ` ?` + zonePart + `?)?$`)
	yearLast    = lazy.Regexp(`^\d\d?[-/.]\d\d?\b`)
	inWords     = lazy.Regexp(`^(?:` + dayName + `,? )?(?:(` + monthName + `)\.? (\d\d?)(?:st|nd|rd|th)?|(\d\d?)(?:st|nd|rd|th)? (?:of )?(` + monthName + `))(?:,? (\d{4}))?,?(?: |$)`)
	relative    = lazy.Regexp(`^(?:(?:in |\+)(.+)|(.+) (?:from now|later)|(.+)后)$`)
	clockFirst  = lazy.Regexp(`^(?:at )?(\d\d?(?::\d\d)+(?:[ap]m)?|\d\d?[ap]m),? (?:on )?(.*(?:\d|day|tomorrow|tonight|morning|afternoon|evening|night|st|nd|rd|th|` + dayName + `|` + monthName + `))$`)
	onWeekday   = lazy.Regexp(`^(?:(?:this coming|this|coming|(next)) )?(` + dayName + `)\b`)
	namedDay    = lazy.Regexp(`\b` + dayName + `\b`)
	withDayPart = lazy.Regexp(`^(.*?) ?(?:in the |at )?(morning|afternoon|evening|night),? (?:at )?(` + anyClock + `)$`)
)

// ParseTime reads a moment: RFC 3339, 2027-03-01 09:00, 1 March 2027 (its midnight),
// 09:00, 9am or monday 9am (the next one), 8am tomorrow, in 10m, or now. Without an offset it is in
// now's location, and a time that is skipped or repeated there falls as it does for cron.
func ParseTime(text string, now time.Time) (time.Time, error) {
	plain, undated := normalize(text, now)
	if plain == "now" {
		return now, nil
	}
	if relative().MatchString(plain) {
		// Read from the text itself, where a capital M still shows.
		m := relative().FindStringSubmatch(strings.Replace(strings.TrimSpace(text), "In ", "in ", 1))
		if m == nil {
			m = relative().FindStringSubmatch(plain)
		}
		wait, err := ParseLength(m[1] + m[2] + m[3])
		return now.Add(wait), err
	}
	var recurs int // days after which a time that has passed comes again
	if m := onWeekday().FindStringSubmatch(plain); m != nil {
		wanted, _ := units[weekday].value(m[2][:3])
		ahead := (wanted - int(now.Weekday()) + 7) % 7
		if m[1] != "" && ahead == 0 {
			ahead = 7
		}
		date := wallClock(now).AddDate(0, 0, ahead)
		if stillThisWeek := (int(now.Weekday())+6)%7+ahead < 7; m[1] != "" && stillThisWeek {
			return time.Time{}, message.Error("schedule.ambiguous-weekday", message.Quote(text, 40), date.Format(time.DateOnly), date.AddDate(0, 0, 7).Format(time.DateOnly))
		}
		plain, recurs = date.Format(time.DateOnly)+plain[len(m[0]):], 7
	}
	m := absolute().FindStringSubmatch(plain)
	if m == nil && yearLast().MatchString(plain) {
		return time.Time{}, message.Error("schedule.ambiguous-date", message.Quote(text, 40))
	}
	if m == nil || plain == "" {
		if _, err := ParseCron(text); err == nil {
			return time.Time{}, message.Error("schedule.recurs", message.Quote(text, 40))
		}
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
	switch passed := !firstReaching(wall, now.Location()).After(now); {
	case word == "tomorrow", passed && word == "" && year == "":
		wall = wall.AddDate(0, 0, 1)
	case passed && undated:
		wall = wall.AddDate(1, 0, 0)
	case passed:
		wall = wall.AddDate(0, 0, recurs)
	}
	if named := namedDay().FindString(plainClocks(text)); named != "" && !strings.EqualFold(named[:3], wall.Weekday().String()[:3]) {
		return time.Time{}, message.Error("schedule.other-weekday", message.Quote(text, 40), wall.Format(time.DateOnly))
	}
	at := firstReaching(wall, now.Location())
	if max(at.Year(), at.UTC().Year()) > 9999 {
		return time.Time{}, message.Error("schedule.too-late", message.Quote(text, 40))
	}
	return at, nil
}

// IsDated is true for a time that is the same whenever it is read.
func IsDated(text string) bool {
	one, err := ParseTime(text, time.Unix(0, 0).UTC())
	other, _ := ParseTime(text, time.Unix(0, 0).UTC().AddDate(2, 0, 0))
	return err == nil && one.Equal(other)
}

// normalize gives lower-case text with the day before the time, and a date in words (1 March 2027,
// 2027年3月1日) in digits. One without a year is put in this year, and is undated.
func normalize(text string, now time.Time) (_ string, undated bool) {
	text = strings.NewReplacer("年", "-", "月", "-", "日", " ", "今天", "today ", "明天", "tomorrow ").Replace(plainClocks(text))
	text = strings.TrimPrefix(strings.Join(strings.Fields(text), " "), "on ")
	text = clockFirst().ReplaceAllString(text, "$2 $1")
	text = strings.NewReplacer("tonight", "today night", "this morning", "today morning", "this afternoon", "today afternoon", "this evening", "today evening").Replace(text)
	if m := withDayPart().FindStringSubmatch(text); m != nil {
		switch h, minutes, ok := readClock(m[3], m[2]); {
		case !ok:
		case m[2] != "night" || h >= 12:
			text = strings.TrimSpace(fmt.Sprintf("%s %d:%02d", m[1], h, minutes))
		case m[1] == "today": // tonight's small hours are the next ones
			text = fmt.Sprintf("%d:%02d", h, minutes)
		}
	}
	if m := inWords().FindStringSubmatch(text); m != nil {
		n, _ := units[month].value((m[1] + m[4])[:3])
		return strings.TrimSpace(fmt.Sprintf("%s-%d-%s %s", cmp.Or(m[5], strconv.Itoa(now.Year())), n, m[2]+m[3], text[len(m[0]):])), m[5] == ""
	}
	return text, false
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
