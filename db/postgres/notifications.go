package postgres

import (
	"context"
	"time"

	"stale/db/postgres/queries"
	"stale/memory"
	"stale/memory/lists"
	"stale/memory/notify"
	"stale/memory/reports"
)

func (s *Store) SaveTarget(ctx context.Context, t notify.Target, now time.Time) error {
	return s.queries(ctx).SaveTarget(ctx, queries.SaveTargetParams{
		ID: t.ID, WorkspaceID: t.WorkspaceID, Kind: string(t.Kind), Name: t.Name, Host: t.Host,
		Address: t.SealedAddress, Secret: t.SealedSecret, Topics: retyped[string](t.Topics), Now: now,
		UserID: t.UserID, Pace: string(t.Pace),
	})
}

func (s *Store) Targets(ctx context.Context, workspace string) ([]notify.Target, error) {
	rows, err := s.queries(ctx).Targets(ctx, workspace)
	return lists.Map(rows, targetOf), err
}

func (s *Store) PersonsTarget(ctx context.Context, workspace, user string) (*notify.Target, error) {
	row, err := s.queries(ctx).PersonsTarget(ctx, queries.PersonsTargetParams{WorkspaceID: workspace, UserID: user})
	if err != nil {
		return nil, unlessMissing(err)
	}
	return new(targetOf(row)), nil
}

func (s *Store) RemovePersonsTarget(ctx context.Context, workspace, user string) error {
	return s.queries(ctx).RemovePersonsTarget(ctx, queries.RemovePersonsTargetParams{WorkspaceID: workspace, UserID: user})
}

func targetOf(row queries.NotificationTarget) notify.Target {
	return notify.Target{
		ID: row.ID, WorkspaceID: row.WorkspaceID, Kind: notify.Kind(row.Kind), Name: row.Name, Host: row.Host,
		SealedAddress: row.Address, SealedSecret: row.Secret, Topics: retyped[memory.Topic](row.Topics),
		UserID: row.UserID.String, Pace: notify.Pace(row.Pace),
		Progress: notify.Progress{
			Bookmark: reports.Bookmark{Revision: row.Revision, At: row.ToldAt}, NextExpiry: orNever(row.NextExpiry),
			Batch: notify.Batch{ID: row.BatchID, Body: row.Batch}, Attempts: int(row.Attempts), DueAt: row.DueAt,
			Stopped: row.Stopped, SentAt: orNever(row.SentAt), Failure: row.Failure,
		},
	}
}

func (s *Store) RemoveTarget(ctx context.Context, workspace, id string) error {
	return s.queries(ctx).RemoveTarget(ctx, queries.RemoveTargetParams{WorkspaceID: workspace, ID: id})
}

func (s *Store) ResumeTarget(ctx context.Context, workspace, id string, now time.Time) error {
	return s.queries(ctx).ResumeTarget(ctx, queries.ResumeTargetParams{WorkspaceID: workspace, ID: id, Now: now})
}

func (s *Store) ClaimTarget(ctx context.Context, token string, now, until time.Time) (*notify.LeasedTarget, error) {
	row, err := s.queries(ctx).ClaimTarget(ctx, queries.ClaimTargetParams{Claim: token, Now: now, Until: until})
	if err != nil {
		return nil, unlessMissing(err)
	}
	return &notify.LeasedTarget{Target: targetOf(row.NotificationTarget), Token: token, Slug: row.Slug}, nil
}

func (s *Store) SaveTargetProgress(ctx context.Context, c *notify.LeasedTarget, release bool) (bool, error) {
	saved, err := s.queries(ctx).SaveTargetProgress(ctx, queries.SaveTargetProgressParams{
		ID:         c.ID,
		Claim:      c.Token,
		Release:    release,
		Revision:   c.Bookmark.Revision,
		ToldAt:     c.Bookmark.At,
		NextExpiry: orNull(c.NextExpiry),
		BatchID:    c.Batch.ID,
		Batch:      c.Batch.Body,
		Attempts:   int32(c.Attempts),
		DueAt:      c.DueAt,
		Stopped:    c.Stopped,
		SentAt:     orNull(c.SentAt),
		Failure:    c.Failure,
	})
	return saved == 1, err
}
