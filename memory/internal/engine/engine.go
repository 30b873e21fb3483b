// Package engine reads and writes a workspace on behalf of the features.
//
// Query and Read answer from a View, which holds every change that was acknowledged before the request began.
// Write decides on a Tx, and commits it as one ledger entry. The engine keeps the graph and its snapshot in step
// with the ledger, and rebuilds either when it is not.
package engine

import (
	"cmp"
	"context"
	"log/slog"
	"sync"
	"time"

	"stale/memory"
	"stale/memory/graph"
	"stale/memory/ledger"
)

// DefaultSnapshotBudget is the memory, in bytes, that snapshots may hold before idle ones are dropped.
const DefaultSnapshotBudget = 512 << 20

type Options struct {
	// BaseURL is where reviewers reach the pages, with no slash at the end.
	BaseURL        string
	SnapshotBudget int64
	// PartWeight is the size of each entry of a large write, roughly in bytes. It must hold two records.
	PartWeight int
	// RecentRecords is how many of the newest records stay out of the archive.
	RecentRecords int
	Log           *slog.Logger
	// Now defaults to the system clock.
	Now func() time.Time
}

// Rules is what the features add to every read and write. The engine cannot be made without them.
type Rules struct {
	// Gate runs before a verdict is given out or acted on. It waits for work under way that could overturn the
	// verdict, and reports whether the workspace must be read again.
	Gate func(context.Context, memory.Caller, Exposure) (readAgain bool, err error)
	// ExposedSource returns the untrusted source to credit a change to, if the caller has read untrusted text and the
	// change's words do not stand in trusted text. Otherwise it returns zero.
	ExposedSource func(*Tx, memory.NodeText) (graph.SourceSeq, error)
	// Due writes the earliest of what has fallen due. It must leave less due than there was.
	Due func(*Tx) error
	// BeforeCommit holds the steps that end every write. They may add to its entry, or refuse it.
	BeforeCommit []func(*Tx) error
	// EachEntry runs after those, and on each part of a large write. It may add marks, and fails only if a store does.
	EachEntry func(*Tx) error
}

// Engine is safe for concurrent use, and any number of them may share the stores.
type Engine struct {
	ledger  ledger.Store
	graphs  ledger.Tiers
	options Options
	rules   Rules

	// life lasts until Close. It is the context for work that several requests may be waiting on.
	life    context.Context
	stop    context.CancelFunc
	writers sync.WaitGroup
	// waits ends before life does, when the server begins to stop.
	waits    context.Context
	endWaits context.CancelFunc

	mu         sync.Mutex
	workspaces map[string]*workspace
	// snapshotBytes is the estimated size of all the snapshots.
	snapshotBytes int64
}

// New returns an engine on the two stores. It panics if the rules have no gate, since verdicts would then be given
// too early.
func New(store ledger.Store, graphs ledger.GraphStore, rules Rules, options Options) *Engine {
	if rules.Gate == nil {
		panic("engine: the rules have no gate")
	}
	options.SnapshotBudget = cmp.Or(options.SnapshotBudget, DefaultSnapshotBudget)
	options.PartWeight = cmp.Or(options.PartWeight, DefaultPartWeight)
	options.RecentRecords = cmp.Or(options.RecentRecords, DefaultRecentRecords)
	options.Log = cmp.Or(options.Log, slog.Default())
	if options.Now == nil {
		options.Now = time.Now
	}
	tiers := ledger.Tiers{GraphStore: graphs, Archive: store}
	e := &Engine{ledger: store, graphs: tiers, rules: rules, options: options, workspaces: map[string]*workspace{}}
	e.life, e.stop = context.WithCancel(context.Background())
	e.waits, e.endWaits = context.WithCancel(e.life)
	return e
}

func (e *Engine) Log() *slog.Logger { return e.options.Log }

// Close abandons unfinished work. Nothing that was acknowledged depends on it.
func (e *Engine) Close() {
	e.stop()
	e.writers.Wait()
}

// Now returns the time, to the microsecond that the stores keep.
func (e *Engine) Now() time.Time { return memory.TimeOf(e.options.Now().UnixMicro()) }

// Go runs work in the background, unless the engine is closed. Close ends its context and waits for it.
func (e *Engine) Go(work func(context.Context)) {
	if e.life.Err() == nil {
		e.writers.Go(func() { work(e.life) })
	}
}

// Scrub brings the graph to the ledger's head, which it returns, and clears the erased text that FalkorDB keeps
// beside the graph.
func (e *Engine) Scrub(ctx context.Context, workspace string) (memory.Head, error) {
	// A rebuild may have copied the text. The spare goes first, since until then it can take the graph's place.
	if err := e.graphs.Drop(ctx, e.graphs.Spare(workspace)); err != nil {
		return memory.Head{}, err
	}
	head, _, err := e.align(ctx, workspace, "")
	if err != nil {
		return head, err
	}
	return head, e.graphs.Scrub(ctx, workspace)
}

func (e *Engine) BaseURL() string { return e.options.BaseURL }

// PageURL returns the address of a page of the caller's workspace, such as "/review".
func (e *Engine) PageURL(caller memory.Caller, page string) string {
	return e.options.BaseURL + "/w/" + caller.Slug + page
}

// ReadSettings returns the workspace's settings. A write should use Tx.Settings instead.
func (e *Engine) ReadSettings(ctx context.Context, caller memory.Caller) (*memory.Settings, error) {
	if err := memory.Viewers.Check(caller.Actor); err != nil {
		return nil, err
	}
	settings, err := e.ledger.Settings(ctx, caller.WorkspaceID)
	return &settings, err
}
