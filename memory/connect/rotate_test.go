package connect_test

import (
	"context"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"stale/memory/connect"
	"stale/memory/memorytest"
)

// rotatingForum is given a new token whenever its credentials are tested.
type rotatingForum struct{ forum }

func (rotatingForum) Test(ctx context.Context, session *connect.Session) (string, error) {
	return "", session.Rotate(ctx, "token", forumToken)
}

// beforeSave runs a function between an admin's read of an integration and the save.
type beforeSave struct {
	connect.Store

	do func()
}

func (s beforeSave) SaveIntegration(ctx context.Context, record *connect.Record) error {
	s.do()
	return s.Store.SaveIntegration(ctx, record)
}

func TestSavingSettingsKeepsACredentialThatIsRotatedMeanwhile(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	ref := w.add()
	spent := connect.Change{ID: ref.ID, Settings: connect.Values{"token": "spent"}}
	require.NoError(t, w.service.Change(t.Context(), w.Reviewer, spent))
	conn, err := pgx.Connect(t.Context(), w.Stores.DatabaseURL)
	require.NoError(t, err)
	defer func() { _ = conn.Close(t.Context()) }()

	options := connect.Options{Connectors: []connect.Connector{rotatingForum{}}}
	rotator := connect.New(w.Services, w.people, w.inbox, w.Stores.Ledger, options)
	var rotating sync.WaitGroup
	var rotated atomic.Bool
	var rotateErr error
	rotatedOrWaiting := func() bool {
		const query = `SELECT count(*) > 0 FROM pg_stat_activity
			WHERE datname = current_database() AND wait_event_type = 'Lock'`
		var waiting bool
		err := conn.QueryRow(t.Context(), query).Scan(&waiting)
		return assert.NoError(t, err) && (waiting || rotated.Load())
	}
	rotate := func() {
		rotating.Go(func() {
			_, rotateErr = rotator.Test(t.Context(), w.Reviewer, ref)
			rotated.Store(true)
		})
		assert.Eventually(t, rotatedOrWaiting, time.Minute, 5*time.Millisecond)
	}
	saver := connect.New(w.Services, w.people, w.inbox, beforeSave{Store: w.Stores.Ledger, do: rotate}, options)
	require.NoError(t, saver.Change(t.Context(), w.Reviewer, connect.Change{ID: ref.ID, Name: "Renamed"}))
	rotating.Wait()
	require.NoError(t, rotateErr)

	assert.Equal(t, "Renamed", w.detail(ref).Name)
	assert.Equal(t, "Acme's forum", memorytest.Must(w.World, w.service.Test, w.Reviewer, ref))
}
