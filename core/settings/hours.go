package settings

import (
	"strings"
	"time"

	"errand/core/message"
)

// QueueOpens gives the next time at which the queue hours begin, or the zero time while
// they are open. The hours are read in now's zone.
func (s *Settings) QueueOpens(now time.Time) time.Time {
	from, to, _ := parseHours(s.QueueHours)
	minute := now.Hour()*60 + now.Minute()
	if from == to || from < to && minute >= from && minute < to || from > to && (minute >= from || minute < to) {
		return time.Time{}
	}
	day := now.Day()
	if minute >= from {
		day++
	}
	return time.Date(now.Year(), now.Month(), day, 0, from, 0, 0, now.Location())
}

// parseHours reads 22:00-07:00 as minutes of the day. Equal ends mean always.
func parseHours(text string) (from, to int, err error) {
	if text == "" {
		return 0, 0, nil
	}
	first, second, _ := strings.Cut(strings.NewReplacer("–", "-", "—", "-", " ", "", "24:00", "00:00").Replace(text), "-")
	start, startErr := time.Parse("15:04", first)
	end, endErr := time.Parse("15:04", second)
	if startErr != nil || endErr != nil {
		return 0, 0, message.Error("settings.bad-hours", message.Quote(text, 40))
	}
	return start.Hour()*60 + start.Minute(), end.Hour()*60 + end.Minute(), nil
}
