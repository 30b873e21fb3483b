// Package firewall decides whether an action may run, and keeps the approvals that let one through.
package firewall

import "stale/memory/internal/engine"

// Service holds the operations. It is safe for concurrent use.
type Service struct {
	engine *engine.Engine
}

func New(e *engine.Engine) *Service {
	return &Service{engine: e}
}
