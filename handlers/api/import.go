package api

import (
	"context"
	"reflect"

	"github.com/google/jsonschema-go/jsonschema"

	"stale/memory"
	"stale/memory/importer/sheets"
	"stale/memory/services"
)

func importOperation(m *services.Services) Operation {
	return Operation{
		Name:   "import",
		Method: post,
		Path:   "/import",
		Binding: bind(func(ctx context.Context, caller memory.Caller, in sheets.Request) (*sheets.ImportReport, error) {
			report, _, err := sheets.Import(ctx, m.Importer, caller, in)
			return report, err
		}),
		Summary: "Import things, flows, evidence and decisions from CSV or XLSX files, all or none. " +
			"Rows that are already stored change nothing, unless update is set. Only a signed-in person may.",
	}
}

func (op Operation) takesFiles() bool { return op.In == reflect.TypeFor[sheets.Request]() }

// filesBody describes an import's form, given its other fields.
func filesBody(fields *jsonschema.Schema) *body {
	for _, file := range memory.ImportFiles {
		fields.Properties[string(file)] = &jsonschema.Schema{
			Type:        "string",
			Format:      "binary",
			Description: "A CSV or XLSX file of this kind.",
		}
	}
	fields.Properties[string(memory.AnyFile)] = &jsonschema.Schema{
		Type:        "array",
		Items:       &jsonschema.Schema{Type: "string", Format: "binary"},
		Description: "Any number of CSV or XLSX files. Stale works out what each sheet holds, or remembers it.",
	}
	return &body{Content: map[string]mediaType{"multipart/form-data": {fields}}}
}
