// Package reconcile compares a message's claims with what is known, and stores, confirms or queues each.
package reconcile

import (
	"context"
	"sync/atomic"

	"stale/memory"
	"stale/memory/graph"
	"stale/memory/internal/engine"
	"stale/memory/meaning"
	"stale/memory/nodes"
	"stale/memory/search"
)

// Store is what this package needs of Postgres.
type Store interface {
	// Message returns nil when there is none.
	Message(ctx context.Context, workspace, id string) (*MessageRecord, error)
	Progress(ctx context.Context, workspace string, messages []string) ([]Progress, error)
	// SaveProgress adds or replaces the claims, and clears the messages' failures.
	SaveProgress(ctx context.Context, workspace string, progress []Progress, claims []ClaimRecord) error
	MessageClaims(ctx context.Context, workspace, message string, from, limit int) ([]ClaimRecord, error)
	// EarlierClaims returns the settled claims, not yet withdrawn, of the revisions before this one.
	// For a deletion it returns the withdrawn ones too, since a fact can outlast the edit that dropped it.
	EarlierClaims(ctx context.Context, workspace string, message *MessageRecord) ([]ClaimRecord, error)
	WithdrawEarlierClaims(ctx context.Context, workspace string, message *MessageRecord) error
	// ClaimsAbout returns the claims that name one of the facts or items, or whose item wrote one
	// of the facts, latest said first. It leaves out those that were outdated.
	ClaimsAbout(ctx context.Context, workspace string, facts []graph.Seq, items []string, limit int) ([]ClaimRecord, error)
	LastSaid(ctx context.Context, workspace string, facts []graph.Seq) ([]Confirmation, error)
	// OutdatedBy returns the wordings of the claims, not withdrawn, that came too late for the fact.
	OutdatedBy(ctx context.Context, workspace string, fact graph.Seq, limit int) ([]string, error)
	// RejectedItem returns the last item with the fingerprint to be rejected, or nil.
	RejectedItem(ctx context.Context, workspace, fingerprint string) (*memory.ItemRecord, error)
}

// Service holds the operations. It is safe for concurrent use.
type Service struct {
	engine *engine.Engine
	store  Store
	nodes  *nodes.Service
	search *search.Service
	// models is nil if Stale runs on words alone.
	models *meaning.Models
	// remembering counts the calls of Add that are under way.
	remembering atomic.Int32
}

func New(
	e *engine.Engine,
	store Store,
	nodeService *nodes.Service,
	searcher *search.Service,
	models *meaning.Models,
) *Service {
	return &Service{engine: e, store: store, nodes: nodeService, search: searcher, models: models}
}
