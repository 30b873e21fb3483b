// Package settings reads and changes a workspace's settings.
package settings

import (
	"context"

	"stale/memory"
	"stale/memory/internal/engine"
)

// Store is what this package needs of Postgres.
type Store interface {
	Settings(ctx context.Context, workspace string) (memory.Settings, error)
	SaveSettings(ctx context.Context, workspace string, settings memory.Settings) error
}

// Service holds the operations. It is safe for concurrent use.
type Service struct {
	engine *engine.Engine
	store  Store
}

func New(e *engine.Engine, store Store) *Service {
	return &Service{engine: e, store: store}
}
