package memory

import (
	"context"
	"slices"

	"stale/memory/graph"
)

const takeoverNote = "Its first source was erased. This source had confirmed it."

// takeover is a doomed fact that lives on in the words of another source, as when the message that said it is deleted.
type takeover struct {
	fact graph.Seq
	// claims holds what trusted sources confirmed of it. The first is the one that takes over.
	claims []ClaimRecord
}

func (r *reading) planTakeovers(plan *erasurePlan) {
	plan.takeovers = nil
	gone := among(plan.Versions)
	confirmed := map[graph.Seq][]ClaimRecord{}
	var facts []graph.Seq
	for _, claim := range plan.Confirmations {
		fact := r.Newest(claim.Fact)
		believed := r.Trusted(claim.Source) && !r.Quarantined(r.FindSource(claim.Sender))
		if believed && gone(fact) && r.Current(fact) {
			confirmed[fact] = append(confirmed[fact], claim)
			facts = append(facts, fact)
		}
	}
	for _, fact := range sortedSet(facts) {
		wordings := map[graph.Seq]string{}
		for _, claim := range confirmed[fact] {
			r.withNodeText(claim.Fact, func(text NodeText) { wordings[claim.Fact] = text.Content })
		}
		r.withNodeText(fact, func(text NodeText) {
			// A claim may have confirmed an earlier version, which counts only if that said the same.
			claims := slices.DeleteFunc(confirmed[fact], func(c ClaimRecord) bool { return wordings[c.Fact] != text.Content })
			if len(claims) > 0 {
				plan.takeovers = append(plan.takeovers, &takeover{fact, claims})
			}
		})
	}
}

// takeOver writes each fact again, and returns a test for the versions that it has replaced.
func (d *draft) takeOver(takeovers []*takeover) func(graph.Seq) bool {
	var replaced []graph.Seq
	var moved []ClaimRecord
	for _, t := range takeovers {
		heir := t.claims[0]
		item := ItemRecord{Source: heir.Source, Proposal: Proposal{Text: heir.text()}}
		item.Text.Note = takeoverNote
		version := d.replaceFact(t.fact, item, d.writersWith(heir.Sender)...)
		replaced = append(replaced, t.fact)
		// The claims follow the fact, so that an edit or a deletion of their messages still reaches it.
		for i, claim := range t.claims {
			claim.Fact = version.Seq
			if i == 0 {
				claim.Outcome = ClaimUpdated
			}
			moved = append(moved, claim)
		}
	}
	if len(moved) > 0 {
		d.also(func(ctx context.Context) error {
			return d.service.ledger.SaveProgress(ctx, d.caller.WorkspaceID, nil, moved)
		})
	}
	return among(replaced)
}
