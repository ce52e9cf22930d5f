package cli_test

import (
	"encoding/base64"
	"strings"
	"testing"

	"errand/core/ops"
)

func TestOutputThatIsNotUTF8ComesBackExactly(t *testing.T) {
	s := serve(t)
	// It starts within a character, ends with half of one, and takes several calls to fetch.
	printed := "\xa9 caf\xe9\n" + strings.Repeat("\xff\xe4\xb8\x00é\x80", 100_000) + "\nlast \xe9\xe4\xb8"
	s.Write("latin", printed)
	s.OK("add", "--name", "latin", "--", "cat", "latin")
	s.OK("wait", "latin")
	for _, flag := range []string{"--raw", "--follow", "--tail=9"} {
		if got := s.OK("logs", "latin", flag); got != printed {
			t.Errorf("%s gave %d bytes for %d, starting %.20q", flag, len(got), len(printed), got)
		}
	}
	chunk := get[ops.LogChunk](s, "logs", "latin", "--tail=1")
	same(t, []string{chunk.Text, chunk.Raw}, []string{"last \ufffd\ufffd\ufffd", base64.StdEncoding.EncodeToString([]byte("last \xe9\xe4\xb8"))})
}

func TestAFarTimeLiesAhead(t *testing.T) {
	s := serve(t)
	s.expect(0, `1 Jan 2400 00:00 \(in 3\d\dy\)`, "add", "--name", "far", "--at", "2400-01-01", "--", "true")
	s.expect(0, `far .* in 3\d\dy`, "ls")
	s.expect(0, `in 7\d{3}y`, "edit", "far", "--next", "9999-12-31 23:59")
	s.expect(1, `after the year 9999`, "edit", "far", "--at", "9999-12-31 23:59 -12:00")
	same(t, len(s.Runs("far")), 0)
	s.expect(0, `\(in 1d\)`, "edit", "far", "--at", "in 86400s")
}

func TestSpacesInsideQuotesAreShown(t *testing.T) {
	s := serve(t)
	s.OK("add", "--name", "spaced", "--paused", "--shell", "grep 'é   b' ./...")
	s.expect(0, `command +grep 'é   b' \./\.\.\.\n`, "show", "spaced")
}
