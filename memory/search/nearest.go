package search

import (
	"context"
	"slices"

	"stale/memory"
	"stale/memory/graph"
	"stale/memory/internal/engine"
	"stale/memory/lists"
	"stale/memory/search/index"
)

// nearestCompared is how many of the facts whose signs are nearest to a text are compared by their whole vectors.
const nearestCompared = 24

// NearestFacts returns, for each text, the current facts that are nearest to it in meaning, best first. It finds none
// without the models, and none that still waits for its vector. The caller must have been authorized.
func (s *Service) NearestFacts(ctx context.Context, caller memory.Caller, texts []string) ([][]index.Hit, error) {
	nearest := make([][]index.Hit, len(texts))
	if s.models == nil || len(texts) == 0 {
		return nearest, nil
	}
	shared, err := s.loadIndex(ctx, caller)
	if err != nil {
		return nil, err
	}
	asked, err := s.embedLegible(ctx, texts)
	if err != nil {
		return nil, err
	}
	for i, vector := range asked {
		if vector == nil {
			continue
		}
		// Each text takes the lock anew, so that no write waits for them all.
		if nearest[i], err = engine.Read(ctx, s.engine, caller, func(v *engine.View) ([]index.Hit, error) {
			return shared.factsNear(v, index.SignsOf(vector)), nil
		}); err != nil {
			return nil, err
		}
	}
	stored, err := s.store.Vectors(ctx, caller.WorkspaceID, seqsOf(slices.Concat(nearest...)))
	if err != nil {
		return nil, err
	}
	vectors := lists.Map(stored, unpack)
	for i, hits := range nearest {
		for j := range hits {
			// One that was erased meanwhile has no vector, and so no similarity.
			hits[j].Similarity = float32(vectors[j].Similarity(asked[i]))
		}
		vectors = vectors[len(hits):]
		slices.SortFunc(hits, index.BestFirst)
	}
	return nearest, nil
}

func (x *sharedIndex) factsNear(v *engine.View, signs index.Signs) []index.Hit {
	fateOf := func(s graph.Seq) index.Fate {
		if s <= v.Totals().Versions && v.Kind(s) == graph.Fact && v.Current(s) {
			return index.Shown
		}
		return index.Skipped
	}
	x.mu.RLock()
	defer x.mu.RUnlock()
	hits, _ := x.index.Rank(index.Request{Signs: signs, FateOf: fateOf, Limit: nearestCompared})
	return hits
}
