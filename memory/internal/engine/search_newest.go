package engine

import (
	"context"

	"stale/memory/graph"
)

// SearchNewest returns the newest few of the versions that hold a term. Like SearchEach, it queries the graph.
func (v *View) SearchNewest(ctx context.Context, term string) (found []graph.Seq, err error) {
	for last := v.position.Versions; last > 0 && len(found) == 0 && err == nil; {
		found, last, err = v.engine.graphs.Search(ctx, v.Caller.WorkspaceID, v.position, []string{term}, last)
	}
	return found, err
}
