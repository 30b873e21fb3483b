package memory

import (
	"context"
	"slices"

	"stale/memory/graph"
	"stale/memory/ingest/claims"
)

// rivals returns, for each item that adds a fact, the facts written since it was filed that it
// may contradict. Storing it beside them would leave both current, and nothing stale.
func (d *draft) rivals(items ...ItemRecord) ([][]graph.Seq, error) {
	cases := make([]*claimCase, len(items))
	var open []*claimCase
	for i, item := range items {
		if item.Kind == ItemAdd && d.Totals().Versions > 0 && d.Version(d.Totals().Versions).Revision >= d.Mark(item.Opened).Revision {
			claim := claims.Claim{Content: item.Text.Content, Quote: item.Text.Quote}
			cases[i] = &claimCase{ClaimRecord: ClaimRecord{Claim: claim}, searches: searchesFor(claim), answers: map[string]claims.Match{}}
			open = append(open, cases[i])
		}
	}
	plan := planSearches(open)
	hits, err := d.searchEach(d.ctx, plan.searches, maxHits)
	if err != nil {
		return nil, err
	}
	plan.deal(d.reading, hits, open)
	if err := d.fill(d.ctx); err != nil {
		return nil, err
	}
	rivals := make([][]graph.Seq, len(items))
	for i, c := range cases {
		if c == nil {
			continue
		}
		since := slices.DeleteFunc(c.candidates, func(fact *candidate) bool { return d.Version(fact.seq).Revision < d.Mark(items[i].Opened).Revision })
		found, err := c.compare(d.ctx, claims.Rules{}, since)
		if err != nil {
			return nil, err
		}
		if found.relation != claims.Confirm {
			rivals[i] = seqsOf(found.facts[:min(len(found.facts), maxConflicts)])
		}
	}
	return rivals, nil
}

// contest keeps a new claim waiting, as a possible conflict with its rivals.
func (d *draft) contest(item ItemRecord, rivals []graph.Seq) decided {
	d.markItem(item, graph.Closed, graph.Settled)
	item.Kind, item.Fact, item.Candidates, item.Reasons = ItemReplace, rivals[0], rivals, append(item.Reasons, PossibleConflict)
	d.markWaiting(item)
	d.record(VerbReviewFiled, item.ID, 1, "")
	d.also(func(ctx context.Context) error { return d.service.ledger.RefileItem(ctx, d.caller.WorkspaceID, item) })
	return decided{Change: Change{
		Outcome: Queued, ReviewID: item.ID, Reasons: item.Reasons,
		Message: "Nothing was stored. Since this was filed, memory has gained a fact that it may contradict: decide whether it replaces that, or keep both.",
	}}
}
