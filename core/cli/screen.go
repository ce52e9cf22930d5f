package cli

import (
	"os"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/charmbracelet/x/ansi"
	"golang.org/x/term"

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
	s := newScreen(max(columns, 0), os.Getenv)
	s.colour = s.colour && enableColour(file)
	return s
}

// newScreen takes the columns of a terminal, or less than none.
func newScreen(columns int, getenv func(string) string) screen {
	if columns < 0 {
		return screen{}
	}
	return screen{terminal: true, columns: columns, colour: getenv("NO_COLOR") == "" && getenv("TERM") != "dumb"}
}

// tint is a colour or a weight.
type tint = ansi.Attr

const (
	plain  = ansi.AttrReset
	bold   = ansi.AttrBold
	dim    = ansi.AttrFaint
	red    = ansi.AttrRedForegroundColor
	green  = ansi.AttrGreenForegroundColor
	yellow = ansi.AttrYellowForegroundColor
	cyan   = ansi.AttrCyanForegroundColor
)

func (s screen) paint(t tint, text string) string {
	if !s.colour || t == plain || text == "" {
		return text
	}
	return ansi.SGR(t) + text + ansi.SGR(ansi.AttrReset)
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
	if strings.HasPrefix(text, "\x1b[") {
		if sequence, _, size, _ := ansi.DecodeSequence(text, ansi.NormalState, nil); strings.HasSuffix(sequence, "m") {
			return size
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

// clip cuts text to a number of columns, marking the cut.
func clip(text string, columns int) string { return ansi.Truncate(text, columns, "…") }
