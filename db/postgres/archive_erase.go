package postgres

import (
	"cmp"
	"context"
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

func (s *Store) EraseFromArchive(ctx context.Context, workspace string, erasure ledger.Erasure) error {
	q := s.queries(ctx)
	archive, err := q.LockArchive(ctx, workspace)
	if err != nil {
		return err
	}
	held := positionOf(archive).Counts
	all := ledger.Keys{Sources: erasure.Sources, Things: erasure.Things, Versions: erasure.Versions, Marks: erasure.Marks}
	erased, _ := all.Split(held)
	noted := lists.Map(erasure.Reasons, func(left ledger.Remainder) graph.Seq { return left.Version })
	shortened, _ := ledger.Keys{Versions: noted}.Split(held)
	versions := renumbered[int32](erased.Versions)
	return cmp.Or(
		s.eraseCallDigests(ctx, workspace, versions),
		eraseVersions(ctx, q, workspace, versions),
		eraseThings(ctx, q, workspace, erased.Things),
		removeFields(ctx, q, workspace, sourceSort, erased.Sources, "name", "url"),
		removeFields(ctx, q, workspace, versionSort, shortened.Versions, "note"),
		removeFields(ctx, q, workspace, markSort, erased.Marks, "note", "key"),
	)
}

func eraseVersions(ctx context.Context, q *queries.Queries, workspace string, versions []int32) error {
	for _, version := range versions {
		empty := queries.ReplaceArchivedTextParams{
			WorkspaceID: workspace,
			Sort:        versionSort,
			Seq:         version,
			Text:        []byte("{}"),
		}
		identifiers, err := q.ReplaceArchivedText(ctx, empty)
		if err != nil {
			return err
		}
		overflow := queries.EraseArchivedOverflowParams{WorkspaceID: workspace, Version: version}
		if err := q.EraseArchivedOverflow(ctx, overflow); err != nil {
			return err
		}
		for term := range strings.FieldsSeq(identifiers) {
			held := queries.EraseArchivedIdentifierParams{WorkspaceID: workspace, Term: term, Version: version}
			if err := q.EraseArchivedIdentifier(ctx, held); err != nil {
				return err
			}
		}
	}
	return nil
}

func eraseThings(ctx context.Context, q *queries.Queries, workspace string, things []graph.ThingSeq) error {
	text, err := json.Marshal(memory.ErasedThing)
	if err != nil {
		return err
	}
	for _, thing := range things {
		if _, err := q.ReplaceArchivedText(ctx, queries.ReplaceArchivedTextParams{
			WorkspaceID: workspace, Sort: thingSort, Seq: int32(thing), Text: text, Terms: strings.ToLower(memory.ErasedText),
		}); err != nil {
			return err
		}
	}
	return nil
}

func removeFields[K ~int32](
	ctx context.Context, q *queries.Queries, workspace string, sort recordSort, keys []K, fields ...string,
) error {
	for _, key := range keys {
		params := queries.RemoveArchivedFieldsParams{WorkspaceID: workspace, Sort: sort, Seq: int32(key), Fields: fields}
		if err := q.RemoveArchivedFields(ctx, params); err != nil {
			return err
		}
	}
	return nil
}

// eraseCallDigests writes again each pack that holds one of the versions.
func (s *Store) eraseCallDigests(ctx context.Context, workspace string, versions []int32) error {
	left := slices.Sorted(slices.Values(versions))
	for len(left) > 0 {
		r := &archiveReader{Store: s, workspace: workspace}
		records, after := readPacks[graph.Version](ctx, r, versionSort, left[0]-1, left[0])
		if r.err != nil {
			return r.err
		}
		through := after + int32(len(records))
		for ; len(left) > 0 && left[0] <= through; left = left[1:] {
			records[left[0]-after-1].CallDigests = graph.CallDigests{}
		}
		pack := queries.SavePackParams{
			WorkspaceID: workspace, Sort: versionSort, After: after, Through: through, Data: packs.Encode(records),
		}
		if err := s.queries(ctx).SavePack(ctx, pack); err != nil {
			return err
		}
	}
	return nil
}
