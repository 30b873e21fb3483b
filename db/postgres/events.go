package postgres

import (
	"cmp"
	"context"
	"math"
	"slices"

	"stale/db/postgres/queries"
	"stale/memory"
	"stale/memory/lists"
)

func (s *Store) Events(ctx context.Context, workspace string, filter memory.EventFilter) ([]*memory.Event, int, error) {
	q, before, limit := s.queries(ctx), cmp.Or(filter.Before, math.MaxInt64), int32(filter.Limit)
	switch {
	case filter.Revisions != nil:
		return s.eventsAt(ctx, workspace, filter, before)
	case filter.Actor != "":
		rows, err := q.EventsByActor(ctx, queries.EventsByActorParams{WorkspaceID: workspace, Actor: filter.Actor, Before: before, MaxRows: limit})
		if err != nil || filter.Uncounted {
			return eventsOf(rows), 0, err
		}
		total, err := q.CountEventsByActor(ctx, queries.CountEventsByActorParams{WorkspaceID: workspace, Actor: filter.Actor})
		return eventsOf(rows), int(total), err
	default:
		rows, err := q.Events(ctx, queries.EventsParams{WorkspaceID: workspace, Before: before, MaxRows: limit})
		if err != nil {
			return nil, 0, err
		}
		head, err := s.Head(ctx, workspace)
		return eventsOf(rows), int(head.Revision), err
	}
}

func (s *Store) eventsAt(ctx context.Context, workspace string, filter memory.EventFilter, before int64) ([]*memory.Event, int, error) {
	revisions := filter.Revisions
	if filter.Actor != "" {
		var err error
		revisions, err = s.queries(ctx).RevisionsByActor(ctx, queries.RevisionsByActorParams{WorkspaceID: workspace, Actor: filter.Actor, Revisions: revisions})
		if err != nil {
			return nil, 0, err
		}
	}
	end, _ := slices.BinarySearch(revisions, before)
	rows, err := s.queries(ctx).EventsAt(ctx, queries.EventsAtParams{WorkspaceID: workspace, Revisions: revisions[max(0, end-filter.Limit):end]})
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
