package reconcile

import (
	"context"
	"slices"
	"time"

	"stale/memory"
	"stale/memory/graph"
	"stale/memory/internal/engine"
	"stale/memory/lists"
)

// Mention is a message that said or confirmed a fact.
type Mention struct {
	MessageID, Quote string
	Source           *memory.Source
	SaidAt           time.Time
	Confirms         bool
}

type Mentions struct {
	Latest []Mention
	More   bool
}

// Mentions lists the latest few messages that still say one version of a fact.
func (s *Service) Mentions(ctx context.Context, caller memory.Caller, in memory.IDQuery) (*Mentions, error) {
	fact, err := engine.Query(
		ctx, s.engine, caller, in, func(v *engine.View) (graph.Seq, error) { return v.NodeNamed("id", in.ID) },
	)
	if err != nil {
		return nil, err
	}
	said, err := s.store.ClaimsAbout(ctx, caller.WorkspaceID, []graph.Seq{fact}, nil, memory.SampleSize+1)
	if err != nil {
		return nil, err
	}
	said = slices.DeleteFunc(said, func(c ClaimRecord) bool { return c.Withdrawn })
	return engine.Read(ctx, s.engine, caller, func(v *engine.View) (*Mentions, error) {
		latest := lists.Map(lists.First(said, memory.SampleSize), func(c ClaimRecord) Mention {
			return Mention{c.Message, c.Quote, v.ShowSource(c.Source), c.SaidAt, c.Outcome == ClaimConfirmed}
		})
		return &Mentions{Latest: latest, More: len(said) > memory.SampleSize}, nil
	})
}
