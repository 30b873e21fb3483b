package postgres

import (
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/stretchr/testify/require"

	"stale/db/dbtest"
	"stale/db/embedded"
	"stale/memory/access"
)

// startPair starts a primary and its synchronous standby, which begins as a copy of its files.
func startPair(t *testing.T) (primary, standby *dbtest.Own) {
	t.Helper()
	start := func(dir string, settings ...string) *dbtest.Own {
		return dbtest.StartOwn(t, embedded.Options{Dir: dir, Postgres: true, PostgresArgs: append(settings, "--fsync=off")})
	}
	first, copied := start(""), dbtest.NewFolder(t)
	require.NoError(t, first.Close())
	data := filepath.Join(copied, "postgres", "data")
	require.NoError(t, os.CopyFS(data, os.DirFS(filepath.Join(first.Dir, "postgres", "data"))))
	require.NoError(t, os.Chmod(data, 0o700)) //nolint:gosec // a folder
	require.NoError(t, os.WriteFile(filepath.Join(data, "standby.signal"), nil, 0o600))

	primary = start(first.Dir, "--synchronous_standby_names=*")
	host, port := primary.PostgresSettings()
	standby = start(copied, "--primary_conninfo=user=stale host="+host+" port="+port)

	// Until the standby follows, commits wait, and Stale would take the primary for hung.
	admin, err := pgx.Connect(t.Context(), primary.DatabaseURL)
	require.NoError(t, err)
	require.Eventually(t, func() bool {
		return admin.QueryRow(t.Context(), `SELECT FROM pg_stat_replication WHERE sync_state = 'sync'`).Scan() == nil
	}, time.Minute, 20*time.Millisecond)
	require.NoError(t, admin.Close(t.Context()))
	return primary, standby
}

func TestAFailoverLosesNothingAndNeedsNoRestart(t *testing.T) {
	t.Parallel()
	primary, standby := startPair(t)
	_, err := Open(t.Context(), standby.DatabaseURL+"&target_session_attrs=any")
	require.ErrorContains(t, err, "only on the primary")

	toPrimary, toStandby := dbtest.NewLink(t, primary.PostgresSocket()), dbtest.NewLink(t, standby.PostgresSocket())
	store, err := Open(
		t.Context(), "postgres://stale@"+toPrimary.Address+","+toStandby.Address+"/postgres?sslmode=disable",
	)
	require.NoError(t, err)
	defer store.Close()
	require.NoError(t, store.ClaimWorkspace(t.Context(), access.Workspace{ID: "before", Slug: "before", Name: "Before"}))

	toPrimary.Set(dbtest.LinkState{HoldRequests: true, HoldReplies: true})
	require.NoError(t, primary.Close())
	_, err = store.Head(t.Context(), "before")
	require.Error(t, err, "a standby answered")

	admin, err := pgx.Connect(t.Context(), standby.DatabaseURL)
	require.NoError(t, err)
	_, err = admin.Exec(t.Context(), `SELECT pg_promote()`)
	require.NoError(t, err)
	require.NoError(t, admin.Close(t.Context()))

	require.Eventually(t, func() bool { return store.Ping(t.Context()) == nil }, time.Minute, 20*time.Millisecond)
	_, err = store.Head(t.Context(), "before")
	require.NoError(t, err)
	require.NoError(t, store.ClaimWorkspace(t.Context(), access.Workspace{ID: "after", Slug: "after", Name: "After"}))
}
