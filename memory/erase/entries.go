package erase

import (
	"context"
	"slices"

	"github.com/go-json-experiment/json"

	"stale/memory/graph"
	"stale/memory/internal/engine"
	"stale/memory/ledger"
	"stale/memory/lists"
)

// eraseFromLedger rewrites the entries that hold a text in scope, and returns the record of what it removed.
func (s *Service) eraseFromLedger(ctx context.Context, tx *engine.Tx, plan *erasurePlan) (ledger.Erasure, error) {
	noted := revisionsWithNotes(tx.View, plan)
	things := slices.Concat(lists.Map(plan.things, tx.ThingRecords)...)
	erasure := ledger.Erasure{Sources: plan.namedSources, Things: things, Versions: plan.Versions, Notes: noted}
	wanted := lists.Contains(erasure.Slots())
	losesReason := lists.Contains(plan.reasons)
	ofSources := lists.Map(plan.namedSources, func(s graph.SourceSeq) int64 { return tx.Source(s).Revision })
	ofThings := lists.Map(things, func(s graph.ThingSeq) int64 { return tx.Thing(s).Revision })
	revisions := lists.SortedSet(slices.Concat(noted, ofSources, ofThings))
	var done ledger.Erasure
	err := s.rewriteEntries(ctx, tx, revisions, func(entry *ledger.DecodedEntry) bool {
		blanked := entry.BlankOut(wanted, &done)
		dropped := entry.DropReasons(losesReason, &done)
		return blanked || dropped
	})
	return done, err
}

// rewriteEntries calls edit on the entry of each revision, a page at a time, and stores those that it reports as
// changed. The revisions must be in ascending order.
func (s *Service) rewriteEntries(
	ctx context.Context, tx *engine.Tx, revisions []int64, edit func(*ledger.DecodedEntry) bool,
) error {
	for len(revisions) > 0 {
		// Entries that lie close together are read in one go.
		const stride = 200
		near, _ := slices.BinarySearch(revisions, revisions[0]+stride)
		entries, err := s.store.Entries(ctx, tx.Caller.WorkspaceID, revisions[0]-1, revisions[near-1])
		if err != nil {
			return err
		}
		if len(entries) == 0 || entries[0].Revision != revisions[0] {
			return &ledger.BrokenChainError{Revision: revisions[0], Fault: "is missing"}
		}
		var rewritten []ledger.Entry
		for i := range entries {
			if entries[i].Revision != revisions[0] {
				continue
			}
			revisions = revisions[1:]
			entry, _, err := entries[i].Decode(tx.Caller.WorkspaceID)
			if err != nil {
				return err
			}
			if !edit(entry) {
				continue
			}
			entry.Texts, err = json.Marshal(entry.Words)
			if err != nil {
				return err
			}
			rewritten = append(rewritten, *entry.Entry)
		}
		if err := s.store.RewriteTexts(ctx, tx.Caller.WorkspaceID, rewritten); err != nil {
			return err
		}
	}
	return nil
}
