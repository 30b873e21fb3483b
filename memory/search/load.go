package search

import (
	"context"
	"sync"

	"stale/memory"
	"stale/memory/graph"
	"stale/memory/internal/engine"
	"stale/memory/search/index"
)

// versionsAtOnce is how much is read between looks at whether the request is still wanted.
const versionsAtOnce = 10000

// sharedIndex is a workspace's index, kept beside its snapshot.
type sharedIndex struct {
	// loading is held by whoever adds to the index. Its holder may read without mu.
	loading sync.Mutex
	mu      sync.RWMutex
	index   index.Index
}

func (x *sharedIndex) Bytes() int64 {
	x.mu.RLock()
	defer x.mu.RUnlock()
	return x.index.Bytes()
}

// loadIndex returns an index that has the words of every version that was acknowledged before the request began.
func (s *Service) loadIndex(ctx context.Context, caller memory.Caller) (*sharedIndex, error) {
	var shared *sharedIndex
	var versions graph.Seq
	var grown int64
	err := s.engine.ReadThen(ctx, caller, func(v *engine.View) error {
		shared = engine.Beside[sharedIndex](v)
		versions = v.Totals().Versions
		return nil
	}, func(v *engine.View) error {
		shared.loading.Lock()
		defer shared.loading.Unlock()
		before := shared.index.Bytes()
		if err := shared.loadTerms(ctx, v, versions); err != nil {
			return err
		}
		err := s.loadSigns(ctx, caller.WorkspaceID, shared)
		grown = shared.index.Bytes() - before
		return err
	})
	// Less than this can wait for the next write, which weighs the snapshot anyway.
	const noticeable = 1 << 20
	if err == nil && grown > noticeable {
		err = s.engine.Reweigh(ctx, caller.WorkspaceID)
	}
	return shared, err
}

func (x *sharedIndex) loadTerms(ctx context.Context, v *engine.View, through graph.Seq) error {
	for x.index.Versions() < through {
		after := x.index.Versions()
		terms, err := v.Terms(ctx, after, min(after+versionsAtOnce, through))
		if err != nil {
			return err
		}
		x.mu.Lock()
		for _, ofVersion := range terms {
			x.index.AddTerms(ofVersion)
		}
		x.mu.Unlock()
	}
	return nil
}

func (s *Service) loadSigns(ctx context.Context, workspace string, x *sharedIndex) error {
	for s.models != nil && x.index.Embedded() < x.index.Versions() {
		after := x.index.Embedded()
		through := min(after+versionsAtOnce, x.index.Versions())
		stored, err := s.store.Signs(ctx, workspace, after, through)
		if err != nil {
			return err
		}
		x.mu.Lock()
		for _, signs := range stored {
			x.index.AddSigns(index.ReadSigns(signs))
		}
		x.mu.Unlock()
		if x.index.Embedded() < through {
			return nil
		}
	}
	return nil
}
