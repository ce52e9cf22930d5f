// Package schema describes the operations as JSON Schema, by reflection on their Go types.
// The OpenAPI document, the MCP tools and the board's TypeScript types all come from it.
package schema

import (
	"maps"
	"reflect"
	"slices"
	"strings"

	"github.com/google/jsonschema-go/jsonschema"

	"errand/core/ops"
	"errand/core/settings"
	"errand/core/task"
)

// Schema is one JSON Schema. PropertyOrder has an object's fields as they were declared.
type Schema = jsonschema.Schema

// RefPrefix is what a $ref has before the name of a definition.
const RefPrefix = "#/components/schemas/"

// Definitions gives the schema of every named type that an operation uses, by its Go
// name. An operation's own are under Info.Request.Name() and Info.Reply.Name().
func Definitions() map[string]*Schema {
	b := builder{definitions: map[string]*Schema{}, types: map[string]reflect.Type{}}
	for _, op := range ops.All {
		b.use(op.Request)
		b.use(op.Reply)
	}
	b.use(reflect.TypeFor[task.Error]())
	return b.definitions
}

// Inline gives the schema of T with no references.
func Inline[T any]() *Schema { return builder{}.use(reflect.TypeFor[T]()) }

// builder collects definitions. Without maps it writes every type out in place.
type builder struct {
	definitions map[string]*Schema
	types       map[string]reflect.Type
}

// use gives the schema for a place that holds a t: a reference, where t has a name.
func (b builder) use(t reflect.Type) *Schema {
	name := t.Name()
	if b.definitions == nil || t.PkgPath() == "" || t == reflect.TypeFor[task.Time]() {
		return b.describe(t)
	}
	if known, ok := b.types[name]; !ok {
		b.types[name] = t
		b.definitions[name] = b.describe(t)
	} else if known != t {
		panic("schema: " + known.String() + " and " + t.String() + " share a name")
	}
	return &Schema{Ref: RefPrefix + name}
}

func (b builder) describe(t reflect.Type) *Schema {
	switch t {
	case reflect.TypeFor[task.Patch]():
		return b.patch()
	case reflect.TypeFor[task.Time]():
		return &Schema{Type: "string", Format: "date-time"}
	case reflect.TypeFor[task.Duration]():
		return &Schema{Type: "string", Description: "a duration such as 90s, 10m, 2h or 1d, or none"}
	case reflect.TypeFor[task.State]():
		return oneOf(slices.Sorted(maps.Keys(task.Reasons))...)
	case reflect.TypeFor[task.Reason]():
		reasons := append(slices.Concat(slices.Collect(maps.Values(task.Reasons))...), task.ReasonDenied)
		slices.Sort(reasons)
		return oneOf(slices.Compact(reasons)...)
	case reflect.TypeFor[task.Trigger]():
		return oneOf(task.BySchedule, task.ByCatchUp, task.ByQueue, task.ByHand, task.ByAfter, task.ByReply, task.BySendBack, task.ByAttach, task.ByItem, task.ByPoll)
	case reflect.TypeFor[task.Code]():
		return oneOf(task.Invalid, task.TooLarge, task.NotFound, task.Exists, task.Conflict, task.Unavailable, task.Internal)
	}
	if t.Kind() == reflect.String {
		if enum, ok := reflect.TypeAssert[interface{ Choices() []string }](reflect.Zero(t)); ok {
			return oneOf(enum.Choices()...)
		}
	}
	switch t.Kind() {
	case reflect.Pointer:
		return b.use(t.Elem())
	case reflect.Struct:
		object := newObject()
		b.addFields(object, t)
		return object
	case reflect.Slice:
		return &Schema{Type: "array", Items: b.use(t.Elem())}
	case reflect.Map:
		return &Schema{Type: "object", AdditionalProperties: b.use(t.Elem())}
	case reflect.String:
		return &Schema{Type: "string"}
	case reflect.Bool:
		return &Schema{Type: "boolean"}
	case reflect.Int, reflect.Int64:
		return &Schema{Type: "integer"}
	case reflect.Float64:
		return &Schema{Type: "number"}
	case reflect.Interface:
		return &Schema{}
	default:
		panic("schema: cannot describe " + t.String())
	}
}

// addFields follows encoding/json: embedded structs are flattened, and a field that is
// never left out is null while it is unset.
func (b builder) addFields(object *Schema, t reflect.Type) {
	for f := range t.Fields() {
		name, options, _ := strings.Cut(f.Tag.Get("json"), ",")
		if f.Anonymous && name == "" {
			b.addFields(object, f.Type)
			continue
		}
		if name == "-" || !f.IsExported() {
			continue
		}
		field := b.use(f.Type)
		if enum := settings.Fill(f.Tag.Get("enum")); enum != "" {
			field = oneOf(strings.Split(enum, ",")...)
		}
		if low, high := task.TagRange(f.Tag); low != high {
			field.Minimum, field.Maximum = new(float64(low)), new(float64(high))
		}
		if options == "" {
			object.Required = append(object.Required, name)
			if f.Type.Kind() == reflect.Pointer || f.Type == reflect.TypeFor[task.Time]() {
				field = orNull(field)
			}
		}
		if help := settings.Fill(f.Tag.Get("help")); help != "" {
			field.Description = help
		}
		object.Properties[name] = field
		object.PropertyOrder = append(object.PropertyOrder, name)
	}
}

// patch is Spec with every field nullable, and command also as one line.
func (b builder) patch() *Schema {
	object := b.describe(reflect.TypeFor[task.Spec]())
	object.Description = "Task fields to set. Null unsets a field."
	for name, field := range object.Properties {
		help := field.Description
		field.Description = ""
		choice := orNull(field)
		if name == "command" {
			choice.AnyOf = slices.Insert(choice.AnyOf, 1, &Schema{Type: "string"})
			help += "; as a list, or as one line"
		}
		choice.Description = help
		object.Properties[name] = choice
	}
	return object
}

func newObject() *Schema { return &Schema{Type: "object", Properties: map[string]*Schema{}} }

func orNull(s *Schema) *Schema { return &Schema{AnyOf: []*Schema{s, {Type: "null"}}} }

func oneOf[T ~string](values ...T) *Schema {
	s := &Schema{Type: "string"}
	for _, v := range values {
		s.Enum = append(s.Enum, string(v))
	}
	return s
}
