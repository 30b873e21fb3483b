// Package nodes writes and finds facts, beliefs, decisions and actions.
package nodes

import "stale/memory/internal/engine"

// Service holds the operations. It is safe for concurrent use.
type Service struct {
	engine *engine.Engine
}

func New(e *engine.Engine) *Service {
	return &Service{engine: e}
}
