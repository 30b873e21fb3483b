package connect

import (
	"cmp"
	"log/slog"

	"stale/memory/access"
	"stale/memory/ingest"
	"stale/memory/services"
)

type Options struct {
	Connectors []Connector
	// Network defaults to one that reaches only public addresses.
	Network *Network
	Log     *slog.Logger
	// Failed, if set, is told the type of an integration each time that a run of it fails.
	Failed func(kind string)
}

// Service is safe for concurrent use, and any number of them may share the stores.
type Service struct {
	memory  *services.Services
	access  *access.Service
	inbox   *ingest.Service
	store   Store
	options Options
}

func New(
	service *services.Services, people *access.Service, inbox *ingest.Service, store Store, options Options,
) *Service {
	options.Network = cmp.Or(options.Network, NewNetwork())
	options.Log = cmp.Or(options.Log, slog.Default())
	return &Service{memory: service, access: people, inbox: inbox, store: store, options: options}
}
