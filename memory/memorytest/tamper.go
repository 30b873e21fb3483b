package memorytest

import (
	"context"
	"errors"
	"sync/atomic"
	"testing"

	"github.com/jackc/pgx/v5"
	"github.com/redis/go-redis/v9"
	"github.com/stretchr/testify/require"

	"stale/db/dbtest"
	"stale/db/falkor"
	"stale/memory/ledger"
	"stale/memory/services"
	"stale/memory/trust"
)

// Tamperer changes the test's own stores directly, as a fault or an intruder would.
type Tamperer struct {
	*World

	Redis *redis.Client
	Key   string
}

// NewTamperer starts with an action, "pay", that is allowed.
func NewTamperer(t *testing.T) Tamperer {
	t.Helper()
	t.Parallel()
	w := New(t)
	w.Fact("price", "nine thousand", Team)
	w.Belief("quote", "quote it", "price")
	w.Action("pay", "pay it", "quote")
	return Tamperer{w, dbtest.FalkorClient(t), falkor.GraphName(w.Agent.WorkspaceID)}
}

func (v Tamperer) Cypher(query string) {
	require.NoError(v.T, v.Redis.Do(v.T.Context(), "GRAPH.QUERY", v.Key, query).Err())
}

func (v Tamperer) SQL(statements string) {
	conn, err := pgx.Connect(v.T.Context(), v.Stores.DatabaseURL)
	require.NoError(v.T, err)
	_, err = conn.Exec(v.T.Context(), statements)
	require.NoError(v.T, errors.Join(err, conn.Close(v.T.Context())))
}

func (v Tamperer) Wipe() { require.NoError(v.T, v.Redis.Del(v.T.Context(), v.Key).Err()) }

// Save returns a function that puts the graph back as it is now.
func (v Tamperer) Save() func() {
	saved, err := v.Redis.Dump(v.T.Context(), v.Key).Result()
	require.NoError(v.T, err)
	return func() {
		v.Wipe()
		require.NoError(v.T, v.Redis.Restore(v.T.Context(), v.Key, 0, saved).Err())
	}
}

// BackUp returns a function that puts Postgres back as it is now.
func (v Tamperer) BackUp() func() {
	v.SQL(`CREATE TABLE saved AS SELECT * FROM workspaces`)
	return func() {
		v.SQL(`UPDATE workspaces w SET (revision, hash, sources, things, versions, marks, checksum) =
			(SELECT revision, hash, sources, things, versions, marks, checksum FROM saved WHERE id = w.id);
			DELETE FROM ledger WHERE revision > (SELECT revision FROM saved)`)
	}
}

// Another returns the same workspace as a server that has just started sees it.
func (v Tamperer) Another() *World {
	w := *v.World
	w.Services = v.Stores.Service(v.T, services.Options{})
	return &w
}

func (v Tamperer) QuarantineTeam() {
	Must(v.World, v.Trust.Quarantine, v.Agent, trust.SourceChange{ID: Team})
}

func (v Tamperer) VerifyWorkspace() error {
	_, err := v.Verify(v.T.Context(), v.Agent.WorkspaceID)
	return err
}

// CutOffAfter returns services whose writes to the graph fail after the given number.
func (v Tamperer) CutOffAfter(writes int32) (*services.Services, *FailingGraphs) {
	graphs := &FailingGraphs{Store: v.Stores.Graphs}
	graphs.allowed.Store(writes)
	service := services.New(v.Stores.Ledger, graphs, services.Options{})
	v.T.Cleanup(service.Close)
	return service, graphs
}

// FailingGraphs is the real graph store, whose writes fail once a number of them have gone through.
type FailingGraphs struct {
	*falkor.Store

	allowed atomic.Int32
}

func (c *FailingGraphs) Apply(ctx context.Context, workspace string, patch ledger.Patch) error {
	if c.allowed.Add(-1) < 0 {
		return errors.New("connection lost")
	}
	return c.Store.Apply(ctx, workspace, patch)
}
