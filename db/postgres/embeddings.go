package postgres

import (
	"context"

	"stale/db/postgres/queries"
	"stale/memory/graph"
	"stale/memory/lists"
	"stale/memory/search"
)

func (s *Store) Backlogs(ctx context.Context) ([]search.Backlog, error) {
	rows, err := s.queries(ctx).EmbeddingBacklogs(ctx)
	return lists.Map(rows, func(row queries.EmbeddingBacklogsRow) search.Backlog {
		return search.Backlog{Workspace: row.ID, Versions: graph.Seq(row.Versions)}
	}), err
}

func (s *Store) ExtendEmbeddings(
	ctx context.Context, workspace string, next func(after graph.Seq) ([]search.Embedding, error),
) (count int, err error) {
	err = s.transact(ctx, beginAppend, func(ctx context.Context) error {
		q := s.queries(ctx)
		locked, err := q.TryLockEmbeddings(ctx, workspace)
		if err != nil || !locked {
			return err
		}
		done, err := q.EmbeddedThrough(ctx, workspace)
		if err != nil {
			return err
		}
		embeddings, err := next(graph.Seq(done))
		count = len(embeddings)
		if err != nil || count == 0 {
			return err
		}
		params := queries.SaveEmbeddingsParams{WorkspaceID: workspace, Through: done + int32(count)}
		for _, embedding := range embeddings {
			params.Versions = append(params.Versions, int32(embedding.Version))
			// A nil slice would be stored as null.
			params.Signs = append(params.Signs, append([]byte{}, embedding.Signs...))
			params.Vectors = append(params.Vectors, append([]byte{}, embedding.Vector...))
		}
		return q.SaveEmbeddings(ctx, params)
	})
	return count, err
}

// EraseEmbeddings takes rows in the same order as ExtendEmbeddings, so the two cannot deadlock.
func (s *Store) EraseEmbeddings(ctx context.Context, workspace string, versions []graph.Seq) error {
	params := queries.EraseEmbeddingsParams{WorkspaceID: workspace, Versions: renumbered[int32](lists.SortedSet(versions))}
	return s.queries(ctx).EraseEmbeddings(ctx, params)
}

func (s *Store) Signs(ctx context.Context, workspace string, after, through graph.Seq) ([][]byte, error) {
	params := queries.EmbeddingSignsParams{WorkspaceID: workspace, After: int32(after), Through: int32(through)}
	return s.queries(ctx).EmbeddingSigns(ctx, params)
}

func (s *Store) Vectors(ctx context.Context, workspace string, versions []graph.Seq) ([][]byte, error) {
	params := queries.EmbeddingVectorsParams{WorkspaceID: workspace, Versions: renumbered[int32](versions)}
	return s.queries(ctx).EmbeddingVectors(ctx, params)
}
