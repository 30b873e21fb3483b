package engine

import (
	"context"
	"errors"

	"stale/memory/ledger"
)

// packIfDue has the graph store make, in the background, the packs that it may lack now that a snapshot has moved from
// one position to another. A pack that is never made only slows the next load.
func (e *Engine) packIfDue(w *workspace, from, to ledger.Position) {
	sameGraph := from.Generation == to.Generation && from.Erased == to.Erased
	if fullPacks(to) == 0 || sameGraph && fullPacks(from) == fullPacks(to) {
		return
	}
	e.Go(func(ctx context.Context) {
		w.packing.Lock()
		defer w.packing.Unlock()
		err := e.graphs.Pack(ctx, w.id, to)
		if err != nil && ctx.Err() == nil && !errors.Is(err, ledger.ErrGraphMoved) {
			e.options.Log.WarnContext(ctx, "could not pack a graph's records", "workspace", w.id, "cause", err)
		}
	})
}

func fullPacks(at ledger.Position) int {
	const size = ledger.PackSize
	return int(at.Sources/size) + int(at.Things/size) + int(at.Versions/size) + int(at.Marks/size)
}
