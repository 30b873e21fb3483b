package postgres

import (
	"context"

	"stale/db/postgres/queries"
	"stale/memory"
	"stale/memory/graph"
	"stale/memory/lists"
)

func (s *Store) Participants(ctx context.Context, workspace string) ([]memory.Participant, error) {
	rows, err := s.queries(ctx).Participants(ctx, workspace)
	return lists.Map(rows, func(row queries.ParticipantsRow) memory.Participant {
		return memory.Participant{ID: row.Actor, Name: row.ActorName}
	}), err
}

func (s *Store) ItemSubjects(ctx context.Context, workspace string, ids []string) (map[string]memory.ItemSubject, error) {
	rows, err := s.queries(ctx).ItemSubjects(ctx, queries.ItemSubjectsParams{WorkspaceID: workspace, Ids: ids})
	subjects := make(map[string]memory.ItemSubject, len(rows))
	for _, row := range rows {
		subjects[row.ID] = memory.ItemSubject{
			Kind: memory.ItemKind(row.Kind), Fact: graph.Seq(row.Fact), Result: graph.Seq(row.Result),
			Source: graph.SourceSeq(row.Source), Content: row.Content,
		}
	}
	return subjects, err
}
