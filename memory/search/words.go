package search

import (
	"context"
	"math"

	"stale/memory"
	"stale/memory/internal/engine"
	"stale/memory/search/index"
)

// WithWords calls use under the snapshot's lock, with an index that has the words of every version that was
// acknowledged before the request began. Of a long payload's words it is sure to have only those in wanted. The index
// may be ahead of the view. The caller must have been authorized.
func (s *Service) WithWords(
	ctx context.Context, caller memory.Caller, wanted []string, use func(*engine.View, *index.Index),
) error {
	shared, err := s.loadIndex(ctx, caller)
	if err != nil {
		return err
	}
	overflow, err := s.overflowOf(ctx, caller, shared, wanted, math.MaxInt32)
	if err != nil {
		return err
	}
	return s.engine.ReadThen(ctx, caller, func(v *engine.View) error {
		shared.mu.RLock()
		defer shared.mu.RUnlock()
		use(v, shared.index.With(overflow))
		return nil
	}, nil)
}

// overflowOf asks the stores for the long payloads that hold some terms, if the workspace has any.
func (s *Service) overflowOf(
	ctx context.Context, caller memory.Caller, shared *sharedIndex, terms []string, limit int,
) (index.Overflow, error) {
	overflow := index.Overflow{}
	if len(terms) == 0 || !shared.overflows() {
		return overflow, nil
	}
	holders, err := s.engine.OverflowHolders(ctx, caller, terms, limit)
	for i, versions := range holders {
		overflow[terms[i]] = versions
	}
	return overflow, err
}
