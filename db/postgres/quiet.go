package postgres

import (
	"context"

	"stale/db/postgres/queries"
	"stale/memory"
)

func (s *Store) CountQueuedItems(ctx context.Context, workspace string) (int, error) {
	count, err := s.queries(ctx).CountQueuedItems(ctx, workspace)
	return int(count), err
}

func (s *Store) RaiseItems(ctx context.Context, workspace string, ids []string, revision int64) error {
	return s.queries(ctx).RaiseItems(ctx, queries.RaiseItemsParams{WorkspaceID: workspace, Ids: ids, Revision: revision})
}

func (s *Store) NewlyQueuedItems(
	ctx context.Context, workspace string, opened []string, since, through int64,
) ([]memory.ItemRecord, error) {
	params := queries.NewlyQueuedItemsParams{WorkspaceID: workspace, Opened: opened, Since: since, Through: through}
	return itemsOf(s.queries(ctx).NewlyQueuedItems(ctx, params))
}

func (s *Store) WorkspacesToQuiet(ctx context.Context) ([]string, error) {
	return s.queries(ctx).WorkspacesToQuiet(ctx)
}

func (s *Store) QuietItems(ctx context.Context, workspace string, ids []string) error {
	return s.queries(ctx).QuietItems(ctx, queries.QuietItemsParams{WorkspaceID: workspace, Ids: ids})
}
