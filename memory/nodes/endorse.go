package nodes

import (
	"context"

	"stale/memory"
	"stale/memory/graph"
	"stale/memory/internal/engine"
)

type Endorsement struct {
	ID    string `json:"id"`
	Note  string `json:"note,omitzero"  max:"32768"`
	Basis string `json:"basis,omitzero" jsonschema:"The fact's basis as you saw it. If it has moved since, nothing is applied."`
}

// Endorse clears the taint of one fact from an untrusted source. A quarantine still reaches it.
func (s *Service) Endorse(ctx context.Context, caller memory.Caller, in Endorsement) (*memory.Change, error) {
	op := engine.Op{Who: memory.People("endorse a fact"), Input: in}
	return engine.Write(ctx, s.engine, caller, op, engine.WithChange(func(tx *engine.Tx) (engine.Decided, error) {
		fact, err := tx.NewestNamed(in.ID)
		if err != nil {
			return engine.Decided{}, err
		}
		if tx.Kind(fact) != graph.Fact {
			return engine.Decided{}, memory.FieldErrorf(
				memory.Invalid, "id", "%s is not a fact. Endorse the facts that it rests on.", tx.ID(fact),
			)
		}
		if err := tx.RequireBasis(tx.SubjectOf(fact), in.Basis); err != nil {
			return engine.Decided{}, err
		}
		switch {
		case !tx.Current(fact):
			return engine.Decided{}, memory.Errorf(
				memory.Conflict, "%s is retracted, so it cannot be endorsed. Replace it to bring it back.",
				tx.ID(fact),
			)
		case len(tx.Parents(fact)) > 0:
			return engine.Decided{}, memory.Errorf(memory.Conflict,
				"An agent wrote %s after reading untrusted text, so its source may never have said it. "+
					"If it is true, replace it with your own words.", tx.ID(fact))
		case tx.Endorsed(fact):
			return engine.LeftAsItWas(fact, "The fact is already endorsed."), nil
		case tx.TrustedWhenRestored(tx.From(fact)):
			return engine.LeftAsItWas(
				fact, "The fact needs no endorsement: its source is trusted, or will be once it is restored.",
			), nil
		}
		tx.AddMark(graph.Mark{Kind: graph.Endorsed, Version: fact})
		tx.Record(memory.VerbEndorsed, tx.Ref(fact), 1, in.Note)
		return tx.AppliedTo(fact, fact), nil
	}))
}
