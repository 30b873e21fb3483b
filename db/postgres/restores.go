package postgres

import (
	"context"

	"github.com/jackc/pgx/v5"

	"stale/db/backup"
	"stale/db/postgres/queries"
	"stale/migrations"
)

// LoadToPause is Load, and in the same transaction lists every workspace in WorkspacesToPause.
func (s *Store) LoadToPause(ctx context.Context, from *backup.File) (foreign []string, err error) {
	return s.load(ctx, from, migrations.Files, func(tx pgx.Tx) error {
		return queries.New(tx).MarkWorkspacesToPause(ctx, from.TakenAt)
	})
}

// WorkspacesToPause returns the restored workspaces that are not yet paused.
func (s *Store) WorkspacesToPause(ctx context.Context) ([]queries.WorkspacesToPauseRow, error) {
	return s.queries(ctx).WorkspacesToPause(ctx)
}

func (s *Store) UnmarkWorkspaceToPause(ctx context.Context, workspace string) error {
	return s.queries(ctx).UnmarkWorkspaceToPause(ctx, workspace)
}
