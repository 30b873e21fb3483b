package engine

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"time"

	"stale/memory"
	"stale/memory/graph"
	"stale/memory/ledger"
)

// sync brings the graph, and from it the snapshot, to the ledger's head. If the graph's generation is badGeneration,
// it is rebuilt whatever it seems to hold. The caller holds w's turn.
func (e *Engine) sync(ctx context.Context, w *workspace, badGeneration string) error {
	var err error
	for range 4 {
		var head memory.Head
		var at ledger.Position
		head, at, err = e.align(ctx, w.id, badGeneration)
		if err != nil {
			return err
		}
		hadView := w.view != nil
		err = e.load(ctx, w, head, at)
		switch {
		case errors.Is(err, ledger.ErrGraphMoved):
		case !errors.Is(err, ledger.ErrGraphDamaged):
			return err
		case hadView:
			// The snapshot may be the one at fault, if the database was restored under it.
			w.drop()
		default:
			badGeneration = at.Generation
		}
	}
	return err
}

// heal syncs after a query found the graph moved or damaged. It returns nil if trying again may now work.
func (e *Engine) heal(ctx context.Context, w *workspace, queried ledger.Position, failure error) error {
	switch {
	case errors.Is(failure, ledger.ErrGraphDamaged):
		return e.sync(ctx, w, queried.Generation)
	case errors.Is(failure, ledger.ErrGraphMoved):
		return e.sync(ctx, w, "")
	default:
		return failure
	}
}

// isGraphFault reports whether an error is one that heal can put right.
func isGraphFault(err error) bool {
	return errors.Is(err, ledger.ErrGraphMoved) || errors.Is(err, ledger.ErrGraphDamaged)
}

// load extends the snapshot to head from a graph that holds at least that.
func (e *Engine) load(ctx context.Context, w *workspace, head memory.Head, at ledger.Position) error {
	confirmed := time.Now()
	var transaction sync.Mutex
	read := func(after, through graph.Counts) (graph.Records, error) {
		// A writer's transaction takes one query at a time.
		if isWriting(ctx) {
			transaction.Lock()
			defer transaction.Unlock()
		}
		return e.graphs.PackedRecords(ctx, w.id, at, after, through)
	}
	view := w.view
	var records graph.Records
	var err error
	if view == nil || !CountsWithin(view.Totals().Counts, head.Totals.Counts) || view.Revision() > head.Revision {
		view, err = graph.Load(head.Revision, head.Totals, read)
	} else {
		records, err = e.graphs.Records(ctx, w.id, at, view.Totals().Counts, head.Totals.Counts)
	}
	defer e.keepToBudget(w)
	w.mu.Lock()
	defer w.mu.Unlock()
	if err == nil {
		err = view.Extend(records, head.Revision, head.Totals)
	}
	if errors.Is(err, graph.ErrTotals) {
		return errors.Join(ledger.ErrGraphDamaged, err)
	}
	if err == nil {
		e.packIfDue(w, w.position, at)
		kept := w.besideAfter(view, records, at)
		w.snapshot = snapshot{view: view, hash: head.Hash, position: at, confirmed: confirmed, beside: kept}
	}
	return err
}

// CountsWithin reports whether part has no more records of any sort than whole.
func CountsWithin(part, whole graph.Counts) bool {
	return part.Sources <= whole.Sources && part.Things <= whole.Things && part.Versions <= whole.Versions &&
		part.Marks <= whole.Marks
}

// align brings the graph to the ledger's head. Servers race to apply new entries, which the
// guard on each patch makes safe. Anything more takes the workspace's lock.
func (e *Engine) align(
	ctx context.Context, workspace, badGeneration string,
) (head memory.Head, at ledger.Position, err error) {
	for range 3 {
		head, at, err = e.catchUp(ctx, workspace, badGeneration)
		if !errors.Is(err, ledger.ErrGraphMoved) {
			break
		}
	}
	if !isGraphFault(err) {
		return head, at, err
	}
	err = e.ledger.Exclusively(ctx, workspace, func() error {
		const maxAttempts = 100
		reset := false
		for attempt := 0; ; attempt++ {
			head, at, err = e.catchUp(ctx, workspace, badGeneration)
			switch {
			case errors.Is(err, ledger.ErrGraphDamaged) && !reset:
				if at.Generation != "" {
					e.options.Log.WarnContext(ctx, "rebuilding a graph from its ledger", "workspace", workspace, "cause", err)
				}
				if err := e.resetGraph(ctx, workspace, workspace); err != nil {
					return err
				}
				reset = true
			case !errors.Is(err, ledger.ErrGraphMoved) || attempt == maxAttempts:
				return err
			}
		}
	})
	return head, at, err
}

// catchUp applies the entries that the graph lacks. It reads the graph before the head, so
// a graph that is ahead is truly not on the ledger.
func (e *Engine) catchUp(ctx context.Context, workspace, badGeneration string) (memory.Head, ledger.Position, error) {
	at, err := e.graphs.Position(ctx, workspace)
	if err != nil {
		return memory.Head{}, at, err
	}
	head, err := e.ledger.Head(ctx, workspace)
	switch {
	case err != nil:
		return head, at, err
	case at.Generation == "" || at.Generation == badGeneration:
		return head, at, ledger.ErrGraphDamaged
	case at.Revision > head.Revision || at.Revision == head.Revision && (at.Hash != head.Hash || at.Partial != ""):
		return head, at, fmt.Errorf(
			"%w: it is at a revision %d that the ledger does not have", ledger.ErrGraphDamaged, at.Revision,
		)
	}
	reached, err := e.projector(ctx, workspace, at).project(func(add func(*ledger.OpenEntry) error) error {
		return e.replay(ctx, workspace, at.Revision, head.Revision, add)
	})
	return head, reached, err
}

// replay opens each entry after one revision and up to another, checking the chain as it goes.
func (e *Engine) replay(
	ctx context.Context, workspace string, after, through int64, each func(*ledger.OpenEntry) error,
) error {
	var previous string
	for after < through {
		entries, err := e.ledger.Entries(ctx, workspace, after, through)
		if err != nil {
			return err
		}
		if len(entries) == 0 {
			return &ledger.BrokenChainError{Revision: after + 1, Fault: "is missing"}
		}
		for i := range entries {
			after++
			if entries[i].Revision != after {
				return &ledger.BrokenChainError{Revision: after, Fault: "is missing"}
			}
			entry, err := entries[i].Open(workspace)
			if err != nil {
				return err
			}
			if (previous != "" || after == 1) && entry.Previous != previous {
				return &ledger.BrokenChainError{Revision: after, Fault: "does not follow the one before it"}
			}
			previous = entry.Hash
			if err := each(entry); err != nil {
				return err
			}
		}
	}
	return nil
}
