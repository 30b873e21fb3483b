package postgres

import (
	"context"
	"log/slog"
	"time"

	"github.com/riverqueue/river"

	"stale/db/postgres/queries"
	"stale/memory/connect"
	"stale/memory/lists"
)

const (
	// Deliveries have workers of their own, so that no backfill keeps them waiting.
	deliveryQueue = "deliveries"
	pullQueue     = "pulls"
	laneWorkers   = 4
)

type laneJob struct {
	Integration string       `json:"integration"`
	Lane        connect.Lane `json:"lane"`
}

func (laneJob) Kind() string { return "integration_lane" }

func (s *Store) WantLane(ctx context.Context, job connect.Job, now time.Time) error {
	return s.queries(
		ctx,
	).WantLane(
		ctx, queries.WantLaneParams{IntegrationID: job.Integration, Lane: string(job.Lane), Now: now},
	)
}

func (s *Store) RestartLanes(ctx context.Context, id string, now time.Time) error {
	return s.queries(ctx).RestartLanes(ctx, queries.RestartLanesParams{IntegrationID: id, Now: now})
}

func (s *Store) QueueLanes(ctx context.Context, id string, now, lostBefore time.Time) error {
	return s.InTransaction(ctx, func(ctx context.Context) error {
		rows, err := s.queries(
			ctx,
		).QueueLanes(
			ctx, queries.QueueLanesParams{IntegrationID: id, Now: now, LostBefore: lostBefore},
		)
		if err != nil || len(rows) == 0 {
			return err
		}
		return s.insertJobs(ctx, lists.Map(rows, func(row queries.QueueLanesRow) river.InsertManyParams {
			// The lane's own row says when to try again.
			job := laneJob{row.IntegrationID, connect.Lane(row.Lane)}
			options := &river.InsertOpts{Queue: pullQueue, MaxAttempts: 1}
			if job.Lane == connect.LanePush {
				options.Queue = deliveryQueue
			}
			return river.InsertManyParams{Args: job, InsertOpts: options}
		}))
	})
}

func (s *Store) ClaimLane(ctx context.Context, job connect.Job, now, until time.Time) (*connect.Hold, error) {
	row, err := s.queries(
		ctx,
	).ClaimLane(
		ctx,
		queries.ClaimLaneParams{IntegrationID: job.Integration, Lane: string(job.Lane), Now: now, HeldUntil: until},
	)
	if err != nil {
		return nil, unlessMissing(err)
	}
	return &connect.Hold{Job: job, Run: row.Run, Failures: int(row.Failures)}, nil
}

func (s *Store) AdvanceLane(
	ctx context.Context, hold connect.Hold, until time.Time, tally connect.Tally,
) (bool, error) {
	held, err := s.queries(ctx).AdvanceLane(ctx, queries.AdvanceLaneParams{
		IntegrationID: hold.Integration, Lane: string(hold.Lane), Run: hold.Run, HeldUntil: until,
		Messages: int64(tally.Messages), Skipped: int64(tally.Skipped), LastSkipped: tally.LastSkipped,
	})
	return held > 0, err
}

func (s *Store) ReleaseLane(ctx context.Context, hold connect.Hold, now time.Time, release connect.Release) error {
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

// WorkLanes runs jobs until stop is called. It leaves River's housekeeping to Work, which knows the jobs that need rescuing.
func (s *Store) WorkLanes(
	ctx context.Context, log *slog.Logger, work func(context.Context, connect.Job) error,
) (stop func(), err error) {
	workers := river.NewWorkers()
	river.AddWorker(
		workers,
		river.WorkFunc(func(ctx context.Context, job *river.Job[laneJob]) error { return work(ctx, connect.Job(job.Args)) }),
	)
	return s.runJobs(ctx, log, &river.Config{
		Workers: workers, LeaderElectionDisabled: true,
		Queues: map[string]river.QueueConfig{deliveryQueue: {MaxWorkers: laneWorkers}, pullQueue: {MaxWorkers: laneWorkers}},
	})
}
