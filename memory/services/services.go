// Package services builds every feature on one engine. Doors and commands reach the operations through it.
package services

import (
	"context"
	"log/slog"
	"time"

	"stale/memory"
	"stale/memory/background"
	"stale/memory/controls"
	"stale/memory/erase"
	"stale/memory/firewall"
	"stale/memory/graph"
	"stale/memory/importer"
	"stale/memory/internal/engine"
	"stale/memory/internal/filing"
	"stale/memory/ledger"
	"stale/memory/meaning"
	"stale/memory/nodes"
	"stale/memory/oddity"
	"stale/memory/omissions"
	"stale/memory/recall"
	"stale/memory/recall/dossier"
	"stale/memory/recall/investigate"
	"stale/memory/recall/policy"
	"stale/memory/reconcile"
	"stale/memory/repair"
	"stale/memory/reports"
	"stale/memory/review"
	"stale/memory/routine"
	"stale/memory/runs"
	"stale/memory/runs/history"
	"stale/memory/runs/presets"
	"stale/memory/search"
	"stale/memory/settings"
	"stale/memory/things"
	"stale/memory/tools"
	"stale/memory/trust"
)

// DefaultSnapshotBudget is the memory, in bytes, that snapshots may hold before idle ones are dropped.
const DefaultSnapshotBudget = engine.DefaultSnapshotBudget

// Store is all that the engine and the features need of Postgres.
type Store interface {
	ledger.Store
	settings.Store
	trust.Store
	search.Store
	repair.Store
	omissions.Store
	history.Store
	reconcile.Store
	review.Store
	recall.Store
	importer.Store
	erase.Store
	reports.Store
	dossier.Store
}

// Engine is the part of the engine that doors and commands may call. It has no way to read or write a node.
type Engine interface {
	Now() time.Time
	BaseURL() string
	PageURL(caller memory.Caller, page string) string
	Revision(ctx context.Context, caller memory.Caller) (int64, error)
	Record(ctx context.Context, caller memory.Caller, do func(context.Context) (memory.LoggedChange, error)) error

	Verify(ctx context.Context, workspace string) (memory.Head, error)
	Rebuild(ctx context.Context, workspace string) (memory.Head, error)
	Forget(ctx context.Context, workspace string) error
	ArchiveOldRecords(ctx context.Context) error
	Jobs() []background.Job

	EndWaits()
	WaitsEnded() <-chan struct{}
	Close()
}

type Options struct {
	// BaseURL is where reviewers reach the pages, with no slash at the end.
	BaseURL        string
	SnapshotBudget int64
	// PartWeight is the size of each entry of a large write. Zero is the default.
	PartWeight int
	// RecentRecords is how many of the newest records stay out of the archive. Zero is the default.
	RecentRecords int
	Log           *slog.Logger
	// Meaning is nil if Stale runs on words alone.
	Meaning *meaning.Models
	// Now defaults to the system clock.
	Now func() time.Time
	// Packs defaults to those that are shipped, and Judge to the policy that they declare.
	Packs policy.Packs
	Judge func(*policy.Case, policy.Pack, bool, policy.Rulings) policy.Findings
}

// Services is safe for concurrent use, and any number of them may share the stores.
type Services struct {
	Engine
	// Meaning is nil if Stale runs on words alone.
	Meaning *meaning.Models

	Settings    *settings.Service
	Trust       *trust.Service
	Search      *search.Service
	Nodes       *nodes.Service
	Repair      *repair.Service
	Firewall    *firewall.Service
	Tools       *tools.Service
	Controls    *controls.Service
	Runs        *runs.Service
	History     *history.Service
	Presets     *presets.Service
	Omissions   *omissions.Service
	Oddity      *oddity.Service
	Routine     *routine.Service
	Reconcile   *reconcile.Service
	Review      *review.Service
	Recalls     *recall.Service
	Investigate *investigate.Service
	Dossiers    *dossier.Service
	Importer    *importer.Service
	Erase       *erase.Service
	Things      *things.Service
	Reports     *reports.Service
}

func New(store Store, graphs ledger.GraphStore, options Options) *Services {
	s := &Services{Meaning: options.Meaning, Omissions: omissions.New(store)}
	rules := engine.Rules{
		// Recalls and runs are built on the engine, so these rules find them when they are called.
		Gate: func(ctx context.Context, caller memory.Caller, exposed engine.Exposure) (bool, error) {
			return s.Recalls.Gate(ctx, caller, exposed)
		},
		ExposedSource: func(tx *engine.Tx, text memory.NodeText) (graph.SourceSeq, error) {
			return s.Runs.ExposedSource(tx, text)
		},
		EachEntry: func(tx *engine.Tx) error { return s.Recalls.CarryHolds(tx) },
		Due:       reconcile.WriteDue,
		// Those that add to what a node rests on come before those that read it.
		BeforeCommit: []func(*engine.Tx) error{
			runs.ProtectTraced,
			func(tx *engine.Tx) error { return s.Runs.TaintWrites(tx) },
			s.Omissions.CiteOmitted,
			controls.ScreenNewActions,
			firewall.MatchNewActions,
			trust.QuarantineNamesakes,
			filing.RaiseQuietItems,
		},
	}
	e := engine.New(store, graphs, rules, engine.Options{
		BaseURL:        options.BaseURL,
		SnapshotBudget: options.SnapshotBudget,
		PartWeight:     options.PartWeight,
		RecentRecords:  options.RecentRecords,
		Log:            options.Log,
		Now:            options.Now,
	})
	s.Engine = e
	s.Settings = settings.New(e, store)
	s.Trust = trust.New(e, store)
	s.Search = search.New(e, store, options.Meaning)
	s.Nodes = nodes.New(e, s.Search)
	s.Repair = repair.New(e, store, s.Nodes, options.Meaning)
	s.Firewall = firewall.New(e)
	s.Tools = tools.New(e, store)
	s.Controls = controls.New(e, s.Tools)
	s.Runs = runs.New(e, store, s.Firewall)
	s.Presets = presets.New(s.Tools)
	s.History = history.New(e, store, s.Runs)
	s.Oddity = oddity.New(e)
	s.Routine = routine.New(e, s.Oddity)
	s.Reconcile = reconcile.New(e, store, s.Nodes, s.Search, options.Meaning)
	s.Review = review.New(e, store, s.Nodes, s.Search)
	s.Recalls = recall.New(e, store, recall.Options{Packs: options.Packs, Judge: options.Judge})
	s.Investigate = investigate.New(s.Recalls)
	s.Dossiers = dossier.New(e, store, s.Recalls)
	s.Importer = importer.New(e, store, s.Recalls)
	s.Things = things.New(e, s.Trust, s.Nodes, s.Recalls)
	s.Erase = erase.New(e, store, s.Recalls)
	s.Reports = reports.New(e, store, s.Trust, s.Nodes, s.Recalls, s.Oddity)
	return s
}
