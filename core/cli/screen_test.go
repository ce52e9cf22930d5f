package cli

import "testing"

func TestCleanText(t *testing.T) {
	for text, want := range map[string]string{
		"a\tb\r\nc\n":            "a\tb\nc\n",
		"\x1b[1;31mred\x1b[0m":   "red",
		"\x1b[2J\x1b[31":         "␛[2J␛[31",
		"one\rtwo\b\x00":         "one␍two␈␀",
		"\u009b\x7f\u202e\xffok": "\ufffd\ufffd\ufffd\ufffdok",
	} {
		if got := cleanText(text); got != want {
			t.Errorf("%q: got %q, want %q", text, got, want)
		}
	}
}

func TestClipNeverSplitsAWideCharacter(t *testing.T) {
	for columns, want := range map[int]string{7: "a日报表", 6: "a日报…", 5: "a日…", 4: "a日…", 1: "…"} {
		if got := clip("a日报表", columns); got != want {
			t.Errorf("%d columns: got %q, want %q", columns, got, want)
		}
	}
}
