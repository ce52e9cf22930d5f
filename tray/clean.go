package tray

import (
	"strings"
	"unicode"

	"errand/core/message"
)

// How many characters of a task's title, of a remark in the menu and of a message are shown.
const (
	nameLength    = 48
	remarkLength  = 80
	messageLength = 240
)

// oneLine makes any text a short line of printable characters. A NUL or a broken character
// would lose a whole notification, and a direction override would disguise one.
func oneLine(text string, limit int) string {
	line := []rune(strings.Join(strings.FieldsFunc(text, func(r rune) bool {
		return unicode.In(r, unicode.White_Space, unicode.Cc, unicode.Bidi_Control, unicode.Noncharacter_Code_Point)
	}), " "))
	if len(line) > limit {
		return string(line[:limit-1]) + "…"
	}
	return string(line)
}

// sentence gives an error as it reads on its own, in a dialog or a notification.
func sentence(l message.Language, err error) string { return message.Sentence(message.Of(err)).In(l) }

// menuLabel keeps the character that would mark a shortcut.
func menuLabel(system, text string) string {
	switch system {
	case "darwin":
		return text
	case "windows":
		return strings.ReplaceAll(text, "&", "&&")
	}
	return strings.ReplaceAll(text, "_", "__")
}

// forSystem gives a title and a body that the system's notifications will show as text.
func (m notification) forSystem(system string) (title, body string) {
	if system == "windows" {
		// beeep puts both into XML unescaped and, if that fails, into a PowerShell string that
		// expands $(...). So a job's words stay out, and names lose what could end or run anything.
		inert := strings.NewReplacer("$", "", "`", "'", `"`, "'", "“", "'", "”", "'", "„", "'", ">", "›")
		return inert.Replace(m.title), inert.Replace(m.body)
	}
	body = m.body
	if m.quote != "" && m.quoteSuffices {
		body = m.quote
	} else if m.quote != "" {
		body += "\n" + m.quote
	}
	if system == "darwin" {
		return m.title, body
	}
	// The body is markup. Where beeep falls back to notify-send, a leading dash would be an option.
	markup := strings.NewReplacer("&", "&amp;", "<", "&lt;", ">", "&gt;")
	return noDash(m.title), noDash(markup.Replace(body))
}

func noDash(text string) string {
	if rest, ok := strings.CutPrefix(text, "-"); ok {
		return "‐" + rest
	}
	return text
}
