package postgres

import (
	"io/fs"
	"testing"

	"github.com/stretchr/testify/require"

	"stale/migrations"
)

func TestIntegrationsFromBeforePickingWasRecordedReadWhatTheyRead(t *testing.T) {
	t.Parallel()
	s := newScratch(t)
	s.exec(`ALTER TABLE integrations DROP picked, DROP refusal;
		INSERT INTO workspaces (id, slug, name) VALUES ('w', 'w', 'w');
		INSERT INTO integrations (id, workspace_id, type, name, trust, settings, sealed, refused_at, created_at)
		SELECT id, 'w', 'slack', '', '', '{}', '', now(), now() FROM unnest(ARRAY['all', 'some']) AS id;
		INSERT INTO integration_places (integration_id, id, name, url) VALUES ('some', 'C1', '', '')`)
	script, err := fs.ReadFile(migrations.Files, "00024_integration_state.sql")
	require.NoError(t, err)
	s.exec(string(script))
	for id, picked := range map[string]bool{"all": false, "some": true} {
		record, err := s.Integration(t.Context(), id)
		require.NoError(t, err)
		require.Equal(t, picked, record.Picked, id)
		require.Empty(t, record.Refusal)
	}
}
