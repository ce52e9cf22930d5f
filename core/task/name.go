package task

import (
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/cases"
	"golang.org/x/text/unicode/norm"
)

// CheckName refuses a name that could not be a folder's on every system.
func CheckName(name string) error {
	switch {
	case name == "":
		return RefuseField("name", "task.empty-name")
	case utf8.RuneCountInString(name) > MaxNameLength || len(name) > maxNameBytes:
		return RefuseField("name", "task.long-name", MaxNameLength)
	case !utf8.ValidString(name) || strings.ContainsFunc(name, unicode.IsControl) || strings.ContainsAny(name, `/\:*?"<>|`):
		return RefuseField("name", "task.path-as-name", strconv.Quote(name))
	case strings.ContainsAny(name[:1], ".- ") || strings.ContainsAny(name[len(name)-1:], ". "):
		return RefuseField("name", "task.name-ends", strconv.Quote(name))
	}
	return nil
}

// FoldName gives the form in which names are compared: without letter case, and however
// accents are encoded. File systems that ignore those would give two such tasks one folder.
func FoldName(name string) string {
	if utf8.RuneCountInString(name) == len(name) {
		return strings.ToLower(name)
	}
	// Lower case too, because folding turns Cherokee's two cases into each other.
	return norm.NFC.String(strings.ToLower(cases.Fold().String(norm.NFD.String(name))))
}

// SameName is true for two spellings of one name.
func SameName(a, b string) bool { return FoldName(a) == FoldName(b) }

const (
	maxNameBytes   = 240 // leaves room for a suffix in a 255-byte file name
	maxSlugLength  = 40
	maxTitleLength = 100
)

// Slug makes a valid name from a title, in the title's own script.
func Slug(title string) string {
	words := strings.FieldsFunc(strings.ToLower(title), func(r rune) bool {
		return !unicode.IsLetter(r) && !unicode.IsDigit(r) && !unicode.IsMark(r)
	})
	if len(words) == 0 {
		return "task"
	}
	slug := firstRunes(words[0], maxSlugLength)
	for _, word := range words[1:] {
		if utf8.RuneCountInString(slug+word) >= maxSlugLength {
			break
		}
		slug += "-" + word
	}
	return slug
}

// Numbered is the nth task's name, when several want the same one.
func Numbered(name string, n int) string {
	suffix := "-" + strconv.Itoa(n)
	return firstRunes(name, MaxNameLength-len(suffix)) + suffix
}

// Heading is the title or, without one, the first line of the prompt or command.
func (s *Spec) Heading() string {
	if s.Title != "" {
		return s.Title
	}
	text := s.Prompt
	if !s.IsAgent() {
		text = s.CommandLine()
	}
	for line := range strings.Lines(text) {
		line = strings.TrimSpace(line)
		if strings.HasPrefix(line, "<!--") && strings.HasSuffix(line, "-->") {
			continue
		}
		if line = strings.TrimSpace(strings.TrimLeft(line, "#")); line != "" {
			return Shorten(line, maxTitleLength)
		}
	}
	return s.Name
}

// Label is what a notification calls a task: the title that the user wrote, else the name
// that they chose, else the heading from which Errand made the name.
func (s *Spec) Label() string {
	heading := s.Heading()
	slug := Slug(heading)
	number, _ := strconv.Atoi(s.Name[strings.LastIndex(s.Name, "-")+1:])
	if s.Title != "" || s.Name == slug || s.Name == Numbered(slug, number) {
		return heading
	}
	return s.Name
}
