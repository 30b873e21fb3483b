package postgres

import (
	"context"
	"errors"

	"github.com/go-json-experiment/json"

	"stale/db/postgres/queries"
	"stale/memory"
	"stale/memory/graph"
	"stale/memory/lists"
)

func recallsOf[Row queries.RecallRow | queries.RecallsRow | queries.OpenRecallsRow | queries.RecallsBehindRow](rows []Row, err error) ([]memory.RecallRecord, error) {
	records := lists.Map(rows, func(found Row) memory.RecallRecord {
		row := queries.RecallRow(found)
		record := memory.RecallRecord{Workspace: row.WorkspaceID, ID: row.ID, Turn: row.Turn, State: memory.RecallState(row.State), Opened: graph.MarkSeq(row.Opened)}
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

func (s *Store) Recall(ctx context.Context, workspace, id string) (memory.RecallRecord, error) {
	if err := s.lockRecalls(ctx, workspace, id); err != nil {
		return memory.RecallRecord{}, err
	}
	records, err := recallsOf(s.queries(ctx).Recall(ctx, queries.RecallParams{WorkspaceID: workspace, ID: id}))
	if len(records) == 0 {
		return memory.RecallRecord{}, err
	}
	return records[0], err
}

func (s *Store) Recalls(ctx context.Context, workspace string, before graph.MarkSeq, limit int) ([]memory.RecallRecord, int, error) {
	records, err := recallsOf(s.queries(ctx).Recalls(ctx, queries.RecallsParams{WorkspaceID: workspace, Before: int32(before), Most: int32(limit)}))
	if err != nil {
		return nil, 0, err
	}
	total, err := s.queries(ctx).CountRecalls(ctx, workspace)
	return records, int(total), err
}

func (s *Store) OpenRecalls(ctx context.Context, workspace string) ([]memory.RecallRecord, error) {
	if err := s.lockRecalls(ctx, workspace, ""); err != nil {
		return nil, err
	}
	return recallsOf(s.queries(ctx).OpenRecalls(ctx, workspace))
}

func (s *Store) RecallsBehind(ctx context.Context) ([]memory.RecallRecord, error) {
	return recallsOf(s.queries(ctx).RecallsBehind(ctx))
}

func (s *Store) SaveRecall(ctx context.Context, record *memory.RecallRecord, papers memory.RecallPapers) error {
	encoded, err := json.Marshal(record)
	if err != nil {
		return err
	}
	saved, err := s.queries(ctx).SaveRecall(ctx, queries.SaveRecallParams{
		WorkspaceID: record.Workspace, ID: record.ID, Turn: record.Turn + 1, State: string(record.State), Opened: int32(record.Opened),
		Seen: int64(record.Seen.Versions) + int64(record.Seen.Marks), Record: encoded, Traced: papers.Case, Judged: papers.Findings,
	})
	if err == nil && saved == 0 {
		return memory.ErrRecallMoved
	}
	return err
}

func (s *Store) RecallPapers(ctx context.Context, workspace, id string) (memory.RecallPapers, error) {
	row, err := s.queries(ctx).RecallPapers(ctx, queries.RecallPapersParams{WorkspaceID: workspace, ID: id})
	return memory.RecallPapers{Case: row.Traced, Findings: row.Judged}, err
}
