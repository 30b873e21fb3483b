package postgres

import (
	"context"
	"time"

	"stale/db/postgres/queries"
	"stale/memory"
	"stale/memory/erase"
	"stale/memory/graph"
	"stale/memory/lists"
)

func (s *Store) ExpiringWorkspaces(ctx context.Context) ([]string, error) {
	return s.queries(ctx).ExpiringWorkspaces(ctx)
}

func (s *Store) FactsHeardSince(ctx context.Context, workspace string, since time.Time) ([]graph.Seq, error) {
	facts, err := s.queries(ctx).FactsHeardSince(ctx, queries.FactsHeardSinceParams{WorkspaceID: workspace, Since: since})
	return renumbered[graph.Seq](facts), err
}

func (s *Store) ItemsWithText(
	ctx context.Context, workspace string, after graph.MarkSeq, limit int,
) ([]memory.ItemRecord, error) {
	return itemsOf(s.queries(ctx).ItemsWithText(
		ctx, queries.ItemsWithTextParams{WorkspaceID: workspace, After: int32(after), MaxRows: int32(limit)},
	))
}

func (s *Store) OldFamilies(
	ctx context.Context, workspace string, before time.Time, among []string,
) ([]erase.Family, error) {
	rows, err := s.queries(ctx).OldFamilies(
		ctx, queries.OldFamiliesParams{WorkspaceID: workspace, Before: before, Every: among == nil, Among: among},
	)
	return lists.Map(rows, func(row queries.OldFamiliesRow) erase.Family {
		return erase.Family{Key: row.Family, Facts: renumbered[graph.Seq](row.Facts)}
	}), err
}
