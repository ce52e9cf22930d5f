package schedule

import (
	"cmp"
	"math"
	"strconv"
	"strings"
	"time"

	"errand/core/lazy"
	"errand/core/message"
)

const longestLength = 3650 * 24 * time.Hour

var (
	lengthPart   = lazy.Regexp(`^(\d+\.?\d*|\.\d+)? ?(\pL+)\.?(?:,? and |, | )?`)
	loneCapitalM = lazy.Regexp(`^[^hHsS]*\d ?M$`)
	isoLength    = lazy.Regexp(`^p((?:[\d.]+[ymwd])*)(?:t((?:[\d.]+[hms])+))?$`)
	lengthWords  = lazy.Regexp(`\b(?:half an? |an? |one |two |three |four |five |six |ten |other )`)
	lengthCounts = map[string]string{"half a": "0.5", "half an": "0.5", "a": "1", "an": "1", "one": "1", "two": "2", "other": "2", "three": "3", "four": "4", "five": "5", "six": "6", "ten": "10"}
)

// ParseLength reads a length of time: 90s, 1d12h, 1w, "90 min", "every 2 hours", hourly or PT15M.
func ParseLength(text string) (time.Duration, error) {
	rest := strings.Join(strings.Fields(strings.ToLower(text)), " ")
	rest = strings.TrimPrefix(strings.TrimPrefix(strings.TrimPrefix(rest, "+"), "every "), "每")
	if rest == "0" {
		return 0, nil
	}
	iso := isoLength().FindStringSubmatch(rest)
	if iso != nil { // there M is months before the T, and minutes after it
		rest = strings.ReplaceAll(iso[1], "m", "mo") + iso[2]
	}
	rest = lengthWords().ReplaceAllStringFunc(rest, func(word string) string { return lengthCounts[strings.TrimSpace(word)] })
	var total float64
	var exact time.Duration // floats lose the nanoseconds of a long duration
	for first := true; first || rest != ""; first = false {
		m := lengthPart().FindStringSubmatch(rest)
		if m == nil || m[1] == "" && (!first || m[0] != rest || len(m[2]) < 3) {
			return 0, notALength(text)
		}
		size, known := lengthUnit(m[2])
		if !known {
			return 0, notALength(text)
		} else if size == 0 {
			return 0, message.Error("schedule.uneven-length", message.Quote(text, 40))
		}
		count, _ := strconv.ParseFloat(cmp.Or(m[1], "1"), 64)
		if total += count * float64(size); total > float64(longestLength) {
			return 0, message.Error("schedule.long-length")
		}
		whole, fraction := math.Modf(count)
		exact += time.Duration(whole)*size + time.Duration(math.Round(fraction*float64(size)))
		rest = rest[len(m[0]):]
	}
	if iso == nil && loneCapitalM().MatchString(strings.TrimSpace(text)) {
		return 0, message.Error("schedule.minutes-or-months", message.Quote(text, 40))
	}
	return exact, nil
}

func notALength(text string) error {
	if _, err := ParseCron(text); err == nil {
		return message.Error("schedule.not-a-length", message.Quote(text, 40))
	}
	return message.Error("schedule.bad-length", message.Quote(text, 40))
}

// lengthUnit gives no size for a unit that has none that is fixed.
func lengthUnit(word string) (size time.Duration, known bool) {
	switch word {
	case "ns":
		return time.Nanosecond, true
	case "us", "µs", "μs":
		return time.Microsecond, true
	case "ms":
		return time.Millisecond, true
	case "s", "sec", "secs", "second", "seconds", "秒":
		return time.Second, true
	case "m", "min", "mins", "minute", "minutes", "分钟", "分":
		return time.Minute, true
	case "h", "hr", "hrs", "hour", "hours", "hourly", "小时", "个小时":
		return time.Hour, true
	case "d", "day", "days", "daily", "天":
		return 24 * time.Hour, true
	case "w", "wk", "wks", "week", "weeks", "weekly", "周":
		return 7 * 24 * time.Hour, true
	case "mo", "month", "months", "monthly", "y", "yr", "year", "years", "yearly", "个月", "年":
		return 0, true
	}
	return 0, false
}
