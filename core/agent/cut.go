package agent

import "unicode/utf8"

// Head cuts text to about limit bytes, between characters, and marks the cut.
func Head(text string, limit int) string {
	if len(text) <= limit {
		return text
	}
	return text[:boundary(text, limit)] + "…"
}

// Clip cuts the middle out of text that is longer than limit bytes, and marks the cut.
func Clip(text string, limit int) string {
	if len(text) <= limit {
		return text
	}
	return text[:boundary(text, limit/2)] + "\n[… cut …]\n" + text[boundary(text, len(text)-limit/2):]
}

func boundary(text string, i int) int {
	for i > 0 && i < len(text) && !utf8.RuneStart(text[i]) {
		i--
	}
	return i
}
