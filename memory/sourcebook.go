package memory

import (
	"cmp"
	"context"
	"slices"

	"stale/memory/graph"
	"stale/memory/lists"
)

// SourceRow is a source with how much rests on it.
type SourceRow struct {
	*Source

	// Resting counts what a quarantine would reach. Counting stops early for a large source, and sets RestingIsFloor.
	Resting        int
	RestingIsFloor bool
}

type SourceTable struct {
	Listing

	Sources []SourceRow
	// Standings counts the sources that match the search, by standing and, under the empty one, in all.
	Standings map[Standing]int
}

// SourceTable is Sources for a reviewer.
func (s *Service) SourceTable(ctx context.Context, caller Caller, in SourcesQuery) (*SourceTable, error) {
	return findSources(ctx, s, caller, in, func(r *reading, w window, named func(graph.SourceSeq) bool) *SourceTable {
		page, listing := pageOf(w, r.sourcesAmong(named, in.Standing), newestFirst)
		table := &SourceTable{Listing: listing, Standings: map[Standing]int{}}
		for _, source := range r.sourcesAmong(named, "") {
			table.Standings[r.standing(source)]++
			table.Standings[""]++
		}
		for _, source := range page {
			resting, floor := r.CountResting(source, countFloor)
			table.Sources = append(table.Sources, SourceRow{r.source(source), resting, floor})
		}
		return table
	})
}

// Bearing is a way in which nodes bear on a source.
type Bearing string

const (
	// BearingResting is all that is current and traces to the source, apart from actions that have run.
	BearingResting Bearing = "resting"
	// BearingOwn is every version that it said or wrote.
	BearingOwn Bearing = "own"
	BearingRan Bearing = "ran"
)

func (Bearing) Values() []string { return stringsOf(BearingResting, BearingOwn, BearingRan) }

type ProfileQuery struct {
	Page

	ID   string  `json:"id"`
	Show Bearing `json:"show,omitzero"`
}

// SourceProfile is a source, its history, and a page of what bears on it, newest first.
type SourceProfile struct {
	*Source
	NodeList

	Show     Bearing
	Bearings map[Bearing]int
	// Waiting counts the review items that it said, or that are about it.
	Waiting int
	// History holds the latest of its Changes of trust, latest first.
	History []*Move
	Changes int
	// Registrar is nil for the source of an agent or a person.
	Registrar *Source
	StartedAs Trust
	Circles   []*CircleView
}

func (s *Service) SourceProfile(ctx context.Context, caller Caller, in ProfileQuery) (*SourceProfile, error) {
	if err := admit(caller, anyone, in); err != nil {
		return nil, err
	}
	window, err := in.window()
	if err != nil {
		return nil, err
	}
	waiting, err := s.ledger.WaitingItems(ctx, caller.WorkspaceID, "")
	if err != nil {
		return nil, err
	}
	return read(ctx, s, caller, func(r *reading) (*SourceProfile, error) {
		source, err := r.findSource("id", in.ID)
		if err != nil {
			return nil, err
		}
		record, effect, history := r.Source(source), r.RestingOn(source), r.SourceMovesSince(0, source)
		slices.Reverse(history)
		profile := &SourceProfile{
			Source: r.source(source), Show: cmp.Or(in.Show, BearingResting), Bearings: map[Bearing]int{},
			History: r.moves(history), Changes: len(history), StartedAs: trustOf(record.Trusted), Circles: r.circleViews(source),
		}
		if record.Registrar != 0 {
			profile.Registrar = r.source(record.Registrar)
		}
		for _, item := range waiting {
			if item.Source == source {
				profile.Waiting++
			}
		}
		own := slices.Clone(r.VersionsOf(source))
		slices.Reverse(own)
		for bearing, versions := range map[Bearing][]graph.Seq{BearingResting: effect.Affected, BearingOwn: own, BearingRan: effect.Ran} {
			if profile.Bearings[bearing] = len(versions); bearing == profile.Show {
				page, listing := pageOf(window, versions, newestFirst)
				profile.NodeList = NodeList{listing, lists.Map(page, r.node)}
			}
		}
		return profile, nil
	})
}
