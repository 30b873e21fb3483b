package postgres

import (
	"context"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"testing/fstest"

	"github.com/stretchr/testify/require"

	"stale/db/backup"
	"stale/db/dbtest"
	"stale/memory/background"
	"stale/memory/ingest"
	"stale/memory/lists"
	"stale/migrations"
)

// scratch is a database of a test's own.
type scratch struct {
	*Store

	t   *testing.T
	url string
}

func newScratch(t *testing.T) scratch {
	t.Helper()
	url := dbtest.DatabaseURL(t)
	store, err := Open(t.Context(), url)
	require.NoError(t, err)
	t.Cleanup(store.Close)
	return scratch{store, t, url}
}

func (s scratch) exec(statements string) {
	s.t.Helper()
	_, err := s.pool.Exec(s.t.Context(), statements)
	require.NoError(s.t, err)
}

func (s scratch) texts(query string) (found []string) {
	s.t.Helper()
	require.NoError(s.t, s.pool.QueryRow(s.t.Context(), "SELECT ARRAY("+query+")::text[]").Scan(&found))
	return found
}

// dump passes the backup's bytes through a writer of the test's, as they are made.
func (s scratch) dump(tap io.Writer) *backup.File {
	s.t.Helper()
	out, err := os.Create(filepath.Join(s.t.TempDir(), "backup"))
	require.NoError(s.t, err)
	_, err = backup.Write(
		io.MultiWriter(out, tap), func(to *backup.Writer) error { return Dump(s.t.Context(), s.url, to) },
	)
	require.NoError(s.t, err)
	require.NoError(s.t, out.Close())
	file, err := backup.Open(out.Name())
	require.NoError(s.t, err)
	s.t.Cleanup(func() { require.NoError(s.t, file.Close()) })
	return file
}

// withMigration returns today's migrations, and one of a later release.
func withMigration(t *testing.T, script string) fstest.MapFS {
	t.Helper()
	files := fstest.MapFS{"90000_later.sql": {Data: []byte("-- +goose Up\n" + script)}}
	today, err := migrationsIn(migrations.Files)
	require.NoError(t, err)
	for _, m := range today {
		data, err := fs.ReadFile(migrations.Files, m.name)
		require.NoError(t, err)
		files[m.name] = &fstest.MapFile{Data: data}
	}
	return files
}

const aWorkspaceWithDeliveries = `
INSERT INTO workspaces (id, slug, name) VALUES ('w', 'w', E'Tab\tline\n\\. é');
INSERT INTO integrations (id, workspace_id, type, name, trust, settings, sealed, created_at) VALUES ('i', 'w', 'webhook', '', '', '{}', '\x00ff', '2026-02-01 03:04:05.678901Z');
INSERT INTO deliveries (integration_id, key, received_at) VALUES ('i', 'a', now()), ('i', 'b', now())`

type writerFunc func([]byte)

func (f writerFunc) Write(p []byte) (int, error) {
	f(p)
	return len(p), nil
}

func TestRunsAreRestoredFromABackupAndDeletedWithTheirWorkspace(t *testing.T) {
	t.Parallel()
	from, to := newScratch(t), newScratch(t)
	from.exec(aWorkspaceWithDeliveries)
	from.exec(`
		INSERT INTO tools (name, workspace_id, input_schema, description) VALUES ('erp', 'w', '{}', '{"kind": "read"}');
		INSERT INTO runs VALUES ('r', 'w', 'agent:a', 'monday', '{p}', NULL, '{}', 1, 's', now(), now(), now());
		INSERT INTO run_steps VALUES ('r', 1, 's', 'result', now(), now(), 'erp', 7, '{}', '"é"', 'd', '{erp}', '{erp}', '{}');
		INSERT INTO agent_sources VALUES ('agent:a', 'w', 'erp', now(), now());
		INSERT INTO run_records VALUES (7, 'w', 'd', 1, 1, 'd');
		INSERT INTO written_values (digest, workspace_id, at) VALUES (7, 'w', now())`)
	tables := []string{"tools", "runs", "run_steps", "agent_sources", "run_records", "written_values"}
	rows := func(of scratch) []string {
		selects := lists.Map(tables, func(table string) string { return "SELECT r::text FROM " + table + " AS r" })
		return of.texts(strings.Join(selects, " UNION ALL "))
	}
	require.Len(t, rows(from), len(tables))

	_, err := to.Load(t.Context(), from.dump(io.Discard))
	require.NoError(t, err)
	require.Equal(t, rows(from), rows(to))

	to.exec(`DELETE FROM workspaces`)
	require.Empty(t, rows(to))
}

func TestABackupIsEveryTableAtOneMoment(t *testing.T) {
	t.Parallel()
	from, to := newScratch(t), newScratch(t)
	from.exec(aWorkspaceWithDeliveries)
	from.exec(`CREATE TABLE a_bulky AS SELECT md5(n::text) FROM generate_series(1, 20000) AS n;
		DO $$ BEGIN EXECUTE format('ALTER DATABASE %I SET DateStyle = German', current_database()); END $$`)
	require.NoError(t, from.Enqueue(t.Context(), []background.Task{
		{Job: "ingest_message", Queue: "messages", Args: ingest.Job{Workspace: "w", Message: "done"}},
		{Job: "ingest_message", Queue: "documents", Args: ingest.Job{Workspace: "w", Message: "open"}},
	}))
	from.exec(
		`UPDATE river_job SET state = 'completed', finalized_at = now() WHERE queue = 'messages'; UPDATE river_job SET state = 'running' WHERE queue = 'documents'`,
	)
	const rows = `SELECT w::text FROM workspaces AS w UNION ALL SELECT i::text FROM integrations AS i UNION ALL SELECT d::text FROM deliveries AS d`
	before := from.texts(rows)

	// The first bytes arrive while the first table is being copied.
	meanwhile := sync.OnceFunc(func() { from.exec(`UPDATE workspaces SET revision = 7; DELETE FROM deliveries`) })
	file := from.dump(writerFunc(func([]byte) { meanwhile() }))
	require.NotEqual(t, before, from.texts(rows))

	tables := from.texts(`SELECT tablename FROM pg_tables WHERE schemaname NOT IN ('pg_catalog', 'information_schema')
		AND tablename NOT IN ('goose_db_version', 'river_migration', 'river_leader', 'river_queue', 'river_notification')`)
	require.ElementsMatch(t, tables, lists.Map(file.Tables, func(table backup.Table) string { return table.Name }))
	require.Empty(t, from.texts(`SELECT relname FROM pg_class WHERE relkind = 'S'
		AND NOT EXISTS (SELECT FROM pg_depend WHERE objid = pg_class.oid AND deptype IN ('a', 'i'))`), "a backup carries no sequence that stands alone")

	foreign, err := to.Load(t.Context(), file)
	require.NoError(t, err)
	require.Equal(t, []string{"a_bulky"}, foreign)
	require.Equal(t, before, to.texts(rows))
	require.Equal(
		t, []string{"documents available open"},
		to.texts(`SELECT concat_ws(' ', queue, state, args->>'message') FROM river_job`),
	)
	to.exec(`INSERT INTO deliveries (integration_id, key, received_at) VALUES ('i', 'c', now())`)
	require.Equal(t, []string{"1", "2", "3"}, to.texts(`SELECT number FROM deliveries ORDER BY 1`))

	_, err = to.Load(t.Context(), file)
	require.ErrorIs(t, err, ErrNotEmpty)
}

func TestABackupPassesThroughLaterMigrationsWholeOrNotAtAll(t *testing.T) {
	t.Parallel()
	from, to := newScratch(t), newScratch(t)
	_, err := backup.Write(io.Discard, func(w *backup.Writer) error { return Dump(context.Background(), from.url, w) })
	require.ErrorIs(t, err, ErrNothingToDump)
	from.exec(aWorkspaceWithDeliveries)
	file := from.dump(io.Discard)
	later := withMigration(t, `ALTER TABLE deliveries RENAME key TO name; UPDATE deliveries SET name = upper(name);
		CREATE TABLE slugs AS SELECT slug FROM workspaces;`)
	require.NoError(t, to.migrate(t.Context(), later))
	const schemas = `SELECT nspname FROM pg_namespace WHERE nspname LIKE 'stale%'`

	// Jobs are loaded last.
	to.exec(`ALTER TABLE river_job RENAME kind TO sort`)
	_, err = to.load(t.Context(), file, later)
	require.ErrorContains(t, err, "table river_job")
	require.Empty(t, to.texts(`SELECT id FROM workspaces UNION ALL `+schemas))

	to.exec(`ALTER TABLE river_job RENAME sort TO kind`)
	_, err = to.load(t.Context(), file, later)
	require.NoError(t, err)
	to.exec(`INSERT INTO deliveries (integration_id, name, received_at) VALUES ('i', 'C', now())`)
	require.Equal(
		t, []string{"A1", "B2", "C3", "w"},
		to.texts(`SELECT name || number FROM deliveries UNION ALL SELECT slug FROM slugs ORDER BY 1`),
	)
	require.Empty(t, to.texts(schemas))

	file.Schema = append(file.Schema, 90000)
	require.ErrorContains(t, CheckBackup(file), "the backup has schema version 90000")
}
