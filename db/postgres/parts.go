package postgres

import (
	"context"
	"slices"

	"stale/db/postgres/queries"
)

func (s *Store) StageParts(ctx context.Context, workspace, plan string, parts [][]byte) error {
	return s.InTransaction(ctx, func(ctx context.Context) error {
		const partsAtOnce = 128
		var number int32
		for some := range slices.Chunk(parts, partsAtOnce) {
			params := queries.StagePartsParams{WorkspaceID: workspace, Plan: plan, Parts: some}
			for range some {
				params.Numbers = append(params.Numbers, number)
				number++
			}
			if err := s.queries(ctx).StageParts(ctx, params); err != nil {
				return err
			}
		}
		return nil
	})
}

func (s *Store) StagedPart(ctx context.Context, workspace, plan string, number int) ([]byte, error) {
	params := queries.StagedPartParams{WorkspaceID: workspace, Plan: plan, Number: int32(number)}
	return s.queries(ctx).StagedPart(ctx, params)
}

func (s *Store) DropParts(ctx context.Context, workspace, plan string) error {
	return s.queries(ctx).DropParts(ctx, queries.DropPartsParams{WorkspaceID: workspace, Plan: plan})
}

func (s *Store) DropAbandonedParts(ctx context.Context, workspace string) error {
	return s.queries(ctx).DropAbandonedParts(ctx, workspace)
}

func (s *Store) ErasedSince(ctx context.Context, workspace string, revision int64) (bool, error) {
	last, err := s.queries(ctx).LastErasure(ctx, workspace)
	return last > revision, err
}
