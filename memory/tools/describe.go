package tools

import (
	"context"
	"fmt"

	"github.com/go-json-experiment/json"

	"stale/memory"
	"stale/memory/graph"
	"stale/memory/internal/engine"
)

// VerbDescribed has a tool's name as its subject, and the description as its note.
const VerbDescribed memory.Verb = "tool.described"

var describers = memory.Admins("describe a tool")

// MayDescribe reports whether an actor has the role that it takes to describe a tool.
func MayDescribe(actor memory.Actor) bool { return describers.Check(actor) == nil }

type NewDescription struct {
	Name string `json:"name" max:"256"`

	Description

	Basis string `json:"basis,omitzero" jsonschema:"The tool's basis as you saw it. If it has moved since, nothing is applied."`
}

// Describe says what a tool is, in place of whatever was said before. It leaves the tool's controls as they are.
func (s *Service) Describe(ctx context.Context, caller memory.Caller, in NewDescription) (*Tool, error) {
	return s.Change(ctx, caller, in, in.Name, in.Basis, func(tx *engine.Tx, old Stored) (Stored, error) {
		return s.DescribeIn(tx, old, in.Description)
	})
}

// Change runs an admin's change to a tool, unless the tool has moved from the basis.
func (s *Service) Change(
	ctx context.Context, caller memory.Caller, input any, name, basis string,
	change func(*engine.Tx, Stored) (Stored, error),
) (*Tool, error) {
	op := engine.Op{Who: describers, Input: input}
	return engine.Write(ctx, s.engine, caller, op, func(tx *engine.Tx) (engine.Answer[*Tool], error) {
		// Calling an action a read, or dropping a control, would let it past a block.
		if !tx.MayRelease() {
			return nil, memory.Errorf(memory.Forbidden,
				"A tool's description decides what needs approval, so only someone who may approve actions can give one.")
		}
		old, err := s.store.Tool(tx.Ctx, caller.WorkspaceID, name)
		if err != nil {
			return nil, err
		}
		if basis != "" && basis != old.basis(tx.View) {
			return nil, memory.FieldErrorf(memory.Conflict, "basis",
				"The tool, its description or its controls have changed since you looked, so nothing was saved. "+
					"Look at it again.")
		}
		tool, err := change(tx, old)
		if err == nil && tx.Entry.Verb != "" && !tool.IsKnown() {
			tool.SeenAt = tx.Now
			tx.OnCommit(func(ctx context.Context) error {
				return s.store.SeeTools(ctx, caller.WorkspaceID, []Sighting{tool.Sighting}, tx.Now)
			})
		}
		return func(v *engine.View) *Tool { return show(v, tool) }, err
	})
}

// DescribeIn adds a tool's new description to a Change, and returns the tool as that leaves it.
func (s *Service) DescribeIn(tx *engine.Tx, old Stored, description Description) (Stored, error) {
	tool := old
	tool.Description = new(description.withDefaults())
	tool.Changed = false
	tool.SourceID = sourceFor(tx, old, *tool.Description)
	note, err := json.Marshal(tool.Description)
	tx.Record(VerbDescribed, tool.Name, 1, string(note))
	tx.OnCommit(func(ctx context.Context) error { return s.store.DescribeTool(ctx, tx.Caller.WorkspaceID, tool) })
	return tool, err
}

// sourceFor gives the tool's source the described trust, and returns its id.
func sourceFor(tx *engine.Tx, old Stored, described Description) string {
	trusted := described.Trust == memory.Trusted
	source := tx.FindSource(old.SourceID)
	if source == 0 || old.Description.Type != described.Type {
		return addOwnSource(tx, old, described)
	}
	switch wasTrusted := tx.TrustedWhenRestored(source); {
	case trusted && !wasTrusted && described.shape().HasOutsiders():
		// Earlier results may hold outsiders' words under the old source, and trusting it would clean those too.
		return addOwnSource(tx, old, described)
	case trusted && !wasTrusted:
		tx.AddMark(graph.Mark{Kind: graph.Trusted, Source: source})
	case !trusted && wasTrusted:
		tx.AddMark(graph.Mark{Kind: graph.Distrusted, Source: source})
	}
	return old.SourceID
}

// addOwnSource adds a new source for a tool. It starts quarantined if the tool was.
func addOwnSource(tx *engine.Tx, old Stored, described Description) string {
	first := NewSource(ownRole, old.Name, memory.SourceText{Name: old.Name, Type: described.Type})
	id := first.ID
	for number := 2; tx.FindSource(id) != 0; number++ {
		id = fmt.Sprintf("%s:%d", first.ID, number)
	}
	record := graph.Source{ID: id, Trusted: described.Trust == memory.Trusted, Registrar: tx.Self()}
	source := tx.AddSource(record, first.Text)
	if isQuarantined(tx.View, old) {
		tx.AddMark(graph.Mark{Kind: graph.Quarantined, Source: source})
	}
	return id
}

func isQuarantined(v *engine.View, tool Stored) bool {
	for _, source := range tool.Sources() {
		if v.Quarantined(v.FindSource(source.ID)) {
			return true
		}
	}
	return false
}
