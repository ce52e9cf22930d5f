// Tsgen writes the board's TypeScript view of the operations, task fields, settings,
// templates and messages, so that the page stops compiling when it falls behind the Go side.
//
// Usage: tsgen OUTPUT.ts TEMPLATE_FOLDER MESSAGE_FOLDER
package main

import (
	"encoding/json"
	"fmt"
	"log"
	"maps"
	"os"
	"slices"
	"strings"

	"errand/core/agent/builtin"
	"errand/core/ops"
	"errand/core/schema"
	"errand/core/task"
)

const preamble = `// Written by build/tsgen. Do not edit.

export type Time = string | null;

export interface Field {
  type: "string" | "integer" | "number" | "boolean" | "array" | "object";
  choices?: string[];
  min?: number;
  max?: number;
  own?: boolean;
  agentOnly?: boolean;
}

`

func main() {
	if len(os.Args) != 4 {
		log.Fatal("usage: tsgen OUTPUT.ts TEMPLATE_FOLDER MESSAGE_FOLDER")
	}
	files, err := os.ReadDir(os.Args[2])
	if err != nil {
		log.Fatal(err)
	}
	var templates []string
	for _, file := range files {
		if name, ok := strings.CutSuffix(file.Name(), ".md"); ok {
			templates = append(templates, name)
		}
	}
	patterns, err := patternTables(os.DirFS(os.Args[3]))
	if err != nil {
		log.Fatal(err)
	}
	if err := os.WriteFile(os.Args[1], []byte(generate(templates)+patterns), 0o600); err != nil {
		log.Fatal(err)
	}
}

func generate(templates []string) string {
	var out strings.Builder
	out.WriteString(preamble)
	definitions := schema.Definitions()
	for _, stored := range []string{"Task", "TaskDetail"} { // only a draft may lack a name
		definitions[stored].Required = append(definitions[stored].Required, "name")
	}
	for _, name := range slices.Sorted(maps.Keys(definitions)) {
		fmt.Fprintf(&out, "export type %s = %s;\n\n", name, typeOf(definitions[name]))
	}
	out.WriteString("export interface Operations {\n")
	for _, op := range ops.All {
		fmt.Fprintf(&out, "  /** %s */\n  %q: { request: %s; reply: %s };\n", op.Summary, op.Name, op.Request.Name(), op.Reply.Name())
	}
	fmt.Fprintf(&out, "}\n\nexport type TemplateName = %s;\n\n", union(templates))
	out.WriteString(agentTable())
	out.WriteString(fieldTable("taskFields", "Spec", definitions))
	out.WriteString(fieldTable("settingFields", "Settings", definitions))
	out.WriteString(fieldTable("agentFields", "Agent", definitions))
	return out.String()
}

// agentTable lists the built-in agents in order of preference.
func agentTable() string {
	var agents []map[string]string
	for _, adapter := range builtin.All {
		traits := adapter.Traits()
		agents = append(agents, map[string]string{"name": traits.Name, "title": traits.Title, "signIn": traits.SignInCommand})
	}
	return "export const adapters = " + literal(agents) + ";\n\n"
}

func typeOf(s *schema.Schema) string {
	switch {
	case s.Ref != "":
		return strings.TrimPrefix(s.Ref, schema.RefPrefix)
	case s.Enum != nil:
		return union(s.Enum)
	case s.AnyOf != nil:
		var choices []string
		for _, choice := range s.AnyOf {
			choices = append(choices, typeOf(choice))
		}
		return strings.Join(choices, " | ")
	}
	switch s.Type {
	case "array":
		return "Array<" + typeOf(s.Items) + ">"
	case "object":
		return objectOf(s)
	case "integer":
		return "number"
	case "":
		return "unknown"
	default:
		return s.Type
	}
}

func objectOf(s *schema.Schema) string {
	if s.AdditionalProperties != nil {
		return "Record<string, " + typeOf(s.AdditionalProperties) + ">"
	}
	if len(s.Properties) == 0 {
		return "Record<string, never>"
	}
	lines := []string{"{"}
	for _, name := range s.PropertyOrder {
		optional := "?"
		if slices.Contains(s.Required, name) {
			optional = ""
		}
		lines = append(lines, fmt.Sprintf("  %s%s: %s;", name, optional, typeOf(s.Properties[name])))
	}
	return strings.Join(lines, "\n") + "\n}"
}

// field is what a form needs to know to offer the right control.
type field struct {
	Type      string   `json:"type"`
	Choices   []any    `json:"choices,omitempty"`
	Min       *float64 `json:"min,omitempty"`
	Max       *float64 `json:"max,omitempty"`
	Own       bool     `json:"own,omitempty"`
	AgentOnly bool     `json:"agentOnly,omitempty"`
}

func fieldTable(table, typeName string, definitions map[string]*schema.Schema) string {
	lines := []string{fmt.Sprintf("export const %s: Record<keyof %s, Field> = {", table, typeName)}
	object := definitions[typeName]
	for _, name := range object.PropertyOrder {
		s := object.Properties[name]
		f := field{Type: s.Type, Choices: s.Enum, Min: s.Minimum, Max: s.Maximum}
		if s.Ref != "" {
			f.Type = definitions[typeOf(s)].Type
		}
		if declared, ok := task.FindField(name); ok && typeName == "Spec" {
			f.Own, f.AgentOnly = declared.Own, declared.AgentOnly
		}
		lines = append(lines, fmt.Sprintf("  %s: %s,", name, literal(f)))
	}
	return strings.Join(lines, "\n") + "\n};\n\n"
}

func union[T any](values []T) string {
	literals := make([]string, len(values))
	for i, value := range values {
		literals[i] = literal(value)
	}
	return strings.Join(literals, " | ")
}

func literal(value any) string {
	data, err := json.Marshal(value)
	if err != nil {
		log.Fatal(err)
	}
	return string(data)
}
