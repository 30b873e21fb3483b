package engine

import (
	"context"

	"stale/memory"
	"stale/memory/graph"
	"stale/memory/ledger"
	"stale/memory/lists"
)

// SearchEach returns, for each search, up to limit of the versions that hold all of its terms.
// It queries the graph, so it may not run under the snapshot's lock.
func (v *View) SearchEach(ctx context.Context, searches [][]string, limit int) ([][]graph.Seq, error) {
	return v.engine.graphs.SearchEach(ctx, v.Caller.WorkspaceID, v.position, searches, limit)
}

// Terms returns the search terms of each version after one and up to another. Like SearchEach, it queries the graph.
func (v *View) Terms(ctx context.Context, after, through graph.Seq) ([][]string, error) {
	return v.engine.graphs.Terms(ctx, v.Caller.WorkspaceID, v.position, after, through)
}

// Search returns the newest few of the versions up to last that hold every term, newest first.
// It also returns the last to ask for next, which is zero when there are no more.
func (e *Engine) Search(
	ctx context.Context, caller memory.Caller, terms []string, last graph.Seq,
) (found []graph.Seq, next graph.Seq, err error) {
	err = e.askGraph(ctx, caller, func(at ledger.Position) (err error) {
		found, next, err = e.graphs.Search(ctx, caller.WorkspaceID, at, terms, min(last, at.Versions))
		return err
	})
	return found, next, err
}

// SourcesNamed returns a test for the sources whose name or id contains text. All pass if it is blank.
func (e *Engine) SourcesNamed(
	ctx context.Context, caller memory.Caller, text string,
) (func(graph.SourceSeq) bool, error) {
	if memory.IsBlank(text) {
		return func(graph.SourceSeq) bool { return true }, nil
	}
	var named []graph.SourceSeq
	err := e.askGraph(ctx, caller, func(at ledger.Position) (err error) {
		named, err = e.graphs.SearchSources(ctx, caller.WorkspaceID, at, text)
		return err
	})
	return lists.Contains(named), err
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
