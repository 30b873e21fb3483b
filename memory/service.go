// Package memory holds the operations that every door calls. Each checks who is calling and
// what they sent, applies the rules in package graph, and reaches the stores through Ledger
// and GraphStore.
package memory

import (
	"cmp"
	"context"
	"log/slog"
	"sync"
	"time"

	"stale/memory/recall"
)

// DefaultSnapshotBudget is the memory, in bytes, that snapshots may hold before idle ones are dropped.
const DefaultSnapshotBudget = 512 << 20

type Options struct {
	// BaseURL is where reviewers reach the pages, with no slash at the end.
	BaseURL        string
	SnapshotBudget int64
	Log            *slog.Logger
	// Packs defaults to those that are shipped, and Judge to the policy that they declare.
	Packs recall.Packs
	Judge func(*recall.Case, recall.Pack, bool, recall.Rulings) recall.Findings
	// Now defaults to the system clock.
	Now func() time.Time
}

// Service is safe for concurrent use, and any number of them may share the stores.
type Service struct {
	ledger  Ledger
	graphs  GraphStore
	options Options

	// life outlasts any one request, for work that several may be waiting on.
	life    context.Context
	stop    context.CancelFunc
	writers sync.WaitGroup
	// waits ends before life does, when the server begins to stop.
	waits    context.Context
	endWaits context.CancelFunc

	recallFiles *recallFiles
	recallRuns  recallRuns
	// investigations has a slot for each question about an incident's shape that may run at once.
	investigations chan struct{}

	mu         sync.Mutex
	workspaces map[string]*workspace
	held       int64
}

func New(ledger Ledger, graphs GraphStore, options Options) *Service {
	options.SnapshotBudget = cmp.Or(options.SnapshotBudget, DefaultSnapshotBudget)
	options.Log = cmp.Or(options.Log, slog.Default())
	if options.Packs == nil {
		options.Packs = recall.Shipped()
	}
	if options.Judge == nil {
		options.Judge = recall.Judge
	}
	if options.Now == nil {
		options.Now = time.Now
	}
	s := &Service{ledger: ledger, graphs: graphs, options: options, recallFiles: newRecallFiles(), workspaces: map[string]*workspace{}}
	s.investigations = make(chan struct{}, maxInvestigations)
	s.life, s.stop = context.WithCancel(context.Background())
	s.waits, s.endWaits = context.WithCancel(s.life)
	return s
}

// Close abandons unfinished work. Nothing that was acknowledged depends on it.
func (s *Service) Close() {
	s.stop()
	s.writers.Wait()
}

func (s *Service) now() time.Time { return timeOf(s.options.Now().UnixMicro()) }
