package reconcile

import (
	"slices"

	"stale/memory"
	"stale/memory/graph"
	"stale/memory/ingest/claims"
	"stale/memory/internal/engine"
	"stale/memory/lists"
	"stale/memory/search"
)

// Conflicts returns, for each item that adds a fact, the facts written since it was filed that it
// may contradict. Storing it beside them would leave both current, and nothing stale.
func Conflicts(tx *engine.Tx, items ...memory.ItemRecord) ([][]graph.Seq, error) {
	cases := make([]*claimCase, len(items))
	var open []*claimCase
	for i, item := range items {
		if item.Kind == memory.ItemAdd && tx.Totals().Versions > 0 &&
			tx.Version(tx.Totals().Versions).Revision >= tx.Mark(item.Opened).Revision {
			message := &MessageRecord{SourceID: tx.SourceID(item.Source), ReceivedAt: tx.Now}
			cases[i] = Begin(message, []claims.Claim{{Content: item.Text.Content, Quote: item.Text.Quote}}).left[0]
			open = append(open, cases[i])
		}
	}
	plan := planSearches(open)
	hits, err := search.HoldingAll(tx, plan.searches, maxHits)
	if err != nil {
		return nil, err
	}
	plan.assignCandidates(tx.View, hits, open)
	if err := tx.FetchTexts(tx.Ctx); err != nil {
		return nil, err
	}
	conflicts := make([][]graph.Seq, len(items))
	for i, c := range cases {
		if c == nil {
			continue
		}
		filed := tx.Mark(items[i].Opened).Revision
		since := slices.DeleteFunc(c.candidates, func(fact *candidate) bool {
			return tx.Version(fact.seq).Revision < filed
		})
		for _, fact := range since {
			// The claims of one message have its source and its very time.
			if fact.Origin == claims.SameThread && fact.saidAt == items[i].Text.SaidAt(0) {
				fact.Origin = claims.SameMessage
			}
		}
		found, err := c.compare(tx.Ctx, claims.Rules{}, since)
		if err != nil {
			return nil, err
		}
		if found.relation != claims.Confirm {
			conflicts[i] = seqsOf(lists.First(found.facts, maxConflicts))
		}
	}
	return conflicts, nil
}
