package trust

import (
	"context"

	"stale/memory"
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
	// States counts the sources that match the search, by state. The empty state holds the total.
	States map[State]int
}

// SourceTable lists sources as Sources does, with the counts that a reviewer sees.
func (s *Service) SourceTable(ctx context.Context, caller memory.Caller, in SourcesQuery) (*SourceTable, error) {
	build := func(v *engine.View, w paging.Window, named engine.NamedSources) *SourceTable {
		page, listing, states := pageOfSources(v, w, named, in)
		table := &SourceTable{Listing: listing, States: states}
		for _, source := range page {
			resting, floor := v.CountResting(source, paging.CountFloor)
			table.Sources = append(table.Sources, SourceRow{v.ShowSource(source), resting, floor})
		}
		return table
	}
	return findSources(ctx, s, caller, in, build)
}
