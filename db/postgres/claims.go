package postgres

import (
	"context"

	"stale/db/postgres/queries"
	"stale/memory"
	"stale/memory/graph"
	"stale/memory/ingest/claims"
	"stale/memory/lists"
	"stale/memory/reconcile"
)

func (s *Store) Progress(ctx context.Context, workspace string, messages []string) ([]reconcile.Progress, error) {
	rows, err := s.queries(ctx).Progress(ctx, queries.ProgressParams{WorkspaceID: workspace, Ids: messages})
	return lists.Map(rows, func(row queries.ProgressRow) reconcile.Progress {
		return reconcile.Progress{
			Message:  row.ID,
			Found:    int(row.Claims),
			Done:     int(row.Settled),
			State:    reconcile.MessageState(row.State),
			Replaced: row.Replaced,
			Erased:   row.Erased,
		}
	}), err
}

func (s *Store) SaveProgress(
	ctx context.Context, workspace string, progress []reconcile.Progress, records []reconcile.ClaimRecord,
) error {
	p := queries.SaveProgressParams{WorkspaceID: workspace}
	for _, m := range progress {
		p.Ids = append(p.Ids, m.Message)
		p.States = append(p.States, string(m.State))
		p.Found = append(p.Found, int32(m.Found))
		p.Done = append(p.Done, int32(m.Done))
	}
	for _, c := range records {
		p.Messages = append(p.Messages, c.Message)
		p.Positions = append(p.Positions, int32(c.Position))
		p.Contents = append(p.Contents, c.Content)
		p.Quotes = append(p.Quotes, c.Quote)
		p.Confidences = append(p.Confidences, c.Confidence)
		p.Outcomes = append(p.Outcomes, string(c.Outcome))
		p.Facts = append(p.Facts, int32(c.Fact))
		p.Items = append(p.Items, c.Item)
		p.Sources = append(p.Sources, int32(c.Source))
		p.SaidAts = append(p.SaidAts, c.SaidAt)
		p.Firm = append(p.Firm, c.Firm)
	}
	return s.queries(ctx).SaveProgress(ctx, p)
}

func claimsOf(rows []queries.HeardClaim, err error) ([]reconcile.ClaimRecord, error) {
	return lists.Map(rows, func(row queries.HeardClaim) reconcile.ClaimRecord {
		return reconcile.ClaimRecord{
			Claim:      claims.Claim{Content: row.Content, Quote: row.Quote, Confidence: row.Confidence},
			Message:    row.MessageID,
			Position:   int(row.Position),
			Outcome:    reconcile.ClaimOutcome(row.Outcome),
			Fact:       graph.Seq(row.Fact),
			Item:       row.Item,
			Source:     graph.SourceSeq(row.Source),
			SaidAt:     row.SaidAt.UTC(),
			Firm:       row.Firm,
			Withdrawn:  row.Withdrawn,
			Sender:     row.Sender,
			Author:     row.Author,
			URL:        row.URL,
			ItemQuiet:  row.ItemQuiet,
			ItemStatus: memory.ItemStatus(row.ItemStatus),
			Result:     graph.Seq(row.Result),
		}
	}), err
}

func (s *Store) MessageClaims(
	ctx context.Context, workspace, message string, from, limit int,
) ([]reconcile.ClaimRecord, error) {
	q := s.queries(ctx)
	return claimsOf(
		q.MessageClaims(
			ctx,
			queries.MessageClaimsParams{WorkspaceID: workspace, MessageID: message, Position: int32(from), Limit: int32(limit)},
		),
	)
}

func (s *Store) EarlierClaims(
	ctx context.Context, workspace string, message *reconcile.MessageRecord,
) ([]reconcile.ClaimRecord, error) {
	return claimsOf(s.queries(ctx).EarlierClaims(ctx, queries.EarlierClaimsParams{
		WorkspaceID: workspace, Key: message.Key, Revision: message.Revision, WithdrawnToo: message.Deleted,
	}))
}

func (s *Store) WithdrawEarlierClaims(ctx context.Context, workspace string, message *reconcile.MessageRecord) error {
	q := s.queries(ctx)
	return q.WithdrawEarlierClaims(
		ctx, queries.WithdrawEarlierClaimsParams{WorkspaceID: workspace, Key: message.Key, Revision: message.Revision},
	)
}

func (s *Store) ClaimsAbout(
	ctx context.Context, workspace string, facts []graph.Seq, items []string, limit int,
) ([]reconcile.ClaimRecord, error) {
	q := s.queries(ctx)
	return claimsOf(
		q.ClaimsAbout(
			ctx,
			queries.ClaimsAboutParams{
				WorkspaceID: workspace,
				Facts:       renumbered[int32](facts),
				Items:       items,
				MaxRows:     int32(limit),
			},
		),
	)
}

func (s *Store) LastSaid(ctx context.Context, workspace string, facts []graph.Seq) ([]reconcile.Confirmation, error) {
	q := s.queries(ctx)
	rows, err := q.LastSaid(ctx, queries.LastSaidParams{WorkspaceID: workspace, Facts: renumbered[int32](facts)})
	return lists.Map(rows, func(row queries.LastSaidRow) reconcile.Confirmation {
		return reconcile.Confirmation{
			Fact:   graph.Seq(row.Fact),
			Source: graph.SourceSeq(row.Source),
			Sender: row.Sender,
			At:     row.SaidAt,
		}
	}), err
}

func (s *Store) OutdatedBy(ctx context.Context, workspace string, fact graph.Seq, limit int) ([]string, error) {
	q := s.queries(ctx)
	return q.OutdatedBy(ctx, queries.OutdatedByParams{WorkspaceID: workspace, Fact: int32(fact), Limit: int32(limit)})
}

func (s *Store) RejectedItem(ctx context.Context, workspace, fingerprint string) (*memory.ItemRecord, error) {
	return optionalItem(
		s.queries(ctx).RejectedItem(ctx, queries.RejectedItemParams{WorkspaceID: workspace, Fingerprint: fingerprint}),
	)
}

func (s *Store) RefileItem(ctx context.Context, workspace string, item memory.ItemRecord) error {
	return s.queries(ctx).RefileItem(ctx, queries.RefileItemParams{
		WorkspaceID: workspace, ID: item.ID, Kind: string(item.Kind), Fact: int32(item.Fact),
		Candidates: renumbered[int32](item.Candidates), Reasons: retyped[string](item.Reasons),
	})
}
