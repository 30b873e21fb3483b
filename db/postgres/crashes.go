package postgres

import (
	"context"

	"stale/db/postgres/queries"
)

func (s *Store) CountCrash(ctx context.Context, workspace, message string) (int, error) {
	crashes, err := s.queries(ctx).CountCrash(ctx, queries.CountCrashParams{WorkspaceID: workspace, ID: message})
	return int(crashes), unlessMissing(err)
}

func (s *Store) ForgetCrashes(ctx context.Context, workspace, message string) error {
	return s.queries(ctx).ForgetCrashes(ctx, queries.ForgetCrashesParams{WorkspaceID: workspace, ID: message})
}
