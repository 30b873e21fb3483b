package access_test

import (
	"context"
	"encoding/hex"
	"os"
	"path"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"github.com/jackc/pgx/v5"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"stale/db/postgres/queries"
	"stale/memory"
	"stale/memory/access"
)

func (s *site) connect() *pgx.Conn {
	s.t.Helper()
	conn, err := pgx.Connect(s.t.Context(), s.stores.DatabaseURL)
	require.NoError(s.t, err)
	s.t.Cleanup(func() { _ = conn.Close(context.Background()) })
	return conn
}

func (s *site) lines(conn *pgx.Conn, sql string, args ...any) []string {
	s.t.Helper()
	rows, _ := conn.Query(s.t.Context(), sql, args...)
	lines, err := pgx.CollectRows(rows, pgx.RowTo[string])
	require.NoError(s.t, err)
	return lines
}

func TestNoSecretIsStoredAsItIs(t *testing.T) {
	s := newSite(t)
	demo, err := s.Demo(t.Context(), "assistant")
	require.NoError(t, err)
	const mistyped = "a-password@in-the-wrong.field"
	s.refused(memory.Unauthenticated, errOf(s.SignIn(t.Context(), mistyped, other, home)))
	secrets := []string{
		password,
		mistyped,
		demo.Key,
		path.Base(demo.SignInURL),
		s.key("billing", true).Secret,
		s.signIn(ana).Token,
		s.invite(s.admin, ben, memory.Member),
	}

	conn, dump := s.connect(), ""
	for _, table := range s.lines(conn, `SELECT tablename::text FROM pg_tables WHERE schemaname = current_schema()`) {
		dump += strings.Join(s.lines(conn, `SELECT t::text FROM `+table+` t`), "\n")
	}
	require.Contains(t, dump, ben)
	for _, secret := range secrets {
		require.NotContains(t, dump, secret)
		require.NotContains(t, dump, hex.EncodeToString([]byte(secret)))
	}
}

// explainer keeps the plan of each query that it runs.
type explainer struct {
	*pgx.Conn

	site  *site
	plans []string
}

func (e *explainer) explain(sql string, args []any) {
	e.plans = append(e.plans, strings.Join(e.site.lines(e.Conn, "EXPLAIN "+sql, args...), "\n"))
}

func (e *explainer) Query(ctx context.Context, sql string, args ...any) (pgx.Rows, error) {
	e.explain(sql, args)
	return e.Conn.Query(ctx, sql, args...)
}

func (e *explainer) QueryRow(ctx context.Context, sql string, args ...any) pgx.Row {
	e.explain(sql, args)
	return e.Conn.QueryRow(ctx, sql, args...)
}

func TestChecksUseIndexesOnly(t *testing.T) {
	s := emptySite(t)
	db := &explainer{Conn: s.connect(), site: s}
	_, err := db.Exec(t.Context(), `
		CREATE TEMP TABLE n AS SELECT i::text AS id FROM generate_series(1, 3000) i;
		INSERT INTO workspaces (id, slug, name) SELECT id, id, id FROM n;
		INSERT INTO users SELECT id, id, id, true, false, false FROM n;
		INSERT INTO members SELECT id, id, 'admin', now() FROM n;
		INSERT INTO sessions SELECT id, id::bytea, id, '', '', '', now(), now(), now() FROM n;
		INSERT INTO agents SELECT id, id, true FROM n;
		INSERT INTO keys SELECT id, id::bytea, id, id, '', 'member', '', now() FROM n;
		ANALYZE workspaces, users, members, sessions, agents, keys`)
	require.NoError(t, err)
	require.NoError(t, errOf(queries.New(db).KeyWithHash(t.Context(), []byte("7"))))
	require.NoError(t, errOf(queries.New(db).SessionWithHash(t.Context(), []byte("7"))))
	_, err = db.Exec(t.Context(), `TRUNCATE workspaces CASCADE`)
	require.NoError(t, err)

	require.Len(t, db.plans, 2)
	require.Contains(t, db.plans[0], "keys_hash_key")
	require.Contains(t, db.plans[1], "sessions_hash_key")
	require.NotContains(t, db.plans[0]+db.plans[1], "Seq Scan")
}

func TestRacingStartsAgreeOnOneSecret(t *testing.T) {
	folder := filepath.Join(t.TempDir(), "new")
	secrets := make([][]byte, 8)
	var starts sync.WaitGroup
	for i := range secrets {
		starts.Go(func() {
			var err error
			secrets[i], err = access.LoadSecret("", folder)
			assert.NoError(t, err)
		})
	}
	starts.Wait()
	for _, secret := range secrets {
		require.Equal(t, secrets[0], secret)
	}
	files, err := os.ReadDir(folder)
	require.NoError(t, err)
	require.Len(t, files, 1)
	info, err := files[0].Info()
	require.NoError(t, err)
	require.Equal(t, os.FileMode(0o600), info.Mode())

	elsewhere, err := access.LoadSecret("", t.TempDir())
	require.NoError(t, err)
	require.NotEqual(t, secrets[0], elsewhere)
	require.ErrorContains(t, errOf(access.LoadSecret("too short", folder)), "openssl rand")
}
