package search

import (
	"context"
	"slices"

	"stale/memory"
	"stale/memory/graph"
	"stale/memory/internal/engine"
	"stale/memory/internal/fulltext"
	"stale/memory/lists"
	"stale/memory/meaning"
	"stale/memory/search/index"
)

const (
	// MaxResults is how far down a ranking goes.
	MaxResults = 1000
	// compared is how many of the best are compared by their whole vectors.
	compared = 100
	// leastSimilarity is what a version needs that has none of the query's words.
	leastSimilarity = 0.25
	// A ranking looks in long payloads for so many of a question's terms, and for each in so many archived ones. A
	// term that more of them hold counts for next to nothing.
	maxOverflowTerms   = 32
	maxOverflowHolders = 10000
)

// Request is a question, and what to do with each version that answers it.
type Request struct {
	Text   string
	FateOf func(*engine.View, graph.Seq) index.Fate
}

// Ranking holds the versions that may answer a question, best first.
type Ranking struct {
	Shown []graph.Seq
	// HiddenPlaces holds, for each hidden version, how many of Shown are better than it.
	HiddenPlaces []int
	// More says that there may be more than these.
	More bool
	// Unembedded counts the versions that can so far be found only by their words.
	Unembedded int
}

// Rank answers a question. The caller must have been authorized.
func (s *Service) Rank(ctx context.Context, caller memory.Caller, in Request) (*Ranking, error) {
	shared, err := s.loadIndex(ctx, caller)
	if err != nil {
		return nil, err
	}
	query := fulltext.ReadQuery(in.Text)
	asked, err := s.meaningOf(ctx, in.Text, query)
	if err != nil {
		return nil, err
	}
	terms := lists.Distinct(slices.Concat(slices.Concat(query.Exact...), query.Terms))
	overflow, err := s.overflowOf(ctx, caller, shared, lists.First(terms, maxOverflowTerms), maxOverflowHolders)
	if err != nil {
		return nil, err
	}
	ranking := &Ranking{}
	var named, shown, hidden []index.Hit
	err = s.engine.ReadThen(ctx, caller, func(v *engine.View) error {
		var hiddenNamed []index.Hit
		named, hiddenNamed = in.named(v, query.IDs)
		ranking.HiddenPlaces = make([]int, len(hiddenNamed))
		fateOf := in.fateApartFrom(v, slices.Concat(named, hiddenNamed))
		shared.mu.RLock()
		defer shared.mu.RUnlock()
		request := index.Request{Query: query, Signs: index.SignsOf(asked), FateOf: fateOf, Limit: MaxResults}
		shown, hidden = shared.index.With(overflow).Rank(request)
		if s.models != nil {
			ranking.Unembedded = int(shared.index.Versions() - shared.index.Embedded())
		}
		return nil
	}, nil)
	if err != nil {
		return nil, err
	}
	ranking.More = len(shown) == MaxResults
	if asked != nil {
		shown, hidden, err = s.compareVectors(ctx, caller.WorkspaceID, asked, shown, hidden)
	}
	for _, hit := range hidden {
		better := slices.IndexFunc(shown, func(other index.Hit) bool { return other.Score() <= hit.Score() })
		if better < 0 {
			better = len(shown)
		}
		ranking.HiddenPlaces = append(ranking.HiddenPlaces, len(named)+better)
	}
	ranking.Shown = seqsOf(slices.Concat(named, shown))
	return ranking, err
}

// meaningOf returns nil if the question is to be answered by its words alone.
func (s *Service) meaningOf(ctx context.Context, text string, query fulltext.Query) (meaning.Vector, error) {
	if s.models == nil || query.OnlyExact {
		return nil, nil
	}
	vectors, err := s.embedLegible(ctx, []string{text})
	if err != nil {
		return nil, err
	}
	return vectors[0], nil
}

// named returns the versions whose ids the question gives.
func (in Request) named(v *engine.View, ids []string) (shown, hidden []index.Hit) {
	for _, s := range lists.Distinct(lists.Map(ids, func(id string) graph.Seq { return v.Find(memory.SplitRef(id)) })) {
		switch {
		case s == 0:
		case in.FateOf(v, s) == index.Shown:
			shown = append(shown, index.Hit{Seq: s})
		case in.FateOf(v, s) == index.Hidden:
			hidden = append(hidden, index.Hit{Seq: s})
		}
	}
	return shown, hidden
}

// fateApartFrom also skips what the index has and the view does not: a later version, or a text that is erased.
func (in Request) fateApartFrom(v *engine.View, named []index.Hit) func(graph.Seq) index.Fate {
	listed := seqsOf(named)
	return func(s graph.Seq) index.Fate {
		if s > v.Totals().Versions || slices.Contains(listed, s) {
			return index.Skipped
		}
		fate := in.FateOf(v, s)
		if fate != index.Skipped && !v.Current(s) && v.Erased(s) {
			return index.Skipped
		}
		return fate
	}
}

func seqsOf(hits []index.Hit) []graph.Seq {
	return lists.Map(hits, func(hit index.Hit) graph.Seq { return hit.Seq })
}

// compareVectors puts the best of each list in their true order, and drops what has neither words nor meaning.
func (s *Service) compareVectors(
	ctx context.Context, workspace string, asked meaning.Vector, shown, hidden []index.Hit,
) (_, _ []index.Hit, err error) {
	best := lists.First(shown, compared)
	stored, err := s.store.Vectors(ctx, workspace, seqsOf(slices.Concat(best, lists.First(hidden, compared))))
	if err != nil {
		return nil, nil, err
	}
	vectors := lists.Map(stored, unpack)
	c := newComparison(asked, vectors[:len(best)])
	return c.reorder(shown, vectors[:len(best)]), c.reorder(hidden, vectors[len(best):]), nil
}

// comparison measures similarity apart from what the candidates have in common, such as the person that they are all
// about, since that does not tell them apart.
type comparison struct {
	asked, common, askedApart meaning.Vector
}

func newComparison(asked meaning.Vector, candidates []meaning.Vector) comparison {
	// With few candidates, what they share is the answer itself. Then little is taken away.
	const commonWeight = 0.6 / compared
	c := comparison{asked: asked, common: make(meaning.Vector, len(asked))}
	for _, vector := range candidates {
		for i, x := range vector {
			c.common[i] += commonWeight * x
		}
	}
	c.askedApart = c.apart(asked)
	return c
}

func (c comparison) apart(vector meaning.Vector) meaning.Vector {
	rest := make(meaning.Vector, len(vector))
	for i, x := range vector {
		rest[i] = x - c.common[i]
	}
	return rest.Normalize()
}

// reorder takes the vectors of the first hits. The rest keep their order behind those.
func (c comparison) reorder(hits []index.Hit, vectors []meaning.Vector) []index.Hit {
	var kept []index.Hit
	for i, vector := range vectors {
		hit := hits[i]
		if vector != nil {
			hit.Similarity = float32(c.askedApart.Similarity(c.apart(vector)))
		}
		if hit.ByWords() || vector != nil && vector.Similarity(c.asked) >= leastSimilarity {
			kept = append(kept, hit)
		}
	}
	slices.SortFunc(kept, index.BestFirst)
	rest := slices.DeleteFunc(hits[len(vectors):], func(hit index.Hit) bool { return !hit.ByWords() })
	return append(kept, rest...)
}
