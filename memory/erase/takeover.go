package erase

import (
	"context"
	"slices"

	"stale/memory"
	"stale/memory/graph"
	"stale/memory/internal/engine"
	"stale/memory/lists"
	"stale/memory/nodes"
	"stale/memory/reconcile"
)

const takeoverNote = "Its first source was erased. This source had confirmed it."

// takeover is a fact in scope that is written again in the words of another source that confirmed it.
// The same happens when the message that first said a fact is deleted.
type takeover struct {
	fact graph.Seq
	// claims holds the confirmations by trusted sources. The first one supplies the new words.
	claims []reconcile.ClaimRecord
}

// planTakeovers finds the current facts in scope that a trusted source has confirmed.
func planTakeovers(v *engine.View, plan *erasurePlan) {
	plan.takeovers = nil
	inScope := lists.Contains(plan.Versions)
	confirmed := map[graph.Seq][]reconcile.ClaimRecord{}
	var facts []graph.Seq
	for _, claim := range plan.Confirmations {
		fact := v.Newest(claim.Fact)
		believed := v.Trusted(claim.Source) && !v.Quarantined(v.FindSource(claim.Sender))
		if believed && inScope(fact) && v.Current(fact) {
			confirmed[fact] = append(confirmed[fact], claim)
			facts = append(facts, fact)
		}
	}
	for _, fact := range lists.SortedSet(facts) {
		wordings := map[graph.Seq]string{}
		for _, claim := range confirmed[fact] {
			v.WithNodeText(claim.Fact, func(text memory.NodeText) { wordings[claim.Fact] = text.Content })
		}
		v.WithNodeText(fact, func(text memory.NodeText) {
			// A claim may have confirmed an earlier version, which counts only if that said the same.
			differs := func(claim reconcile.ClaimRecord) bool { return wordings[claim.Fact] != text.Content }
			claims := slices.DeleteFunc(confirmed[fact], differs)
			if len(claims) > 0 {
				plan.takeovers = append(plan.takeovers, &takeover{fact, claims})
			}
		})
	}
}

// takeOver writes each fact again, and returns a test for the versions that it has replaced.
func (s *Service) takeOver(tx *engine.Tx, takeovers []*takeover) func(graph.Seq) bool {
	var replaced []graph.Seq
	var moved []reconcile.ClaimRecord
	for _, t := range takeovers {
		first := t.claims[0]
		item := memory.ItemRecord{Source: first.Source, Proposal: memory.Proposal{Text: first.Text()}}
		item.Text.Note = takeoverNote
		item.ValidUntil = nodes.OwnExpiry(tx.View, t.fact)
		version := nodes.ReplaceFact(tx, t.fact, item, nodes.WritersWith(tx, first.Sender)...)
		replaced = append(replaced, t.fact)
		// The claims follow the fact, so that an edit or a deletion of their messages still reaches it.
		for i, claim := range t.claims {
			claim.Fact = version.Seq
			if i == 0 {
				claim.Outcome = reconcile.ClaimUpdated
			}
			moved = append(moved, claim)
		}
	}
	if len(moved) > 0 {
		tx.OnCommit(func(ctx context.Context) error {
			return s.store.SaveProgress(ctx, tx.Caller.WorkspaceID, nil, moved)
		})
	}
	return lists.Contains(replaced)
}
