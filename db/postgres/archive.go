package postgres

import (
	"context"
	"errors"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/jackc/pgx/v5"

	"stale/db/packs"
	"stale/db/postgres/queries"
	"stale/memory/ledger"
)

// recordSort is stored, so its values never change.
type recordSort = int16

const (
	sourceSort recordSort = 1
	thingSort  recordSort = 2
	// versionSort is also written out in the queries, as thingSort is.
	versionSort recordSort = 3
	markSort    recordSort = 4
)

func (s *Store) WorkspacesLargerThan(ctx context.Context, records int) ([]string, error) {
	return s.queries(ctx).WorkspacesLargerThan(ctx, int64(records))
}

func (s *Store) ArchivePosition(ctx context.Context, workspace string) (ledger.Position, error) {
	row, err := s.queries(ctx).ArchivePosition(ctx, workspace)
	if errors.Is(err, pgx.ErrNoRows) {
		return ledger.Position{}, nil
	}
	return positionOf(row), err
}

func positionOf(row queries.Archive) ledger.Position {
	return ledger.Position{
		Counts:   countsOf(row.Sources, row.Things, row.Versions, row.Marks),
		Revision: row.Revision,
		Hash:     row.Hash,
		Partial:  row.Partial,
		Erased:   row.Erased,
	}
}

func (s *Store) DropArchive(ctx context.Context, workspace string) error {
	return s.queries(ctx).DropArchive(ctx, workspace)
}

// ExtendArchive ignores what the patch erases. The ledger's texts were erased already, and the archive's with them.
func (s *Store) ExtendArchive(ctx context.Context, workspace string, patch ledger.Patch, readAt int64) error {
	rows, err := archiveRowsOf(workspace, patch)
	if err != nil {
		return err
	}
	return s.transact(ctx, beginAppend, func(ctx context.Context) error {
		q := s.queries(ctx)
		stored, err := q.LockArchive(ctx, workspace)
		if err != nil {
			return err
		}
		erased, err := s.ErasedSince(ctx, workspace, readAt)
		if err != nil {
			return err
		}
		if erased || positionOf(stored) != patch.From {
			return ledger.ErrGraphMoved
		}
		if err := rows.save(ctx, q); err != nil {
			return err
		}
		to := patch.To
		return q.MoveArchive(ctx, queries.MoveArchiveParams{
			WorkspaceID: workspace, Revision: to.Revision, Hash: to.Hash, Partial: to.Partial, Erased: to.Erased,
			Sources: int32(to.Sources), Things: int32(to.Things), Versions: int32(to.Versions), Marks: int32(to.Marks),
		})
	})
}

// archiveRows is a patch as it is stored.
type archiveRows struct {
	workspace   string
	packs       []queries.SavePackParams
	texts       []queries.AddArchivedTextsParams
	identifiers []queries.AddArchivedIdentifiersParams
	overflow    []queries.AddArchivedOverflowParams
}

func archiveRowsOf(workspace string, patch ledger.Patch) (*archiveRows, error) {
	rows := &archiveRows{workspace: workspace}
	from, records, texts := patch.From, patch.Records, patch.Texts
	noTerms := func(int) storedTerms { return storedTerms{} }
	thingName := func(i int) storedTerms { return storedTerms{loaded: strings.ToLower(texts.Things[i].Name)} }
	versionTerms := func(i int) storedTerms { return storedTermsOf(workspace, patch.Terms[i]) }
	return rows, errors.Join(
		addRows(rows, sourceSort, int32(from.Sources), records.Sources, texts.Sources, noTerms),
		addRows(rows, thingSort, int32(from.Things), records.Things, texts.Things, thingName),
		addRows(rows, versionSort, int32(from.Versions), records.Versions, texts.Versions, versionTerms),
		addRows(rows, markSort, int32(from.Marks), records.Marks, texts.Marks, noTerms),
	)
}

func addRows[Record, Text any](
	rows *archiveRows, sort recordSort, after int32, records []Record, texts []Text, termsOf func(int) storedTerms,
) error {
	if len(records) == 0 {
		return nil
	}
	rows.packs = append(rows.packs, queries.SavePackParams{
		WorkspaceID: rows.workspace, Sort: sort, After: after, Through: after + int32(len(records)),
		Data: packs.Encode(records),
	})
	for i, text := range texts {
		encoded, err := json.Marshal(text)
		if err != nil {
			return err
		}
		seq, terms := after+1+int32(i), termsOf(i)
		rows.texts = append(rows.texts, queries.AddArchivedTextsParams{
			WorkspaceID: rows.workspace, Sort: sort, Seq: seq, Text: encoded,
			Terms: terms.loaded, Identifiers: terms.identifiers,
		})
		rows.file(seq, terms)
	}
	return nil
}

// file adds the rows by which a version is found.
func (r *archiveRows) file(version int32, terms storedTerms) {
	for term := range strings.FieldsSeq(terms.identifiers) {
		row := queries.AddArchivedIdentifiersParams{WorkspaceID: r.workspace, Term: term, Version: version}
		r.identifiers = append(r.identifiers, row)
	}
	if len(terms.overflow) > 0 {
		row := queries.AddArchivedOverflowParams{WorkspaceID: r.workspace, Version: version, Terms: terms.overflow}
		r.overflow = append(r.overflow, row)
	}
}

func (r *archiveRows) save(ctx context.Context, q *queries.Queries) error {
	for _, pack := range r.packs {
		if err := q.SavePack(ctx, pack); err != nil {
			return err
		}
	}
	if _, err := q.AddArchivedTexts(ctx, r.texts); err != nil {
		return err
	}
	if _, err := q.AddArchivedOverflow(ctx, r.overflow); err != nil {
		return err
	}
	_, err := q.AddArchivedIdentifiers(ctx, r.identifiers)
	return err
}
