package falkor

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"

	"stale/memory/graph"
	"stale/memory/ledger"
)

// format numbers the layout of a graph and the way its search terms are made. A graph of
// another format counts as missing, and is rebuilt from the ledger.
const format = 4

// The position is kept on a relationship, because setting a node's property gets slow in a large graph.
const (
	matchHead = `MATCH (:Meta)-[m:HEAD]->() `
	// atLeast opens every read. It finds nothing in a graph that was wiped, rolled back or rebuilt.
	atLeast = matchHead + `WHERE m.generation = $generation AND m.revision >= $revision `
)

func guarded(at ledger.Position) *params {
	return new(params).named("generation").text(at.Generation).named("revision").number(at.Revision)
}

func (s *Store) Position(ctx context.Context, workspace string) (ledger.Position, error) {
	row, err := s.run(
		ctx,
		readOnly,
		workspace,
		new(params).named("format").number(format),
		matchHead+`WHERE m.format = $format RETURN m.generation, m.revision, m.hash, m.partial, m.erased, m.sources, m.versions, m.marks, m.things, m.base`,
	)
	if errors.Is(err, ledger.ErrGraphMoved) {
		return ledger.Position{}, nil
	}
	if err != nil {
		return ledger.Position{}, err
	}
	return ledger.Position{
		Generation: text(row[0]),
		Revision:   number(row[1]),
		Hash:       text(row[2]),
		Partial:    text(row[3]),
		Erased:     number(row[4]),
		Counts:     counts(row[5:]),
		Base:       counts(list(row[9])),
	}, nil
}

func counts(row []any) graph.Counts {
	if len(row) < 4 {
		return graph.Counts{}
	}
	return graph.Counts{
		Sources:  graph.SourceSeq(number(row[0])),
		Versions: graph.Seq(number(row[1])),
		Marks:    graph.MarkSeq(number(row[2])),
		Things:   graph.ThingSeq(number(row[3])),
	}
}

// Records are joined on key, their number as a string: an integer lookup costs ten times as much.
var indexes = []string{
	`CREATE INDEX FOR (n:Node) ON (n.key)`,
	`CREATE INDEX FOR (n:Source) ON (n.key)`,
	`CREATE INDEX FOR (n:Thing) ON (n.key)`,
	`CREATE INDEX FOR (n:Mark) ON (n.key)`,
	`CREATE FULLTEXT INDEX FOR (n:Node) ON (n.filed) OPTIONS {stopwords: [], nostem: true}`,
}

// Reset writes the head last, so a graph that lacks an index has no position.
func (s *Store) Reset(ctx context.Context, workspace string, start ledger.Position) error {
	if err := s.Drop(ctx, workspace); err != nil {
		return err
	}
	for _, index := range indexes {
		if _, err := s.send(ctx, writing, GraphName(workspace), index); err != nil {
			return fmt.Errorf("create an index in FalkorDB: %w", err)
		}
	}
	if err := s.awaitIndexes(ctx, workspace); err != nil {
		return err
	}
	return s.createHead(ctx, workspace, start)
}

// createHead refuses a graph that was wiped since its indexes were made, which would never find
// anything, and one that has a head, as when Postgres restarted and let two servers reset at once.
func (s *Store) createHead(ctx context.Context, workspace string, start ledger.Position) error {
	args := new(params)
	args.named("format").number(format)
	args.named("generation").text(rand.Text())
	args.named("indexes").number(int64(len(indexes)))
	args.named("revision").number(start.Revision)
	args.named("hash").text(start.Hash)
	args.named("partial").text(start.Partial)
	args.named("erased").number(start.Erased)
	args.named("base").list(func() {
		args.number(int64(start.Sources), int64(start.Versions), int64(start.Marks), int64(start.Things))
	})
	_, err := s.run(ctx, writing, workspace, args, `CALL db.indexes() YIELD properties, status
WITH sum(CASE status WHEN "OPERATIONAL" THEN size(properties) ELSE 0 END) AS ready
OPTIONAL MATCH (other:Meta) WITH ready, count(other) AS heads WHERE ready >= $indexes AND heads = 0
CREATE (:Meta)-[:HEAD {format: $format, generation: $generation, revision: $revision, hash: $hash, partial: $partial, erased: $erased,
	base: $base, sources: $base[0], versions: $base[1], marks: $base[2], things: $base[3]}]->(:Ledger) RETURN 1`)
	return err
}

// awaitIndexes waits for FalkorDB to build indexes, which it does in the background. Until
// then a search finds nothing, with no error.
func (s *Store) awaitIndexes(ctx context.Context, workspace string) error {
	for {
		row, err := s.run(
			ctx, readOnly, workspace, nil,
			`CALL db.indexes() YIELD status WHERE status <> "OPERATIONAL" RETURN count(status)`,
		)
		if err != nil || number(row[0]) == 0 {
			return err
		}
	}
}

func (s *Store) Drop(ctx context.Context, workspace string) error {
	if _, err := s.do(ctx, "DEL", GraphName(workspace)); err != nil {
		return fmt.Errorf("delete a graph from FalkorDB: %w", err)
	}
	return nil
}

// text and number read a null, or a value of the wrong type, as zero. Totals and verify catch what that hides.
func text(value any) string {
	s, _ := value.(string)
	return s
}

func number(value any) int64 {
	n, _ := value.(int64)
	return n
}

func list(value any) []any {
	entries, _ := value.([]any)
	return entries
}

func seqs[T ~int32](value any) []T {
	entries := list(value)
	found := make([]T, len(entries))
	for i, entry := range entries {
		found[i] = T(number(entry))
	}
	return found
}
