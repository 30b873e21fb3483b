package connect

import (
	"cmp"
	"context"
	"log/slog"
	"slices"
	"sync"
	"time"

	"stale/memory"
	"stale/memory/access"
	"stale/memory/ingest"
)

type Options struct {
	Connectors []Connector
	// Network defaults to one that reaches only public addresses.
	Network *Network
	Log     *slog.Logger
	// Interval is the pause between pulls, and Tick that between looks for work that is due.
	Interval, Tick time.Duration
	// Failed, if set, is told the type of an integration each time that a run of it fails.
	Failed func(kind string)
}

// Service is safe for concurrent use, and any number of them may share the stores.
type Service struct {
	memory  *memory.Service
	access  *access.Service
	inbox   *ingest.Service
	store   Store
	options Options
	stop    func()
}

func New(service *memory.Service, people *access.Service, inbox *ingest.Service, store Store, options Options) *Service {
	options.Network, options.Log = cmp.Or(options.Network, NewNetwork()), cmp.Or(options.Log, slog.Default())
	options.Interval, options.Tick = cmp.Or(options.Interval, 5*time.Minute), cmp.Or(options.Tick, 2*time.Second)
	return &Service{memory: service, access: people, inbox: inbox, store: store, options: options, stop: func() {}}
}

// Start reads deliveries and runs pulls until Close. Without it, deliveries are only stored.
func (s *Service) Start(ctx context.Context) error {
	stopJobs, err := s.store.WorkLanes(ctx, s.options.Log, s.Work)
	if err != nil {
		return err
	}
	ctx, cancel := context.WithCancel(context.WithoutCancel(ctx))
	var clock sync.WaitGroup
	clock.Go(func() { s.every(ctx, s.options.Tick, func() error { return s.queue(ctx, "") }) })
	clock.Go(func() {
		s.every(ctx, time.Hour, func() error { return s.store.ForgetDeliveries(ctx, s.memory.Now().Add(-repeatsKnownFor)) })
	})
	s.stop = sync.OnceFunc(func() {
		cancel()
		clock.Wait()
		stopJobs()
	})
	return nil
}

// Close interrupts each run. Any server takes it up from its last stored page.
func (s *Service) Close() { s.stop() }

func (s *Service) every(ctx context.Context, pause time.Duration, do func() error) {
	for sleep(ctx, pause) == nil {
		if err := do(); err != nil && ctx.Err() == nil {
			s.options.Log.WarnContext(ctx, "integrations could not be kept going", "cause", err)
		}
	}
}

func sleep(ctx context.Context, pause time.Duration) error {
	select {
	case <-ctx.Done():
		return ctx.Err()
	case <-time.After(pause):
		return nil
	}
}

// Offer is a Kind with what its connector can do.
type Offer struct {
	Kind

	Receives, Introduces, Pulls, Imports bool
}

func offerOf(connector Connector) Offer {
	offer := Offer{Kind: connector.Kind()}
	_, offer.Receives = connector.(Receiver)
	_, offer.Introduces = connector.(Introducer)
	_, offer.Pulls = connector.(Puller)
	_, offer.Imports = connector.(Importer)
	return offer
}

// Offers lists what can be connected.
func (s *Service) Offers() (offers []Offer) {
	for _, connector := range s.options.Connectors {
		offers = append(offers, offerOf(connector))
	}
	return offers
}

// Offer describes one type to an admin who is about to add it.
func (s *Service) Offer(caller memory.Caller, kind string) (Offer, error) {
	connector, err := s.connector(kind)
	if err := cmp.Or(access.RequireAdmin(caller), err); err != nil {
		return Offer{}, err
	}
	return offerOf(connector), nil
}

func (s *Service) connector(kind string) (Connector, error) {
	at := slices.IndexFunc(s.options.Connectors, func(c Connector) bool { return c.Kind().Type == kind })
	if at < 0 {
		var types []string
		for _, offer := range s.Offers() {
			types = append(types, offer.Type)
		}
		return nil, memory.FieldErrorf(memory.Invalid, "type", "type cannot be %.64q. Use one of: %s.", kind, listed(types))
	}
	return s.options.Connectors[at], nil
}
