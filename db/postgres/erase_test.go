package postgres_test

import (
	"testing"

	"github.com/jackc/pgx/v5"
	"github.com/stretchr/testify/require"

	"stale/memory/memorytest"
	"stale/migrations"
)

func TestAnUpgradeTakesTheNamesOutOfNotesOfParts(t *testing.T) {
	t.Parallel()
	w := memorytest.New(t)
	conn, err := pgx.Connect(t.Context(), w.Stores.DatabaseURL)
	require.NoError(t, err)
	defer func() { require.NoError(t, conn.Close(t.Context())) }()
	_, err = conn.Exec(
		t.Context(),
		`INSERT INTO integrations (id, workspace_id, type, name, trust, settings, sealed, created_at)
		VALUES ('forum', $1, '', '', '', '{}', '', now())`,
		w.Reviewer.WorkspaceID,
	)
	require.NoError(t, err)
	const nameOnly = `{"f1":{"ID":"","Name":"Ben","Domain":"","Team":false}}`
	require.NoError(t, w.Stores.Ledger.SaveIntegrationNotes(t.Context(), "forum", map[string]string{
		"parts":     `{"f1":{"ID":"u1","Name":"Zoë \"Z\"","Domain":"","Team":true},"quoted":{"ID":"via:u1","Name":"Passed on","Domain":"","Team":false}}`,
		"name only": nameOnly,
		"other":     "v\xff",
	}))

	migration, err := migrations.Files.ReadFile("00023_part_names.sql")
	require.NoError(t, err)
	_, err = conn.Exec(t.Context(), string(migration))
	require.NoError(t, err)

	for key, want := range map[string]string{
		"parts":     `{"f1":{"ID":"u1","Name":"","Domain":"","Team":true},"quoted":{"ID":"via:u1","Name":"","Domain":"","Team":false}}`,
		"name only": nameOnly,
		"other":     "v\xff",
	} {
		note, err := w.Stores.Ledger.IntegrationNote(t.Context(), "forum", key)
		require.NoError(t, err)
		require.Equal(t, want, note)
	}
}
