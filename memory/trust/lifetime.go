package trust

import (
	"cmp"
	"context"
	"time"

	"stale/memory"
	"stale/memory/graph"
	"stale/memory/internal/engine"
)

// VerbLifetimeSet has a source's id as its subject, and the lifetime as its note.
const VerbLifetimeSet memory.Verb = "source.lifetime-set"

type LifetimeChange struct {
	ID       string          `json:"id"`
	Lifetime memory.Lifetime `json:"lifetime,omitzero" jsonschema:"How long its facts hold after they were last heard, such as 30 days. Leave it out for no limit."`
}

// SetLifetime applies to every fact of a source that has no valid_until. One that has expired stays so until it is
// heard again.
func (s *Service) SetLifetime(ctx context.Context, caller memory.Caller, in LifetimeChange) (*memory.Source, error) {
	op := engine.Op{Who: memory.People("change a source's lifetime"), Input: in}
	return engine.Write(ctx, s.engine, caller, op, func(tx *engine.Tx) (engine.Answer[*memory.Source], error) {
		source, err := tx.SourceNamed("id", in.ID)
		if err != nil {
			return nil, err
		}
		lifetime, err := in.Lifetime.Duration()
		if err == nil && lifetime.Microseconds() != tx.Lifetime(source) {
			markLifetime(tx, source, lifetime)
			tx.Record(VerbLifetimeSet, in.ID, 1, cmp.Or(string(memory.LifetimeOf(lifetime)), "No limit"))
		}
		return func(v *engine.View) *memory.Source { return v.ShowSource(source) }, err
	})
}

func markLifetime(tx *engine.Tx, source graph.SourceSeq, lifetime time.Duration) {
	mark := graph.Mark{Kind: graph.LifetimeSet, Source: source}
	mark.Amount = lifetime.Microseconds()
	tx.AddMark(mark)
}
