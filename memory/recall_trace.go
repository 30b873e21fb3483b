package memory

import (
	"context"

	"stale/memory/graph"
	"stale/memory/lists"
	"stale/memory/recall"
)

// recallGraph lets a trace read a workspace.
type recallGraph struct {
	ctx     context.Context
	service *Service
	caller  Caller
}

func (g recallGraph) Read(use func(*graph.View)) error {
	return g.service.readThen(g.ctx, g.caller, func(r *reading) error {
		use(r.View)
		return nil
	}, nil)
}

// trace completes an inquiry that has its pack, scope, suspects and bounds, and follows it.
func (s *Service) trace(ctx context.Context, caller Caller, inquiry recall.Inquiry) (*recall.Case, error) {
	open, err := s.ledger.OpenRecalls(ctx, caller.WorkspaceID)
	if err != nil {
		return nil, err
	}
	inquiry.Recalled = append(lists.Map(open, func(other RecallRecord) graph.SourceSeq { return other.Scope.Source }), inquiry.Scope.Source)
	inquiry.IsPerson = isPerson
	return recall.Trace(recallGraph{ctx, s, caller}, inquiry)
}
