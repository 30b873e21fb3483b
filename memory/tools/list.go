package tools

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"time"

	"stale/memory"
	"stale/memory/graph"
	"stale/memory/internal/engine"
	"stale/memory/internal/payloads"
	"stale/memory/ledger"
	"stale/memory/lists"
)

// Tool is a tool as an answer shows it. An undescribed one shows the defaults that apply to it.
type Tool struct {
	Seen
	Description
	memory.Controls

	Described bool `json:"described"`
	// Changed says that its server has changed it since it was described. It shows the old description, and counts
	// as undescribed until an admin looks again.
	Changed     bool      `json:"changed,omitzero"`
	SourceID    string    `json:"source_id"`
	Quarantined bool      `json:"quarantined,omitzero"`
	SeenAt      time.Time `json:"seen_at,omitzero"`
	Basis       string    `json:"basis"`
}

func show(v *engine.View, stored Stored) *Tool {
	tool := &Tool{
		Seen:        stored.Seen,
		Description: Description{}.withDefaults(),
		Described:   stored.IsDescribed(),
		Changed:     stored.Changed,
		SourceID:    stored.SourceID,
		Quarantined: isQuarantined(v, stored),
		SeenAt:      stored.SeenAt,
		Basis:       stored.basis(v),
		Controls:    memory.Controls{Approvals: 1},
	}
	v.WithControls(stored.controls(v), func(terms ledger.ControlTerms) { tool.Controls = terms.Controls })
	if stored.Description != nil {
		tool.Description = *stored.Description
		// The source's trust can also be changed on its own page.
		tool.Trust = memory.TrustOf(v.TrustedWhenRestored(v.FindSource(stored.SourceID)))
	} else if id := stored.undescribedSource().ID; v.FindSource(id) != 0 {
		tool.SourceID = id
	}
	return tool
}

// controls returns the mark that last set the tool's controls. They live in the ledger alone, and hold whether or not
// the tool is described.
func (t Stored) controls(v *engine.View) graph.Mark {
	return v.ControlsOfTool(payloads.ToolKey(t.Name))
}

func (t Stored) basis(v *engine.View) string {
	var described string
	if t.Description != nil {
		described = fmt.Sprintf("%#v", *t.Description)
	}
	return memory.Digest(t.Digest, described, fmt.Sprint(t.controls(v).Seq))[:16]
}

type List struct {
	Tools []*Tool `json:"tools"`
	// Undescribed counts those that wait for an admin. They come first.
	Undescribed int `json:"undescribed"`
}

// List returns every tool that has been seen or described.
func (s *Service) List(ctx context.Context, caller memory.Caller, _ struct{}) (*List, error) {
	if err := memory.MayRead(caller, nil); err != nil {
		return nil, err
	}
	stored, err := s.store.Tools(ctx, caller.WorkspaceID)
	if err != nil {
		return nil, err
	}
	undescribed := slices.DeleteFunc(slices.Clone(stored), Stored.IsDescribed)
	described := slices.DeleteFunc(stored, func(t Stored) bool { return !t.IsDescribed() })
	return engine.Read(ctx, s.engine, caller, func(v *engine.View) (*List, error) {
		return &List{lists.MapWith(v, slices.Concat(undescribed, described), show), len(undescribed)}, nil
	})
}

type Query struct {
	Name string `json:"name" max:"256"`
}

// Get returns one tool.
func (s *Service) Get(ctx context.Context, caller memory.Caller, in Query) (*Tool, error) {
	if err := memory.MayRead(caller, in); err != nil {
		return nil, err
	}
	stored, err := s.store.Tool(ctx, caller.WorkspaceID, in.Name)
	if err != nil {
		return nil, err
	}
	if !stored.IsKnown() {
		return nil, memory.FieldErrorf(memory.NotFound, "name",
			"No tool %.80q has been seen or described in this workspace. List the tools to find its name.", in.Name)
	}
	return engine.Read(ctx, s.engine, caller, func(v *engine.View) (*Tool, error) { return show(v, stored), nil })
}

// IsKnown reports whether the tool has been seen or described.
func (t Stored) IsKnown() bool { return !t.SeenAt.IsZero() || t.Description != nil }

type SeenTools struct {
	Tools []Seen `json:"tools,omitzero" max:"1000"`
}

// See keeps the tools that a host offers its model, and lists all.
func (s *Service) See(ctx context.Context, caller memory.Caller, in SeenTools) (*List, error) {
	if err := memory.MayWrite(caller, in); err != nil {
		return nil, err
	}
	sightings := make([]Sighting, len(in.Tools))
	for i, seen := range in.Tools {
		if len(seen.InputSchema) > memory.MaxPayload {
			return nil, memory.InList("tools", i, memory.TooLong("input_schema", len(seen.InputSchema), memory.MaxPayload))
		}
		// Hosts order a schema's keys as they please.
		schema := seen.InputSchema.Clone()
		if len(schema) > 0 && schema.Canonicalize() != nil {
			schema = seen.InputSchema
		}
		sightings[i] = Sighting{Seen: seen, Digest: memory.Digest(seen.Summary, string(schema))}
	}
	// Rows are locked in one order, so that two hosts cannot deadlock.
	slices.SortStableFunc(sightings, func(a, b Sighting) int { return cmp.Compare(a.Name, b.Name) })
	sightings = slices.CompactFunc(sightings, func(a, b Sighting) bool { return a.Name == b.Name })
	if err := s.store.SeeTools(ctx, caller.WorkspaceID, sightings, s.engine.Now()); err != nil {
		return nil, err
	}
	return s.List(ctx, caller, struct{}{})
}
