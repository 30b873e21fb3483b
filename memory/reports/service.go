// Package reports answers what the pages ask: lists, histories, pictures and the activity log. It writes nothing.
package reports

import (
	"context"
	"time"

	"stale/memory"
	"stale/memory/internal/engine"
	"stale/memory/ledger"
	"stale/memory/nodes"
	"stale/memory/oddity"
	"stale/memory/recall"
	"stale/memory/review"
	"stale/memory/trust"
)

// Store is what this package needs of Postgres.
type Store interface {
	// Participants returns everyone with an entry, under the name in their latest.
	Participants(ctx context.Context, workspace string) ([]Participant, error)
	// ItemSubjects leaves out the ids that name no review item.
	ItemSubjects(ctx context.Context, workspace string, ids []string) (map[string]ItemSubject, error)
	// WaitingItems answers in no order.
	WaitingItems(ctx context.Context, workspace, words string, quietToo bool) ([]review.WaitingItem, error)
	// CountQueuedItems counts those that are pending and not quiet.
	CountQueuedItems(ctx context.Context, workspace string) (int, error)
	// NewlyQueuedItems returns, oldest first, those that were raised after one revision and through another, and those
	// of the opened ones that were never quiet.
	NewlyQueuedItems(
		ctx context.Context,
		workspace string,
		opened []string,
		since, through int64,
	) ([]memory.ItemRecord, error)
	// Events returns matching entries newest first, and how many match in all.
	Events(ctx context.Context, workspace string, filter ledger.EventFilter) ([]*memory.Event, int, error)
	// RevisionAt returns the last revision written by a time, or zero.
	RevisionAt(ctx context.Context, workspace string, at time.Time) (int64, error)
}

// Service holds the operations. It is safe for concurrent use.
type Service struct {
	engine  *engine.Engine
	store   Store
	trust   *trust.Service
	nodes   *nodes.Service
	recalls *recall.Service
	oddity  *oddity.Service
}

func New(
	e *engine.Engine, store Store, trustService *trust.Service, nodeService *nodes.Service, recalls *recall.Service,
	oddityService *oddity.Service,
) *Service {
	return &Service{
		engine:  e,
		store:   store,
		trust:   trustService,
		nodes:   nodeService,
		recalls: recalls,
		oddity:  oddityService,
	}
}
