package front

import (
	"os"
	"slices"
	"strconv"
)

// variables are all of the environment that those verbs read.
var variables = []string{"LANG", "LANGUAGE", "LC_ALL", "LC_MESSAGES", "NO_COLOR", "TERM", "TZ"}

// Request is a command, with what the app must know of the process that got it.
type Request struct {
	Program string // as Identify gives it
	Dir     string
	Columns int // of the terminal on standard output, or -1
	Args    []string
	values  []string
}

// LookupEnv reads the caller's environment.
func (r Request) LookupEnv(name string) (value string, set bool) {
	if i := slices.Index(variables, name); i >= 0 {
		_, value, set = cut(r.values[i], "=")
	}
	return value, set
}

// Getenv is LookupEnv for a variable that means the same empty as unset.
func (r Request) Getenv(name string) string {
	value, _ := r.LookupEnv(name)
	return value
}

// encode ends each field with NUL, the one byte that none can hold.
func (r Request) encode() string {
	fields := []string{r.Program, r.Dir, strconv.Itoa(r.Columns)}
	for _, name := range variables {
		value, set := os.LookupEnv(name)
		if set {
			value = "=" + value
		}
		fields = append(fields, value)
	}
	var text []byte
	for _, field := range append(fields, r.Args...) {
		text = append(append(text, field...), 0)
	}
	return string(text)
}

// Decode is not ok for anything but a request for one of Verbs.
func Decode(text string) (_ Request, ok bool) {
	var fields []string
	for field, rest, ok := cut(text, "\x00"); ok; field, rest, ok = cut(rest, "\x00") {
		fields = append(fields, field)
	}
	verb := 3 + len(variables)
	if len(fields) <= verb || !slices.Contains(Verbs, fields[verb]) {
		return Request{}, false
	}
	columns, err := strconv.Atoi(fields[2])
	return Request{fields[0], fields[1], columns, fields[verb:], fields[3:verb]}, err == nil
}

// cut is strings.Cut, whose package is set up too late.
func cut(text, separator string) (before, after string, found bool) {
	for i := range len(text) - len(separator) + 1 {
		if text[i:i+len(separator)] == separator {
			return text[:i], text[i+len(separator):], true
		}
	}
	return text, "", false
}
