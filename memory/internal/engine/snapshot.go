package engine

import (
	"cmp"
	"context"
	"maps"
	"reflect"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"stale/memory"
	"stale/memory/graph"
	"stale/memory/ledger"
)

// workspace is this process's state for one workspace.
type workspace struct {
	id string

	// turn is held by whoever moves or drops the snapshot. Its holder may read without mu.
	turn chan struct{}
	mu   sync.RWMutex
	snapshot

	lastUsed atomic.Int64
	// bytes is the estimated size of the snapshot. It is guarded by Engine.mu.
	bytes int64

	writes    writeQueue
	polls     polls
	finishers finishers
	// packing is held while the graph's records are packed.
	packing sync.Mutex
	// cache holds the values that Cached hands out, for the graph of one generation. It is guarded by turn.
	cache   map[reflect.Type]any
	cacheOf string
}

type snapshot struct {
	// view is nil until it is loaded, and again once it is dropped.
	view     *graph.View
	hash     string
	position ledger.Position
	// confirmed is a moment after the ledger was seen to hold the view's revision.
	confirmed time.Time
	beside    *beside
}

// covers reports whether the snapshot holds all that head does. A snapshot that is ahead counts only if it was
// confirmed against the ledger after head was read, since a restored database also leaves it ahead.
func (s *snapshot) covers(head memory.Head) bool {
	return s.view != nil && (s.hash == head.Hash || s.view.Revision() > head.Revision && s.confirmed.After(head.AskedAt))
}

func (e *Engine) workspace(id string) *workspace {
	e.mu.Lock()
	defer e.mu.Unlock()
	w := e.workspaces[id]
	if w == nil {
		w = &workspace{id: id, turn: make(chan struct{}, 1)}
		e.workspaces[id] = w
	}
	w.lastUsed.Store(time.Now().UnixNano())
	return w
}

// inTurn runs do as the only one who may move the snapshot.
func (w *workspace) inTurn(ctx context.Context, do func() error) error {
	select {
	case w.turn <- struct{}{}:
		defer func() { <-w.turn }()
		return do()
	case <-ctx.Done():
		return ctx.Err()
	}
}

func (w *workspace) drop() {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.snapshot = snapshot{}
}

// keepToBudget records the size of grown's snapshot and drops the least recently used of
// the others until all fit. The caller holds grown's turn.
func (e *Engine) keepToBudget(grown *workspace) {
	e.mu.Lock()
	defer e.mu.Unlock()
	e.snapshotBytes -= grown.bytes
	grown.bytes = 0
	if grown.view != nil {
		grown.bytes = grown.view.Bytes() + grown.beside.bytes()
	}
	e.snapshotBytes += grown.bytes
	if e.snapshotBytes <= e.options.SnapshotBudget || e.snapshotBytes == grown.bytes {
		return
	}
	idlest := slices.SortedFunc(maps.Values(e.workspaces), func(a, b *workspace) int {
		return cmp.Compare(a.lastUsed.Load(), b.lastUsed.Load())
	})
	for _, w := range idlest {
		if e.snapshotBytes > e.options.SnapshotBudget && w.bytes > 0 && w.dropIfIdle() {
			e.snapshotBytes -= w.bytes
			w.bytes = 0
		}
	}
}

// dropIfIdle never waits, so that one busy workspace cannot stall another.
func (w *workspace) dropIfIdle() bool {
	select {
	case w.turn <- struct{}{}:
		defer func() { <-w.turn }()
	default:
		return false
	}
	if !w.mu.TryLock() {
		return false
	}
	defer w.mu.Unlock()
	w.snapshot = snapshot{}
	return true
}

// Cached returns the workspace's one value of type T, in which a feature may keep what it has worked out from
// stored records. Only one write runs at a time, so it needs no lock. It is lost when the graph is rebuilt.
func Cached[T any](tx *Tx) *T {
	if tx.readLock != nil {
		// A preview runs beside the writes.
		return new(T)
	}
	w := tx.engine.workspace(tx.Caller.WorkspaceID)
	if w.cacheOf != tx.position.Generation {
		w.cache = map[reflect.Type]any{}
		w.cacheOf = tx.position.Generation
	}
	value, known := w.cache[reflect.TypeFor[T]()].(*T)
	if !known {
		value = new(T)
		w.cache[reflect.TypeFor[T]()] = value
	}
	return value
}

// Forget removes the graph of a workspace whose ledger has been deleted.
func (e *Engine) Forget(ctx context.Context, workspaceID string) error {
	w := e.workspace(workspaceID)
	return w.inTurn(ctx, func() error {
		w.drop()
		e.keepToBudget(w)
		// A write of a pack would bring an empty graph back.
		w.packing.Lock()
		defer w.packing.Unlock()
		return e.ledger.Exclusively(ctx, workspaceID, func() error {
			return cmp.Or(e.graphs.Drop(ctx, e.graphs.Spare(workspaceID)), e.graphs.Drop(ctx, workspaceID))
		})
	})
}
