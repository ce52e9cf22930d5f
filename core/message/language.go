package message

import (
	"cmp"
	"embed"
	"encoding/json"
	"fmt"
	"strconv"
	"strings"
	"sync"
	"unicode"
	"unicode/utf8"

	"errand/core/lazy"
)

// Language is the name of a folder of tables.
type Language string

// The languages.
const (
	English Language = "en"
	Chinese Language = "zh-CN"
)

//go:embed en/*.json zh-CN/*.json zh-CN/help/settings.json zh-CN/board/editor.json
var files embed.FS

// tables holds the files that have been needed, so that a command reads one or two and not all.
var tables sync.Map

func (l Language) pattern(code Code) (string, bool) {
	area, name, _ := strings.Cut(code, ".")
	pattern, ok := l.table(area)[name]
	return pattern, ok
}

func (l Language) table(name string) map[string]string {
	file := string(l) + "/" + name + ".json"
	table, ok := tables.Load(file)
	if !ok {
		var read map[string]string
		data, _ := files.ReadFile(file)
		_ = json.Unmarshal(data, &read) // the build has checked every table
		table, _ = tables.LoadOrStore(file, read)
	}
	return table.(map[string]string)
}

// Help translates the help tag of a setting or a task field. Its English stands in the tag alone.
func (l Language) Help(tag string) string {
	return cmp.Or(l.table("help/settings")[tag], l.table("board/editor")[tag], tag)
}

// Say words a code at once.
func (l Language) Say(code Code, args ...any) string { return New(code, args...).In(l) }

// Slot matches {1}, and {1:run|runs}, which agrees with that argument. {run|runs} agrees with the first.
var Slot = lazy.Regexp(`\{(\d)\}|\{(?:(\d):)?([^{}|]*)\|([^{}|]*)\}`)

// In words the phrase. The board does the same in text/phrase.ts; testdata/cases.json holds both to it.
func (p Phrase) In(l Language) string { return p.word(l, false) }

func (p Phrase) word(l Language, capital bool) string {
	if p.IsZero() {
		return ""
	}
	arg := func(i int, capital bool) string {
		if i >= len(p.Args) {
			return ""
		}
		switch value := p.Args[i].(type) {
		case Phrase:
			return value.word(l, capital)
		case float64:
			return strconv.FormatFloat(value, 'f', -1, 64)
		default:
			return fmt.Sprint(value)
		}
	}
	pattern, known := l.pattern(p.Code)
	if !known { // stored by another version
		return strings.TrimSpace(p.Code + " " + Phrase{sentences, p.Args}.In(l))
	}
	switch p.Code {
	case sentence:
		return strings.TrimSuffix(strings.TrimSuffix(arg(0, true), "."), pattern) + pattern
	case sentences, list, clauses, lines:
		parts := make([]string, len(p.Args))
		for i := range parts {
			parts[i] = arg(i, capital && i == 0)
		}
		return strings.Join(parts, pattern)
	}
	if first, size := utf8.DecodeRuneInString(pattern); capital && l == English && size > 0 {
		pattern = string(unicode.ToUpper(first)) + pattern[size:]
	}
	if len(p.Args) == 0 {
		return pattern
	}
	var out strings.Builder
	done := 0
	for _, m := range Slot().FindAllStringSubmatchIndex(pattern, -1) {
		out.WriteString(pattern[done:m[0]])
		done = m[1]
		digit := func(at int) int {
			if at < 0 {
				return 0
			}
			return int(pattern[at] - '0')
		}
		switch {
		case m[2] >= 0:
			out.WriteString(arg(digit(m[2]), capital && m[0] == 0))
		case arg(digit(m[4]), false) == "1":
			out.WriteString(pattern[m[6]:m[7]])
		default:
			out.WriteString(pattern[m[8]:m[9]])
		}
	}
	return out.String() + pattern[done:]
}
