package postgres

import (
	"context"

	"stale/db/postgres/queries"
	"stale/memory"
	"stale/memory/graph"
)

func (s *Store) Participants(ctx context.Context, workspace string) ([]memory.Participant, error) {
	rows, err := s.queries(ctx).Participants(ctx, workspace)
	participants := make([]memory.Participant, len(rows))
	for i, row := range rows {
		participants[i] = memory.Participant{ID: row.Actor, Name: row.ActorName}
	}
	return participants, err
}

func (s *Store) ItemSubjects(ctx context.Context, workspace string, ids []string) (map[string]memory.ItemSubject, error) {
	rows, err := s.queries(ctx).ItemSubjects(ctx, queries.ItemSubjectsParams{WorkspaceID: workspace, Ids: ids})
	subjects := make(map[string]memory.ItemSubject, len(rows))
	for _, row := range rows {
		subjects[row.ID] = memory.ItemSubject{
			Kind: memory.ItemKind(row.Kind), Fact: graph.Seq(row.Fact), Source: graph.SourceSeq(row.Source), Content: row.Content,
		}
	}
	return subjects, err
}
