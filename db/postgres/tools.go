package postgres

import (
	"context"
	"errors"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/jackc/pgx/v5"

	"stale/db/postgres/queries"
	"stale/memory/tools"
)

func toolOf(row queries.Tool) (tools.Stored, error) {
	tool := tools.Stored{SourceID: row.SourceID, Changed: row.Changed}
	tool.Seen = tools.Seen{Name: row.Name, Summary: row.Summary, InputSchema: row.InputSchema, ReadOnly: row.ReadOnly}
	tool.Digest = row.Digest
	if row.SeenAt != nil {
		tool.SeenAt = row.SeenAt.UTC()
	}
	if row.Description == nil {
		return tool, nil
	}
	err := json.Unmarshal(row.Description, &tool.Description)
	return tool, err
}

// convertAll converts the rows that a query returned, unless the query or a conversion fails.
func convertAll[Row, T any](rows []Row, err error, convert func(Row) (T, error)) ([]T, error) {
	converted := make([]T, len(rows))
	for i := 0; i < len(rows) && err == nil; i++ {
		converted[i], err = convert(rows[i])
	}
	return converted, err
}

func (s *Store) Tools(ctx context.Context, workspace string) ([]tools.Stored, error) {
	rows, err := s.queries(ctx).Tools(ctx, workspace)
	return convertAll(rows, err, toolOf)
}

func (s *Store) Tool(ctx context.Context, workspace, name string) (tools.Stored, error) {
	row, err := s.queries(ctx).Tool(ctx, queries.ToolParams{Name: name, WorkspaceID: workspace})
	if err != nil && !errors.Is(err, pgx.ErrNoRows) {
		return tools.Stored{}, err
	}
	row.Name = name
	return toolOf(row)
}

func (s *Store) SeeTools(ctx context.Context, workspace string, seen []tools.Sighting, at time.Time) error {
	params := queries.SeeToolsParams{WorkspaceID: workspace, At: at}
	for _, tool := range seen {
		params.Names = append(params.Names, tool.Name)
		params.Summaries = append(params.Summaries, tool.Summary)
		params.Schemas = append(params.Schemas, tool.InputSchema)
		params.ReadOnly = append(params.ReadOnly, tool.ReadOnly)
		params.Digests = append(params.Digests, tool.Digest)
	}
	return s.queries(ctx).SeeTools(ctx, params)
}

func (s *Store) DescribeTool(ctx context.Context, workspace string, tool tools.Stored) error {
	description, err := json.Marshal(tool.Description)
	if err != nil {
		return err
	}
	return s.queries(ctx).DescribeTool(ctx, queries.DescribeToolParams{
		WorkspaceID: workspace,
		Name:        tool.Name,
		Description: description,
		SourceID:    tool.SourceID,
		Digest:      tool.Digest,
	})
}
