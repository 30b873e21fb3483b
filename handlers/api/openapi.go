package api

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"

	"github.com/google/jsonschema-go/jsonschema"

	"stale/memory"
	"stale/memory/controls"
	"stale/memory/erase"
	"stale/memory/recall"
	"stale/memory/recall/dossier"
	"stale/memory/runs"
	"stale/memory/things"
	"stale/memory/tools"
)

type document struct {
	OpenAPI    string                          `json:"openapi"`
	Info       info                            `json:"info"`
	Servers    []server                        `json:"servers"`
	Security   []map[string][]string           `json:"security"`
	Paths      map[string]map[string]*endpoint `json:"paths"`
	Components components                      `json:"components"`
}

type info struct {
	Title       string `json:"title"`
	Version     string `json:"version"`
	Description string `json:"description"`
}

type server struct {
	URL string `json:"url"`
}

type components struct {
	Schemas         map[string]*jsonschema.Schema `json:"schemas"`
	SecuritySchemes map[string]securityScheme     `json:"securitySchemes"`
}

type securityScheme struct {
	Type   string `json:"type"`
	Scheme string `json:"scheme"`
}

type endpoint struct {
	OperationID string          `json:"operationId"`
	Description string          `json:"description"`
	Parameters  []parameter     `json:"parameters,omitempty"`
	RequestBody *body           `json:"requestBody,omitempty"`
	Responses   map[string]body `json:"responses"`
}

type parameter struct {
	Name     string             `json:"name"`
	In       string             `json:"in"`
	Required bool               `json:"required"`
	Schema   *jsonschema.Schema `json:"schema"`
}

type body struct {
	Description string               `json:"description,omitempty"`
	Content     map[string]mediaType `json:"content"`
}

type mediaType struct {
	Schema *jsonschema.Schema `json:"schema"`
}

func jsonBody(description string, schema *jsonschema.Schema) body {
	return body{description, map[string]mediaType{"application/json": {schema}}}
}

// shapes lists the types that the document refers to by name. That also breaks the cycle from a node to its verdict
// and back.
var shapes = []reflect.Type{
	reflect.TypeFor[memory.Node](), reflect.TypeFor[memory.Source](), reflect.TypeFor[memory.Verdict](),
	reflect.TypeFor[memory.Item](), reflect.TypeFor[memory.Move](), reflect.TypeFor[memory.Error](),
}

// schemaNames is for the types whose own names say too little outside their packages.
var schemaNames = map[reflect.Type]string{
	reflect.TypeFor[controls.Replay](): "ControlsReplay",
	reflect.TypeFor[erase.Result]():    "Erased",
	reflect.TypeFor[things.List]():     "Inventory",
	reflect.TypeFor[dossier.Changes](): "RecallChanges",
	reflect.TypeFor[tools.List]():      "ToolList",
	reflect.TypeFor[things.Detail]():   "ThingDetail",
	reflect.TypeFor[recall.List]():     "RecallList",
	reflect.TypeFor[recall.Notice]():   "RecallNotice",
	reflect.TypeFor[recall.Status]():   "RecallStatus",
	reflect.TypeFor[recall.Summary]():  "RecallSummary",
}

// schemaName is part of the API: clients that are generated from the document call their types by it.
func schemaName(t reflect.Type) string { return cmp.Or(schemaNames[t], t.Name()) }

func schemaRef(t reflect.Type) *jsonschema.Schema {
	return &jsonschema.Schema{Ref: "#/components/schemas/" + schemaName(t)}
}

// OpenAPI describes the routes, from the types that they decode and encode.
func OpenAPI(operations []Operation) ([]byte, error) {
	doc := document{
		OpenAPI: "3.1.0", Servers: []server{{Prefix}}, Security: []map[string][]string{{"key": {}}},
		Info: info{"Stale", "1", "Send an API key as a bearer token. A signed-in person's session cookie works too, " +
			"with X-Stale-Workspace: SLUG if they belong to several workspaces."},
		Paths: map[string]map[string]*endpoint{},
		Components: components{
			Schemas:         map[string]*jsonschema.Schema{},
			SecuritySchemes: map[string]securityScheme{"key": {"http", "bearer"}},
		},
	}
	answers := slices.Clone(shapes)
	for _, op := range operations {
		if op.Path == "" {
			continue
		}
		described, err := op.endpoint()
		if err != nil {
			return nil, err
		}
		path := op.Path
		for _, name := range op.pathFields() {
			path = strings.Replace(path, ":"+name, "{"+name+"}", 1)
		}
		if doc.Paths[path] == nil {
			doc.Paths[path] = map[string]*endpoint{}
		}
		doc.Paths[path][strings.ToLower(op.Method)] = described
		answers = append(answers, op.Out)
	}
	named := map[string]reflect.Type{}
	for _, t := range answers {
		name := schemaName(t)
		if other := named[name]; other != nil && other != t {
			return nil, fmt.Errorf("%s and %s are both called %s: add one to schemaNames", other, t, name)
		}
		named[name] = t
		var err error
		doc.Components.Schemas[name], err = answerSchema(t)
		if err != nil {
			return nil, err
		}
		// The guard passes a read with no action, so with none of an action's fields.
		if t == reflect.TypeFor[runs.Pass]() {
			doc.Components.Schemas[name].Required = nil
		}
	}
	return json.MarshalIndent(doc, "", "  ")
}

func (op Operation) endpoint() (*endpoint, error) {
	input, err := op.InputSchema()
	if err != nil {
		return nil, err
	}
	described := &endpoint{OperationID: op.Name, Description: op.Summary, Responses: map[string]body{
		"200": jsonBody("Done.", schemaRef(op.Out)),
		"default": jsonBody(
			"Refused, with 400, 401, 403, 404, 409, 413, 429 or 503.", schemaRef(reflect.TypeFor[memory.Error]()),
		),
	}}
	if reflect.PointerTo(op.Out).Implements(reflect.TypeFor[accepted]()) {
		described.Responses["202"] = body{"Stored, and not done yet.", described.Responses["200"].Content}
	}
	for _, name := range op.pathFields() {
		described.Parameters = append(described.Parameters, parameter{name, "path", true, input.Properties[name]})
		DropField(input, name)
	}
	if op.takesFiles() {
		described.RequestBody = filesBody(input)
		return described, nil
	}
	if op.Method != get {
		described.RequestBody = new(jsonBody("", input))
		return described, nil
	}
	for _, name := range slices.Sorted(maps.Keys(input.Properties)) {
		described.Parameters = append(
			described.Parameters,
			parameter{name, "query", slices.Contains(input.Required, name), input.Properties[name]},
		)
	}
	return described, nil
}

// answerSchema leaves objects open, since an answer may gain fields.
func answerSchema(t reflect.Type) (*jsonschema.Schema, error) {
	named := typeSchemas{}
	for _, shape := range shapes {
		if shape != t {
			named[shape] = schemaRef(shape)
		}
	}
	return schemaOf(t, named, func(s *jsonschema.Schema) {
		s.AdditionalProperties = nil
		if s.Ref != "" && slices.Contains(s.Types, "null") {
			*s = jsonschema.Schema{AnyOf: []*jsonschema.Schema{{Ref: s.Ref}, {Type: "null"}}}
		}
		if slices.Contains(s.Types, "array") {
			s.Type = "array"
			s.Types = nil
		}
	})
}
