package search

import (
	"context"

	"stale/memory"
	"stale/memory/internal/engine"
	"stale/memory/search/index"
)

// WithWords calls use under the snapshot's lock, with an index that has the words of every version that was
// acknowledged before the request began. The index may be ahead of the view. The caller must have been authorized.
func (s *Service) WithWords(ctx context.Context, caller memory.Caller, use func(*engine.View, *index.Index)) error {
	shared, err := s.loadIndex(ctx, caller)
	if err != nil {
		return err
	}
	return s.engine.ReadThen(ctx, caller, func(v *engine.View) error {
		shared.mu.RLock()
		defer shared.mu.RUnlock()
		use(v, &shared.index)
		return nil
	}, nil)
}
