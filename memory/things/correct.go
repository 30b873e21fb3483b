package things

import (
	"cmp"
	"context"
	"slices"
	"strconv"
	"strings"

	"stale/memory"
	"stale/memory/graph"
	"stale/memory/importer"
	"stale/memory/internal/engine"
)

// The subject of these is a thing's id. For a flow, it is the thing that the flow left.
const (
	VerbEdited      memory.Verb = "thing.edited"
	VerbFlowRemoved memory.Verb = "thing.flow_removed"
)

var correctors = memory.People("correct the records")

// Edit changes what is given and keeps the rest. A thing's code never changes.
type Edit struct {
	ID    string  `json:"id"`
	Type  string  `json:"type,omitzero"`
	Name  *string `json:"name,omitzero"`
	Email *string `json:"email,omitzero"`
	Note  string  `json:"note,omitzero" jsonschema:"Why, for the log." max:"32768"`
	// Basis keeps a form that has been open a while from undoing another edit.
	Basis string `json:"-"`
}

// Check refuses an address that cannot be read.
func (in Edit) Check() error { return memory.CheckEmail(*cmp.Or(in.Email, new(""))) }

func basisOf(v *engine.View, thing graph.ThingSeq) string {
	return strconv.Itoa(len(v.ThingEdits(thing)))
}

// Edit makes each notice that shows the thing a draft again, and has open recalls judge again.
func (s *Service) Edit(ctx context.Context, caller memory.Caller, in Edit) (*Detail, error) {
	return s.correct(ctx, caller, in, in.ID, func(tx *engine.Tx, thing graph.ThingSeq) error {
		if in.Basis != "" && in.Basis != basisOf(tx.View, thing) {
			const message = "Someone edited this after you opened it, so nothing was saved. Look at it again."
			return memory.FieldErrorf(memory.Conflict, "basis", message)
		}
		var old memory.ThingText
		tx.WithThingText(thing, func(text memory.ThingText) { old = text })
		if err := tx.FetchTexts(tx.Ctx); err != nil {
			return err
		}
		text := memory.ThingText{Name: *cmp.Or(in.Name, &old.Name), Email: *cmp.Or(in.Email, &old.Email)}
		if text.Name == memory.ErasedText && text.Email != "" {
			text.Name = ""
		}
		thingType := cmp.Or(strings.ToLower(in.Type), tx.Thing(thing).Type)
		if thingType != tx.Thing(thing).Type {
			if err := cmp.Or(
				importer.CheckType(s.recalls.Packs().Types(), thingType),
				s.recalls.RequireMayCorrect(tx),
			); err != nil {
				return err
			}
		} else if text == old {
			return nil
		}
		tx.EditThing(thing, thingType, text)
		tx.Record(VerbEdited, in.ID, 1, in.Note)
		return nil
	})
}

type FlowRemoval struct {
	ID   string `json:"id"`
	To   string `json:"to"            jsonschema:"The thing that it did not go into after all."`
	Note string `json:"note,omitzero" jsonschema:"Why, for the log." max:"32768"`
}

// RemoveFlow has open recalls judge again. A closed recall keeps its holds and notices, and says what has changed.
func (s *Service) RemoveFlow(ctx context.Context, caller memory.Caller, in FlowRemoval) (*Detail, error) {
	return s.correct(ctx, caller, in, in.ID, func(tx *engine.Tx, thing graph.ThingSeq) error {
		into, err := tx.ThingNamed("to", in.To)
		if err != nil {
			return err
		}
		if !slices.Contains(tx.FlowsFrom(thing), into) {
			return memory.FieldErrorf(memory.Conflict, "to", "There is no flow from %s to %s.", in.ID, in.To)
		}
		tx.AddMark(graph.Mark{Kind: graph.FlowRemoved, Thing: thing, Into: into})
		tx.Record(VerbFlowRemoved, in.ID, 1, in.Note)
		return s.recalls.RequireMayCorrect(tx)
	})
}

func (s *Service) correct(
	ctx context.Context, caller memory.Caller, input any, id string, decide func(*engine.Tx, graph.ThingSeq) error,
) (*Detail, error) {
	op := engine.Op{Who: correctors, Input: input}
	return engine.Write(ctx, s.engine, caller, op, func(tx *engine.Tx) (engine.Answer[*Detail], error) {
		thing, err := tx.ThingNamed("id", id)
		if err != nil {
			return nil, err
		}
		if tx.ThingRemoved(thing) {
			return nil, memory.FieldErrorf(memory.Conflict, "id", "%s was removed with its import. Import it again first.", id)
		}
		return func(v *engine.View) *Detail { return showDetail(v, thing) }, decide(tx, thing)
	})
}
