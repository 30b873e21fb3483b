package postgres

import (
	"context"

	"stale/db/postgres/queries"
	"stale/memory/lists"
	"stale/memory/reconcile"
)

func (s *Store) MessageRevision(
	ctx context.Context, workspace, key string, revision int32,
) (*reconcile.MessageRecord, error) {
	params := queries.MessageRevisionParams{WorkspaceID: workspace, Key: key, Revision: revision}
	return optionalMessage(s.queries(ctx).MessageRevision(ctx, params))
}

func (s *Store) EarlierUploads(
	ctx context.Context, workspace string, upload *reconcile.MessageRecord, limit int,
) ([]*reconcile.MessageRecord, error) {
	rows, err := s.queries(ctx).EarlierUploads(ctx, queries.EarlierUploadsParams{
		WorkspaceID: workspace,
		FileName:    upload.FileName,
		SourceID:    upload.SourceID,
		Before:      upload.Number,
		MaxRows:     int32(limit),
	})
	return lists.Map(rows, messageOf), err
}

func (s *Store) SaveMessageKey(ctx context.Context, workspace string, message *reconcile.MessageRecord) error {
	return s.queries(ctx).SaveMessageKey(ctx, queries.SaveMessageKeyParams{
		WorkspaceID: workspace, ID: message.ID, Key: message.Key, Revision: message.Revision,
	})
}
