package postgres

import (
	"context"
	"errors"

	"stale/db/postgres/queries"
)

// Vitals is what an operator watches, over all workspaces.
type Vitals struct {
	Backlogs []queries.BacklogsRow
	Failing  []queries.FailingIntegrationsRow
	// Heads holds those of the workspaces that were last written to.
	Heads []queries.RecentHeadsRow
}

func (s *Store) Vitals(ctx context.Context, heads int32) (Vitals, error) {
	backlogs, backlogsErr := s.queries(ctx).Backlogs(ctx)
	failing, failingErr := s.queries(ctx).FailingIntegrations(ctx)
	recent, recentErr := s.queries(ctx).RecentHeads(ctx, heads)
	return Vitals{backlogs, failing, recent}, errors.Join(backlogsErr, failingErr, recentErr)
}
