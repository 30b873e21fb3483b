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
	// One goroutine at a time adds terms, and one adds signs.
	loadingTerms, loadingSigns sync.Mutex

	mu    sync.RWMutex
	index index.Index
}

func (x *sharedIndex) Bytes() int64 {
	x.mu.RLock()
	defer x.mu.RUnlock()
	return x.index.Bytes()
}

func (x *sharedIndex) overflows() bool {
	x.mu.RLock()
	defer x.mu.RUnlock()
	return x.index.Overflows()
}

// progress returns the last version that has its terms in the index, and the last that has its signs.
func (x *sharedIndex) progress() (indexed, embedded graph.Seq) {
	x.mu.RLock()
	defer x.mu.RUnlock()
	return x.index.Versions(), x.index.Embedded()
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
		before := shared.Bytes()
		if err := shared.loadTerms(ctx, v, versions); err != nil {
			return err
		}
		err := s.loadSigns(ctx, caller.WorkspaceID, shared)
		grown = shared.Bytes() - before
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
	x.loadingTerms.Lock()
	defer x.loadingTerms.Unlock()
	for after, _ := x.progress(); after < through; after, _ = x.progress() {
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
	x.loadingSigns.Lock()
	defer x.loadingSigns.Unlock()
	for indexed, after := x.progress(); s.models != nil && after < indexed; _, after = x.progress() {
		through := min(after+versionsAtOnce, indexed)
		stored, err := s.store.Signs(ctx, workspace, after, through)
		if err != nil {
			return err
		}
		x.mu.Lock()
		for _, signs := range stored {
			x.index.AddSigns(index.ReadSigns(signs))
		}
		x.mu.Unlock()
		if len(stored) < int(through-after) {
			return nil
		}
	}
	return nil
}
