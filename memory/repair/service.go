// Package repair orders the stale nodes for rechecking, and rechecks many at once.
package repair

import (
	"context"

	"stale/memory"
	"stale/memory/internal/engine"
	"stale/memory/ledger"
)

// Store is what this package needs of Postgres.
type Store interface {
	// Events returns matching entries newest first, and how many match in all.
	Events(ctx context.Context, workspace string, filter ledger.EventFilter) ([]*memory.Event, int, error)
}

// Service holds the operations. It is safe for concurrent use.
type Service struct {
	engine *engine.Engine
	store  Store
}

func New(e *engine.Engine, store Store) *Service {
	return &Service{engine: e, store: store}
}
