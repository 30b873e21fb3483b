// Package presets holds ready descriptions of the tools that well-known hosts have built in.
package presets

import (
	"context"
	"maps"
	"slices"

	"stale/memory"
	"stale/memory/tools"
)

// Preset describes one host's tools.
type Preset struct {
	Name  string
	Title string
	// Summary tells an admin what applying it trusts.
	Summary string
	Tools   map[string]tools.Description
}

// All lists the presets.
func All() []Preset { return []Preset{claudeCode()} }

// Service holds the operation. It is safe for concurrent use.
type Service struct{ tools *tools.Service }

func New(described *tools.Service) *Service { return &Service{tools: described} }

type Choice struct {
	Name string `json:"name" jsonschema:"The preset, such as claude-code."`
}

type Applied struct {
	Described []string `json:"described"`
	// Kept lists the tools that an admin had already described, which stay as they were.
	Kept []string `json:"kept"`
}

// Apply describes each of a preset's tools that nobody has described. If it is cut short, applying it again finishes it.
func (s *Service) Apply(ctx context.Context, caller memory.Caller, in Choice) (*Applied, error) {
	if err := memory.Authorize(caller, memory.Admins("describe a tool"), in); err != nil {
		return nil, err
	}
	all := All()
	at := slices.IndexFunc(all, func(preset Preset) bool { return preset.Name == in.Name })
	if at < 0 {
		return nil, memory.FieldErrorf(memory.NotFound, "name", "There is no preset %.80q. Try %s.", in.Name, all[0].Name)
	}
	known, err := s.tools.List(ctx, caller, struct{}{})
	if err != nil {
		return nil, err
	}
	applied := &Applied{}
	for _, name := range slices.Sorted(maps.Keys(all[at].Tools)) {
		hasDescription := func(tool *tools.Tool) bool { return tool.Name == name && (tool.Described || tool.Changed) }
		if slices.ContainsFunc(known.Tools, hasDescription) {
			applied.Kept = append(applied.Kept, name)
			continue
		}
		description := tools.NewDescription{Name: name, Description: all[at].Tools[name]}
		if _, err := s.tools.Describe(ctx, caller, description); err != nil {
			return nil, err
		}
		applied.Described = append(applied.Described, name)
	}
	return applied, nil
}
