package memory

import (
	"context"
	"slices"
	"time"

	"stale/memory/graph"
	"stale/memory/lists"
)

// Mention is a message that said or confirmed a fact.
type Mention struct {
	MessageID, Quote string
	Source           *Source
	SaidAt           time.Time
	Confirms         bool
}

type Mentions struct {
	Latest []Mention
	More   bool
}

// Mentions lists the latest few messages that still say one version of a fact.
func (s *Service) Mentions(ctx context.Context, caller Caller, in ItemQuery) (*Mentions, error) {
	fact, err := query(ctx, s, caller, in, func(r *reading) (graph.Seq, error) { return r.find("id", in.ID) })
	if err != nil {
		return nil, err
	}
	said, err := s.ledger.ClaimsAbout(ctx, caller.WorkspaceID, []graph.Seq{fact}, nil, sampleSize+1)
	if err != nil {
		return nil, err
	}
	said = slices.DeleteFunc(said, func(c ClaimRecord) bool { return c.Withdrawn })
	return read(ctx, s, caller, func(r *reading) (*Mentions, error) {
		return &Mentions{lists.Map(said[:min(len(said), sampleSize)], func(c ClaimRecord) Mention {
			return Mention{c.Message, c.Quote, r.source(c.Source), c.SaidAt, c.Outcome == ClaimConfirmed}
		}), len(said) > sampleSize}, nil
	})
}
