// Package things finds lots, batches, shipments and customers, shows where each came from and went, and puts them right.
package things

import (
	"stale/memory/internal/engine"
	"stale/memory/nodes"
	"stale/memory/recall"
	"stale/memory/trust"
)

// Service holds the operations. It is safe for concurrent use.
type Service struct {
	engine  *engine.Engine
	trust   *trust.Service
	nodes   *nodes.Service
	recalls *recall.Service
}

func New(e *engine.Engine, sources *trust.Service, nodeService *nodes.Service, recalls *recall.Service) *Service {
	return &Service{engine: e, trust: sources, nodes: nodeService, recalls: recalls}
}
