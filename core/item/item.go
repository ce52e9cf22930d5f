// Package item reads what an each line prints, and knows what one item is called, how it is
// told from others, and how it fills a prompt's arguments. It does no I/O.
package item

import (
	"cmp"
	"crypto/sha256"
	"encoding/binary"
	"encoding/json"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/charmbracelet/x/ansi"

	"errand/core/message"
	"errand/core/task"
)

// Stated limits.
const (
	MaxBytes       = 256 << 10 // of one item
	MaxOutputBytes = 8 << 20   // of all that a poll prints
	MaxListed      = 100_000   // items that a poll prints
	usualCap       = 20
	titleLength    = 100
)

// Cap is how many runs one poll of a task may start.
func Cap(spec *task.Spec) int { return cmp.Or(spec.MaxItems, usualCap) }

// Item is one piece of work for a task.
type Item struct {
	Key  int64 // tells it from the task's other items; never 0
	Text string
}

// Of works out an item's key: from the id, number or url of a JSON object, else from the text.
func Of(text string) Item {
	identity := "text\x00" + text
	if name, value := objectOf(text).first("id", "number", "url"); name != "" {
		identity = name + "\x00" + value
	}
	sum := sha256.Sum256([]byte(identity))
	return Item{cmp.Or(int64(binary.BigEndian.Uint64(sum[:])), 1), text}
}

// Given is the item that someone hands over. The text stays whole, however many lines it has.
func Given(text string) (Item, error) {
	text = strings.TrimRight(strings.TrimPrefix(text, "\uFEFF"), "\r\n")
	if strings.TrimSpace(text) == "" {
		return Item{}, task.RefuseField("input", "item.empty")
	}
	if fault := Fault(text); len(text) > MaxBytes {
		return Item{}, task.Refusal(task.TooLarge, message.New("common.about", "input", fault)).Of("input")
	} else if !fault.IsZero() {
		return Item{}, task.RefuseField("input", "common.plain", fault)
	}
	return Item{Of(strings.TrimSpace(text)).Key, text}, nil
}

// Fault says why no run can be given a text, or says nothing.
func Fault(text string) message.Phrase {
	switch {
	case len(text) > MaxBytes:
		return message.New("item.too-large", MaxBytes>>10)
	case !utf8.ValidString(text) || strings.ContainsRune(text, 0):
		return message.New("item.not-text")
	}
	return message.Phrase{}
}

// Title is one short line that is safe to show, and never empty.
func (it Item) Title() string {
	fields := objectOf(it.Text)
	field, name := fields.name()
	if field == "number" {
		name = "#" + name
	}
	_, title := fields.first("title", "displayTitle", "subject", "name", "summary", "body", "text")
	if title, name = oneLine(title), oneLine(name); title != "" && name != "" && field != "url" {
		return task.Shorten(title, titleLength*3/4) + " (" + task.Shorten(name, titleLength/4) + ")"
	}
	return cmp.Or(title, name, oneLine(it.Text), string(unicode.ReplacementChar))
}

// oneLine drops what would colour, move or reorder the text around it.
func oneLine(text string) string {
	text = ansi.Strip(strings.ToValidUTF8(task.Shorten(strings.TrimSpace(text), 8*titleLength), string(unicode.ReplacementChar)))
	return task.Shorten(strings.TrimSpace(strings.Map(func(r rune) rune {
		if unicode.IsControl(r) || unicode.Is(unicode.Bidi_Control, r) {
			return -1
		}
		return r
	}, task.OneLine(text))), titleLength)
}

// object is a JSON object's members as they were written, so that large numbers stay exact.
type object map[string]json.RawMessage

// objectOf gives nil for any other text.
func objectOf(text string) (fields object) {
	if !strings.HasPrefix(strings.TrimSpace(text), "{") || json.Unmarshal([]byte(text), &fields) != nil {
		return nil
	}
	return fields
}

// name is what people call the item, which need not be what it is known by: GitHub's id is for machines.
func (o object) name() (field, value string) { return o.first("number", "id", "url") }

// first gives the first of some members that is a number, or a string with something in it.
func (o object) first(names ...string) (name, value string) {
	if o == nil {
		return "", ""
	}
	for _, name := range names {
		for _, spelling := range []string{name, strings.ToUpper(name), strings.ToUpper(name[:1]) + name[1:]} {
			switch raw := o[spelling]; {
			case len(raw) == 0:
			case raw[0] == '-' || '0' <= raw[0] && raw[0] <= '9':
				return name, strings.TrimSuffix(string(raw), ".0") // as programs with only floats write it
			case json.Unmarshal(raw, &value) == nil && strings.TrimSpace(value) != "":
				return name, value
			}
		}
	}
	return "", ""
}
