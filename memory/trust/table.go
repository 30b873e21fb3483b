package trust

import (
	"context"

	"stale/memory"
	"stale/memory/graph"
	"stale/memory/internal/engine"
	"stale/memory/internal/paging"
)

// SourceRow is a source with how much rests on it.
type SourceRow struct {
	*memory.Source

	// Resting counts what a quarantine would reach. Counting stops early for a large source, and sets RestingIsFloor.
	Resting        int
	RestingIsFloor bool
}

type SourceTable struct {
	memory.Listing

	Sources []SourceRow
	// States counts the sources that match the search, by standing and, under the empty one, in all.
	States map[State]int
}

// SourceTable is Sources for a reviewer.
func (s *Service) SourceTable(ctx context.Context, caller memory.Caller, in SourcesQuery) (*SourceTable, error) {
	return findSources(
		ctx, s, caller, in,
		func(v *engine.View, w paging.Window, named func(graph.SourceSeq) bool) *SourceTable {
			page, listing := paging.Cut(w, sourcesAmong(v, named, in.State), paging.NewestFirst)
			table := &SourceTable{Listing: listing, States: map[State]int{}}
			for _, source := range sourcesAmong(v, named, "") {
				table.States[stateOf(v, source)]++
				table.States[""]++
			}
			for _, source := range page {
				resting, floor := v.CountResting(source, paging.CountFloor)
				table.Sources = append(table.Sources, SourceRow{v.ShowSource(source), resting, floor})
			}
			return table
		},
	)
}
