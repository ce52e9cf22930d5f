package schedule

import (
	"fmt"
	"math/bits"
	"strconv"
	"strings"

	"errand/core/message"
)

// Advice warns of a schedule that may not mean what it seems to.
type Advice struct {
	Kind    string // day-or-weekday, uneven-step, every-minute or fixed-zone
	Phrase  message.Phrase
	Suggest string // an expression to use instead, if there is one
}

// Advice lists what may surprise the expression's author.
func (c Cron) Advice() []Advice {
	var hints []Advice
	if c.text != "" && c.eitherDay() {
		hints = append(hints, c.eitherDayAdvice())
	}
	for position := minute; position <= month; position++ {
		if phrase := c.unevenStep(position); !phrase.IsZero() {
			hints = append(hints, Advice{Kind: "uneven-step", Phrase: phrase})
		}
	}
	return append(hints, c.everyMinuteAdvice()...)
}

// everyMinuteAdvice is for "* 9 * * *" and "* */2 * * *". A range of hours reads as meant.
func (c Cron) everyMinuteAdvice() []Advice {
	hours := c.fields[hour].text
	wholeDays := hours == "*" && c.fields[day].text == "*" && (c.fields[weekday].text == "*" || strings.Contains(c.fields[weekday].text, "-"))
	if c.fields[minute].text != "*" || wholeDays || strings.Contains(hours, "-") && !strings.Contains(hours, "/") {
		return nil
	}
	once := strings.Fields(c.text)
	if once[minute] = "0"; hours == "*" {
		once[hour] = "0"
	}
	return []Advice{{Kind: "every-minute", Phrase: message.New("schedule.every-minute"), Suggest: strings.Join(once, " ")}}
}

// Says is the advice with its suggestion.
func (a Advice) Says() message.Phrase {
	if a.Suggest == "" {
		return a.Phrase
	}
	return message.Sentences(a.Phrase, message.New("schedule.instead-"+a.Kind, strconv.Quote(a.Suggest)))
}

// Advise says what a schedule in words became, and what in it or its zone may surprise. Either may be empty.
func Advise(expr, zone string) (notes []message.Phrase) {
	if fields := InFields(expr); fields != expr {
		notes = append(notes, message.New("schedule.became", message.Quote(expr, 60), strconv.Quote(fields)))
	}
	cron, _ := ParseCron(expr)
	for _, advice := range append(cron.Advice(), ZoneAdvice(zone)...) {
		notes = append(notes, advice.Says())
	}
	return notes
}

func (c Cron) eitherDayAdvice() Advice {
	hint := Advice{Kind: "day-or-weekday", Phrase: message.New("schedule.day-or-weekday")}
	if c.fields[day].special || c.fields[weekday].special {
		return hint
	}
	for week := 1; week <= 5; week++ {
		if c.fields[day].values != span(week*7-6, min(week*7, 31)) {
			continue
		}
		var nth []string
		for set := c.fields[weekday].values; set != 0; set &= set - 1 {
			if n := bits.TrailingZeros64(set); n < 7 || c.fields[weekday].values&1 == 0 {
				nth = append(nth, fmt.Sprintf("%d#%d", n%7, week))
			}
		}
		hint.Suggest = strings.Join([]string{c.fields[minute].text, c.fields[hour].text, "*", c.fields[month].text, strings.Join(nth, ",")}, " ")
	}
	return hint
}

// unevenStep explains a step that does not divide its hour, day, month or year.
func (c Cron) unevenStep(position int) message.Phrase {
	text, u := c.fields[position].text, units[position]
	stepText, isStep := strings.CutPrefix(text, "*/")
	step, ok := number(stepText)
	count := u.high - u.low + 1
	if !isStep || !ok || position != day && count%step == 0 {
		return message.Phrase{}
	}
	why := message.New("schedule.uneven-"+u.name, text, step)
	if step >= count {
		why = message.New("schedule.single-"+u.name, text)
	}
	if position == month {
		return why
	}
	return message.Sentences(why, message.New("schedule.use-interval", stepText+u.name[:1]))
}
