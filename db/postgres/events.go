package postgres

import (
	"cmp"
	"context"
	"math"
	"slices"

	"stale/db/postgres/queries"
	"stale/memory"
	"stale/memory/ledger"
	"stale/memory/lists"
)

func (s *Store) Events(ctx context.Context, workspace string, filter ledger.EventFilter) ([]*memory.Event, int, error) {
	filter.Since = max(filter.Since, 1)
	filter.Until = cmp.Or(filter.Until, math.MaxInt64)
	filter.Before = min(cmp.Or(filter.Before, math.MaxInt64), filter.Until)
	switch {
	case filter.Revisions != nil:
		return s.eventsAt(ctx, workspace, filter)
	case filter.Actor != "":
		return s.eventsByActor(ctx, workspace, filter)
	default:
		return s.allEvents(ctx, workspace, filter)
	}
}

func (s *Store) allEvents(
	ctx context.Context, workspace string, filter ledger.EventFilter,
) ([]*memory.Event, int, error) {
	rows, err := s.queries(ctx).Events(ctx, queries.EventsParams{
		WorkspaceID: workspace, Since: filter.Since, Before: filter.Before, MaxRows: int32(filter.Limit),
	})
	if err != nil {
		return nil, 0, err
	}
	head, err := s.Head(ctx, workspace)
	if err != nil {
		return nil, 0, err
	}
	// Revisions have no gaps, so only those that are left out need to be counted.
	until := min(head.Revision+1, filter.Until)
	leftOut, err := s.queries(ctx).CountContinued(
		ctx, queries.CountContinuedParams{WorkspaceID: workspace, Since: filter.Since, Until: until},
	)
	return eventsOf(rows), int(max(0, until-filter.Since) - leftOut), err
}

func (s *Store) eventsByActor(
	ctx context.Context, workspace string, filter ledger.EventFilter,
) ([]*memory.Event, int, error) {
	rows, err := s.queries(ctx).EventsByActor(ctx, queries.EventsByActorParams{
		WorkspaceID: workspace, Actor: filter.Actor, Since: filter.Since, Before: filter.Before, MaxRows: int32(filter.Limit),
	})
	if err != nil || filter.Uncounted {
		return eventsOf(rows), 0, err
	}
	total, err := s.queries(ctx).CountEventsByActor(ctx, queries.CountEventsByActorParams{
		WorkspaceID: workspace, Actor: filter.Actor, Since: filter.Since, Until: filter.Until,
		MaxRows: int32(cmp.Or(filter.CountLimit, math.MaxInt32)),
	})
	return eventsOf(rows), int(total), err
}

func (s *Store) eventsAt(
	ctx context.Context, workspace string, filter ledger.EventFilter,
) ([]*memory.Event, int, error) {
	first, _ := slices.BinarySearch(filter.Revisions, filter.Since)
	count, _ := slices.BinarySearch(filter.Revisions[first:], filter.Until)
	revisions := filter.Revisions[first : first+count]
	if filter.Actor != "" {
		var err error
		q := s.queries(ctx)
		revisions, err = q.RevisionsByActor(
			ctx, queries.RevisionsByActorParams{WorkspaceID: workspace, Actor: filter.Actor, Revisions: revisions},
		)
		if err != nil {
			return nil, 0, err
		}
	}
	end, _ := slices.BinarySearch(revisions, filter.Before)
	q := s.queries(ctx)
	rows, err := q.EventsAt(
		ctx, queries.EventsAtParams{WorkspaceID: workspace, Revisions: revisions[max(0, end-filter.Limit):end]},
	)
	return eventsOf(rows), len(revisions), err
}

func eventsOf[Row queries.EventsRow | queries.EventsByActorRow | queries.EventsAtRow](rows []Row) []*memory.Event {
	return lists.Map(rows, func(row Row) *memory.Event { return eventOf(queries.EventsRow(row)) })
}

func eventOf(row queries.EventsRow) *memory.Event {
	return &memory.Event{
		Revision: row.Revision, At: row.At.UTC(), Actor: row.Actor, ActorName: row.ActorName,
		Verb: memory.Verb(row.Verb), Subject: row.Subject, Count: int(row.Count), Note: row.Note, Hash: row.Hash,
	}
}
