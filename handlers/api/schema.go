package api

import (
	"cmp"
	"maps"
	"reflect"
	"slices"

	"github.com/go-json-experiment/json/jsontext"
	"github.com/google/jsonschema-go/jsonschema"

	"stale/memory"
	"stale/memory/graph"
	"stale/memory/nodes"
)

type typeSchemas = map[reflect.Type]*jsonschema.Schema

var rawTypes = []string{"null", "object"}

// specialTypes finds the types within t whose schema their Go kind does not tell.
func specialTypes(t reflect.Type, found typeSchemas, seen map[reflect.Type]bool) {
	if seen[t] {
		return
	}
	seen[t] = true
	switch values := memory.EnumValues(t); {
	case t == reflect.TypeFor[jsontext.Value]():
		found[t] = &jsonschema.Schema{Types: slices.Clone(rawTypes)}
	case values != nil:
		found[t] = &jsonschema.Schema{Type: "string"}
		for _, value := range values {
			found[t].Enum = append(found[t].Enum, value)
		}
	case t.Kind() == reflect.Pointer || t.Kind() == reflect.Slice:
		specialTypes(t.Elem(), found, seen)
	case t.Kind() == reflect.Struct:
		for field := range t.Fields() {
			if field.IsExported() {
				specialTypes(field.Type, found, seen)
			}
		}
	}
}

// schemaOf infers the schema of t, with any overrides, and passes each schema in it to adjust.
func schemaOf(t reflect.Type, overrides typeSchemas, adjust func(*jsonschema.Schema)) (*jsonschema.Schema, error) {
	special := typeSchemas{}
	specialTypes(t, special, map[reflect.Type]bool{})
	maps.Copy(special, overrides)
	schema, err := jsonschema.ForType(t, &jsonschema.ForOptions{TypeSchemas: special})
	if err != nil {
		return nil, err
	}
	var walk func(*jsonschema.Schema)
	walk = func(s *jsonschema.Schema) {
		// Other raw JSON is a payload, which is an object. A tool's result can be anything.
		if result := s.Properties["result"]; result != nil && slices.Equal(result.Types, rawTypes) &&
			result.Properties == nil {
			*result = jsonschema.Schema{Description: cmp.Or(result.Description, "Any JSON.")}
		}
		for _, property := range s.Properties {
			walk(property)
		}
		if s.Items != nil {
			walk(s.Items)
		}
		adjust(s)
	}
	walk(schema)
	return schema, nil
}

// InputSchema describes an operation's fields. Each has one plain type, since some model
// providers refuse a tool with a list of types.
func (op Operation) InputSchema() (*jsonschema.Schema, error) {
	var narrowed typeSchemas
	if op.In == reflect.TypeFor[nodes.Statement]() {
		// An action has a tool of its own.
		narrowed = typeSchemas{
			reflect.TypeFor[graph.Kind](): {Type: "string", Enum: []any{graph.Fact, graph.Belief, graph.Decision}},
		}
	}
	return schemaOf(op.In, narrowed, func(s *jsonschema.Schema) {
		if at := slices.IndexFunc(s.Types, func(name string) bool { return name != "null" }); at >= 0 {
			s.Type = s.Types[at]
			s.Types = nil
		}
		if s.AdditionalProperties != nil && s.Properties == nil {
			s.Properties = map[string]*jsonschema.Schema{}
		}
	})
}

// DropField takes a field that the path supplies out of an input's schema.
func DropField(input *jsonschema.Schema, field string) {
	isField := func(name string) bool { return name == field }
	input.Required = slices.DeleteFunc(input.Required, isField)
	input.PropertyOrder = slices.DeleteFunc(input.PropertyOrder, isField)
	delete(input.Properties, field)
}
