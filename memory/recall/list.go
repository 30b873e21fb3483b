package recall

import (
	"context"

	"stale/memory"
	"stale/memory/graph"
	"stale/memory/internal/engine"
	"stale/memory/internal/paging"
	"stale/memory/lists"
)

type List struct {
	memory.Listing

	Recalls []*Recall `json:"recalls"`
}

// List lists them newest first, each with its counts as it was last judged.
func (s *Service) List(ctx context.Context, caller memory.Caller, in memory.Page) (*List, error) {
	if err := memory.Authorize(caller, memory.Viewers, in); err != nil {
		return nil, err
	}
	window, err := paging.WindowOf(in)
	if err != nil {
		return nil, err
	}
	records, total, err := s.store.Recalls(
		ctx, caller.WorkspaceID, graph.MarkSeq(min(window.After, 1<<31-1)), window.Limit+1,
	)
	if err != nil {
		return nil, err
	}
	listing := memory.Listing{Total: total}
	if len(records) > window.Limit {
		records = records[:window.Limit]
		listing.NextCursor = paging.Cursor(int64(records[window.Limit-1].Opened))
	}
	return engine.Read(ctx, s.engine, caller, func(v *engine.View) (*List, error) {
		return &List{listing, lists.Map(records, func(record Record) *Recall { return showRecall(v, &record) })}, nil
	})
}
