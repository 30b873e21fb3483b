package postgres

import (
	"context"
	"errors"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/jackc/pgx/v5"

	"stale/db/postgres/queries"
	"stale/memory"
	"stale/memory/graph"
	"stale/memory/ledger"
	"stale/memory/services"
)

var _ services.Store = (*Store)(nil)

func countsOf(sources, things, versions, marks int32) graph.Counts {
	return graph.Counts{
		Sources:  graph.SourceSeq(sources),
		Things:   graph.ThingSeq(things),
		Versions: graph.Seq(versions),
		Marks:    graph.MarkSeq(marks),
	}
}

// headOf takes the time from before the row was asked for.
func headOf(row queries.Workspace, askedAt time.Time) memory.Head {
	counts := countsOf(row.Sources, row.Things, row.Versions, row.Marks)
	return memory.Head{
		Revision: row.Revision,
		Hash:     row.Hash,
		Totals:   graph.Totals{Counts: counts, Checksum: row.Checksum},
		AskedAt:  askedAt,
	}
}

func settingsOf(row queries.Workspace) (memory.Settings, error) {
	settings := memory.DefaultSettings()
	err := json.Unmarshal(row.Settings, &settings)
	return settings, err
}

func orNoWorkspace(err error) error {
	if errors.Is(err, pgx.ErrNoRows) {
		return memory.Errorf(memory.NotFound, "This workspace no longer exists.")
	}
	return err
}

func (s *Store) Head(ctx context.Context, workspace string) (memory.Head, error) {
	askedAt := time.Now()
	row, err := s.queries(ctx).Workspace(ctx, workspace)
	return headOf(row, askedAt), orNoWorkspace(err)
}

func (s *Store) Settings(ctx context.Context, workspace string) (memory.Settings, error) {
	row, err := s.queries(ctx).Workspace(ctx, workspace)
	if err != nil {
		return memory.Settings{}, orNoWorkspace(err)
	}
	return settingsOf(row)
}

func (s *Store) SaveSettings(ctx context.Context, workspace string, settings memory.Settings) error {
	encoded, err := json.Marshal(settings)
	if err != nil {
		return err
	}
	return s.queries(ctx).SaveSettings(ctx, queries.SaveSettingsParams{ID: workspace, Settings: encoded})
}

// EachWorkspace visits all workspaces in the order of their slugs.
func (s *Store) EachWorkspace(ctx context.Context, visit func(id, slug string)) error {
	rows, err := s.queries(ctx).AllWorkspaces(ctx)
	for _, row := range rows {
		visit(row.ID, row.Slug)
	}
	return err
}

func (s *Store) Append(
	ctx context.Context, workspace string,
	decide func(context.Context, memory.Head, memory.Settings) ([]ledger.Entry, error),
) error {
	return s.transact(ctx, beginAppend, func(ctx context.Context) error {
		askedAt := time.Now()
		row, err := s.queries(ctx).LockWorkspace(ctx, workspace)
		if err != nil {
			return orNoWorkspace(err)
		}
		settings, err := settingsOf(row)
		if err != nil {
			return err
		}
		entries, err := decide(ctx, headOf(row, askedAt), settings)
		if err != nil || len(entries) == 0 {
			return err
		}
		return s.queries(ctx).AppendEntries(ctx, appendParams(workspace, entries))
	})
}

func appendParams(workspace string, entries []ledger.Entry) queries.AppendEntriesParams {
	last := entries[len(entries)-1]
	p := queries.AppendEntriesParams{
		WorkspaceID:  workspace,
		HeadRevision: last.Revision,
		HeadHash:     last.Hash,
		Checksum:     last.Totals.Checksum,
		Sources:      int32(last.Totals.Sources),
		Things:       int32(last.Totals.Things),
		Versions:     int32(last.Totals.Versions),
		Marks:        int32(last.Totals.Marks),
	}
	for _, e := range entries {
		p.Revisions = append(p.Revisions, e.Revision)
		p.Ats = append(p.Ats, e.At)
		p.Counts = append(p.Counts, int32(e.Count))
		p.Actors = append(p.Actors, e.Actor)
		p.ActorNames = append(p.ActorNames, e.ActorName)
		p.Verbs = append(p.Verbs, string(e.Verb))
		p.Subjects = append(p.Subjects, e.Subject)
		p.Notes = append(p.Notes, e.Note)
		p.Previous = append(p.Previous, e.Previous)
		p.Hashes = append(p.Hashes, e.Hash)
		p.Bodies = append(p.Bodies, e.Body)
		p.Texts = append(p.Texts, e.Texts)
	}
	return p
}

func (s *Store) Entries(ctx context.Context, workspace string, after, through int64) ([]ledger.Entry, error) {
	// With only a LIMIT, a planner that takes the workspace to be small sorts all that follows for each page.
	const mostInAPage = 2000
	through = min(through, after+mostInAPage)
	rows, err := s.queries(ctx).Entries(ctx, queries.EntriesParams{WorkspaceID: workspace, After: after, Through: through})
	entries := make([]ledger.Entry, len(rows))
	for i, row := range rows {
		event := eventOf(queries.EventsRow{
			Revision: row.Revision, At: row.At, Actor: row.Actor, ActorName: row.ActorName,
			Verb: row.Verb, Subject: row.Subject, Count: row.Count, Note: row.Note, Hash: row.Hash,
		})
		entries[i] = ledger.Entry{Event: *event, Previous: row.Previous, Body: row.Body, Texts: row.Texts}
	}
	return entries, err
}

func (s *Store) RevisionAt(ctx context.Context, workspace string, at time.Time) (int64, error) {
	return s.queries(ctx).RevisionAt(ctx, queries.RevisionAtParams{WorkspaceID: workspace, At: at})
}
