package memory

import (
	"context"

	"stale/memory/graph"
	"stale/memory/lists"
)

type RecallList struct {
	Listing

	Recalls []*Recall `json:"recalls"`
}

// Recalls lists them newest first, each with its counts as it was last judged.
func (s *Service) Recalls(ctx context.Context, caller Caller, in Page) (*RecallList, error) {
	if err := admit(caller, anyone, in); err != nil {
		return nil, err
	}
	window, err := in.window()
	if err != nil {
		return nil, err
	}
	records, total, err := s.ledger.Recalls(ctx, caller.WorkspaceID, graph.MarkSeq(min(window.after, 1<<31-1)), window.limit+1)
	if err != nil {
		return nil, err
	}
	listing := Listing{Total: total}
	if len(records) > window.limit {
		records = records[:window.limit]
		listing.NextCursor = cursor(int64(records[window.limit-1].Opened))
	}
	return read(ctx, s, caller, func(r *reading) (*RecallList, error) {
		return &RecallList{listing, lists.Map(records, func(record RecallRecord) *Recall { return r.recall(&record) })}, nil
	})
}
