package agent

import "testing"

func TestReadStatus(t *testing.T) {
	for message, want := range map[string]Status{
		"Fixed.\n\nSTATUS: done":             {StatusDone, "", "Fixed."},
		"Fixed.\r\n**STATUS: done**\r\n":     {StatusDone, "", "Fixed."},
		"Fixed.\n---\n**Status:** Done.":     {StatusDone, "", "Fixed."},
		"Fixed.\n```\nSTATUS: done\n```":     {StatusDone, "", "Fixed."},
		"`STATUS: nothing`":                  {StatusNothing, "", ""},
		"完成\nSTATUS：continue":                {StatusContinue, "", "完成"},
		"**STATUS: blocked: no db: port 5**": {StatusBlocked, "no db: port 5", ""},
		"STATUS: blocked":                    {StatusBlocked, "", ""},
	} {
		if got := ReadStatus(message); got != want {
			t.Errorf("%q: %+v, want %+v", message, got, want)
		}
	}
	for _, message := range []string{
		"", "STATUS: done\nOr is it?", "STATUS: done, except for the tests", "> STATUS: done", "I will say STATUS: done", "STATUS: not done",
		"```\n$ job\nSTATUS: done\n```",
	} {
		if got := ReadStatus(message); got != (Status{Report: message}) {
			t.Errorf("%q: %+v, want no status", message, got)
		}
	}
}
