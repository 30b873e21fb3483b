package history

import (
	"context"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"stale/memory"
	"stale/memory/records"
	"stale/memory/runs"
	"stale/memory/tools"
)

const (
	// sampleResults is how many of a tool's results are read for its fields, since one may lack some.
	sampleResults = 5
	// MaxFields is how many paths of a tool's input, or of its result, are offered beside those that are described.
	MaxFields  = 200
	maxExample = 400
)

// ToolFields holds the fields that an admin can point at when describing a tool.
type ToolFields struct {
	Input, Result FieldList
	// ObservationID and At are those of the newest result that was read. They are zero if there is none, or if the
	// caller may not read observations.
	ObservationID string
	At            time.Time
}

type FieldList struct {
	Fields []ToolField
	// Cut says that there were more than MaxFields.
	Cut bool
}

type ToolField struct {
	Path string
	// Example is empty if no recent call has a value there.
	Example string
}

func (l *FieldList) has(path string) bool {
	return slices.ContainsFunc(l.Fields, func(field ToolField) bool { return field.Path == path })
}

// offer adds a path that was seen, if it is new and a description could name it.
func (l *FieldList) offer(path, example string) {
	switch {
	case l.Cut || l.has(path) || !tools.IsPath(path):
	case len(l.Fields) >= MaxFields:
		l.Cut = true
	default:
		l.Fields = append(l.Fields, ToolField{Path: path, Example: memory.Storable(example, maxExample)})
	}
}

// Keep adds those of the paths that are missing. A form that lacked one would drop it from the description.
func (f *ToolFields) Keep(described tools.Description) {
	paths := slices.Concat(described.UntrustedFields, described.Keys, described.IgnoreFields, []string{described.Speaker})
	for _, path := range paths {
		list := &f.Result
		if strings.HasPrefix(path, records.InputRoot+".") {
			list = &f.Input
		}
		if path != "" && !list.has(path) {
			list.Fields = append(list.Fields, ToolField{Path: path})
		}
	}
}

// Fields returns the fields of a tool's recent calls, and those that its schema names.
func (s *Service) Fields(ctx context.Context, caller memory.Caller, in tools.Query) (*ToolFields, error) {
	if err := memory.MayRead(caller, in); err != nil {
		return nil, err
	}
	tool, err := s.store.Tool(ctx, caller.WorkspaceID, in.Name)
	if err != nil {
		return nil, err
	}
	var recent []runs.Step
	if MayRead(caller.Actor) {
		recent, err = s.store.RecentResults(ctx, caller.WorkspaceID, in.Name, sampleResults)
	}
	if err != nil {
		return nil, err
	}
	fields := &ToolFields{}
	if len(recent) > 0 {
		fields.ObservationID = recent[0].ID
		fields.At = recent[0].At
	}
	for _, step := range recent {
		if err := fields.offerAll(step); err != nil {
			return nil, err
		}
	}
	fields.Input.offerSchema(records.InputRoot, tool.InputSchema, 0)
	return fields, nil
}

func (f *ToolFields) offerAll(step runs.Step) error {
	call, err := records.CallOf(slices.Concat([]byte(`{"input":`), step.Input, []byte(`}`)))
	if err != nil {
		return err
	}
	for _, argument := range call.Arguments {
		f.Input.offer(argument.Path, argument.Text)
	}
	result, err := records.Read(step.Result, records.Shape{}, nil)
	if err != nil {
		return err
	}
	for _, row := range result.Rows {
		for _, field := range row.Fields {
			f.Result.offer(field.Path, field.Text)
		}
	}
	return nil
}

// offerSchema offers the innermost properties of a JSON Schema. A server may send anything, so it skips what it
// cannot read.
func (l *FieldList) offerSchema(path string, schema jsontext.Value, depth int) {
	const maxDepth = 8
	var parts struct {
		Properties map[string]jsontext.Value `json:"properties"`
		Items      jsontext.Value            `json:"items"`
	}
	switch {
	case depth == maxDepth || json.Unmarshal(schema, &parts) != nil:
		l.offer(path, "")
	case len(parts.Properties) > 0:
		for _, name := range slices.Sorted(maps.Keys(parts.Properties)) {
			l.offerSchema(path+"."+name, parts.Properties[name], depth+1)
		}
	default:
		l.offerSchema(path, parts.Items, depth+1)
	}
}
