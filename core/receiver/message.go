package receiver

import (
	"bytes"
	"encoding/json"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/charmbracelet/x/ansi"

	"errand/core/task"
)

const titleLength = 160

// Message is what a channel is told. Any of it may come from a job.
type Message struct {
	Title  string
	Text   string // if there is too much, its start is kept
	Output string // if there is too much, its end is kept
}

// Heading is the title as one short line.
func (m Message) Heading() string { return task.Shorten(task.OneLine(Clean(m.Title)), titleLength) }

// header is Heading for a header, where a reader would take "=?" for the start of encoded text.
func (m Message) header() string { return strings.ReplaceAll(m.Heading(), "=?", "=\u200b?") }

// Body is the text and the output in at most so many bytes.
func (m Message) Body(limit int) string {
	text, output := Clean(m.Text), Clean(m.Output)
	room := limit - len(paragraph)
	output = lastBytes(output, max(room-len(text), room*2/3))
	return paragraphs(firstBytes(text, room-len(output)), output)
}

// Whole is the heading and the body, as wrap has made them safe, in at most so many bytes.
// No service counts more characters in a text than it has bytes.
func (m Message) Whole(limit int, wrap func(string) string) string {
	for room := limit; ; room = room * 9 / 10 {
		if whole := wrap(paragraphs(m.Heading(), m.Body(room-len(m.Heading())-len(paragraph)))); len(whole) <= limit || room == 0 {
			return whole
		}
	}
}

// Clean drops what would steer a terminal, or turn the direction of the text round.
func Clean(text string) string {
	text = strings.Map(func(r rune) rune {
		switch {
		case r == '\n' || r == '\t':
			return r
		case r == '\r' || r == '\u2028' || r == '\u2029' || r == '\u0085':
			return '\n'
		case unicode.IsControl(r) || unicode.Is(unicode.Bidi_Control, r):
			return -1
		}
		return r
	}, ansi.Strip(strings.ToValidUTF8(strings.ReplaceAll(text, "\r\n", "\n"), "\uFFFD")))
	return strings.TrimLeft(strings.TrimRight(text, " \t\n"), "\n")
}

const paragraph, cut = "\n\n", "…"

func paragraphs(first, second string) string {
	if first == "" || second == "" {
		return first + second
	}
	return first + paragraph + second
}

func firstBytes(text string, limit int) string {
	if len(text) <= limit {
		return text
	} else if limit <= len(cut) {
		return ""
	}
	end := limit - len(cut)
	for !utf8.RuneStart(text[end]) {
		end--
	}
	return text[:end] + cut
}

func lastBytes(text string, limit int) string {
	if len(text) <= limit {
		return text
	} else if limit <= len(cut) {
		return ""
	}
	start := len(text) - limit + len(cut)
	for start < len(text) && !utf8.RuneStart(text[start]) {
		start++
	}
	return cut + text[start:]
}

// Post is what to post to a receiver's URL.
type Post struct {
	Header map[string]string
	Body   []byte
}

// Post words a message for any receiver but mail.
func (r Receiver) Post(m Message) Post { return r.service.post(r.URL, m) }

type object = map[string]any

func postJSON(body object) Post {
	var text bytes.Buffer
	encoder := json.NewEncoder(&text)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(body) // it holds only text, numbers and switches
	return Post{map[string]string{"Content-Type": "application/json"}, text.Bytes()}
}
