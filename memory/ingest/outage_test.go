package ingest_test

import (
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"stale/db/dbtest"
	"stale/db/falkor"
	"stale/memory/ingest"
	"stale/memory/memorytest"
	"stale/memory/reconcile"
)

func TestAMessageOutwaitsAnyOutageOfTheGraph(t *testing.T) {
	t.Parallel()
	stores, link := memorytest.NewStores(t), dbtest.NewLink(t, strings.TrimPrefix(dbtest.FalkorURL(t), "unix://"))
	require.NoError(t, stores.Graphs.Close())
	var err error
	stores.Graphs, err = falkor.Open(t.Context(), "redis://"+link.Address)
	require.NoError(t, err)
	w := idleServer(t, stores, ingest.Options{}).world(t)
	// The message cannot be compared with this fact until the graph answers.
	const seats = "The seat limit is 40."
	w.Fact("seats", seats, team)
	id := w.receive(from(team, "m1", nine))[0].ID

	link.Set(dbtest.LinkState{Cut: true})
	var again time.Duration
	for range 11 {
		again = w.process(id)
	}
	require.Equal(t, 512*time.Second, again)

	link.Set(dbtest.LinkState{})
	require.Eventually(t, func() bool { return w.process(id) == 0 }, time.Minute, 20*time.Millisecond)
	require.Equal(t, reconcile.MessageDone, w.status(id).State)
	w.requireFacts(seats, nine)
}
