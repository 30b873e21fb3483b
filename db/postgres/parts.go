package postgres

import (
	"context"
	"iter"

	"stale/db/postgres/queries"
)

func (s *Store) StageParts(ctx context.Context, workspace, plan string, parts iter.Seq2[[]byte, error]) error {
	return s.InTransaction(ctx, func(ctx context.Context) error {
		const partsAtOnce = 32
		params := queries.StagePartsParams{WorkspaceID: workspace, Plan: plan}
		var number int32
		for part, err := range parts {
			if err != nil {
				return err
			}
			params.Numbers = append(params.Numbers, number)
			params.Parts = append(params.Parts, part)
			number++
			if len(params.Parts) < partsAtOnce {
				continue
			}
			if err := s.queries(ctx).StageParts(ctx, params); err != nil {
				return err
			}
			params.Numbers = nil
			params.Parts = nil
		}
		return s.queries(ctx).StageParts(ctx, params)
	})
}

func (s *Store) StagedPart(ctx context.Context, workspace, plan string, number int) ([]byte, error) {
	return s.queries(
		ctx,
	).StagedPart(
		ctx,
		queries.StagedPartParams{WorkspaceID: workspace, Plan: plan, Number: int32(number)},
	)
}

func (s *Store) DropParts(ctx context.Context, workspace, plan string) error {
	return s.queries(ctx).DropParts(ctx, queries.DropPartsParams{WorkspaceID: workspace, Plan: plan})
}

func (s *Store) DropAbandonedParts(ctx context.Context, workspace string) error {
	return s.queries(ctx).DropAbandonedParts(ctx, workspace)
}

func (s *Store) ErasedSince(ctx context.Context, workspace string, revision int64) (bool, error) {
	return s.queries(ctx).ErasedSince(ctx, queries.ErasedSinceParams{WorkspaceID: workspace, Revision: revision})
}
