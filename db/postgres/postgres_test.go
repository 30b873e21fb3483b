package postgres

import (
	"context"
	"errors"
	"testing"
	"testing/fstest"

	"github.com/stretchr/testify/require"
	"golang.org/x/sync/errgroup"

	"stale/db/dbtest"
	"stale/memory"
	"stale/memory/access"
	"stale/memory/ledger"
)

func TestMain(m *testing.M) { dbtest.Main(m) }

func TestServersThatStartTogetherMigrateOnce(t *testing.T) {
	t.Parallel()
	url := dbtest.DatabaseURL(t)
	var servers errgroup.Group
	for _, slug := range []string{"a", "b", "c"} {
		servers.Go(func() error {
			store, err := Open(t.Context(), url)
			if err != nil {
				return err
			}
			defer store.Close()
			return store.ClaimWorkspace(t.Context(), access.Workspace{ID: slug, Slug: slug, Name: slug})
		})
	}
	require.NoError(t, servers.Wait())
}

func TestADatabaseNewerThanTheProgramIsRefused(t *testing.T) {
	t.Parallel()
	url := dbtest.DatabaseURL(t)
	store, err := Open(t.Context(), url)
	require.NoError(t, err)
	defer store.Close()
	_, err = store.pool.Exec(t.Context(), `INSERT INTO goose_db_version (version_id, is_applied) VALUES (99999, true)`)
	require.NoError(t, err)
	_, err = Open(t.Context(), url)
	require.ErrorContains(t, err, "use a newer Stale")

	_, err = store.pool.Exec(t.Context(), `UPDATE goose_db_version SET version_id = 4 WHERE version_id = 99999`)
	require.NoError(t, err)
	_, err = Open(t.Context(), url)
	require.ErrorContains(t, err, "schema version 4", "a later release may fill a gap in the numbers")
}

func TestAMigrationBelowTheNewestIsStillRun(t *testing.T) {
	t.Parallel()
	store, err := Open(t.Context(), dbtest.DatabaseURL(t))
	require.NoError(t, err)
	defer store.Close()
	files := withMigration(t, "CREATE TABLE early ();")
	require.NoError(t, store.migrate(t.Context(), files))
	files["89999_late.sql"] = &fstest.MapFile{Data: []byte("-- +goose Up\nCREATE TABLE late ();")}
	require.NoError(t, store.migrate(t.Context(), files))
	_, err = store.pool.Exec(t.Context(), `SELECT FROM early, late`)
	require.NoError(t, err)
}

func TestWhatIsDecidedWithAnEntryFailsWithIt(t *testing.T) {
	t.Parallel()
	store, err := Open(t.Context(), dbtest.DatabaseURL(t))
	require.NoError(t, err)
	defer store.Close()
	require.NoError(t, store.ClaimWorkspace(t.Context(), access.Workspace{ID: "w", Slug: "w", Name: "W"}))

	refused := errors.New("refused")
	err = store.Append(
		t.Context(), "w",
		func(ctx context.Context, _ memory.Head, _ memory.Settings) ([]ledger.Entry, error) {
			require.NoError(t, store.SaveSettings(ctx, "w", memory.Settings{AutoApply: memory.ApplyNever}))
			return nil, refused
		},
	)
	require.ErrorIs(t, err, refused)
	settings, err := store.Settings(t.Context(), "w")
	require.NoError(t, err)
	require.Equal(t, memory.ApplyTrusted, settings.AutoApply)
}
