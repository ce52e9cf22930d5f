package taskfile

import (
	"errors"
	"maps"
	"reflect"
	"strings"

	"github.com/goccy/go-yaml"
	"github.com/goccy/go-yaml/ast"
	"github.com/goccy/go-yaml/lexer"
	"github.com/goccy/go-yaml/parser"

	"errand/core/lazy"
	"errand/core/message"
	"errand/core/task"
)

// continuation gives the lines that still belong to an entry.
func continuation(lines []string, keyIndent int, value string) []string {
	isBlock, count := opensBlock(value), 0
	for i, line := range lines {
		text := trim(line)
		if !isBlock && count > maxYAML/2 {
			break // more than any value may have, which is refused next
		}
		if text == "" || text[0] == '#' && !isBlock {
			continue
		}
		// A field that is indented by mistake must not vanish into the value above it.
		slipped := !isBlock && withoutComment(value) != "" && value[0] != '{' && (meantAsField(text) || garbledRestriction().MatchString(text))
		if slipped || indent(line) <= keyIndent && !strings.HasPrefix(text, "- ") && text != "]" && text != "}" {
			break
		}
		count = i + 1
	}
	return lines[:count]
}

func opensBlock(value string) bool {
	return strings.HasPrefix(value, "|") || strings.HasPrefix(value, ">")
}

// set records a value. Only lists and maps may be given more than once.
func (f *File) set(field task.Field, value any, line int) error {
	if value == nil && field.IsTrigger() {
		return task.RefuseField(field.Name, "taskfile.blank-schedule")
	}
	if f.lines[field.Name] == 0 {
		f.Patch[field.Name], f.lines[field.Name] = value, line
		return nil
	}
	switch earlier := f.Patch[field.Name].(type) {
	case []string:
		if list, ok := value.([]string); ok && field.Name != "command" {
			f.Patch[field.Name] = append(earlier, list...)
			return nil
		}
	case map[string]string:
		if pairs, ok := value.(map[string]string); ok {
			maps.Copy(earlier, pairs)
			return nil
		}
	}
	return task.RefuseField(field.Name, "taskfile.given-twice", f.lines[field.Name])
}

var quoted = lazy.Regexp(`^(?:"(?:\\.|[^"\\])*"|'(?:''|[^'])*')(?:\s+#.*)?$`)

// readValue takes a plain value on one line as it stands, since YAML would refuse or
// quietly change much of what people write: */5 * * * *, ! git diff, Fix #12, 4.10.
// Quotes, lists, maps and several lines are YAML.
func (f *File) readValue(field task.Field, value string, more []string) (any, error) {
	kind := field.Type.Kind()
	isNested := kind == reflect.Slice || kind == reflect.Map || kind == reflect.Struct
	if len(more) == 0 && !quoted().MatchString(value) && (!isNested || strings.IndexAny(value, "[{") != 0) {
		return readPlain(field, withoutComment(value))
	}
	if err := f.spendYAML(value, more); err != nil {
		return nil, task.Blame(field.Name, err)
	}
	tree, err := readYAML(strings.Join(append([]string{"value: " + value}, more...), "\n") + "\n")
	if err != nil {
		return nil, task.Blame(field.Name, err)
	}
	return shape(field, tree)
}

var (
	nextAllowance = lazy.Regexp(`\s*,\s*(command|path|tool):`)
	nextVariable  = lazy.Regexp(`\s[A-Z_][A-Z0-9_]*=`)
)

// readPlain reads a value that has neither quotes nor brackets.
func readPlain(field task.Field, value string) (any, error) {
	if isOneOf(field.Name, "cron", "deadline", "at", "model", "effort", "session") { // no word of theirs starts with #
		value, _, _ = strings.Cut(value, " #")
		value = trim(value)
	}
	switch {
	case value == "null", value == "" && isOneOf(field.Name, "env", "allow"): // their entries may be commented out
		return nil, nil
	case value == "":
		return field.Parse(value)
	case isOneOf(field.Name, "after", "leftOut", "expandHome"):
		names := strings.Split(strings.ReplaceAll(value, "，", ","), ",")
		for i := range names {
			names[i] = trim(names[i])
		}
		return names, nil
	case field.Name == "allow":
		return strings.Split(nextAllowance().ReplaceAllString(value, "\n$1:"), "\n"), nil
	case field.Name == "env" && nextVariable().MatchString(value):
		return nil, task.RefuseField("env", "taskfile.several-variables")
	}
	return field.Parse(value)
}

// withoutComment drops a remark that starts with " # " outside quotes.
func withoutComment(value string) string {
	if strings.HasPrefix(value+" ", "# ") {
		return ""
	}
	var quote byte
	for i := range len(value) {
		switch c := value[i]; {
		case c == quote:
			quote = 0
		case quote == 0 && (c == '"' || c == '\''):
			quote = c
		case quote == 0 && (c == ' ' || c == '\t') && strings.HasPrefix(value[i+1:], "# "):
			return trim(value[:i])
		}
	}
	return value
}

// readYAML gives the value of a one-entry document as text, []string or map[string]string.
func readYAML(document string) (any, error) {
	const mostTokens = 4000 // the parser's time grows much faster than deep nesting does
	tokens := lexer.Tokenize(document)
	if len(tokens) > mostTokens {
		return nil, message.Error("taskfile.many-parts")
	}
	file, err := parser.Parse(tokens, 0)
	if wrong, ok := errors.AsType[yaml.Error](err); ok {
		err = errors.New(wrong.GetMessage())
	}
	if err != nil {
		return nil, message.Error("taskfile.bad-yaml", err)
	}
	root, ok := file.Docs[0].Body.(*ast.MappingNode)
	if !ok || len(file.Docs) != 1 || len(root.Values) != 1 {
		return nil, errNotPlain
	}
	switch node := root.Values[0].Value.(type) {
	case *ast.SequenceNode:
		list := make([]string, len(node.Values))
		for i, item := range node.Values {
			if list[i], err = scalar(item); err != nil {
				return nil, err
			}
		}
		return list, nil
	case *ast.MappingNode:
		pairs := map[string]string{}
		for _, pair := range node.Values {
			if pairs[pair.Key.GetToken().Value], err = scalar(pair.Value); err != nil {
				return nil, err
			}
		}
		return pairs, nil
	default:
		return scalar(node)
	}
}

var errNotPlain = message.Error("taskfile.not-plain")

// scalar gives a value as it was written, so that 4.10 and 007 stay as they are.
func scalar(node ast.Node) (string, error) {
	switch n := node.(type) {
	case *ast.LiteralNode:
		return n.Value.Value, nil
	case *ast.StringNode:
		return n.Value, nil
	case *ast.NullNode:
		return "", nil
	case *ast.IntegerNode, *ast.FloatNode, *ast.BoolNode, *ast.InfinityNode, *ast.NanNode:
		return n.GetToken().Value, nil
	}
	return "", errNotPlain
}

// shape fits what YAML gave to the field's type.
func shape(field task.Field, tree any) (any, error) {
	kind := field.Type.Kind()
	switch value := tree.(type) {
	case string:
		return field.Parse(value)
	case []string:
		if kind == reflect.Slice {
			return value, nil
		}
		if kind == reflect.Map {
			return field.ParseAll(value)
		}
		return nil, task.RefuseField(field.Name, "taskfile.not-a-list")
	case map[string]string:
		if kind == reflect.Map || kind == reflect.Struct {
			return value, nil
		}
	}
	return nil, task.Blame(field.Name, errNotPlain)
}
