package postgres

import (
	"context"

	"stale/db/postgres/queries"
	"stale/memory"
	"stale/memory/graph"
	"stale/memory/lists"
	"stale/memory/reports"
)

func (s *Store) Participants(ctx context.Context, workspace string) ([]reports.Participant, error) {
	rows, err := s.queries(ctx).Participants(ctx, workspace)
	return lists.Map(rows, func(row queries.ParticipantsRow) reports.Participant {
		return reports.Participant{ID: row.Actor, Name: row.ActorName}
	}), err
}

func (s *Store) ItemSubjects(
	ctx context.Context, workspace string, ids []string,
) (map[string]reports.ItemSubject, error) {
	rows, err := s.queries(ctx).ItemSubjects(ctx, queries.ItemSubjectsParams{WorkspaceID: workspace, Ids: ids})
	subjects := make(map[string]reports.ItemSubject, len(rows))
	for _, row := range rows {
		subjects[row.ID] = reports.ItemSubject{
			Kind: memory.ItemKind(row.Kind), Fact: graph.Seq(row.Fact), Result: graph.Seq(row.Result),
			Source: graph.SourceSeq(row.Source), Content: row.Content,
		}
	}
	return subjects, err
}
