package postgres

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"

	"stale/db/packs"
	"stale/db/postgres/queries"
	"stale/memory"
	"stale/memory/graph"
	"stale/memory/ledger"
	"stale/memory/lists"
)

var errArchiveLacks = fmt.Errorf("%w: the archive lacks a record, or has a malformed one", ledger.ErrGraphDamaged)

// archiveReader reads one workspace's archive. After an error it reads nothing more, so that a caller can check once.
type archiveReader struct {
	*Store

	workspace string
	err       error
}

func (s *Store) ArchivedRecords(
	ctx context.Context, workspace string, after, through graph.Counts,
) (graph.Records, error) {
	r := &archiveReader{Store: s, workspace: workspace}
	records := graph.Records{
		Sources:  readRecords[graph.Source](ctx, r, sourceSort, int32(after.Sources), int32(through.Sources)),
		Things:   readRecords[graph.Thing](ctx, r, thingSort, int32(after.Things), int32(through.Things)),
		Versions: readRecords[graph.Version](ctx, r, versionSort, int32(after.Versions), int32(through.Versions)),
		Marks:    readRecords[graph.Mark](ctx, r, markSort, int32(after.Marks), int32(through.Marks)),
	}
	return records, r.err
}

func readRecords[T any](ctx context.Context, r *archiveReader, sort recordSort, after, through int32) []T {
	if after == through {
		return nil
	}
	records, start := readPacks[T](ctx, r, sort, after, through)
	if r.err != nil {
		return nil
	}
	return records[after-start : through-start]
}

// readPacks returns all the records of the packs that hold some, and the number after which they start.
func readPacks[T any](ctx context.Context, r *archiveReader, sort recordSort, after, through int32) ([]T, int32) {
	if r.err != nil {
		return nil, 0
	}
	params := queries.ArchivedPacksParams{WorkspaceID: r.workspace, Sort: sort, After: after, Through: through}
	var stored []queries.ArchivedPacksRow
	if stored, r.err = r.queries(ctx).ArchivedPacks(ctx, params); r.err != nil {
		return nil, 0
	}
	if len(stored) == 0 || stored[0].After > after {
		r.err = errArchiveLacks
		return nil, 0
	}
	start := stored[0].After
	records := make([]T, stored[len(stored)-1].Through-start)
	done := start
	for _, pack := range stored {
		if pack.After != done || !packs.Decode(records[pack.After-start:pack.Through-start], pack.Data, pack.After+1) {
			r.err = errArchiveLacks
			return nil, 0
		}
		done = pack.Through
	}
	return records, start
}

func (s *Store) ArchivedTexts(ctx context.Context, workspace string, keys ledger.Keys) (ledger.Texts, error) {
	r := &archiveReader{Store: s, workspace: workspace}
	texts := ledger.Texts{
		Sources:  readTexts[memory.SourceText](ctx, r, sourceSort, keys.Sources, 0),
		Things:   readTexts[memory.ThingText](ctx, r, thingSort, keys.Things, 0),
		Versions: readTexts[memory.NodeText](ctx, r, versionSort, keys.Versions, keys.Budget),
		Marks:    readTexts[memory.MarkText](ctx, r, markSort, keys.Marks, 0),
	}
	return texts, r.err
}

// readTexts reads each record once. It stops at a budget, unless that is zero.
func readTexts[T any, K ~int32](ctx context.Context, r *archiveReader, sort recordSort, keys []K, budget int) []T {
	textsPerQuery := 2000
	if sort == versionSort {
		// One can hold a third of a megabyte.
		textsPerQuery = 100
	}
	found := make(map[K]T, len(keys))
	used := 0
	for chunk := range slices.Chunk(lists.SortedSet(keys), textsPerQuery) {
		if r.err != nil {
			return nil
		}
		var stored [][]byte
		params := queries.ArchivedTextsParams{WorkspaceID: r.workspace, Sort: sort, Seqs: renumbered[int32](chunk)}
		stored, r.err = r.queries(ctx).ArchivedTexts(ctx, params)
		for i, encoded := range stored {
			var text T
			if json.Unmarshal(encoded, &text) != nil {
				r.err = errArchiveLacks
			}
			found[chunk[i]] = text
			used += len(encoded)
		}
		if r.err == nil && budget != 0 && used > budget {
			r.err = ledger.OverBudget(len(found), used, budget)
		}
	}
	return lists.Map(keys, func(key K) T { return found[key] })
}

func (s *Store) ArchivedTerms(ctx context.Context, workspace string, after, through graph.Seq) ([][]string, error) {
	params := queries.ArchivedTermsParams{WorkspaceID: workspace, After: int32(after), Through: int32(through)}
	stored, err := s.queries(ctx).ArchivedTerms(ctx, params)
	if err == nil && len(stored) != int(through-after) {
		return nil, errArchiveLacks
	}
	return lists.Map(stored, strings.Fields), err
}

func (s *Store) ArchivedHolders(
	ctx context.Context, workspace string, through graph.Seq, terms []string, limit int,
) ([][]graph.Seq, error) {
	params := queries.ArchivedHoldersParams{
		WorkspaceID: workspace,
		Through:     int32(through),
		Terms:       terms,
		Most:        int32(limit),
	}
	rows, err := s.queries(ctx).ArchivedHolders(ctx, params)
	if err != nil {
		return nil, err
	}
	found := make([][]graph.Seq, len(terms))
	for _, row := range rows {
		found[row.Place-1] = append(found[row.Place-1], graph.Seq(row.Version))
	}
	return found, s.requireArchived(ctx, workspace, graph.Counts{Versions: through})
}

func (s *Store) ArchivedThingsNamed(
	ctx context.Context, workspace string, through graph.ThingSeq, text string,
) ([]graph.ThingSeq, error) {
	params := queries.ArchivedThingsNamedParams{
		WorkspaceID: workspace,
		Through:     int32(through),
		Part:        strings.ToLower(text),
	}
	found, err := s.queries(ctx).ArchivedThingsNamed(ctx, params)
	if err != nil {
		return nil, err
	}
	return renumbered[graph.ThingSeq](found), s.requireArchived(ctx, workspace, graph.Counts{Things: through})
}

// requireArchived keeps a search of an archive that is too short from passing for one that found nothing.
func (s *Store) requireArchived(ctx context.Context, workspace string, searched graph.Counts) error {
	at, err := s.ArchivePosition(ctx, workspace)
	if err == nil && (at.Versions < searched.Versions || at.Things < searched.Things) {
		return errArchiveLacks
	}
	return err
}
