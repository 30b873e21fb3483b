package postgres

import (
	"context"
	"time"

	"stale/db/postgres/queries"
	"stale/memory/connect"
	"stale/memory/lists"
)

func (s *Store) WantLane(ctx context.Context, job connect.Job, now time.Time) error {
	q := s.queries(ctx)
	return q.WantLane(ctx, queries.WantLaneParams{IntegrationID: job.Integration, Lane: string(job.Lane), Now: now})
}

func (s *Store) RestartLanes(ctx context.Context, id string, now time.Time) error {
	return s.queries(ctx).RestartLanes(ctx, queries.RestartLanesParams{IntegrationID: id, Now: now})
}

func (s *Store) MarkLanesQueued(ctx context.Context, id string, now, lostBefore time.Time) ([]connect.Job, error) {
	params := queries.QueueLanesParams{IntegrationID: id, Now: now, LostBefore: lostBefore}
	rows, err := s.queries(ctx).QueueLanes(ctx, params)
	return lists.Map(rows, func(row queries.QueueLanesRow) connect.Job {
		return connect.Job{Integration: row.IntegrationID, Lane: connect.Lane(row.Lane)}
	}), err
}

func (s *Store) ClaimLane(ctx context.Context, job connect.Job, now, until time.Time) (*connect.Lease, error) {
	q := s.queries(ctx)
	row, err := q.ClaimLane(
		ctx,
		queries.ClaimLaneParams{IntegrationID: job.Integration, Lane: string(job.Lane), Now: now, HeldUntil: until},
	)
	if err != nil {
		return nil, unlessMissing(err)
	}
	return &connect.Lease{Job: job, Run: row.Run, Failures: int(row.Failures)}, nil
}

func (s *Store) AdvanceLane(
	ctx context.Context, hold connect.Lease, until time.Time, tally connect.Tally,
) (bool, error) {
	held, err := s.queries(ctx).AdvanceLane(ctx, queries.AdvanceLaneParams{
		IntegrationID: hold.Integration, Lane: string(hold.Lane), Run: hold.Run, HeldUntil: until,
		Messages: int64(tally.Messages), Skipped: int64(tally.Skipped), LastSkipped: tally.LastSkipped,
	})
	return held > 0, err
}

func (s *Store) ReleaseLane(ctx context.Context, hold connect.Lease, now time.Time, release connect.Release) error {
	return s.queries(ctx).ReleaseLane(ctx, queries.ReleaseLaneParams{
		IntegrationID: hold.Integration, Lane: string(hold.Lane), Run: hold.Run, Now: now,
		HeldUntil: release.HeldUntil, DueAt: orNull(release.DueAt), Succeeded: release.Succeeded, Failure: release.Failure,
	})
}

func (s *Store) Lanes(ctx context.Context, workspace string) ([]connect.LaneState, error) {
	rows, err := s.queries(ctx).WorkspaceLanes(ctx, workspace)
	return lists.Map(rows, func(row queries.IntegrationLane) connect.LaneState {
		return connect.LaneState{
			Job:     connect.Job{Integration: row.IntegrationID, Lane: connect.Lane(row.Lane)},
			Tally:   connect.Tally{Messages: int(row.Messages), Skipped: int(row.Skipped), LastSkipped: row.LastSkipped},
			Running: row.Running, HeldUntil: row.HeldUntil, DueAt: orNever(row.DueAt), SucceededAt: orNever(row.SucceededAt),
			FailedAt: orNever(row.FailedAt), Failure: row.Failure, Failures: int(row.Failures),
		}
	}), err
}
