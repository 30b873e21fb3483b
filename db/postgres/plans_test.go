package postgres

import (
	"testing"

	"github.com/stretchr/testify/require"

	"stale/db/dbtest"
)

func TestAPlanMadeForAnEmptyTableIsNotKeptOnceItHasGrown(t *testing.T) {
	t.Parallel()
	store, err := Open(t.Context(), dbtest.DatabaseURL(t)+"&pool_max_conns=1")
	require.NoError(t, err)
	defer store.Close()
	run := func(statement string) {
		_, err := store.pool.Exec(t.Context(), statement)
		require.NoError(t, err)
	}
	plan := func() (first string) {
		require.NoError(t, store.pool.QueryRow(t.Context(), `EXPLAIN EXECUTE find(1)`).Scan(&first))
		return first
	}
	run(`CREATE TABLE growing (n integer PRIMARY KEY) WITH (autovacuum_enabled = false); ANALYZE growing;
		SET plan_cache_mode = force_generic_plan; PREPARE find AS SELECT FROM growing WHERE n = $1`)
	require.Contains(t, plan(), "Seq Scan")
	run(`INSERT INTO growing SELECT generate_series(1, 5000)`)
	for range planLifetime {
		run(`SELECT 1`)
	}
	require.Contains(t, plan(), "Index")
}
