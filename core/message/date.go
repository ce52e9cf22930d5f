package message

import (
	"strconv"
	"time"
)

// Date writes a time by a pattern that is a layout of package time, in which {0} is the weekday.
func (l Language) Date(code Code, t time.Time) string {
	return t.Format(l.Say(code, weekday(t)))
}

// Weekday is a time within a week of now, such as Tue 01:00.
func Weekday(t time.Time) Phrase { return New("date.weekday-time", weekday(t), t.Format("15:04")) }

func weekday(t time.Time) Phrase { return New("date.weekday-" + strconv.Itoa(int(t.Weekday()))) }
