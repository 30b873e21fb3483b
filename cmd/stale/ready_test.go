package main

import (
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"stale/db/dbtest"
	"stale/db/embedded"
	"stale/db/falkor"
	"stale/handlers/handlertest"
)

func TestAFalkorDBAtItsMemoryLimitIsNotHealthy(t *testing.T) {
	t.Parallel()
	own := dbtest.StartOwn(t, embedded.Options{FalkorDB: true})
	stores := []string{"--database-url", dbtest.DatabaseURL(t), "--falkordb-url", own.FalkorURL}
	client := handlertest.NewClient(t, startServer(t, t.TempDir(), stores...).URL)
	require.NoError(t, own.Falkor.ConfigSet(t.Context(), "maxmemory", "1").Err())
	assert.Equal(t, "a store is full\n", client.Get("/readyz").Expect(http.StatusServiceUnavailable).Body)
	doctor := runCommand(t, "", append([]string{"doctor", "--data", t.TempDir(), "--listen", "127.0.0.1:0"}, stores...)...)
	assert.Regexp(t, "FAULT FalkorDB .*maxmemory", doctor.out)

	require.NoError(t, own.Falkor.ConfigSet(t.Context(), "maxmemory", "10gb").Err())
	ready := func() bool { return client.Get("/readyz").Status == http.StatusOK }
	require.Eventually(t, ready, time.Minute, 200*time.Millisecond)
}

func TestDoctorPassesOnlyTheTestedMajorOfFalkorDB(t *testing.T) {
	t.Parallel()
	for version, want := range map[falkor.ModuleVersion]string{
		falkor.TestedModule: "^ok", 41800: "^ok", 40200: "^note", 0: "^note", 21010: "^FAULT", 50000: "^FAULT", 60001: "^FAULT",
	} {
		var out strings.Builder
		(&diagnosis{terminal: console{Out: &out}}).shard(falkor.Shard{Module: version})
		assert.Regexp(t, want, out.String(), version)
	}
}
