package api

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/google/jsonschema-go/jsonschema"

	"stale/memory/services"
	"stale/views/reference"
)

// Reference describes each tool, from the same catalogue and schemas that the doors serve.
func Reference() ([]reference.Tool, error) {
	var described []reference.Tool
	for _, op := range agentTools(&services.Services{}) {
		schema, err := op.InputSchema()
		if err != nil {
			return nil, err
		}
		tool := reference.Tool{
			Name: op.Name, Summary: op.Summary, Examples: examples[op.Name],
			// A tool with no route of its own adds a node.
			Route: op.Method + " " + Prefix + strings.Replace(cmp.Or(op.Path, "/nodes"), ":id", "ID", 1),
		}
		for _, name := range schema.PropertyOrder {
			property := schema.Properties[name]
			tool.Fields = append(tool.Fields, reference.Field{
				Name:     name,
				Type:     typeName(property),
				Required: slices.Contains(schema.Required, name),
				Meaning:  property.Description,
			})
		}
		described = append(described, tool)
	}
	return described, nil
}

func typeName(schema *jsonschema.Schema) string {
	switch {
	case schema.Enum != nil:
		values := make([]string, len(schema.Enum))
		for i, value := range schema.Enum {
			values[i] = fmt.Sprint(value)
		}
		return strings.Join(values, ", ")
	case schema.Items != nil:
		return "list of " + typeName(schema.Items) + "s"
	default:
		return schema.Type
	}
}
