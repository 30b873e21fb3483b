package postgres

import (
	"context"
	"strconv"
	"strings"
	"time"

	"stale/db/postgres/queries"
	"stale/memory/ingest"
	"stale/memory/lists"
	"stale/memory/omissions"
	"stale/memory/reconcile"
)

var _ ingest.Store = (*Store)(nil)

func offsetOf(moment time.Time) int32 {
	_, offset := moment.Zone()
	return int32(offset)
}

func (s *Store) AddMessage(
	ctx context.Context, workspace string, m *reconcile.MessageRecord, file []byte,
) (bool, error) {
	added, err := s.queries(ctx).AddMessage(ctx, queries.AddMessageParams{
		WorkspaceID:   workspace,
		ID:            m.ID,
		Key:           m.Key,
		Revision:      m.Revision,
		Parent:        m.Parent,
		Digest:        m.Digest,
		Mentions:      omissions.Keys(workspace, m.Text),
		Sender:        m.Sender.Source,
		SenderName:    m.Sender.Name,
		SenderPerson:  m.Sender.Person,
		SenderVouches: m.Sender.Vouches,
		SourceID:      m.SourceID,
		ExternalID:    m.ExternalID,
		Author:        m.Author,
		URL:           m.URL,
		FileName:      m.FileName,
		Text:          m.Text,
		Deleted:       m.Deleted,
		SentAt:        orNull(m.SentAt),
		SentOffset:    offsetOf(m.SentAt),
		EditedAt:      orNull(m.EditedAt),
		ReceivedAt:    m.ReceivedAt,
		Erased:        m.Erased,
	})
	if err == nil && added > 0 && len(file) > 0 {
		q := s.queries(ctx)
		err = q.AddMessageFile(ctx, queries.AddMessageFileParams{WorkspaceID: workspace, MessageID: m.ID, Data: file})
	}
	return added > 0, err
}

func (s *Store) MessageFile(ctx context.Context, workspace, id string) ([]byte, error) {
	data, err := s.queries(ctx).MessageFile(ctx, queries.MessageFileParams{WorkspaceID: workspace, MessageID: id})
	return data, unlessMissing(err)
}

func (s *Store) Message(ctx context.Context, workspace, id string) (*reconcile.MessageRecord, error) {
	return optionalMessage(s.queries(ctx).Message(ctx, queries.MessageParams{WorkspaceID: workspace, ID: id}))
}

func (s *Store) LatestMessage(ctx context.Context, workspace, key string) (*reconcile.MessageRecord, error) {
	return optionalMessage(
		s.queries(ctx).LatestMessage(ctx, queries.LatestMessageParams{WorkspaceID: workspace, Key: key}),
	)
}

func optionalMessage(row queries.MessageRevision, err error) (*reconcile.MessageRecord, error) {
	if err != nil {
		return nil, unlessMissing(err)
	}
	return messageOf(row), nil
}

func messageOf(row queries.MessageRevision) *reconcile.MessageRecord {
	m := &reconcile.MessageRecord{
		ID:       row.ID,
		Number:   row.Number,
		Key:      row.Key,
		Parent:   row.Parent,
		Revision: row.Revision,
		Digest:   row.Digest,
		Replaced: row.Replaced,
		Erased:   row.Erased,
		Sender: reconcile.Sender{
			Source:  row.Sender,
			Name:    row.SenderName,
			Person:  row.SenderPerson,
			Vouches: row.SenderVouches,
		},
		SourceID:    row.SourceID,
		ExternalID:  row.ExternalID,
		Author:      row.Author,
		URL:         row.URL,
		FileName:    row.FileName,
		Text:        row.Text,
		Deleted:     row.Deleted,
		EditedAt:    orNever(row.EditedAt),
		ReceivedAt:  row.ReceivedAt.UTC(),
		State:       reconcile.MessageState(row.State),
		Failure:     row.Failure,
		Attempts:    int(row.Attempts),
		ClaimsFound: int(row.Claims),
		ClaimsDone:  int(row.Settled),
	}
	if row.SentAt != nil {
		m.SentAt = row.SentAt.In(time.FixedZone("", int(row.SentOffset)))
	}
	return m
}

func (s *Store) ErasedMessages(ctx context.Context, workspace string, sentAt time.Time) ([]ingest.Tombstone, error) {
	rows, err := s.queries(ctx).ErasedMessages(ctx, queries.ErasedMessagesParams{WorkspaceID: workspace, SentAt: &sentAt})
	return lists.Map(rows, func(row queries.ErasedMessagesRow) ingest.Tombstone { return ingest.Tombstone(row) }), err
}

func (s *Store) AttachedKeys(ctx context.Context, workspace, parent string) ([]string, error) {
	return s.queries(ctx).AttachedKeys(ctx, queries.AttachedKeysParams{WorkspaceID: workspace, Parent: parent})
}

func (s *Store) SaveMessageText(ctx context.Context, workspace string, m *reconcile.MessageRecord) (bool, error) {
	saved, err := s.queries(ctx).SaveMessageText(ctx, queries.SaveMessageTextParams{
		WorkspaceID: workspace,
		ID:          m.ID,
		Text:        m.Text,
		Mentions:    omissions.Keys(workspace, m.Text),
		Author:      m.Author,
		URL:         m.URL,
		SentAt:      orNull(m.SentAt),
		SentOffset:  offsetOf(m.SentAt),
	})
	return saved > 0, err
}

func (s *Store) SaveMessageState(ctx context.Context, workspace string, m *reconcile.MessageRecord) error {
	return s.queries(ctx).SaveMessageState(ctx, queries.SaveMessageStateParams{
		WorkspaceID: workspace,
		ID:          m.ID,
		State:       string(m.State),
		Failure:     m.Failure,
		Attempts:    int32(m.Attempts),
		Settled:     int32(m.ClaimsDone),
	})
}

func (s *Store) ReopenMessages(ctx context.Context, workspace, id string) ([]ingest.Job, error) {
	rows, err := s.queries(ctx).ReopenMessages(ctx, queries.ReopenMessagesParams{WorkspaceID: workspace, ID: id})
	return lists.Map(rows, func(row queries.ReopenMessagesRow) ingest.Job {
		return ingest.Job{Workspace: workspace, Message: row.ID, Heavy: row.HasFile}
	}), err
}

func (s *Store) Messages(
	ctx context.Context, workspace string, state reconcile.MessageState, before int64, limit int,
) ([]*ingest.Summary, error) {
	q := s.queries(ctx)
	rows, err := q.Messages(
		ctx,
		queries.MessagesParams{WorkspaceID: workspace, State: string(state), Before: before, MaxRows: int32(limit)},
	)
	return lists.Map(rows, func(row queries.MessagesRow) *ingest.Summary {
		summary := &ingest.Summary{Outcomes: map[reconcile.ClaimOutcome]int{}, MessageRecord: &reconcile.MessageRecord{
			ID:          row.ID,
			Number:      row.Number,
			Revision:    row.Revision,
			Replaced:    row.Replaced,
			Erased:      row.Erased,
			Sender:      reconcile.Sender{Name: row.SenderName},
			SourceID:    row.SourceID,
			Author:      row.Author,
			FileName:    row.FileName,
			Text:        row.Text,
			Deleted:     row.Deleted,
			ReceivedAt:  row.ReceivedAt.UTC(),
			State:       reconcile.MessageState(row.State),
			Failure:     row.Failure,
			Attempts:    int(row.Attempts),
			ClaimsFound: int(row.Claims),
			ClaimsDone:  int(row.Settled),
		}}
		for _, tally := range row.Outcomes {
			outcome, count, _ := strings.Cut(tally, " ")
			summary.Outcomes[reconcile.ClaimOutcome(outcome)], _ = strconv.Atoi(count)
		}
		return summary
	}), err
}

func (s *Store) CountMessages(ctx context.Context, workspace string, countTo int) (ingest.Counts, error) {
	q := s.queries(ctx)
	row, err := q.CountMessages(ctx, queries.CountMessagesParams{WorkspaceID: workspace, CountTo: int32(countTo)})
	return ingest.Counts{
		Total:    int(row.Total),
		Waiting:  int(row.Waiting),
		Failed:   int(row.Failed),
		Attempts: row.Attempts,
		Last:     row.Last,
	}, err
}
