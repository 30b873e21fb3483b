// Package nodes writes and finds facts, beliefs, decisions and actions.
package nodes

import (
	"stale/memory/internal/engine"
	"stale/memory/search"
)

// Service holds the operations. It is safe for concurrent use.
type Service struct {
	engine *engine.Engine
	search *search.Service
}

func New(e *engine.Engine, searcher *search.Service) *Service {
	return &Service{engine: e, search: searcher}
}
