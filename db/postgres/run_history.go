package postgres

import (
	"context"
	"errors"
	"time"

	"github.com/jackc/pgx/v5"

	"stale/db/postgres/queries"
	"stale/memory/lists"
	"stale/memory/runs"
)

func (s *Store) NewestRuns(
	ctx context.Context, workspace, agent string, before runs.Stored, most int,
) ([]runs.Stored, error) {
	params := queries.NewestRunsParams{
		WorkspaceID: workspace, Agent: agent, Before: before.StartedAt, BeforeID: before.ID, Most: int32(most),
	}
	if before.ID == "" {
		params.Before = time.Date(9999, time.January, 1, 0, 0, 0, 0, time.UTC)
	}
	rows, err := s.queries(ctx).NewestRuns(ctx, params)
	return lists.Map(rows, runOf), err
}

func (s *Store) CountRuns(ctx context.Context, workspace, agent string, most int) (int, error) {
	params := queries.CountRunsParams{WorkspaceID: workspace, Agent: agent, Most: int32(most)}
	count, err := s.queries(ctx).CountRuns(ctx, params)
	return int(count), err
}

func (s *Store) ExposingSteps(ctx context.Context, ids []string) (map[string][]runs.Step, error) {
	rows, err := s.queries(ctx).ExposingSteps(ctx, ids)
	steps := map[string][]runs.Step{}
	for _, row := range rows {
		steps[row.RunID] = append(steps[row.RunID], runs.Step{Number: int(row.Number), Exposes: row.Exposes})
	}
	return steps, err
}

func (s *Store) StepSizes(ctx context.Context, run string, after, most int) ([]int, error) {
	params := queries.StepSizesParams{RunID: run, After: int32(after), Most: int32(most)}
	rows, err := s.queries(ctx).StepSizes(ctx, params)
	return lists.Map(rows, func(row queries.StepSizesRow) int { return int(row.Bytes) }), err
}

func (s *Store) Step(ctx context.Context, workspace, id string) (runs.Step, error) {
	row, err := s.queries(ctx).Step(ctx, queries.StepParams{ID: id, WorkspaceID: workspace})
	if errors.Is(err, pgx.ErrNoRows) {
		return runs.Step{}, nil
	}
	if err != nil {
		return runs.Step{}, err
	}
	return stepOf(row)
}

func (s *Store) RecentResults(ctx context.Context, workspace, tool string, most int) ([]runs.Step, error) {
	params := queries.RecentResultsParams{Tool: tool, WorkspaceID: workspace, Most: int32(most)}
	rows, err := s.queries(ctx).RecentResults(ctx, params)
	return convertAll(rows, err, stepOf)
}

func (s *Store) ExpireSteps(ctx context.Context, before time.Time, most int) (int, error) {
	count, err := s.queries(ctx).ExpireSteps(ctx, queries.ExpireStepsParams{Before: before, Most: int32(most)})
	return int(count), err
}
