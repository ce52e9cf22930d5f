package task

import (
	"runtime"
	"strings"

	"errand/core/message"

	"mvdan.cc/sh/v3/syntax"
)

// maxLineBytes is room for the longest command with all of it quoted.
const maxLineBytes = 5 * MaxTextBytes

// SplitWords splits a line as a shell would, and expands nothing. What only a shell
// could honour (a pipe, a variable) is refused rather than passed on as text.
func SplitWords(line string) ([]string, error) {
	if len(line) > maxLineBytes {
		return nil, message.Error("task.too-large", "64 KiB")
	}
	if runtime.GOOS == "windows" {
		line = keepBackslashes(line)
	}
	if opensExpansion(line) {
		return nil, errNeedsShell
	}
	var words []string
	for word, err := range syntax.NewParser().WordsSeq(strings.NewReader(line)) {
		if err != nil {
			return nil, message.Error("common.aside", errNeedsShell, err)
		}
		var text strings.Builder
		if err := unquote(&text, word.Parts, false); err != nil {
			return nil, err
		}
		words = append(words, text.String())
	}
	return words, nil
}

var errNeedsShell = message.Error("task.needs-shell")

// opensExpansion finds, before the parser does, what it would follow to any depth.
func opensExpansion(line string) bool {
	var quote byte
	for i := 0; i < len(line); i++ {
		switch c := line[i]; {
		case quote == '\'':
			if c == quote {
				quote = 0
			}
		case c == '\\':
			i++
		case c == '`', c == '(' && quote == 0, c == '$' && i+1 < len(line) && strings.IndexByte("({[", line[i+1]) >= 0:
			return true
		case c == quote:
			quote = 0
		case quote == 0 && (c == '\'' || c == '"'):
			quote = c
		case quote == 0 && c == '#' && (i == 0 || strings.IndexByte(" \t\n", line[i-1]) >= 0):
			remark, _, _ := strings.Cut(line[i:], "\n")
			i += len(remark)
		}
	}
	return false
}

func unquote(out *strings.Builder, parts []syntax.WordPart, quoted bool) error {
	for _, part := range parts {
		switch p := part.(type) {
		case *syntax.Lit:
			for i := 0; i < len(p.Value); i++ {
				if p.Value[i] == '\\' && i+1 < len(p.Value) && (!quoted || strings.IndexByte("\\\"$`", p.Value[i+1]) >= 0) {
					i++
				}
				out.WriteByte(p.Value[i])
			}
		case *syntax.SglQuoted:
			if p.Dollar {
				return errNeedsShell
			}
			out.WriteString(p.Value)
		case *syntax.DblQuoted:
			if err := unquote(out, p.Parts, true); err != nil {
				return err
			}
		default:
			return errNeedsShell
		}
	}
	return nil
}

// keepBackslashes doubles those outside single quotes: on Windows they separate folders.
func keepBackslashes(line string) string {
	var out strings.Builder
	var quote rune
	for _, r := range line {
		switch {
		case r == quote:
			quote = 0
		case quote == 0 && (r == '\'' || r == '"'):
			quote = r
		case r == '\\' && quote != '\'':
			out.WriteRune(r)
		}
		out.WriteRune(r)
	}
	return out.String()
}

// JoinWords is the reverse of SplitWords.
func JoinWords(words []string) string {
	quoted := make([]string, len(words))
	for i, word := range words {
		if word == "" || i > 0 && word[0] == '~' || strings.ContainsAny(word, " \t\r\n'\"\\$`|&;<>()#*?[]!") {
			// The parser would read \r\n as \n, even in quotes.
			word = "'" + strings.ReplaceAll(strings.ReplaceAll(word, "'", `'"'"'`), "\r\n", "\r''\n") + "'"
		}
		quoted[i] = word
	}
	return strings.Join(quoted, " ")
}

// CommandLine is the command as one line that a person can read and edit.
func (s *Spec) CommandLine() string {
	if s.Shell {
		return strings.Join(s.Command, " ")
	}
	return JoinWords(s.Command)
}
