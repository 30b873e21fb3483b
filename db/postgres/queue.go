package postgres

import (
	"context"

	"github.com/go-json-experiment/json"

	"stale/db/postgres/queries"
	"stale/memory"
	"stale/memory/graph"
	"stale/memory/omissions"
	"stale/memory/review"
)

func (s *Store) AddItem(ctx context.Context, workspace string, item memory.ItemRecord) error {
	proposal, err := json.Marshal(item.Proposal)
	if err != nil {
		return err
	}
	return s.queries(ctx).AddItem(ctx, queries.AddItemParams{
		WorkspaceID: workspace,
		ID:          item.ID,
		Kind:        string(item.Kind),
		Status:      string(item.Status),
		Reasons:     retyped[string](item.Reasons),
		Fact:        int32(item.Fact),
		Source:      int32(item.Source),
		Proposal:    proposal,
		Fingerprint: item.Fingerprint,
		Opened:      int32(item.Opened),
		Quiet:       item.Quiet,
		Mentions:    omissions.Keys(workspace, item.Text.Content+" . "+item.Text.Quote),
		Candidates:  renumbered[int32](item.Candidates),
	})
}

func (s *Store) SaveItems(ctx context.Context, workspace string, items []memory.ItemRecord) error {
	p := queries.SaveItemsParams{WorkspaceID: workspace}
	for _, item := range items {
		p.Ids = append(p.Ids, item.ID)
		p.Statuses = append(p.Statuses, string(item.Status))
		p.Facts = append(p.Facts, int32(item.Fact))
		p.Closed = append(p.Closed, int32(item.Closed))
		p.Quiet = append(p.Quiet, item.Quiet)
		p.Results = append(p.Results, int32(item.Result))
	}
	return s.queries(ctx).SaveItems(ctx, p)
}

func (s *Store) Item(ctx context.Context, workspace, id string) (*memory.ItemRecord, error) {
	return optionalItem(s.queries(ctx).Item(ctx, queries.ItemParams{WorkspaceID: workspace, ID: id}))
}

func (s *Store) PendingItem(ctx context.Context, workspace, fingerprint string) (*memory.ItemRecord, error) {
	return optionalItem(
		s.queries(ctx).PendingItem(ctx, queries.PendingItemParams{WorkspaceID: workspace, Fingerprint: fingerprint}),
	)
}

func (s *Store) Items(
	ctx context.Context, workspace string, filter review.ItemFilter,
) ([]memory.ItemRecord, int, error) {
	q := s.queries(ctx)
	status := string(filter.Status)
	items, err := itemsOf(
		q.Items(
			ctx,
			queries.ItemsParams{
				WorkspaceID: workspace,
				Status:      status,
				Quiet:       filter.Quiet,
				Opened:      int32(filter.After),
				Limit:       int32(filter.Limit),
			},
		),
	)
	if err != nil {
		return nil, 0, err
	}
	total, err := q.CountItems(ctx, queries.CountItemsParams{WorkspaceID: workspace, Status: status, Quiet: filter.Quiet})
	return items, int(total), err
}

func itemsOf(rows []queries.ReviewItem, err error) ([]memory.ItemRecord, error) {
	items := make([]memory.ItemRecord, len(rows))
	for i := 0; i < len(rows) && err == nil; i++ {
		items[i], err = itemOf(rows[i])
	}
	return items, err
}

func optionalItem(row queries.ReviewItem, err error) (*memory.ItemRecord, error) {
	if err != nil {
		return nil, unlessMissing(err)
	}
	item, err := itemOf(row)
	return &item, err
}

func itemOf(row queries.ReviewItem) (memory.ItemRecord, error) {
	item := memory.ItemRecord{
		ID:           row.ID,
		Kind:         memory.ItemKind(row.Kind),
		Status:       memory.ItemStatus(row.Status),
		Reasons:      retyped[memory.Reason](row.Reasons),
		Fact:         graph.Seq(row.Fact),
		Candidates:   renumbered[graph.Seq](row.Candidates),
		Source:       graph.SourceSeq(row.Source),
		Fingerprint:  row.Fingerprint,
		Opened:       graph.MarkSeq(row.Opened),
		Closed:       graph.MarkSeq(row.Closed),
		Result:       graph.Seq(row.Result),
		Assignee:     memory.Reviewer{ID: row.Assignee, Name: row.AssigneeName},
		Quiet:        row.Quiet,
		SnoozedUntil: orNever(row.SnoozedUntil),
	}
	err := json.Unmarshal(row.Proposal, &item.Proposal)
	return item, err
}
