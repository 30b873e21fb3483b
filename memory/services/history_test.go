package services_test

import (
	"fmt"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"stale/memory"
	"stale/memory/erase"
	"stale/memory/ledger"
	"stale/memory/lists"
	"stale/memory/memorytest"
	"stale/memory/reports"
	"stale/memory/services"
	"stale/memory/trust"
)

func TestAnErasedNameIsNoLongerFoundByAnyServer(t *testing.T) {
	w, servers := memorytest.TwoServers(t)
	for i, name := range []string{"Åsa Berg", "Bergen Dairy", "Nobody", "Ida Lindberg"} {
		source := trust.NewSource{ID: fmt.Sprint("desk-", i), Name: name, Trust: memory.Untrusted}
		memorytest.Must(w, w.Trust.RegisterSource, w.Agent, source)
	}
	find := func(server *services.Services, text string) []string {
		found := memorytest.Must(w, server.Trust.Sources, w.Reviewer, trust.SourcesQuery{Query: text})
		require.Len(t, found.Sources, found.Total)
		return lists.Map(found.Sources, func(s *memory.Source) string { return s.ID })
	}
	for _, server := range servers {
		require.Equal(t, []string{"desk-3", "desk-1", "desk-0"}, find(server, " BERG "))
		require.Equal(t, []string{"desk-0"}, find(server, "åsa"))
		require.Equal(t, []string{"desk-2"}, find(server, "desk-2"))
		require.Empty(t, find(server, "2nobody"), "an id and a name are not one text")
	}

	// It has said nothing, so its erasure leaves no mark.
	memorytest.Must(w, w.Erase.Source, w.Reviewer, erase.Request{ID: "desk-0", Reason: "Asked for by its subject."})
	for _, server := range servers {
		require.Equal(t, []string{"desk-3", "desk-1"}, find(server, "berg"))
	}
}

func TestAnActorsActivityIsCountedUpToAFloor(t *testing.T) {
	t.Parallel()
	w := memorytest.New(t)
	byAgent := reports.EventsQuery{Actor: w.Agent.Source}
	before := memorytest.Must(w, w.Reports.Events, w.Reviewer, byAgent)
	require.False(t, before.TotalIsFloor)
	outcomes := memorytest.Together(1001-before.Total, func(i int) error {
		source := trust.NewSource{ID: fmt.Sprint("desk-", i), Name: fmt.Sprint("Desk ", i), Trust: memory.Untrusted}
		_, err := w.Trust.RegisterSource(t.Context(), w.Agent, source)
		return err
	})
	require.Equal(t, map[memory.Code]int{0: 1001 - before.Total}, outcomes)

	after := memorytest.Must(w, w.Reports.Events, w.Reviewer, byAgent)
	require.Equal(t, 1000, after.Total)
	require.True(t, after.TotalIsFloor)
	require.NotEmpty(t, after.NextCursor)
}

func TestAServerStartsFromPacksThatAnErasureRenews(t *testing.T) {
	v := memorytest.NewTamperer(t)
	v.Action("wire", "wire it", "quote")
	memorytest.GrowTangle(v.World, ledger.PackSize, ledger.PackSize, nil)
	pack := func() string {
		const query = `MATCH (p:Pack) WHERE p.data <> "" RETURN p.data`
		reply, _ := v.Redis.Do(t.Context(), "GRAPH.RO_QUERY", v.Key, query).Slice()
		if len(reply) < 2 || fmt.Sprint(reply[1]) == "[]" {
			return ""
		}
		return fmt.Sprint(reply[1])
	}
	require.Eventually(t, func() bool { return pack() != "" }, time.Minute, 20*time.Millisecond)
	first := pack()

	v.EraseNode("wire")
	require.NotEqual(t, first, pack(), "it has the digests of the erased call")
	require.Eventually(t, func() bool { return pack() != "" }, time.Minute, 20*time.Millisecond)
	require.NoError(t, v.VerifyWorkspace())
	require.True(t, v.Another().Verdict("pay").Allowed)

	v.QuarantineTeam()
	v.Cypher(`MATCH (p:Pack) SET p.data = left(p.data, 400)`)
	require.ErrorContains(t, v.VerifyWorkspace(), "pack")
	require.False(t, v.Another().Verdict("pay").Allowed)
	require.NoError(t, v.VerifyWorkspace(), "the damage led to a rebuild")
}
