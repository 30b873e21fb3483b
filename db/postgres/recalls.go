package postgres

import (
	"context"
	"errors"

	"github.com/go-json-experiment/json"

	"stale/db/postgres/queries"
	"stale/memory/graph"
	"stale/memory/lists"
	"stale/memory/recall"
)

type recallRow interface {
	queries.RecallRow | queries.RecallsRow | queries.OpenRecallsRow | queries.ActiveRecallsRow | queries.RecallsBehindRow
}

func recallsOf[Row recallRow](
	rows []Row, err error,
) ([]recall.Record, error) {
	records := lists.Map(rows, func(found Row) recall.Record {
		row := queries.RecallRow(found)
		record := recall.Record{
			Workspace: row.WorkspaceID,
			ID:        row.ID,
			Turn:      row.Turn,
			State:     recall.State(row.State),
			Opened:    graph.MarkSeq(row.Opened),
		}
		err = errors.Join(err, json.Unmarshal(row.Record, &record))
		return record
	})
	return records, err
}

// lockRecalls locks one recall, or all the open ones if id is empty, when ctx carries a transaction.
func (s *Store) lockRecalls(ctx context.Context, workspace, id string) error {
	if ctx.Value(txKey{}) == nil {
		return nil
	}
	return s.queries(ctx).LockRecalls(ctx, queries.LockRecallsParams{WorkspaceID: workspace, ID: id})
}

func (s *Store) Recall(ctx context.Context, workspace, id string) (recall.Record, error) {
	if err := s.lockRecalls(ctx, workspace, id); err != nil {
		return recall.Record{}, err
	}
	records, err := recallsOf(s.queries(ctx).Recall(ctx, queries.RecallParams{WorkspaceID: workspace, ID: id}))
	if len(records) == 0 {
		return recall.Record{}, err
	}
	return records[0], err
}

func (s *Store) Recalls(
	ctx context.Context, workspace string, before graph.MarkSeq, limit int,
) ([]recall.Record, int, error) {
	records, err := recallsOf(
		s.queries(ctx).Recalls(ctx, queries.RecallsParams{WorkspaceID: workspace, Before: int32(before), Most: int32(limit)}),
	)
	if err != nil {
		return nil, 0, err
	}
	total, err := s.queries(ctx).CountRecalls(ctx, workspace)
	return records, int(total), err
}

func (s *Store) OpenRecalls(ctx context.Context, workspace string) ([]recall.Record, error) {
	if err := s.lockRecalls(ctx, workspace, ""); err != nil {
		return nil, err
	}
	return recallsOf(s.queries(ctx).OpenRecalls(ctx, workspace))
}

func (s *Store) ActiveRecalls(ctx context.Context, workspace string) ([]recall.Record, error) {
	return recallsOf(s.queries(ctx).ActiveRecalls(ctx, workspace))
}

func (s *Store) RecallsBehind(ctx context.Context) ([]recall.Record, error) {
	return recallsOf(s.queries(ctx).RecallsBehind(ctx))
}

func (s *Store) SaveRecall(ctx context.Context, record *recall.Record, documents recall.Documents) error {
	encoded, err := json.Marshal(record)
	if err != nil {
		return err
	}
	saved, err := s.queries(ctx).SaveRecall(ctx, queries.SaveRecallParams{
		WorkspaceID: record.Workspace,
		ID:          record.ID,
		Turn:        record.Turn + 1,
		State:       string(record.State),
		Opened:      int32(record.Opened),
		Seen: int64(record.Seen.Versions) + int64(
			record.Seen.Marks,
		),
		Record:        encoded,
		DeliveredLate: len(record.LateDeliveries) > 0,
		Traced:        documents.Case,
		Judged:        documents.Findings,
	})
	if err == nil && saved == 0 {
		return recall.ErrMoved
	}
	return err
}

func (s *Store) RecallDocuments(ctx context.Context, workspace, id string) (recall.Documents, error) {
	row, err := s.queries(ctx).RecallPapers(ctx, queries.RecallPapersParams{WorkspaceID: workspace, ID: id})
	return recall.Documents{Case: row.Traced, Findings: row.Judged}, err
}
