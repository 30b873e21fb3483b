package recall

import (
	"context"

	"stale/memory"
	"stale/memory/graph"
	"stale/memory/internal/engine"
	"stale/memory/lists"
	"stale/memory/recall/policy"
)

// recallGraph lets a trace read a workspace.
type recallGraph struct {
	ctx     context.Context
	service *Service
	caller  memory.Caller
}

func (g recallGraph) Read(use func(*graph.View)) error {
	return g.service.engine.ReadThen(g.ctx, g.caller, func(v *engine.View) error {
		use(v.Graph)
		return nil
	}, nil)
}

// trace completes an inquiry that has its pack, scope, suspects and bounds, and follows it.
func (s *Service) trace(ctx context.Context, caller memory.Caller, inquiry policy.Inquiry) (*policy.Case, error) {
	open, err := s.store.OpenRecalls(ctx, caller.WorkspaceID)
	if err != nil {
		return nil, err
	}
	inquiry.Recalled = append(
		lists.Map(open, func(other Record) graph.SourceSeq { return other.Scope.Source }), inquiry.Scope.Source,
	)
	inquiry.IsPerson = memory.IsPersonID
	return policy.Trace(recallGraph{ctx, s, caller}, inquiry)
}
