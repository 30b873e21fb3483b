package postgres

import (
	"context"
	"errors"
	"slices"
	"time"

	"github.com/go-json-experiment/json"

	"stale/db/postgres/queries"
	"stale/memory"
	"stale/memory/graph"
	"stale/memory/lists"
	"stale/memory/notify"
	"stale/memory/recall"
)

func (s *Store) Notices(
	ctx context.Context, workspace, recallID string, recipient graph.ThingSeq,
) ([]recall.NoticeRecord, error) {
	q := s.queries(ctx)
	rows, err := q.Notices(
		ctx, queries.NoticesParams{WorkspaceID: workspace, RecallID: recallID, Recipient: int32(recipient)},
	)
	records := lists.Map(rows, func(row queries.RecallNotice) recall.NoticeRecord {
		record := recall.NoticeRecord{
			Workspace: workspace,
			Recall:    recallID,
			Recipient: graph.ThingSeq(row.Recipient),
			DueAt:     orNever(row.DueAt),
		}
		err = errors.Join(err, json.Unmarshal(row.Record, &record))
		return record
	})
	return records, err
}

func (s *Store) SaveNotice(ctx context.Context, record *recall.NoticeRecord) error {
	encoded, err := json.Marshal(record)
	if err != nil {
		return err
	}
	return s.queries(ctx).SaveNotice(ctx, queries.SaveNoticeParams{
		WorkspaceID: record.Workspace,
		RecallID:    record.Recall,
		Recipient:   int32(record.Recipient),
		Record:      encoded,
		DueAt:       orNull(record.DueAt),
	})
}

func (s *Store) LeaseNotice(ctx context.Context, now, until time.Time) (*recall.NoticeLease, error) {
	row, err := s.queries(ctx).ClaimNotice(ctx, queries.ClaimNoticeParams{Now: now, Until: until})
	if err != nil {
		return nil, unlessMissing(err)
	}
	return &recall.NoticeLease{
		Workspace: row.WorkspaceID,
		Slug:      row.Slug,
		Recall:    row.RecallID,
		Recipient: graph.ThingSeq(row.Recipient),
	}, nil
}

func (s *Store) NoticeRoutes(ctx context.Context, workspace string) (recall.NoticeRoutes, error) {
	kinds, err := s.queries(ctx).KindsOfTarget(
		ctx, queries.KindsOfTargetParams{WorkspaceID: workspace, Topic: string(memory.TopicNotice)},
	)
	return recall.NoticeRoutes{
		Webhook: slices.Contains(kinds, string(notify.Webhook)),
		Mail:    slices.Contains(kinds, string(notify.Recipients)),
	}, err
}
