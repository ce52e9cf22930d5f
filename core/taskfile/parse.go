// Package taskfile turns Markdown files into tasks and back, and watches the inbox.
package taskfile

import (
	"bytes"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"unicode/utf8"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"errand/core/message"
	"errand/core/settings"
	"errand/core/task"
)

// File is a task file that has been read.
type File struct {
	Patch task.Patch
	State
	PassedOver []string // other tools' keys

	label        string // its name in another tool
	agentChosen  bool   // by the user, beside the file
	origin       origin
	restrictions restrictions
	kept         []string       // the fields that restrictions became
	lines        map[string]int // where each field was given

	entries, yamlBytes int // so far, of their limits
}

// Parse reads a task file. It checks the form, and leaves the values to the service.
// It is for text that can only be a definition, and is read under the default settings.
func Parse(data []byte) (task.Patch, error) {
	return ParseFor(data, defaultSettings(), task.Spec{})
}

var defaultSettings = sync.OnceValue(settings.Default)

// ParseFor is Parse for text that may be another tool's. Its restrictions are kept under the user's settings,
// and against what the task has beside the text: the access that it has so far, and its workdir.
func ParseFor(data []byte, s *settings.Settings, beside task.Spec) (task.Patch, error) {
	file, err := Read(bytes.NewReader(data))
	if err != nil {
		return nil, err
	}
	if file.Paused != nil || file.Archived != nil || file.LeftOut != nil || file.ExpandHome != nil {
		return nil, refuseLine(1, "taskfile.needs-apply")
	}
	if file.origin.foreign {
		err = file.fit(s, beside)
	}
	return file.Patch, err
}

// Read is Parse for a caller that goes on to Fit the file, and to Explain the service's answer.
func Read(r io.Reader) (*File, error) {
	text, err := readText(r)
	if err != nil {
		return nil, err
	}
	if strings.Count(text, "\n") > maxLines {
		return nil, task.Refuse(task.TooLarge, "taskfile.many-lines", maxLines)
	}
	file := &File{Patch: task.Patch{}, lines: map[string]int{}}
	s := scanner{file: file, lines: strings.Split(text, "\n")}
	s.body = make([]string, 0, len(s.lines))
	if err := s.scan(); err != nil {
		return nil, err
	}
	if err := file.takeState(); err != nil {
		return nil, err
	}
	if file.restrictions.off != "" {
		file.Paused = new(true)
	}
	if strings.Contains(file.label, " ") && file.Patch["title"] == nil {
		file.Patch["title"] = task.Shorten(file.label, 200)
	}
	return file, file.setBody(trimBlankLines(strings.Join(s.body, "\n")))
}

// ReadText gives the text of the file at a path, as Read sees it.
func ReadText(path string) (string, error) {
	source, err := os.Open(path)
	if wrong, ok := errors.AsType[*fs.PathError](err); ok {
		return "", message.Error("taskfile.unreadable", wrong.Err)
	} else if err != nil {
		return "", err
	}
	defer func() { _ = source.Close() }()
	return readText(source)
}

// HasOwnHeader is true for a file that has a header, all of which is Errand's.
func (f *File) HasOwnHeader() bool { return len(f.lines) > 0 && !f.origin.foreign }

// NameOf is the name that a file suggests for its task.
func NameOf(path string) string { return stem(filepath.Base(path)) }

// Explain adds the line to a refusal of one of the file's fields.
func (f *File) Explain(err error) error {
	if err == nil {
		return nil
	}
	refusal := task.AsError(err)
	field, _, _ := strings.Cut(refusal.Field, ".")
	if f.lines[field] == 0 {
		return err
	}
	return refusal.Reword("taskfile.line", f.lines[field], refusal)
}

// setBody makes the text below the header the prompt or, for a command, the description.
func (f *File) setBody(body string) error {
	field, isCommand := "prompt", f.Patch["command"] != nil
	if isCommand {
		field = "description"
	}
	switch {
	case body != "" && f.Patch[field] != nil:
		return refuseLine(f.lines[field], "taskfile.also-as-text", field)
	case body != "":
		f.Patch[field] = body
	case !isCommand && f.Patch["prompt"] == nil:
		return refuseLine(1, "taskfile.no-work")
	}
	return nil
}

// readText gives the file's text with plain line ends.
func readText(r io.Reader) (string, error) {
	data, err := io.ReadAll(io.LimitReader(r, MaxBytes+1))
	if err != nil {
		return "", err
	}
	if len(data) > MaxBytes {
		return "", task.Refuse(task.TooLarge, "taskfile.too-large", MaxBytes>>20, task.MaxPromptBytes>>20)
	}
	if data, _, err = transform.Bytes(unicode.BOMOverride(transform.Nop), data); err != nil {
		return "", err
	}
	text := strings.ReplaceAll(strings.ReplaceAll(string(data), "\r\n", "\n"), "\r", "\n")
	number := 0
	for line := range strings.Lines(text) {
		if number++; !utf8.ValidString(line) || strings.ContainsRune(line, 0) {
			return "", refuseLine(number, "taskfile.not-utf8")
		}
	}
	return text, nil
}

// trimBlankLines keeps the first line's indent, which Markdown gives a meaning.
func trimBlankLines(text string) string {
	trimmed := strings.TrimSpace(text)
	if trimmed == "" {
		return ""
	}
	start := strings.Index(text, trimmed)
	return text[strings.LastIndexByte(text[:start], '\n')+1 : start+len(trimmed)]
}

// stem is a file's name without its extension.
func stem(name string) string { return name[:len(name)-len(extension(name))] }

// extension takes in the .txt that Notepad adds, unseen, to NAME.md.
func extension(name string) string {
	const notepads = ".md.txt"
	if tail := name[max(0, len(name)-len(notepads)):]; strings.EqualFold(tail, notepads) {
		return tail
	}
	return filepath.Ext(name)
}

func refuseLine(line int, code message.Code, args ...any) error {
	return task.Refuse(task.Invalid, "taskfile.line", line, message.New(code, args...))
}
