package schedule

import (
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"

	"errand/core/lazy"
	"errand/core/message"
)

// The parts of a schedule in words, matched against lower-case text.
const (
	dayName   = `(?:mon(?:day)?|tue(?:s|sday)?|wed(?:s|nesday)?|thu(?:r|rs|rsday)?|fri(?:day)?|sat(?:urday)?|sun(?:day)?)`
	monthName = `(?:jan(?:uary)?|feb(?:ruary)?|mar(?:ch)?|apr(?:il)?|may|june?|july?|aug(?:ust)?|sep(?:t|tember)?|oct(?:ober)?|nov(?:ember)?|dec(?:ember)?)`
	upTo      = ` ?(?:-|to|through|thru|until|till) ?`
	anyClock  = `\d\d?(?::\d\d)?(?:[ap]m)?`
	anyPeriod = `(?:day|night|morning|afternoon|evening|week|month|quarter|year)`
	taken     = "\x00" // stands where a part was
)

var (
	spokenGap     = lazy.Regexp(`\b(?:every (other|\d+) ?(?:` + anyPeriod + `s?|d|w|` + dayName + `)|every \d+(?:nd|rd|th) ` + anyPeriod + `(?: at| \d\w*|$)|every \d* ?(?:seconds?|secs?|s)|biweekly|fortnightly)\b`)
	spokenStep    = lazy.Regexp(`\bevery (\d*) ?(m|mins?|minutes?|h|hrs?|hours?)\b`)
	spokenPast    = lazy.Regexp(`(?:\bminute | :)(\d\d?)\b|\b(\d\d?) (?:minutes )?past\b`)
	spokenWindow  = lazy.Regexp(`\b(?:between (` + anyClock + `) and |(` + anyClock + `)` + upTo + `)(` + anyClock + `)\b`)
	spokenNth     = lazy.Regexp(`\b(1st|2nd|3rd|4th|5th|last) (` + dayName + `)\b`)
	spokenDate    = lazy.Regexp(`\b(?:(\d\d?)(?:st|nd|rd|th)|day (\d\d?)(?: of|$)|(last) day)\b|\bon (?:the |day )?(\d\d?)(?: |$)`)
	spokenDayOf   = lazy.Regexp(`\b(` + monthName + `) (\d\d?)(?: |$)|\b(\d\d?) (` + monthName + `)\b`)
	spokenMonth   = lazy.Regexp(`\b` + monthName + `\b`)
	spokenDays    = lazy.Regexp(`\b(` + dayName + `)s?(?:` + upTo + `(` + dayName + `)s?)?\b`)
	spokenDayPart = lazy.Regexp(`\b(morning|afternoon|evening|night)(?:s|ly)?\b`)
	spokenClock   = lazy.Regexp(`\b` + anyClock + `\b`)
	spokenPeriod  = lazy.Regexp(`\b(?:(dai|week|month|quarter|year|annual)ly|(day|week|month|quarter|year)s?)\b`)
	spokenFiller  = lazy.Regexp(`\b(?:every|each|at|on|the|of|in|and|from|once|a|per|only|during)\b|[,&/.]`)
	// dayAmongClocks is "monday 9am and friday 5pm".
	dayAmongClocks = lazy.Regexp(`\d.*(?:` + taken + `|\bda(?:il)?y\b).*\d`)
	// strayNumber has no "at" before it, so it may be a date or a count.
	strayNumber = lazy.Regexp(`(?:^|[ ,])\d\d?(?:[ ,]|$)`)

	clockParts   = lazy.Regexp(`^(\d\d?)(?::(\d\d))?([ap]m)?$`)
	looseHalf    = lazy.Regexp(`(\d) ?([ap])\.?m\b\.?`)
	dottedClock  = lazy.Regexp(`(^| )(\d\d?)\.(\d\d[ap]m)`)
	namedClock   = lazy.Regexp(`\b(?:12 )?(noon|midday|midnight)\b`)
	chineseClock = lazy.Regexp(`(\d\d?) ?[点时](?:钟|整|(半)|(\d\d?)分?)?`)
	chineseHalf  = lazy.Regexp(`(上午|早上|早晨|凌晨|中午|下午|傍晚|晚上) ?(\d\d?):(\d\d)`)
	chineseDay   = lazy.Regexp(`(?:周|星期|礼拜)(一三五|二四六?|[一二三四五六日天](?:[,到至-][一二三四五六日])*)`)
	chineseCount = lazy.Regexp(`(二?十)?([一二两三四五六七八九])?(点|个?小时)`)
)

// plainClocks gives lower-case text in which each time of day is one word, as 9:30 or 9:30pm.
func plainClocks(text string) string {
	text = strings.ToLower(strings.NewReplacer("：", ":", "，", ",", "、", ",", "–", "-", " o'clock", "", "每晚", "每天晚上", "今晚", "今天晚上", "明晚", "明天晚上", "明早", "明天早上").Replace(text))
	text = replace(chineseDay(), text, func(m []string) (days string) {
		for _, r := range m[1] {
			if at := strings.IndexRune("日一二三四五六天", r); at >= 0 {
				days += " " + units[weekday].names[at/len("日")%7] + " "
			} else {
				days += string(r)
			}
		}
		return days
	})
	text = replace(chineseCount(), text, func(m []string) string {
		if m[1]+m[2] == "" {
			return m[0]
		}
		ones := strings.Index("零一二三四五六七八九", cmp.Or(strings.Replace(m[2], "两", "二", 1), "零")) / len("零")
		return strconv.Itoa(10*len(m[1])/len("十")+ones) + m[3]
	})
	text = replace(chineseClock(), text, func(m []string) string {
		if m[2] != "" {
			m[3] = "30"
		}
		return fmt.Sprintf("%s:%02s ", m[1], m[3])
	})
	text = replace(chineseHalf(), text, func(m []string) string {
		hour, _ := number(m[2])
		if m[1] == "晚上" && hour > 5 && hour < 12 || (m[1] == "下午" || m[1] == "傍晚") && hour < 12 || m[1] == "中午" && hour < 3 {
			hour += 12
		} else if (m[1] == "凌晨" || m[1] == "晚上") && hour == 12 {
			hour = 0
		}
		return fmt.Sprintf(" %d:%s", hour, m[3])
	})
	text = dottedClock().ReplaceAllString(looseHalf().ReplaceAllString(text, "$1${2}m"), "$1$2:$3")
	text = replace(namedClock(), text, func(m []string) string {
		if m[1] == "midnight" {
			return "0:00"
		}
		return "12:00"
	})
	return strings.Join(strings.Fields(text), " ")
}

func replace(re *regexp.Regexp, text string, with func(match []string) string) string {
	return re.ReplaceAllStringFunc(text, func(found string) string { return with(re.FindStringSubmatch(found)) })
}

var synonyms = sync.OnceValue(func() *strings.Replacer {
	return strings.NewReplacer("everyday", "daily", "hourly", "every hour", "once an hour", "every hour", "each hour", "every hour",
		"every half hour", "every 30m", "every half an hour", "every 30m", "every quarter hour", "every 15m", "every other hour", "every 2h", "on the hour", "", "past the hour", "past",
		"every two ", "every 2 ", "every three ", "every 3 ", "every four ", "every 4 ", "every five ", "every 5 ", "every six ", "every 6 ", "every ten ", "every 10 ",
		"every second ", "every other ", "every 1 day", "daily", "every 1 week", "weekly", "every 1 month", "monthly",
		"weekdays", "mon-fri", "weekday", "mon-fri", "workdays", "mon-fri", "workday", "mon-fri", "weekends", "sat-sun", "weekend", "sat-sun",
		"business days", "mon-fri", "business day", "mon-fri", "working days", "mon-fri", "working day", "mon-fri", "weeknights", "mon-fri night", "weeknight", "mon-fri night",
		"first", "1st", "second ", "2nd ", "third", "3rd", "fourth", "4th", "fifth", "5th",
		"每天", "daily ", "每日", "daily ", "工作日", " mon-fri ", "周末", " sat-sun ", "每小时", "every hour ", "每月", "monthly ", "最后一天", " last day ",
		"每半小时", "every 30m ", "每隔", "every ", "个小时", "h ", "每个月", "monthly ", "每个", "every ", "每", "every ", "分钟", "m ", "小时", "h ", "号", "th ", "日", "th ", "到", " to ", "至", " to ")
})

// spoken is a schedule in words, from which the parts that are understood are taken one by one.
type spoken struct {
	rest   string
	fields [5][]string
}

// take removes each match from the text, and gives its parts.
func (s *spoken) take(re *regexp.Regexp) [][]string {
	found := re.FindAllStringSubmatch(s.rest, -1)
	s.rest = re.ReplaceAllString(s.rest, " "+taken+" ")
	return found
}

func (s *spoken) add(position int, item string) {
	if !slices.Contains(s.fields[position], item) {
		s.fields[position] = append(s.fields[position], item)
	}
}

var errNotSpoken = errors.New("not a schedule in words")

// fromWords turns "weekdays 9:00" into five fields. Every word must be understood, since one
// that is passed over could be "except".
func fromWords(text string) (string, error) {
	s := spoken{rest: strings.Join(strings.Fields(synonyms().Replace(plainClocks(text))), " ")}
	if spokenGap().MatchString(s.rest) {
		return "", message.Error("schedule.needs-interval", message.Quote(text, 40))
	}
	stepped, err := s.readStep(text)
	if err != nil {
		return "", err
	}
	if !s.readDays() {
		return "", errNotSpoken
	}
	withClocks := s.rest
	dayParts, clocks, periods := s.take(spokenDayPart()), s.take(spokenClock()), s.take(spokenPeriod())
	s.take(spokenFiller())
	said := len(clocks)+len(periods)+len(dayParts)+len(s.fields[day])+len(s.fields[weekday]) > 0
	if strings.Trim(s.rest, " "+taken) != "" || !stepped && !said || stepped && len(clocks)+len(dayParts) > 0 || len(dayParts) > 1 {
		return "", errNotSpoken
	}
	if !stepped {
		if err := s.readClocks(text, clocks, dayParts); err != nil {
			return "", err
		}
		if beforeAt, _, _ := strings.Cut(" "+withClocks, " at "); dayParts == nil && strayNumber().MatchString(beforeAt) {
			return "", message.Error("schedule.needs-clock", message.Quote(text, 40))
		}
		if len(s.fields[hour])*len(s.fields[minute]) > 1 && dayAmongClocks().MatchString(withClocks) {
			return "", message.Error("schedule.mixed-days", message.Quote(text, 40))
		}
	}
	for _, period := range periods {
		s.fillPeriod(period[1] + period[2])
	}
	if s.fields[day] != nil && s.fields[weekday] != nil { // cron would take either for enough
		return "", errNotSpoken
	}
	var fields []string
	for _, items := range s.fields {
		fields = append(fields, cmp.Or(strings.Join(items, ","), "*"))
	}
	return strings.Join(fields, " "), nil
}

// readStep reads "every 15 minutes from 9am to 5pm" and "hourly at :30".
func (s *spoken) readStep(text string) (found bool, err error) {
	steps := s.take(spokenStep())
	if steps == nil {
		return false, nil
	} else if len(steps) > 1 {
		return false, errNotSpoken
	}
	n, _ := number(cmp.Or(steps[0][1], "1"))
	if steps[0][2][0] == 'h' {
		n *= 60
	}
	if n == 0 || 60%n != 0 && (n%60 != 0 || 24*60%n != 0) {
		return false, message.Error("schedule.needs-interval", message.Quote(text, 40))
	}
	hours := "*"
	for _, window := range s.take(spokenWindow()) {
		from, fromMinute, fromOK := readClock(window[1]+window[2], "")
		to, toMinute, toOK := readClock(window[3], "")
		if to == 0 {
			to = 24
		}
		if n < 60 || to == 24 { // the last run comes before the end
			to--
		}
		halfSaid := strings.HasSuffix(window[3], "pm") && !strings.ContainsAny(window[1]+window[2], ":m") && from+12 <= to
		if !fromOK || !toOK || fromMinute+toMinute > 0 || from > to || halfSaid || hours != "*" {
			return false, errNotSpoken
		}
		hours = fmt.Sprintf("%d-%d", from, to)
	}
	if n < 60 {
		s.add(minute, "*/"+strconv.Itoa(n))
		s.add(hour, hours)
		return true, nil
	}
	for _, past := range s.take(spokenPast()) {
		s.add(minute, past[1]+past[2])
	}
	if s.fields[minute] == nil {
		s.add(minute, "0")
	}
	s.add(hour, hours+"/"+strconv.Itoa(n/60))
	return true, nil
}

// readDays is false for days that cron cannot pick.
func (s *spoken) readDays() bool {
	if nthOfRange().MatchString(s.rest) {
		return false
	}
	for _, m := range s.take(spokenNth()) {
		if m[1] == "last" {
			s.add(weekday, m[2][:3]+"l")
		} else {
			s.add(weekday, m[2][:3]+"#"+m[1][:1])
		}
	}
	for _, m := range s.take(spokenDays()) {
		s.add(weekday, strings.TrimSuffix(fmt.Sprintf("%.3s-%.3s", m[1], m[2]), "-"))
	}
	for _, m := range s.take(spokenDate()) {
		s.add(day, m[1]+m[2]+m[4]+strings.TrimSuffix(m[3], "ast"))
	}
	for _, m := range s.take(spokenDayOf()) {
		s.add(month, (m[1] + m[4])[:3])
		s.add(day, m[2]+m[3])
	}
	for _, m := range s.take(spokenMonth()) {
		s.add(month, m[0][:3])
	}
	return len(s.fields[day]) < 2 || len(s.fields[month]) < 2
}

// nthOfRange is "the last weekday" or "the first weekend".
var nthOfRange = lazy.Regexp(`\b(?:\d(?:st|nd|rd|th)|last) ` + dayName + `-`)

func (s *spoken) readClocks(text string, clocks, dayParts [][]string) error {
	dayPart := ""
	if dayParts != nil {
		dayPart = dayParts[0][1]
	}
	if clocks == nil && dayPart == "" { // as @daily does
		clocks = [][]string{{"0:00"}}
	} else if clocks == nil {
		return message.Error("schedule.needs-clock", message.Quote(text, 40))
	}
	times := map[[2]int]bool{}
	for _, clock := range clocks {
		h, m, ok := readClock(clock[0], dayPart)
		if n, bare := number(clock[0]); !ok || bare && n <= 12 && dayPart == "" {
			return message.Error("schedule.needs-clock", message.Quote(text, 40))
		}
		times[[2]int{h, m}] = true
		s.add(hour, strconv.Itoa(h))
		s.add(minute, strconv.Itoa(m))
	}
	if len(times) != len(s.fields[hour])*len(s.fields[minute]) {
		return message.Error("schedule.mixed-minutes", message.Quote(text, 40))
	}
	return nil
}

// readClock reads 9, 9:30 or 9pm, where the text may also have named a part of the day.
func readClock(text, dayPart string) (h, m int, ok bool) {
	parts := clockParts().FindStringSubmatch(text)
	h, _ = number(parts[1])
	m, _ = number(parts[2])
	half := parts[3]
	if half == "" && h >= 1 && h <= 12 {
		switch {
		case dayPart == "night" && (h < 6 || h == 12):
			half = "am"
		case dayPart != "" && dayPart != "morning":
			half = "pm"
		}
	}
	ok = m < 60 && h < 24 && (half == "" || h >= 1 && h <= 12)
	if half != "" {
		h %= 12
	}
	if half == "pm" {
		h += 12
	}
	return h, m, ok
}

// fillPeriod starts a period that names no day where @weekly and its kin do.
func (s *spoken) fillPeriod(period string) {
	noDay := s.fields[day] == nil && s.fields[weekday] == nil
	switch period {
	case "dai", "day":
	case "week":
		if s.fields[weekday] == nil {
			s.add(weekday, "0")
		}
	default:
		if noDay || s.fields[weekday] != nil && !strings.ContainsAny(strings.Join(s.fields[weekday], ""), "#l") {
			s.add(day, "1") // beside a plain weekday this is refused: which Monday of the month?
		}
		if period == "quarter" {
			s.add(month, "1,4,7,10")
		} else if period != "month" && s.fields[month] == nil {
			s.add(month, "1")
		}
	}
}
