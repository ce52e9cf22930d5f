package cli

import (
	"os"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/term"
	"golang.org/x/text/width"

	"errand/core/task"
)

// screen is what standard output can show.
type screen struct {
	terminal bool
	colour   bool
	columns  int // 0 where lines may be of any length
}

func isTerminal(file *os.File) bool { return term.IsTerminal(int(file.Fd())) }

func findScreen(file *os.File) screen {
	if !isTerminal(file) {
		return screen{}
	}
	columns, _, _ := term.GetSize(int(file.Fd()))
	return screen{terminal: true, columns: columns, colour: os.Getenv("NO_COLOR") == "" && os.Getenv("TERM") != "dumb" && enableColour(file)}
}

// tint is a terminal's code for a colour or weight.
type tint string

const (
	plain  tint = ""
	bold   tint = "1"
	dim    tint = "2"
	red    tint = "31"
	green  tint = "32"
	yellow tint = "33"
	cyan   tint = "36"
)

func (s screen) paint(t tint, text string) string {
	if !s.colour || t == plain || text == "" {
		return text
	}
	return "\x1b[" + string(t) + "m" + text + "\x1b[0m"
}

// cleanText makes text from a job or an agent safe to show: it can neither move the
// cursor nor reorder what is on the screen. Colour codes are dropped, and any other
// control character is drawn as a symbol, so that nothing is hidden.
func cleanText(text string) string {
	if isPlainASCII(text) {
		return text
	}
	var out strings.Builder
	for text != "" {
		r, size := utf8.DecodeRuneInString(text)
		switch code := colourCode(text); {
		case code > 0:
			size = code
		case strings.HasPrefix(text, "\r\n"):
		case r == '\n' || r == '\t':
			out.WriteRune(r)
		case r < ' ':
			out.WriteRune('␀' + r)
		case unicode.IsControl(r) || unicode.Is(unicode.Bidi_Control, r):
			out.WriteRune(utf8.RuneError)
		default:
			out.WriteRune(r)
		}
		text = text[size:]
	}
	return out.String()
}

// colourCode is the length of the colour code that text starts with, or 0.
func colourCode(text string) int {
	if rest, ok := strings.CutPrefix(text, "\x1b["); ok {
		if rest = strings.TrimLeft(rest, "0123456789;:"); strings.HasPrefix(rest, "m") {
			return len(text) - len(rest) + 1
		}
	}
	return 0
}

// cleanLine is cleanText for a place that has one line.
func cleanLine(text string) string {
	if isPlainASCII(text) {
		return text
	}
	return task.OneLine(cleanText(text))
}

func isPlainASCII(text string) bool {
	for i := range len(text) {
		if text[i] < ' ' || text[i] > '~' {
			return false
		}
	}
	return true
}

// cells is the number of columns that a terminal gives clean text.
func cells(text string) (count int) {
	for _, r := range text {
		count += runeCells(r)
	}
	return count
}

func runeCells(r rune) int {
	if r < utf8.RuneSelf {
		return 1
	}
	if unicode.In(r, unicode.Mn, unicode.Me, unicode.Cf) {
		return 0
	}
	if kind := width.LookupRune(r).Kind(); kind == width.EastAsianWide || kind == width.EastAsianFullwidth {
		return 2
	}
	return 1
}

// clip cuts text to a number of columns, marking the cut.
func clip(text string, columns int) string {
	if cells(text) <= columns {
		return text
	}
	for i, r := range text {
		if columns -= runeCells(r); columns < 1 {
			return text[:i] + "…"
		}
	}
	return text
}
