package reconcile

import (
	"slices"

	"stale/memory/ingest/claims"
)

// maxOutdated is how many wordings that a fact has outdated are read. With more, a person decides.
const maxOutdated = 50

// overtakenBy reports whether the fact is a later update that would have replaced the claim, had
// they come in order: "the price is now $12k" before an older "Acme's price is $9,000".
// A terse update is about one thing, so it outdates no claim on another topic than its first.
func (b *batch) overtakenBy(fact *candidate, c *claimCase) (bool, error) {
	if fact.tainted || fact.saidAt <= c.SaidAt.UnixMicro() {
		return false, nil
	}
	// The claim stands in as a fact with an empty id.
	before := []claims.Fact{{Content: c.Content}}
	for _, other := range c.candidates {
		if other != fact {
			before = append(before, other.Fact)
		}
	}
	match := claims.Reconcile(claims.Claim{Content: fact.Content}, before)
	if match.Relation != claims.Supersede || !slices.Contains(match.Facts, "") {
		return false, nil
	}
	earlier, err := b.service.store.OutdatedBy(b.Ctx, b.Caller.WorkspaceID, fact.seq, maxOutdated)
	if err != nil || len(earlier) == maxOutdated {
		return false, err
	}
	otherTopic := func(content string) bool { return !follows(content, c.Content) && !follows(c.Content, content) }
	return !slices.ContainsFunc(slices.Concat(earlier, b.outdated[fact.seq]), otherTopic), nil
}

// follows reports whether a claim plainly repeats or replaces a fact.
func follows(claim, fact string) bool {
	relation := claims.Reconcile(claims.Claim{Content: claim}, []claims.Fact{{Content: fact}}).Relation
	return relation == claims.Confirm || relation == claims.Supersede
}

func (b *batch) outdate(record *ClaimRecord, by *candidate) {
	record.Outcome = ClaimOutdated
	record.Fact = by.seq
	b.outdated[by.seq] = append(b.outdated[by.seq], record.Content)
}
