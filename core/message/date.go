package message

import (
	"strconv"
	"time"
)

// Date writes a time by a pattern that is a layout of package time, in which {0} is the weekday.
func (l Language) Date(code Code, t time.Time) string {
	return t.Format(l.Say(code, New("date.weekday-"+strconv.Itoa(int(t.Weekday())))))
}
