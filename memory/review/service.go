// Package review is the queue in which changes wait for a person.
package review

import (
	"context"
	"time"

	"stale/memory"
	"stale/memory/graph"
	"stale/memory/internal/engine"
	"stale/memory/nodes"
	"stale/memory/reconcile"
	"stale/memory/search"
)

// Store is what this package needs of Postgres.
type Store interface {
	// WaitingItems and ItemsByID answer in no order. The latter leaves out unknown ids.
	WaitingItems(ctx context.Context, workspace, words string, quietToo bool) ([]WaitingItem, error)
	WorkspacesToQuiet(ctx context.Context) ([]string, error)
	// QuietItems also takes the workspace off that list.
	QuietItems(ctx context.Context, workspace string, ids []string) error
	// DecidedItems returns those closed before a mark, latest first, and counts all that are decided.
	DecidedItems(ctx context.Context, workspace string, before graph.MarkSeq, limit int) ([]memory.ItemRecord, int, error)
	AnyPendingItem(ctx context.Context, workspace string, fingerprints []string) (bool, error)
	AssignItems(ctx context.Context, workspace string, ids []string, to memory.Reviewer) error
	ReleaseItems(ctx context.Context, workspace, assignee string) error
	SnoozeItems(ctx context.Context, workspace string, ids []string, until *time.Time) error
	// Reviewers returns the people who may decide items, by name.
	Reviewers(ctx context.Context, workspace string) ([]memory.Reviewer, error)
	SavePresence(ctx context.Context, workspace string, presence Presence, at time.Time) error
	Presences(ctx context.Context, workspace string, since time.Time) ([]Presence, error)
	// Message returns nil when there is none.
	Message(ctx context.Context, workspace, id string) (*reconcile.MessageRecord, error)
	// RefileItem stores a waiting item's Kind, Fact, Candidates and Reasons, and puts it in the queue.
	RefileItem(ctx context.Context, workspace string, item memory.ItemRecord) error
	// Items also counts all that have the status.
	Items(ctx context.Context, workspace string, filter ItemFilter) ([]memory.ItemRecord, int, error)
}

// Service holds the operations. It is safe for concurrent use.
type Service struct {
	engine *engine.Engine
	store  Store
	nodes  *nodes.Service
	search *search.Service
}

func New(e *engine.Engine, store Store, nodeService *nodes.Service, searchService *search.Service) *Service {
	return &Service{engine: e, store: store, nodes: nodeService, search: searchService}
}

// prepareFor loads the index in which an approval looks for conflicts, so that other writes do not wait for that.
func (s *Service) prepareFor(ctx context.Context, caller memory.Caller, answer Answer) error {
	if answer != Approve {
		return nil
	}
	return s.search.Prepare(ctx, caller)
}
