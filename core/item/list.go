package item

import (
	"bytes"
	"encoding/json"
	"errors"
	"slices"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"errand/core/message"
)

// List reads a poll's output: an item on each line, or JSON objects and arrays in any layout.
// An item that comes twice counts once.
func List(output []byte) ([]Item, error) {
	l := list{known: map[int64]bool{}}
	if output = asUTF8(output); !bytes.ContainsRune(bytes.TrimSpace(output), '\n') { // beside line feeds, a carriage return ends no line
		output = bytes.ReplaceAll(output, []byte("\r"), []byte("\n"))
	}
	for rest := output; len(l.items) <= MaxListed; {
		// Files that are printed one after another each bring their own byte order mark.
		if rest = bytes.TrimLeft(rest, " \t\r\n\uFEFF"); len(rest) == 0 {
			return l.items, nil
		}
		values, length, broken := leadingJSON(rest)
		if broken != nil {
			return nil, message.Error("item.broken-json", bytes.Count(output[:len(output)-len(rest)], []byte("\n"))+1, broken)
		}
		for _, value := range values {
			l.addJSON(value, 0)
		}
		if values == nil {
			length = lineEnd(rest, 0)
			if line := bytes.TrimSpace(rest[:length]); !isFence(line) && string(line) != "null" { // jq prints that for nothing
				l.add(line)
			}
		}
		rest = rest[length:]
	}
	return nil, message.Error("item.too-many", MaxListed)
}

// asUTF8 converts what Windows PowerShell writes.
func asUTF8(output []byte) []byte {
	if !bytes.HasPrefix(output, []byte("\xff\xfe")) && !bytes.HasPrefix(output, []byte("\xfe\xff")) {
		return output
	}
	// An odd byte is the line ending that the output was given after its last line.
	converted, _, _ := transform.Bytes(unicode.BOMOverride(transform.Nop), output[:len(output)&^1]) // it replaces what it cannot read
	return converted
}

// isFence is true for the lines that a language model puts round its list.
func isFence(line []byte) bool {
	kind, fenced := bytes.CutPrefix(line, []byte("```"))
	return fenced && !bytes.ContainsAny(kind, " `")
}

func lineEnd(text []byte, from int) int {
	if at := bytes.IndexByte(text[from:], '\n'); at >= 0 {
		return from + at
	}
	return len(text)
}

// leadingJSON reads the objects and arrays with which text begins, if they end where a line
// does. A line that only looks like JSON, such as "[warn] disk", gives none. JSON that spreads
// over lines and then breaks off is an error: each of its lines would pass for an item.
func leadingJSON(text []byte) (values []json.RawMessage, length int, broken error) {
	for rest := text; len(rest) > 0 && (rest[0] == '{' || rest[0] == '['); {
		var value json.RawMessage
		decoder := json.NewDecoder(bytes.NewReader(rest))
		if err := decoder.Decode(&value); err != nil {
			return nil, 0, unlessOneLine(rest, err)
		}
		values, rest = append(values, value), bytes.TrimLeft(rest[decoder.InputOffset():], " \t\r")
		if len(rest) == 0 || rest[0] == '\n' {
			return values, len(text) - len(rest), nil
		} else if rest[0] != '{' && rest[0] != '[' && bytes.ContainsRune(value, '\n') {
			return nil, 0, message.Error("item.text-after-json")
		}
	}
	return nil, 0, nil
}

func unlessOneLine(text []byte, err error) error {
	end, reached := lineEnd(text, 0), len(bytes.TrimSpace(text))
	if syntax, ok := errors.AsType[*json.SyntaxError](err); ok {
		reached = int(syntax.Offset)
	}
	line := bytes.TrimSpace(text[:end])
	opens := slices.Contains([]string{"{", "[", "[{"}, string(line)) || bytes.HasPrefix(line, []byte(`[{"`))
	if opens || reached > lineEnd(text, min(end+1, len(text))) {
		return err
	}
	return nil
}

type list struct {
	items []Item
	known map[int64]bool
}

func (l *list) add(text []byte) {
	if text = bytes.TrimSpace(text); len(text) == 0 || len(l.items) > MaxListed {
		return
	}
	if it := Of(string(text)); !l.known[it.Key] {
		l.known[it.Key], l.items = true, append(l.items, it)
	}
}

// addJSON takes an array apart, and the arrays in it, which are the pages of one list.
func (l *list) addJSON(value json.RawMessage, depth int) {
	var elements []json.RawMessage
	var text string
	switch {
	case value[0] == '[' && depth < 2 && json.Unmarshal(value, &elements) == nil:
		for _, element := range elements {
			l.addJSON(element, depth+1)
		}
	case value[0] != '{' && json.Unmarshal(value, &text) == nil: // a string, or null
		l.add([]byte(text))
	case bytes.ContainsRune(value, '\n'):
		var line bytes.Buffer
		_ = json.Compact(&line, value) // it has been read as JSON already
		l.add(line.Bytes())
	default:
		l.add(value)
	}
}

// Latest gives items that were held as they have been printed since, where they have been.
func Latest(held, printed []Item) []Item {
	held = slices.Clone(held)
	for i, it := range held {
		if at := slices.IndexFunc(printed, func(other Item) bool { return other.Key == it.Key }); at >= 0 {
			held[i] = printed[at]
		}
	}
	return held
}
