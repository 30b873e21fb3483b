package postgres

import (
	"context"
	"time"

	"stale/db/postgres/queries"
	"stale/memory"
	"stale/memory/graph"
	"stale/memory/lists"
	"stale/memory/review"
)

func (s *Store) WaitingItems(
	ctx context.Context,
	workspace, words string,
	quietToo bool,
) ([]review.WaitingItem, error) {
	params := queries.WaitingItemsParams{WorkspaceID: workspace, Words: words, QuietToo: quietToo}
	rows, err := s.queries(ctx).WaitingItems(ctx, params)
	return lists.Map(rows, func(row queries.WaitingItemsRow) review.WaitingItem {
		return review.WaitingItem{
			ID:           row.ID,
			Kind:         memory.ItemKind(row.Kind),
			Reasons:      retyped[memory.Reason](row.Reasons),
			Fact:         graph.Seq(row.Fact),
			Candidates:   renumbered[graph.Seq](row.Candidates),
			Source:       graph.SourceSeq(row.Source),
			Opened:       graph.MarkSeq(row.Opened),
			Assignee:     row.Assignee,
			SnoozedUntil: orNever(row.SnoozedUntil),
			Quiet:        row.Quiet,
			Mentions:     row.Mentions,
		}
	}), err
}

func (s *Store) ItemsByID(ctx context.Context, workspace string, ids []string) ([]memory.ItemRecord, error) {
	return itemsOf(s.queries(ctx).ItemsByID(ctx, queries.ItemsByIDParams{WorkspaceID: workspace, Ids: ids}))
}

func (s *Store) DecidedItems(
	ctx context.Context, workspace string, before graph.MarkSeq, limit int,
) ([]memory.ItemRecord, int, error) {
	q := s.queries(ctx)
	items, err := itemsOf(
		q.DecidedItems(ctx, queries.DecidedItemsParams{WorkspaceID: workspace, Before: int32(before), MaxRows: int32(limit)}),
	)
	if err != nil {
		return nil, 0, err
	}
	total, err := q.CountDecidedItems(ctx, workspace)
	return items, int(total), err
}

func (s *Store) AnyPendingItem(ctx context.Context, workspace string, fingerprints []string) (bool, error) {
	q := s.queries(ctx)
	return q.AnyPendingItem(ctx, queries.AnyPendingItemParams{WorkspaceID: workspace, Fingerprints: fingerprints})
}

func (s *Store) AssignItems(ctx context.Context, workspace string, ids []string, to memory.Reviewer) error {
	q := s.queries(ctx)
	return q.AssignItems(
		ctx, queries.AssignItemsParams{WorkspaceID: workspace, Ids: ids, Assignee: to.ID, AssigneeName: to.Name},
	)
}

func (s *Store) ReleaseItems(ctx context.Context, workspace, assignee string) error {
	return s.queries(ctx).ReleaseItems(ctx, queries.ReleaseItemsParams{WorkspaceID: workspace, Assignee: assignee})
}

func (s *Store) SnoozeItems(ctx context.Context, workspace string, ids []string, until *time.Time) error {
	return s.queries(ctx).SnoozeItems(ctx, queries.SnoozeItemsParams{WorkspaceID: workspace, Ids: ids, Until: until})
}

func (s *Store) SavePresence(ctx context.Context, workspace string, p review.Presence, at time.Time) error {
	q := s.queries(ctx)
	return q.SavePresence(
		ctx, queries.SavePresenceParams{WorkspaceID: workspace, Person: p.ID, Name: p.Name, Item: p.Item, SeenAt: at},
	)
}

func (s *Store) Presences(ctx context.Context, workspace string, since time.Time) ([]review.Presence, error) {
	rows, err := s.queries(ctx).Presences(ctx, queries.PresencesParams{WorkspaceID: workspace, SeenAt: since})
	return lists.Map(rows, func(row queries.PresencesRow) review.Presence {
		return review.Presence{Reviewer: memory.Reviewer{ID: row.Person, Name: row.Name}, Item: row.Item}
	}), err
}

func (s *Store) Reviewers(ctx context.Context, workspace string) ([]memory.Reviewer, error) {
	rows, err := s.queries(ctx).Reviewers(ctx, workspace)
	return lists.Map(rows, func(row queries.ReviewersRow) memory.Reviewer {
		return memory.Reviewer{ID: memory.PersonPrefix + row.ID, Name: row.Email}
	}), err
}
