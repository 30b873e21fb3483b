// Package history shows people what agents read and did in their runs, and forgets the texts of old observations.
package history

import (
	"context"
	"time"

	"stale/memory"
	"stale/memory/internal/engine"
	"stale/memory/runs"
)

// Store is what this package needs of Postgres.
type Store interface {
	runs.Store

	// NewestRuns returns the runs that started before one, or the newest of all if that one is zero. An empty agent
	// stands for all.
	NewestRuns(ctx context.Context, workspace, agent string, before runs.Stored, most int) ([]runs.Stored, error)
	CountRuns(ctx context.Context, workspace, agent string, most int) (int, error)
	// ExposingSteps returns, for each run, the Number and Exposes of the steps that brought it a new source, in order.
	ExposingSteps(ctx context.Context, ids []string) (map[string][]runs.Step, error)
	// StepSizes returns the bytes of text in each of the next few steps after a number.
	StepSizes(ctx context.Context, run string, after, most int) ([]int, error)
	// Step returns the zero value if the workspace has no such step.
	Step(ctx context.Context, workspace, id string) (runs.Step, error)
	// RecentResults returns a tool's newest successful results that still have their text, newest first.
	RecentResults(ctx context.Context, workspace, tool string, most int) ([]runs.Step, error)
	// ExpireSteps drops the texts of some older steps, in any workspace, and counts those steps.
	ExpireSteps(ctx context.Context, before time.Time, most int) (int, error)
}

// Service holds the operations. It is safe for concurrent use.
type Service struct {
	engine *engine.Engine
	store  Store
	runs   *runs.Service
}

func New(e *engine.Engine, store Store, runService *runs.Service) *Service {
	return &Service{engine: e, store: store, runs: runService}
}

// readers admits no key, since an agent could then read what another run was shown, and not be exposed to it.
var readers = memory.People("read what was observed in a run")

// MayRead reports whether an actor may read runs and observations.
func MayRead(actor memory.Actor) bool { return readers.Check(actor) == nil }
