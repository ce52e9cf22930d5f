package task

import (
	"fmt"
	"strconv"
	"strings"
	"time"

	"errand/core/message"
	"errand/core/schedule"
)

// Time is an instant on the wall clock, in Unix milliseconds. Zero means none. In JSON
// it is RFC 3339 with a fraction, or null.
type Time int64

// At converts t, dropping its monotonic reading.
func At(t time.Time) Time {
	if t.IsZero() {
		return 0
	}
	return Time(t.UnixMilli())
}

// Std converts back, in the process's local zone.
func (t Time) Std() time.Time { return time.UnixMilli(int64(t)) }

// Add moves t by d.
func (t Time) Add(d time.Duration) Time { return t + Time(d.Milliseconds()) }

// Sub is the time from u to t. Past 292 years it stays at the longest duration, with its sign.
func (t Time) Sub(u Time) time.Duration { return t.Std().Sub(u.Std()) }

// LastTime is the end of the year 9999, after which RFC 3339 cannot write a time.
const LastTime Time = 253402300799999

// MarshalJSON implements json.Marshaler.
func (t Time) MarshalJSON() ([]byte, error) {
	if t == 0 {
		return []byte("null"), nil
	}
	return append(t.appendTo(append(make([]byte, 0, 26), '"')), '"'), nil
}

// Stamp is the text of its JSON, or "" for none. A long list is written faster from that.
func (t Time) Stamp() string {
	if t == 0 {
		return ""
	}
	return string(t.appendTo(make([]byte, 0, 24)))
}

func (t Time) appendTo(text []byte) []byte {
	// The standard layout has a fast path that one with a fixed fraction lacks.
	at := min(t, LastTime).Std().UTC()
	text, ms := at.AppendFormat(text, time.RFC3339), at.Nanosecond()/1e6
	return append(text[:len(text)-1], '.', '0'+byte(ms/100), '0'+byte(ms/10%10), '0'+byte(ms%10), 'Z')
}

// UnmarshalJSON implements json.Unmarshaler.
func (t *Time) UnmarshalJSON(data []byte) error {
	var std time.Time
	if std.UnmarshalJSON(data) != nil {
		return message.Error("task.bad-time", fmt.Sprintf("%.40s", data))
	}
	*t = At(std)
	return nil
}

// Duration reads and writes as 90s, 10m, 2h or 1d. Zero is "none".
type Duration time.Duration

const day = 24 * time.Hour

// ParseDuration reads a length of time as people write it, or none.
func ParseDuration(text string) (Duration, error) {
	if strings.EqualFold(strings.TrimSpace(text), "none") {
		return 0, nil
	}
	d, err := schedule.ParseLength(text)
	return Duration(d), err
}

// Std converts to the standard type.
func (d Duration) Std() time.Duration { return time.Duration(d) }

// String uses the largest unit that fits exactly.
func (d Duration) String() string {
	if d == 0 {
		return "none"
	}
	sizes := [...]time.Duration{day, time.Hour, time.Minute, time.Second}
	for i, size := range sizes {
		if d.Std()%size == 0 {
			return strconv.FormatInt(int64(d.Std()/size), 10) + "dhms"[i:i+1]
		}
	}
	return d.Std().String()
}

// MarshalText implements encoding.TextMarshaler.
func (d Duration) MarshalText() ([]byte, error) { return []byte(d.String()), nil }

// UnmarshalText implements encoding.TextUnmarshaler.
func (d *Duration) UnmarshalText(text []byte) (err error) {
	*d, err = ParseDuration(string(text))
	return err
}
