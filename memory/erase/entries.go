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

// eraseFromLedger rewrites the entries that hold a doomed text.
func (s *Service) eraseFromLedger(ctx context.Context, tx *engine.Tx, plan *erasurePlan) (ledger.Erasure, error) {
	noted := notedAbout(tx.View, plan)
	wanted := lists.Contains(
		ledger.Erasure{Sources: plan.named, Things: plan.things, Versions: plan.Versions, Notes: noted}.Slots(),
	)
	losesReason := lists.Contains(plan.reasons)
	revisions := lists.SortedSet(slices.Concat(noted,
		lists.Map(plan.named, func(s graph.SourceSeq) int64 { return tx.Source(s).Revision }),
		lists.Map(plan.things, func(s graph.ThingSeq) int64 { return tx.Thing(s).Revision })))
	var done ledger.Erasure
	err := s.rewriteEntries(ctx, tx, revisions, func(u *ledger.DecodedEntry) bool {
		blanked := u.BlankOut(wanted, &done)
		dropped := u.DropReasons(losesReason, &done)
		return blanked || dropped
	})
	return done, err
}

// rewriteEntries stores each of the entries that edit changes, a page at a time. The revisions are in ascending order.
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
			u, _, err := entries[i].Decode(tx.Caller.WorkspaceID)
			if err != nil {
				return err
			}
			if !edit(u) {
				continue
			}
			u.Texts, err = json.Marshal(u.Words)
			if err != nil {
				return err
			}
			rewritten = append(rewritten, *u.Entry)
		}
		if err := s.store.RewriteTexts(ctx, tx.Caller.WorkspaceID, rewritten); err != nil {
			return err
		}
	}
	return nil
}
