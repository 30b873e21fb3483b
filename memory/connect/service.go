package connect

import (
	"cmp"
	"context"
	"log/slog"
	"sync"
	"time"

	"stale/memory/access"
	"stale/memory/background"
	"stale/memory/ingest"
	"stale/memory/services"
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
	memory  *services.Services
	access  *access.Service
	inbox   *ingest.Service
	store   Store
	options Options
	stop    func()
}

func New(
	service *services.Services, people *access.Service, inbox *ingest.Service, store Store, options Options,
) *Service {
	options.Network = cmp.Or(options.Network, NewNetwork())
	options.Log = cmp.Or(options.Log, slog.Default())
	options.Interval = cmp.Or(options.Interval, 5*time.Minute)
	options.Tick = cmp.Or(options.Tick, 2*time.Second)
	return &Service{memory: service, access: people, inbox: inbox, store: store, options: options, stop: func() {}}
}

// Start reads deliveries and runs pulls until Close. Without it, deliveries are only stored.
func (s *Service) Start(ctx context.Context) error {
	stopJobs, err := s.store.WorkLanes(ctx, s.options.Log, s.Work)
	if err != nil {
		return err
	}
	stopClock := background.Go(context.WithoutCancel(ctx),
		s.every(s.options.Tick, func(ctx context.Context) error { return s.queue(ctx, "") }),
		s.every(time.Hour, func(ctx context.Context) error {
			return s.store.ForgetDeliveries(ctx, s.memory.Now().Add(-repeatsKnownFor))
		}))
	s.stop = sync.OnceFunc(func() {
		stopClock()
		stopJobs()
	})
	return nil
}

// Close interrupts each run. Any server takes it up from its last stored page.
func (s *Service) Close() { s.stop() }

// every returns a task that works after each pause.
func (s *Service) every(pause time.Duration, work func(context.Context) error) func(context.Context) {
	return func(ctx context.Context) {
		// Repeat does nothing if ctx ended meanwhile.
		_ = background.Sleep(ctx, pause)
		background.Repeat(ctx, time.Tick(pause), work, func(err error) {
			s.options.Log.WarnContext(ctx, "integrations could not be kept going", "cause", err)
		})
	}
}
