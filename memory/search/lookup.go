package search

import (
	"context"

	"stale/memory"
	"stale/memory/graph"
	"stale/memory/internal/engine"
	"stale/memory/lists"
)

// HoldingAll returns, for each search, up to limit of the newest versions that hold all of its terms. It makes at most
// one query, however many searches and writes share a commit.
func HoldingAll(tx *engine.Tx, searches [][]string, limit int) ([][]graph.Seq, error) {
	shared := engine.Beside[sharedIndex](tx.View)
	if err := shared.loadTerms(tx.Ctx, tx.View, tx.Totals().Versions); err != nil {
		return nil, err
	}
	shared.mu.RLock()
	defer shared.mu.RUnlock()
	return lists.Map(searches, func(terms []string) []graph.Seq { return shared.index.HoldingAll(terms, limit) }), nil
}

// Prepare loads an index that is far behind, which HoldingAll would otherwise do while all other writes wait.
func (s *Service) Prepare(ctx context.Context, caller memory.Caller) error {
	var shared *sharedIndex
	var versions graph.Seq
	return s.engine.ReadThen(ctx, caller, func(v *engine.View) error {
		shared = engine.Beside[sharedIndex](v)
		versions = v.Totals().Versions
		return nil
	}, func(v *engine.View) error {
		if indexed, _ := shared.progress(); versions-indexed < versionsAtOnce {
			return nil
		}
		return shared.loadTerms(ctx, v, versions)
	})
}
