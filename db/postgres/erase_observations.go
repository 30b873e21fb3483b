package postgres

import (
	"context"
	"crypto/rand"

	"stale/db/postgres/queries"
	"stale/memory/erase"
	"stale/memory/runs"
)

func observationOf(row queries.ObservationsOfRow) (runs.Step, error) {
	return stepOf(queries.RunStep{ID: row.ID, At: row.At, Tool: row.Tool, Sources: row.Sources, Detail: row.Detail})
}

func (s *Store) ObservationsNamed(ctx context.Context, workspace string, ids []string) ([]runs.Step, error) {
	rows, err := s.queries(ctx).ObservationsNamed(ctx, queries.ObservationsNamedParams{WorkspaceID: workspace, Ids: ids})
	return convertAll(rows, err, func(row queries.ObservationsNamedRow) (runs.Step, error) {
		return observationOf(queries.ObservationsOfRow(row))
	})
}

func (s *Store) ObservationsOf(ctx context.Context, workspace string, sources, actions []string) ([]runs.Step, error) {
	params := queries.ObservationsOfParams{WorkspaceID: workspace, Sources: sources, Actions: actions}
	rows, err := s.queries(ctx).ObservationsOf(ctx, params)
	return convertAll(rows, err, observationOf)
}

func (s *Store) DifferentResults(ctx context.Context, call int64, after string, most int) ([]runs.Step, error) {
	params := queries.DifferentResultsParams{Call: call, After: after, Most: int32(most)}
	rows, err := s.queries(ctx).DifferentResults(ctx, params)
	return convertAll(rows, err, stepOf)
}

func (s *Store) EraseFromRuns(ctx context.Context, workspace string, copies erase.RunCopies) error {
	q := s.queries(ctx)
	if len(copies.Records) > 0 {
		params := queries.ForgetRecordsParams{WorkspaceID: workspace, Facts: renumbered[int32](copies.Records)}
		if err := q.ForgetRecords(ctx, params); err != nil {
			return err
		}
	}
	if len(copies.Actions) > 0 {
		if err := q.ForgetCalls(ctx, queries.ForgetCallsParams{WorkspaceID: workspace, Actions: copies.Actions}); err != nil {
			return err
		}
	}
	if len(copies.Observations) == 0 {
		return nil
	}
	params := queries.EraseObservationsParams{WorkspaceID: workspace, Salt: rand.Text()}
	for _, step := range copies.Observations {
		params.Ids = append(params.Ids, step.ID)
	}
	return q.EraseObservations(ctx, params)
}
