// Package tools keeps what admins have said of the tools that agents call, and what hosts have seen of them.
package tools

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"time"

	"github.com/go-json-experiment/json/jsontext"

	"stale/memory"
	"stale/memory/internal/conditions"
	"stale/memory/internal/engine"
	"stale/memory/lists"
	"stale/memory/records"
)

// Service holds the operations. It is safe for concurrent use.
type Service struct {
	engine *engine.Engine
	store  Store
}

func New(e *engine.Engine, store Store) *Service { return &Service{engine: e, store: store} }

// Store is what this package needs of Postgres.
type Store interface {
	// Tools returns a workspace's tools in the order of their names.
	Tools(ctx context.Context, workspace string) ([]Stored, error)
	// Tool returns a tool with nothing but its name if there is none.
	Tool(ctx context.Context, workspace, name string) (Stored, error)
	// SeeTools adds the tools that are new, and keeps what was seen of each. A sighting with no digest changes no tool
	// that is there. A described tool whose digest was another becomes Changed.
	SeeTools(ctx context.Context, workspace string, seen []Sighting, at time.Time) error
	// DescribeTool stores a description and its source. The tool stays Changed if its digest is no longer the given one.
	DescribeTool(ctx context.Context, workspace string, tool Stored) error
}

// Kind says whether a call of a tool must pass the firewall.
type Kind string

const (
	// Read has no effect and sends nothing to outsiders, so it is never stopped and may be repeated.
	Read   Kind = "read"
	Action Kind = "action"
)

func (Kind) Values() []string { return lists.Strings(Read, Action) }

// DefaultType is the type of a tool's source if the description names none.
const DefaultType = "tool"

// Description is what an admin says of a tool.
type Description struct {
	Kind            Kind         `json:"kind,omitzero"             jsonschema:"A read has no effect and sends nothing to outsiders. All else is an action, which is the default."`
	ReadWhen        string       `json:"read_when,omitzero"        jsonschema:"A CEL condition on payload under which an action counts as a read."`
	Trust           memory.Trust `json:"trust,omitzero"            jsonschema:"Whether its results are trusted. Untrusted by default."`
	Type            string       `json:"type,omitzero"             jsonschema:"The type of its source, such as erp or email. By default, tool." max:"200"`
	UntrustedFields []string     `json:"untrusted_fields,omitzero" jsonschema:"The parts of a result that outsiders wrote, such as result.body." max:"100"`
	Speaker         string       `json:"speaker,omitzero"          jsonschema:"The field that says who wrote a record, such as result.from."`
	Keys            []string     `json:"keys,omitzero"             jsonschema:"The arguments for which it fails unless the value exists, such as input.order_id." max:"100"`
	IgnoreFields    []string     `json:"ignore_fields,omitzero"    jsonschema:"Fields of the input or the result that are neither stored nor compared." max:"100"`
}

// Check refuses a description that could not work as it is written.
func (d Description) Check() error {
	var speakers []string
	if d.Speaker != "" {
		speakers = []string{d.Speaker}
	}
	var badCondition, badType error
	if !memory.IsBlank(d.ReadWhen) && len(d.ReadWhen) <= memory.MaxShortText {
		_, badCondition = conditions.Compile("read_when", d.ReadWhen)
	}
	if d.Type != memory.Trim(d.Type) || d.Type == "*" {
		badType = memory.FieldErrorf(memory.Invalid, "type", "type cannot be %.80q. Give a word, such as erp.", d.Type)
	}
	return memory.Join(badCondition, badType,
		CheckPaths("untrusted_fields", d.UntrustedFields, records.ResultRoot),
		CheckPaths("speaker", speakers, records.ResultRoot),
		CheckPaths("keys", d.Keys, records.InputRoot),
		CheckPaths("ignore_fields", d.IgnoreFields, records.InputRoot, records.ResultRoot))
}

// IsPath reports whether a path has a root and at least one key, and no key that is blank or has a space at one end.
func IsPath(path string) bool {
	keys := strings.Split(path, ".")
	isMalformed := func(key string) bool { return key == "" || key != memory.Trim(key) }
	return len(keys) > 1 && !slices.ContainsFunc(keys, isMalformed)
}

// CheckPaths refuses a path that is malformed, or has none of the roots.
func CheckPaths(field string, paths []string, roots ...string) error {
	for _, path := range paths {
		root, _, _ := strings.Cut(path, ".")
		if !IsPath(path) || !slices.Contains(roots, root) {
			return memory.FieldErrorf(memory.Invalid, field,
				"%s cannot hold %.80q. A path starts with %s and joins keys with dots, as in %s.id.",
				field, path, strings.Join(roots, " or "), roots[0])
		}
	}
	return nil
}

func (d Description) withDefaults() Description {
	d.Kind = cmp.Or(d.Kind, Action)
	d.Trust = cmp.Or(d.Trust, memory.Untrusted)
	d.Type = cmp.Or(d.Type, DefaultType)
	d.ReadWhen = strings.TrimSpace(d.ReadWhen)
	return d
}

func (d Description) shape() records.Shape {
	return records.Shape{UntrustedFields: d.UntrustedFields, Speaker: d.Speaker, Keys: d.Keys}
}

// Seen is what a server says of its own tool. It only helps an admin to describe it.
type Seen struct {
	Name        string         `json:"name"                  jsonschema:"The tool's name, as the host will give it to the guard." max:"256"`
	Summary     string         `json:"description,omitzero"  jsonschema:"What its server says that it does." max:"65536"`
	InputSchema jsontext.Value `json:"input_schema,omitzero" jsonschema:"The JSON Schema of its arguments."`
	ReadOnly    bool           `json:"read_only,omitzero"    jsonschema:"Whether its server says that it has no effect."`
}

// Sighting is a tool as a host saw it.
type Sighting struct {
	Seen

	// Digest covers the summary and the schema. It is empty if the tool has only been called, and never listed.
	Digest string
}

// Stored is a tool as Postgres keeps it.
type Stored struct {
	Sighting

	// SeenAt is zero if no host has seen it.
	SeenAt time.Time
	// Description is nil until an admin gives one. SourceID is set with it.
	Description *Description
	SourceID    string
	// Changed says that its summary or schema has changed since it was described.
	Changed bool
}

// IsDescribed reports whether an admin has described the tool as it now is.
func (t Stored) IsDescribed() bool { return t.Description != nil && !t.Changed }

// IsRead reports whether a call is a read. A condition that fails to evaluate leaves it an action.
func (t Stored) IsRead(payload string) bool {
	switch {
	case !t.IsDescribed():
		return false
	case t.Description.Kind == Read:
		return true
	case t.Description.ReadWhen == "":
		return false
	}
	condition, err := conditions.Compile("read_when", t.Description.ReadWhen)
	return err == nil && condition.Test(payload) == conditions.Met
}

// IgnoreFields returns the fields that are never stored. They may be secrets, so they stay ignored when a tool changes.
func (t Stored) IgnoreFields() []string {
	if t.Description == nil {
		return nil
	}
	return t.Description.IgnoreFields
}

// RequireStored refuses a path of the input that the tool ignores. No action from a run would have a value there.
func (t Stored) RequireStored(field string, paths []string) error {
	for _, path := range paths {
		if (records.Argument{Path: path}).IsUnderAny(t.IgnoreFields()) {
			return memory.FieldErrorf(memory.Invalid, field,
				"%s cannot hold %.80q, which is an ignored field of this tool and so is never stored.", field, path)
		}
	}
	return nil
}
