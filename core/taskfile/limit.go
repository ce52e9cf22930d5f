package taskfile

import (
	"strings"

	"errand/core/lazy"
	"errand/core/message"
)

// Bounds that keep any file quick and small to read.
const (
	// MaxBytes is room for the longest prompt in UTF-16, and its header.
	MaxBytes = 5 << 20
	maxLines = 1_000_000
	// maxEntries counts the header's "key: value" lines, and those that are tried as such in comments.
	maxEntries = 10_000
	// maxYAML is for all of a header's lists and maps. The YAML library takes some hundred
	// bytes for each bracket, before it can be asked how many there are.
	maxYAML = 256 << 10
	maxOpen = 5000
)

// spendEntry counts one more line that is looked at as an entry.
func (f *File) spendEntry(line int) error {
	if f.entries++; f.entries > maxEntries {
		return refuseLine(line, "taskfile.many-entries", maxEntries)
	}
	return nil
}

// spendYAML counts a value that is about to be read as YAML. One piece of text, which a long
// prompt may be, is free.
func (f *File) spendYAML(value string, more []string) error {
	if len(more) == 0 && quoted().MatchString(value) || isOneBlock(value, more) {
		return nil
	}
	f.yamlBytes += len(value)
	open := strings.Count(value, "[") + strings.Count(value, "{")
	for _, line := range more {
		f.yamlBytes += len(line) + 1
		open += strings.Count(line, "[") + strings.Count(line, "{")
	}
	if f.yamlBytes > maxYAML || open > maxOpen {
		return message.Error("taskfile.much-yaml", maxYAML>>10, maxOpen)
	}
	return nil
}

var blockStart = lazy.Regexp(`^[|>][+-]?$`)

// isOneBlock is true for a | or > block that no line steps out of.
func isOneBlock(value string, lines []string) bool {
	margin := ""
	for _, line := range lines {
		text := strings.TrimLeft(line, " ")
		if margin == "" && text != "" {
			margin = line[:len(line)-len(text)]
		}
		if text != "" && (margin == "" || !strings.HasPrefix(line, margin)) {
			return false
		}
	}
	return blockStart().MatchString(value)
}
