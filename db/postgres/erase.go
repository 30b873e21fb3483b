package postgres

import (
	"context"
	"crypto/rand"
	"slices"

	"stale/db/postgres/queries"
	"stale/memory"
	"stale/memory/erase"
	"stale/memory/ledger"
	"stale/memory/lists"
)

func idsOf(items []memory.ItemRecord) []string {
	return lists.Map(items, func(item memory.ItemRecord) string { return item.ID })
}

func (s *Store) EraseCopies(
	ctx context.Context, workspace string, revision int64, copies erase.Copies, ids []string,
) error {
	q := s.queries(ctx)
	items := idsOf(copies.Items)
	annotated := idsOf(copies.Annotated)
	if err := eraseFamilies(ctx, q, workspace, copies.Families); err != nil {
		return err
	}
	if err := q.EraseItems(ctx, queries.EraseItemsParams{WorkspaceID: workspace, Ids: items}); err != nil {
		return err
	}
	if err := q.EraseItemReasons(ctx, queries.EraseItemReasonsParams{WorkspaceID: workspace, Ids: annotated}); err != nil {
		return err
	}
	if err := q.InterruptNotifications(ctx, workspace); err != nil {
		return err
	}
	if err := q.DropNotifications(
		ctx, queries.DropNotificationsParams{WorkspaceID: workspace, Ids: slices.Concat(ids, items, annotated)},
	); err != nil {
		return err
	}
	if err := q.ForgetSkipped(ctx, workspace); err != nil {
		return err
	}
	if !copies.Expired {
		if err := q.DropAllParts(ctx, workspace); err != nil {
			return err
		}
		if err := dropUploads(ctx, q, workspace); err != nil {
			return err
		}
	}
	return q.BeginErasure(ctx, queries.BeginErasureParams{WorkspaceID: workspace, Revision: revision})
}

func eraseFamilies(ctx context.Context, q *queries.Queries, workspace string, families []string) error {
	if len(families) == 0 {
		return nil
	}
	if err := q.LockFamilies(ctx, queries.LockFamiliesParams{WorkspaceID: workspace, Families: families}); err != nil {
		return err
	}
	if err := q.EraseFamilies(
		ctx,
		queries.EraseFamiliesParams{
			WorkspaceID: workspace,
			Families:    families,
			Salt:        rand.Text(),
			Placeholder: memory.ErasedText,
		},
	); err != nil {
		return err
	}
	return q.ResampleKeys(ctx)
}

// dropUploads takes them all, since a workbook is compressed and cannot be searched for the text.
func dropUploads(ctx context.Context, q *queries.Queries, workspace string) error {
	if err := q.DropUploads(ctx, workspace); err != nil {
		return err
	}
	return q.ResampleUploads(ctx)
}

func (s *Store) RewriteTexts(ctx context.Context, workspace string, entries []ledger.Entry) error {
	p := queries.RewriteTextsParams{WorkspaceID: workspace}
	for _, e := range entries {
		p.Revisions = append(p.Revisions, e.Revision)
		p.Notes = append(p.Notes, e.Note)
		p.Texts = append(p.Texts, e.Texts)
	}
	return s.queries(ctx).RewriteTexts(ctx, p)
}

func (s *Store) UnfinishedErasures(ctx context.Context) ([]string, error) {
	return s.queries(ctx).UnfinishedErasures(ctx)
}

func (s *Store) FinishErasures(ctx context.Context, workspace string, through int64) error {
	return s.queries(ctx).FinishErasures(ctx, queries.FinishErasuresParams{WorkspaceID: workspace, Revision: through})
}
