package recall

import (
	"cmp"
	"context"

	"stale/memory"
)

type UnitQuery struct {
	ID     string `json:"id"`
	UnitID string `json:"unit_id" jsonschema:"The id of a unit, or of any other thing."`
}

// UnitExplanation is a thing's verdict with the first of its judged decisions, the worst verdict first.
type UnitExplanation struct {
	*Unit

	Decisions      []*Judged `json:"decisions"`
	DecisionsTotal int       `json:"decisions_total"`
	// Raised is set if someone held it by hand.
	Raised *memory.Act `json:"raised,omitzero"`
}

func (s *Service) ExplainUnit(ctx context.Context, caller memory.Caller, in UnitQuery) (*UnitExplanation, error) {
	return Read(ctx, s, caller, in, in.ID, func(r View) (*UnitExplanation, error) {
		thing, err := r.ThingNamed("unit_id", in.UnitID)
		if err := cmp.Or(r.Record.RequireFindings(), err); err != nil {
			return nil, err
		}
		c := r.thingCase(thing)
		return &UnitExplanation{c.Unit, c.Decisions, c.DecisionsTotal, c.Raised}, nil
	})
}
