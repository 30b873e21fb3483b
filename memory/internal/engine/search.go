package engine

import (
	"context"

	"stale/memory"
	"stale/memory/graph"
	"stale/memory/ledger"
)

// Holders returns, for the term of each identifier, the versions that hold it: all, or else at least limit of the oldest
// and some of the newest. It queries the stores, so it may not run under the snapshot's lock.
func (v *View) Holders(ctx context.Context, terms []string, limit int) ([][]graph.Seq, error) {
	return v.engine.graphs.Holders(ctx, v.Caller.WorkspaceID, v.position, terms, limit)
}

// OverflowHolders returns, for each term, the versions that hold it beyond the few words that the index takes from a
// payload. Of archived ones it returns only so many, the newest.
func (e *Engine) OverflowHolders(
	ctx context.Context, caller memory.Caller, terms []string, limit int,
) (holders [][]graph.Seq, err error) {
	err = e.askGraph(ctx, caller, func(at ledger.Position) (err error) {
		holders, err = e.graphs.OverflowHolders(ctx, caller.WorkspaceID, at, terms, limit)
		return err
	})
	return holders, err
}

// Terms returns the search terms of each version after one and up to another. Like Holders, it queries the stores.
func (v *View) Terms(ctx context.Context, after, through graph.Seq) ([][]string, error) {
	return v.engine.graphs.Terms(ctx, v.Caller.WorkspaceID, v.position, after, through)
}

// ThingRecordsNamed returns the records of things whose name contains text. An edit may have replaced some of them.
func (e *Engine) ThingRecordsNamed(
	ctx context.Context, caller memory.Caller, text string,
) (records []graph.ThingSeq, err error) {
	err = e.askGraph(ctx, caller, func(at ledger.Position) (err error) {
		if at.Things > 0 && text != "" {
			records, err = e.graphs.SearchThings(ctx, caller.WorkspaceID, at, text)
		}
		return err
	})
	return records, err
}
