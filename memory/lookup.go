package memory

import (
	"context"

	"stale/memory/graph"
)

// searchEach returns, for each search, up to limit of the versions that hold all of its terms.
// It queries the graph, so it may not run under the snapshot's lock.
func (r *reading) searchEach(ctx context.Context, searches [][]string, limit int) ([][]graph.Seq, error) {
	return r.service.graphs.SearchEach(ctx, r.caller.WorkspaceID, r.position, searches, limit)
}

// searchIndex returns the newest few of the versions up to last that hold every term, newest first.
// It also returns the last to ask for next, which is zero when there are no more.
func (s *Service) searchIndex(
	ctx context.Context, caller Caller, terms []string, last graph.Seq,
) (found []graph.Seq, next graph.Seq, err error) {
	err = s.askGraph(ctx, caller, func(at Position) (err error) {
		found, next, err = s.graphs.Search(ctx, caller.WorkspaceID, at, terms, min(last, at.Versions))
		return err
	})
	return found, next, err
}
