package postgres

import (
	"context"
	"errors"
	"time"

	"github.com/go-json-experiment/json"

	"stale/db/postgres/queries"
	"stale/memory/importer"
	"stale/memory/lists"
)

func (s *Store) Imports(ctx context.Context, workspace string, before int64, limit int) ([]importer.PastImport, error) {
	params := queries.ImportsParams{WorkspaceID: workspace, Before: before, Most: int32(limit)}
	rows, err := s.queries(ctx).Imports(ctx, params)
	return lists.Map(rows, func(row queries.ImportsRow) importer.PastImport {
		return importer.PastImport{
			Revision: row.Revision,
			At:       row.At.UTC(),
			By:       row.ActorName,
			Summary:  row.Note,
			Undone:   row.Undone,
		}
	}), err
}

func (s *Store) Mappings(ctx context.Context, workspace string) ([]importer.Mapping, error) {
	rows, err := s.queries(ctx).ImportMappings(ctx, workspace)
	mappings := make([]importer.Mapping, len(rows))
	for i, row := range rows {
		mappings[i] = importer.Mapping{Headings: row.Headings, Name: row.Name}
		err = errors.Join(err, json.Unmarshal(row.Mapping, &mappings[i]))
	}
	return mappings, err
}

func (s *Store) SaveMapping(
	ctx context.Context,
	workspace string,
	mapping importer.Mapping,
	now time.Time,
	keep int,
) error {
	encoded, err := json.Marshal(mapping)
	if err != nil {
		return err
	}
	err = s.queries(ctx).SaveImportMapping(ctx, queries.SaveImportMappingParams{
		WorkspaceID: workspace,
		Headings:    mapping.Headings,
		Name:        mapping.Name,
		Mapping:     encoded,
		UsedAt:      now,
	})
	if err != nil {
		return err
	}
	params := queries.DropOldImportMappingsParams{WorkspaceID: workspace, Kept: int32(keep)}
	return s.queries(ctx).DropOldImportMappings(ctx, params)
}
