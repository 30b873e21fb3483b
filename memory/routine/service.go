// Package routine helps routine work to leave the queue. It drafts a standing approval from an action, and notices
// the kinds of call that people keep approving. It signs nothing.
package routine

import (
	"stale/memory/internal/engine"
	"stale/memory/oddity"
)

// Service holds the operations. It is safe for concurrent use.
type Service struct {
	engine *engine.Engine
	oddity *oddity.Service
}

func New(e *engine.Engine, oddityService *oddity.Service) *Service {
	return &Service{engine: e, oddity: oddityService}
}
