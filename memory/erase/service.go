// Package erase removes texts for good, from the ledger and from every copy.
package erase

import (
	"context"

	"stale/memory/graph"
	"stale/memory/internal/engine"
	"stale/memory/ledger"
	"stale/memory/recall"
	"stale/memory/reconcile"
	"stale/memory/runs"
	"stale/memory/runs/history"
)

// Store is what this package needs of Postgres.
type Store interface {
	ExpiryStore

	// PassedOnSources returns the ids of the sources under which connectors keep what the speakers quoted or forwarded.
	PassedOnSources(ctx context.Context, workspace string, speakers []string) ([]string, error)
	// Copies finds where Postgres holds the scope's texts outside the ledger.
	Copies(ctx context.Context, workspace string, of Scope) (Copies, error)
	// OthersCopies returns the first of the families' messages that are not the owners', then the waiting uploads.
	// It also counts them all.
	OthersCopies(ctx context.Context, workspace string, families, owners []string, limit int) ([]*Loss, int, error)
	// EraseCopies erases the copies and notes the erasure as unfinished. It also drops each unsent notification that
	// holds one of the ids and, unless the copies have expired, every waiting upload.
	EraseCopies(ctx context.Context, workspace string, revision int64, copies Copies, ids []string) error
	EraseFromArchive(ctx context.Context, workspace string, erasure ledger.Erasure) error
	// EraseEmbeddings removes the versions' vectors, and keeps out any that are still being computed.
	EraseEmbeddings(ctx context.Context, workspace string, versions []graph.Seq) error
	history.StepFinder
	// ObservationsNamed returns the observations with the ids, and the equal results of the same calls. Like
	// ObservationsOf, it leaves out those that are erased, and gives no input or result.
	ObservationsNamed(ctx context.Context, workspace string, ids []string) ([]runs.Step, error)
	// ObservationsOf returns those that hold a source's words, are in its runs, or are the outcome of an action.
	ObservationsOf(ctx context.Context, workspace string, sources, actions []string) ([]runs.Step, error)
	// DifferentResults returns one stored result of a call for each of the next few digests after one.
	DifferentResults(ctx context.Context, call int64, after string, most int) ([]runs.Step, error)
	EraseFromRuns(ctx context.Context, workspace string, copies RunCopies) error
	// RewriteTexts stores each entry's Note and Texts, which the chain does not cover.
	RewriteTexts(ctx context.Context, workspace string, entries []ledger.Entry) error
	// UnfinishedErasures returns the workspaces whose graphs may still hold erased text.
	UnfinishedErasures(ctx context.Context) ([]string, error)
	// FinishErasures notes that the erasures up to a revision are gone from the graph too.
	FinishErasures(ctx context.Context, workspace string, through int64) error
	// SaveProgress adds or replaces the claims, and clears the messages' failures.
	SaveProgress(
		ctx context.Context, workspace string, progress []reconcile.Progress, claims []reconcile.ClaimRecord,
	) error
	// Entries returns the next few entries of those after one revision and up to another.
	Entries(ctx context.Context, workspace string, after, through int64) ([]ledger.Entry, error)
}

// Service erases texts and previews erasures. It is safe for concurrent use.
type Service struct {
	engine  *engine.Engine
	store   Store
	recalls *recall.Service
}

func New(e *engine.Engine, store Store, recalls *recall.Service) *Service {
	return &Service{engine: e, store: store, recalls: recalls}
}
