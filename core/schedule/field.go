package schedule

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"errand/core/message"
)

// unit is what one of the five fields counts.
type unit struct {
	name      string
	low, high int
	names     []string // of the values from low upwards
}

var units = [5]unit{
	minute: {"minute", 0, 59, nil},
	hour:   {"hour", 0, 23, nil},
	day:    {"day", 1, 31, nil},
	month: {"month", 1, 12, []string{
		"january", "february", "march", "april", "may", "june", "july", "august", "september", "october", "november", "december",
	}},
	weekday: {"weekday", 0, 7, []string{"sunday", "monday", "tuesday", "wednesday", "thursday", "friday", "saturday"}},
}

// field is one checked field. Its text holds only forms that gronx reads correctly.
type field struct {
	text    string
	values  uint64 // a bit for each value, without those of L and #
	special bool   // it has an L or #
}

func (f field) starred() bool { return strings.HasPrefix(f.text, "*") }

// span has the bits from low to high.
func span(low, high int) uint64 { return 1<<(high+1) - 1<<low }

func (u *unit) parse(text string) (field, error) {
	var f field
	items := strings.Split(text, ",")
	for i, item := range items {
		part, err := u.item(item)
		if err != nil {
			return field{}, message.Error("schedule.in-"+u.name, err)
		}
		items[i] = part.text
		f.values |= part.values
		f.special = f.special || part.special
	}
	if items[0] == "*" { // gronx overlooks the star of "*,1" when it joins the day fields
		return field{text: "*", values: f.values}, nil
	}
	f.text = strings.Join(items, ",")
	return f, nil
}

// item reads one entry of a list.
func (u *unit) item(text string) (field, error) {
	isDay, isWeekday := u == &units[day], u == &units[weekday]
	switch {
	case text == "?" && (isDay || isWeekday):
		return u.item("*")
	case text == "l" && isDay:
		return field{text: "L", special: true}, nil
	case isWeekday && strings.Contains(text, "#"):
		name, nth, _ := strings.Cut(text, "#")
		if len(nth) != 1 || nth < "1" || nth > "5" {
			return field{}, message.Error("schedule.bad-nth", message.Quote(text, 20))
		}
		n, err := u.value(name)
		return field{text: strconv.Itoa(n%7) + "#" + nth, special: true}, err
	case isWeekday && len(text) > 1 && strings.HasSuffix(text, "l"):
		if n, err := u.value(text[:len(text)-1]); err == nil {
			return field{text: strconv.Itoa(n%7) + "L", special: true}, nil
		}
	}
	return u.stepped(text)
}

// stepped reads a star, value or range, with its step if it has one.
func (u *unit) stepped(text string) (field, error) {
	body, stepText, hasStep := strings.Cut(text, "/")
	step := 1
	if hasStep {
		var ok bool
		if step, ok = number(stepText); !ok || step == 0 {
			return field{}, message.Error("schedule.bad-step", message.Quote(text, 20))
		}
	}
	from, to, err := u.bounds(body, hasStep)
	if err != nil {
		return field{}, err
	}
	var f field
	var listed []string
	for n := from; n <= to; n += step {
		value := n
		if to > u.high {
			value = u.low + (n-u.low)%len(u.names)
			listed = append(listed, strconv.Itoa(value))
		}
		f.values |= span(value, value)
	}
	switch {
	case listed != nil:
		f.text = strings.Join(listed, ",")
		return f, nil
	case body == "*":
		f.text = body
	case from == to:
		f.text = strconv.Itoa(from)
		return f, nil
	default:
		f.text = strconv.Itoa(from) + "-" + strconv.Itoa(to)
	}
	if step > 1 {
		f.text += "/" + strconv.Itoa(step)
	}
	return f, nil
}

// bounds gives a range's ends. One that wraps, such as NOV-FEB, ends above u.high.
func (u *unit) bounds(text string, hasStep bool) (from, to int, err error) {
	if text == "*" {
		return u.low, u.high, nil
	}
	first, last, isRange := strings.Cut(text, "-")
	if isRange && (first == "" || last == "" || strings.Contains(last, "-")) {
		return 0, 0, message.Error("schedule.bad-range", message.Quote(text, 20))
	}
	if from, err = u.value(first); err != nil {
		return 0, 0, err
	}
	if !isRange {
		if hasStep {
			return from, u.high, nil
		}
		return from, from, nil
	}
	if to, err = u.value(last); err != nil || from <= to {
		return from, to, err
	}
	// Backward numbers may be a slip. Names, and a range up to Sunday, can mean only one thing.
	if _, numeric := number(first); numeric && (u != &units[weekday] || to != 0) {
		return 0, 0, message.Error("schedule.backwards", message.Quote(text, 20), from, u.high, u.low, to)
	}
	return from, to + len(u.names), nil
}

func (u *unit) value(text string) (int, error) {
	if n, ok := number(text); ok {
		if n < u.low || n > u.high {
			return 0, message.Error("schedule.out-of-range", n, u.low, u.high)
		}
		return n, nil
	}
	if i := slices.IndexFunc(u.names, func(name string) bool { return len(text) >= 3 && strings.HasPrefix(name, text) }); i >= 0 {
		return u.low + i, nil
	}
	switch {
	case text == "":
		return 0, message.Error("schedule.no-value", u.low, u.high)
	case u.names != nil:
		return 0, message.Error("schedule.bad-name", message.Quote(text, 20), u.low, u.high, fmt.Sprintf("%.3s", u.names[1]))
	}
	return 0, message.Error("schedule.bad-number", message.Quote(text, 20), u.low, u.high)
}

// number reads plain digits, with no sign.
func number(text string) (int, bool) {
	n, err := strconv.ParseUint(text, 10, 16)
	return int(n), err == nil
}
