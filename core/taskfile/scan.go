package taskfile

import (
	"slices"
	"strings"
	"unicode"
)

// scanner separates a file's header from its text.
//
// The top of a file is its blank lines, headings, comments, front matter and first line
// of prose. Fields count only there. Whatever else looks meant as a field is refused,
// because taking it as text would run the task at once, and perhaps with other rights.
type scanner struct {
	file  *File
	lines []string
	at    int // index of the current line
	body  []string

	firstLine int  // index of the first line that is not blank
	prose     int  // lines of text so far, headings aside
	pastFirst bool // the paragraph that ended the top is over
	unclosed  bool // no comment ends in the rest of the file
}

func (s *scanner) atTop() bool { return s.prose < 2 }

func (s *scanner) scan() error {
	s.firstLine = max(0, slices.IndexFunc(s.lines, func(line string) bool { return trim(line) != "" }))
	codeIndent := indent(s.lines[s.firstLine]) + 4
	for s.at = s.firstLine; s.at < len(s.lines); s.at++ {
		line := s.lines[s.at]
		text := trim(line)
		var err error
		switch {
		case text == "":
			s.pastFirst = s.pastFirst || !s.atTop()
			s.keepBlank(line)
		case indent(line) >= codeIndent && s.followsText(), text[0] == '>': // quoted
			s.prose += 2
			s.body = append(s.body, line)
		case strings.HasPrefix(text, "```"), strings.HasPrefix(text, "~~~"):
			s.keepCode(text)
		case isRule(text) && s.opensFrontMatter():
			err = s.frontMatter()
		case text == "+++" && s.at == s.firstLine:
			err = s.tomlFrontMatter()
		default:
			err = s.textLine(line)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// keepBlank drops only the blank line that would double up where a header was removed.
func (s *scanner) keepBlank(line string) {
	if len(s.body) == 0 || trim(s.body[len(s.body)-1]) != "" || trim(s.lines[s.at-1]) == "" {
		s.body = append(s.body, line)
	}
}

// followsText is false for a line that only stands further in than the comment above it.
func (s *scanner) followsText() bool {
	return len(s.body) > 0 && !strings.HasSuffix(trim(s.lines[s.at-1]), "-->")
}

// keepCode passes over a fenced block.
func (s *scanner) keepCode(opening string) {
	s.prose += 2
	s.body = append(s.body, s.lines[s.at])
	info := strings.TrimLeft(opening, opening[:1])
	if strings.Contains(info, "`") {
		return // inline code, not a fence
	}
	for s.at+1 < len(s.lines) {
		s.at++
		s.body = append(s.body, s.lines[s.at])
		if text := trim(s.lines[s.at]); len(text) >= len(opening)-len(info) && strings.Trim(text, opening[:1]) == "" {
			return
		}
	}
}

// opensFrontMatter tells the dashes before a header from a rule or an underline.
func (s *scanner) opensFrontMatter() bool {
	for _, line := range s.lines[s.at+1:] {
		text := trim(line)
		key, _, isEntry := cutKey(text)
		switch {
		case text == "" || text[0] == '#':
		case s.at == s.firstLine:
			isKey := isEntry && strings.Count(key, " ") < 3 || oddKey().MatchString(text)
			return isRule(text) || meantAsField(text) || isEntry && !strings.Contains(key, " ") || isKey && s.closingRule(s.at+1) >= 0
		case s.atTop() && isEntry && meantAsField(text):
			return s.closingRule(s.at+1) >= 0
		default:
			return isEntry && isStraySchedule(text)
		}
	}
	return false
}

func (s *scanner) closingRule(from int) int {
	for i := from; i < len(s.lines); i++ {
		if text := trim(s.lines[i]); (isRule(text) || text == "...") && indent(s.lines[i]) <= indent(s.lines[s.at])+1 {
			return i
		}
	}
	return -1
}

func (s *scanner) frontMatter() error {
	start, end := s.at+1, s.closingRule(s.at+1)
	if !s.atTop() {
		return refuseLine(start, "taskfile.misplaced-header")
	}
	if end < 0 {
		return refuseLine(start, "taskfile.open-header")
	}
	s.at = end
	return s.file.readFrontMatter(s.lines[start:end], start+1)
}

func (s *scanner) tomlFrontMatter() error {
	start := s.at + 1
	length := slices.IndexFunc(s.lines[start:], func(line string) bool { return trim(line) == "+++" })
	if length < 0 {
		return refuseLine(start, "taskfile.open-header")
	}
	s.at = start + length
	return s.file.readFrontMatter(fromTOML(s.lines[start:s.at]), start+1)
}

// textLine takes the header comments out of a line and keeps the rest. A comment counts
// at the start or the end of a line, not in mid-sentence or in backticks.
func (s *scanner) textLine(line string) error {
	kept, rest, err := s.leadingComments(line)
	if err != nil {
		return err
	}
	if at := strings.Index(rest, "<!--"); at >= 0 && strings.HasSuffix(trim(rest), "-->") {
		trailing, after, err := s.leadingComments(rest[at:])
		if err != nil {
			return err
		}
		if rest = rest[:at]; trim(trailing+after) == "" {
			kept += strings.TrimRight(rest, " \t")
		} else {
			kept += rest + trailing + after
		}
	} else {
		kept += rest
	}
	if trim(kept) != "" {
		s.body = append(s.body, kept)
	}
	return s.countProse(trim(rest))
}

// leadingComments reads the comments that text starts with, and keeps the ordinary ones.
func (s *scanner) leadingComments(text string) (kept, rest string, err error) {
	var ordinary strings.Builder
	for {
		before, after, found := strings.Cut(text, "<!--")
		if !found || trim(before) != "" {
			return ordinary.String(), text, nil
		}
		first := s.at + 1
		comment, next, closed := s.comment(after)
		isHeader, err := s.readComment(comment, first, closed)
		switch {
		case err != nil:
			return "", "", err
		case isHeader:
			next = strings.TrimLeft(next, " \t")
		case closed:
			ordinary.WriteString(before + "<!--" + comment + "-->")
		default:
			ordinary.WriteString(text)
		}
		text = next
	}
}

// comment reads on to the end of a comment, given what follows its opening.
func (s *scanner) comment(after string) (comment, rest string, closed bool) {
	if comment, rest, closed = strings.Cut(after, "-->"); closed || s.unclosed {
		return comment, rest, closed
	}
	length := slices.IndexFunc(s.lines[s.at+1:], func(line string) bool { return strings.Contains(line, "-->") }) + 1
	if s.unclosed = length == 0; s.unclosed {
		return after, "", false
	}
	whole := after + "\n" + strings.Join(s.lines[s.at+1:s.at+1+length], "\n")
	s.at += length
	return strings.Cut(whole, "-->")
}

// readComment takes the fields of a header comment, and passes over an ordinary one.
func (s *scanner) readComment(comment string, first int, closed bool) (isHeader bool, err error) {
	lines := strings.Split(strings.Trim(comment, "-"), "\n")
	isField := meantAsField
	if s.file.origin.known {
		isField = isPlainlyField
	}
	suspect := slices.IndexFunc(lines, func(line string) bool {
		if _, _, isEntry := cutKey(trim(line)); isEntry {
			err = s.file.spendEntry(first)
		}
		return err != nil || isField(trim(line)) && (s.atTop() || !isCaption(trim(line)))
	})
	switch {
	case err != nil:
		return false, err
	case suspect < 0:
		return false, nil
	case !closed || strings.Contains(comment, "<!--"):
		return false, refuseLine(first, "taskfile.open-comment")
	case !s.atTop():
		return false, refuseLine(first+suspect, "taskfile.misplaced-header")
	}
	if len(lines) > 1 && trim(lines[0]) != "" { // the first entry shares the opening's line
		lines[0] = strings.Repeat(" ", indentOfEntry(lines[1:])) + trim(lines[0])
	}
	return true, s.file.readHeaderComment(lines, first)
}

// indentOfEntry is the indent of the first of the lines that gives a field, or 0.
func indentOfEntry(lines []string) int {
	if i := slices.IndexFunc(lines, func(line string) bool { return meantAsField(trim(line)) }); i >= 0 {
		return indent(lines[i])
	}
	return 0
}

func (s *scanner) countProse(text string) error {
	if !s.pastFirst && isDisguisedSchedule(text) {
		return refuseLine(s.at+1, "taskfile.stray-schedule")
	}
	if !s.pastFirst && s.endsBrokenHeader(text) {
		return refuseLine(s.at+1, "taskfile.stray-header-end")
	}
	if text != "" && text[0] != '#' && strings.Trim(text, "=-") != "" {
		s.prose++
	}
	return nil
}

// endsBrokenHeader is true for a field above dashes, where no proper header was opened.
func (s *scanner) endsBrokenHeader(text string) bool {
	key, value, ok := cutKey(text)
	if !ok || s.at+1 == len(s.lines) {
		return false
	}
	below := trim(s.lines[s.at+1])
	_, known := findField(key, value)
	return known && !isCaption(text) && below != "" && strings.Trim(below, "-–—") == ""
}

func isRule(text string) bool { return len(text) >= 3 && strings.Trim(text, "-") == "" }

// trim also drops the invisible characters that pasting leaves behind.
func trim(text string) string {
	return strings.TrimFunc(text, func(r rune) bool { return unicode.IsSpace(r) || r == '\ufeff' || r == '\u200b' })
}

// indent counts leading columns, a tab as four.
func indent(line string) int {
	lead := line[:len(line)-len(strings.TrimLeft(line, " \t"))]
	return len(lead) + 3*strings.Count(lead, "\t")
}
