// Package recall traces suspect evidence to the things that it affects, holds them, and tells their recipients.
package recall

import (
	"context"
	"time"

	"stale/memory/graph"
	"stale/memory/internal/engine"
	"stale/memory/recall/policy"
)

// Store is what this package needs of Postgres.
type Store interface {
	// Notices returns the record of one recipient, or those of all if it is zero.
	Notices(ctx context.Context, workspace, recall string, recipient graph.ThingSeq) ([]NoticeRecord, error)
	// SaveNotice must be called under the workspace's lock.
	SaveNotice(ctx context.Context, record *NoticeRecord) error
	// LeaseNotice puts off the notice that has been due longest, in any workspace, and returns it or nil.
	LeaseNotice(ctx context.Context, now, until time.Time) (*NoticeLease, error)
	NoticeRoutes(ctx context.Context, workspace string) (NoticeRoutes, error)
	// Recall returns a record with no ID if there is none. In a transaction, it locks the record.
	Recall(ctx context.Context, workspace, id string) (Record, error)
	// Recalls returns those opened before a mark, or all if it is zero, newest first, and how many there are in all.
	Recalls(ctx context.Context, workspace string, before graph.MarkSeq, limit int) ([]Record, int, error)
	// OpenRecalls returns them oldest first. In a transaction, it locks them.
	OpenRecalls(ctx context.Context, workspace string) ([]Record, error)
	// ActiveRecalls returns those that are open or have late deliveries, oldest first.
	ActiveRecalls(ctx context.Context, workspace string) ([]Record, error)
	// RecallsBehind returns, from all workspaces, those that are running, or ready and have not seen all that was written.
	RecallsBehind(ctx context.Context) ([]Record, error)
	// SaveRecall adds one to the turn, and fails with ErrMoved unless the stored turn is the record's. Nil documents stay as they are.
	SaveRecall(ctx context.Context, record *Record, documents Documents) error
	RecallDocuments(ctx context.Context, workspace, id string) (Documents, error)
	// Exclusively runs do while no other process is doing so for the workspace.
	Exclusively(ctx context.Context, workspace string, do func() error) error
}

// Options says how recalls are judged.
type Options struct {
	// Packs defaults to those that are shipped.
	Packs policy.Packs
	// Judge defaults to the policy that the packs declare.
	Judge func(*policy.Case, policy.Pack, bool, policy.Rulings) policy.Findings
}

// Service holds the operations. It is safe for concurrent use.
type Service struct {
	engine  *engine.Engine
	store   Store
	options Options

	recallFiles *recallFiles
	recallRuns  recallRuns
}

func New(
	e *engine.Engine, store Store, options Options,
) *Service {
	if options.Packs == nil {
		options.Packs = policy.Shipped()
	}
	if options.Judge == nil {
		options.Judge = policy.Judge
	}
	return &Service{
		engine: e,
		store:  store,

		options:     options,
		recallFiles: newRecallFiles(),
	}
}
