// Package repair orders the stale nodes for rechecking, and rechecks many at once.
package repair

import (
	"context"

	"stale/memory"
	"stale/memory/internal/engine"
	"stale/memory/ledger"
	"stale/memory/meaning"
	"stale/memory/nodes"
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
	nodes  *nodes.Service
	// models is nil if Stale runs on words alone.
	models *meaning.Models
}

func New(e *engine.Engine, store Store, nodeService *nodes.Service, models *meaning.Models) *Service {
	return &Service{engine: e, store: store, nodes: nodeService, models: models}
}
