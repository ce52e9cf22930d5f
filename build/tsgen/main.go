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

import type { labels } from "./text/labels";

type Text = keyof typeof labels;

export type Time = string | null;

export interface Field {
  type: "string" | "integer" | "number" | "boolean" | "array" | "object";
  choices?: string[];
  min?: number;
  max?: number;
  choiceLabels?: Text[];
  code?: boolean;
}

export interface TaskField extends Field {
  group: "main" | "naming" | "items" | "checks" | "flow" | "agent" | "limits" | "results";
  label: Text;
  help: Text;
  example?: string;
  own?: boolean;
  agentOnly?: boolean;
  commandOnly?: boolean;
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
	out.WriteString(scheduleTable())
	out.WriteString(fieldTable("taskFields", "Spec", "TaskField", definitions))
	out.WriteString(fieldTable("settingFields", "Settings", "Field", definitions))
	out.WriteString(fieldTable("agentFields", "Agent", "Field", definitions))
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

// scheduleTable lists the fields of which a task has at most one.
func scheduleTable() string {
	var names []string
	for _, f := range task.ScheduleFields() {
		names = append(names, f.Name)
	}
	return "export const scheduleFields = " + literal(names) + " as const;\n\nexport type ScheduleField = " + union(names) + ";\n\n"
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
	Type    string   `json:"type"`
	Choices []any    `json:"choices,omitempty"`
	Min     *float64 `json:"min,omitempty"`
	Max     *float64 `json:"max,omitempty"`
	taskField
}

// taskField is what the tags of a task's field add.
type taskField struct {
	Group        string   `json:"group,omitempty"`
	Label        string   `json:"label,omitempty"`
	Help         string   `json:"help,omitempty"`
	Example      string   `json:"example,omitempty"`
	ChoiceLabels []string `json:"choiceLabels,omitempty"`
	Code         bool     `json:"code,omitempty"`
	Own          bool     `json:"own,omitempty"`
	AgentOnly    bool     `json:"agentOnly,omitempty"`
	CommandOnly  bool     `json:"commandOnly,omitempty"`
}

func describe(declared task.Field) taskField {
	tag := declared.Tag
	f := taskField{Group: tag.Get("group"), Label: tag.Get("label"), Help: declared.Help, Example: tag.Get("example"), Own: declared.Own, AgentOnly: declared.AgentOnly}
	_, f.Code = tag.Lookup("code")
	_, f.CommandOnly = tag.Lookup("command")
	if choices := tag.Get("choices"); choices != "" {
		f.ChoiceLabels = strings.Split(choices, ",")
	}
	if len(f.ChoiceLabels) != len(declared.Enum) {
		log.Fatalf("the field %s needs a choices tag with one label for each value of its enum", declared.Name)
	}
	return f
}

func fieldTable(table, typeName, entry string, definitions map[string]*schema.Schema) string {
	lines := []string{fmt.Sprintf("export const %s: Record<keyof %s, %s> = {", table, typeName, entry)}
	object := definitions[typeName]
	for _, name := range object.PropertyOrder {
		s := object.Properties[name]
		f := field{Type: s.Type, Choices: s.Enum, Min: s.Minimum, Max: s.Maximum}
		if s.Ref != "" {
			f.Type = definitions[typeOf(s)].Type
		}
		if declared, ok := task.FindField(name); ok && typeName == "Spec" {
			f.taskField = describe(declared)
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
