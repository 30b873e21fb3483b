package postgres

import (
	"cmp"
	"context"
	"slices"

	"stale/db/postgres/queries"
	"stale/memory"
	"stale/memory/erase"
	"stale/memory/graph"
	"stale/memory/lists"
)

func (s *Store) PassedOnSources(ctx context.Context, workspace string, speakers []string) ([]string, error) {
	return s.queries(ctx).PassedOnSources(ctx, queries.PassedOnSourcesParams{
		WorkspaceID: workspace, Speakers: speakers, ConnectorPrefix: memory.ConnectorPrefix, PassedOnBy: erase.PassedOnBy,
	})
}

func (s *Store) Copies(ctx context.Context, workspace string, of erase.Scope) (copies erase.Copies, err error) {
	q := s.queries(ctx)
	copies.Items, err = itemsOf(q.ItemsToErase(ctx, queries.ItemsToEraseParams{
		WorkspaceID: workspace, Facts: renumbered[int32](of.Everywhere), Wordings: of.Wordings,
		Sources: renumbered[int32](of.Speakers), Ids: of.Filed,
	}))
	if err != nil {
		return copies, err
	}
	copies.Families, err = familiesToErase(ctx, q, workspace, of, copies.Items)
	if err != nil {
		return copies, err
	}
	if err := addItemsAbout(ctx, q, workspace, of, &copies); err != nil {
		return copies, err
	}
	copies.Confirmations, err = claimsOf(q.SurvivingConfirmations(ctx, queries.SurvivingConfirmationsParams{
		WorkspaceID: workspace,
		Facts:       renumbered[int32](of.Versions),
		Families:    copies.Families,
		Placeholder: memory.ErasedText,
	}))
	if err != nil {
		return copies, err
	}
	row, err := q.DescribeFamilies(ctx, queries.DescribeFamiliesParams{WorkspaceID: workspace, Families: copies.Families})
	copies.Messages = int(row.Messages)
	copies.Heard = renumbered[graph.Seq](row.Facts)
	return copies, err
}

// familiesToErase returns the speakers' own messages, or else each message that said a doomed fact, with its parts.
func familiesToErase(
	ctx context.Context, q *queries.Queries, workspace string, of erase.Scope, items []memory.ItemRecord,
) ([]string, error) {
	if len(of.Everywhere) == 0 {
		return q.FamiliesToErase(ctx, queries.FamiliesToEraseParams{WorkspaceID: workspace, SourceIds: of.SpeakerIDs})
	}
	params := queries.FamiliesToEraseParams{
		WorkspaceID: workspace, Facts: renumbered[int32](of.Everywhere), Wordings: of.Wordings, Items: idsOf(items),
	}
	for _, item := range items {
		if item.Kind.WritesFact() {
			params.Messages = append(params.Messages, item.Message)
		}
	}
	families, err := q.FamiliesToErase(ctx, params)
	if err != nil {
		return nil, err
	}
	parts, err := q.FamiliesOfParts(ctx, queries.FamiliesOfPartsParams{
		WorkspaceID: workspace, Families: families, ConnectorPrefix: memory.ConnectorPrefix,
	})
	return append(families, parts...), err
}

// addItemsAbout adds the other items about the doomed facts. One about a fact that goes everywhere may repeat it,
// and goes too, unless its words live on in a fact or a message. The rest lose only their reason.
func addItemsAbout(
	ctx context.Context, q *queries.Queries, workspace string, of erase.Scope, copies *erase.Copies,
) error {
	about, err := itemsOf(q.ItemsAboutFacts(ctx, queries.ItemsAboutFactsParams{
		WorkspaceID: workspace, Facts: renumbered[int32](of.Versions), Successors: renumbered[int32](of.Successors),
	}))
	if err != nil {
		return err
	}
	staying, err := q.MessagesOutside(ctx, queries.MessagesOutsideParams{
		WorkspaceID: workspace, Families: copies.Families,
		Ids: lists.Map(about, func(item memory.ItemRecord) string { return item.Message }),
	})
	if err != nil {
		return err
	}
	taken := map[string]bool{}
	for _, item := range copies.Items {
		taken[item.ID] = true
	}
	for _, item := range about {
		switch {
		case taken[item.ID]:
		case slices.Contains(of.Everywhere, item.Fact) && item.Result == 0 && !slices.Contains(staying, item.Message):
			copies.Items = append(copies.Items, item)
		case item.Text.Note != "":
			copies.Annotated = append(copies.Annotated, item)
		}
	}
	return nil
}

func (s *Store) OthersCopies(
	ctx context.Context, workspace string, families, owners []string, limit int,
) (losses []*erase.Loss, total int, err error) {
	q := s.queries(ctx)
	messages, err := q.OthersMessages(ctx, queries.OthersMessagesParams{
		WorkspaceID: workspace, Families: families, Owners: owners, MaxRows: int32(limit),
	})
	if err != nil {
		return nil, 0, err
	}
	for _, m := range messages {
		text := cmp.Or(m.FileName, m.Text)
		losses = append(losses, &erase.Loss{Kind: erase.LostMessage, ID: m.ID, SourceID: m.SourceID, Text: text})
		total = int(m.Total)
	}
	uploads, err := q.WaitingUploads(ctx, workspace)
	for _, upload := range uploads {
		losses = append(losses, &erase.Loss{Kind: erase.LostUpload, SourceID: upload.Owner, Text: upload.Name})
	}
	return losses, total + len(uploads), err
}
