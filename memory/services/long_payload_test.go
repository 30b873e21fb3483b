package services_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/go-json-experiment/json/jsontext"
	"github.com/stretchr/testify/require"

	"stale/memory"
	"stale/memory/ledger"
	"stale/memory/lists"
	"stale/memory/memorytest"
	"stale/memory/nodes"
)

// proposeLong gives an action a payload with 500 codes of its own, between two words.
func proposeLong(w *memorytest.World, id, first, last string) {
	var body strings.Builder
	for i := range 500 {
		fmt.Fprintf(&body, " %s%d", id, i)
	}
	memorytest.Must(w, w.Nodes.Propose, w.Agent, nodes.NewAction{
		ID: id, Content: "Send the manifest", DependsOn: []string{"order"},
		Payload: jsontext.Value(fmt.Sprintf(`{"body":"%s%s %s"}`, first, &body, last)),
	})
}

func foundBy(w *memorytest.World, match nodes.Match, query string) []string {
	found := memorytest.Must(w, w.Nodes.Search, w.Agent, nodes.Search{Query: query, Match: match})
	return lists.Map(found.Nodes, func(node *memory.Node) string { return node.ID })
}

// withLongPayloads has one in the archive and one in the graph.
func withLongPayloads(t *testing.T) memorytest.Tamperer {
	t.Helper()
	v := memorytest.NewTamperer(t)
	v.Fact("order", "Kim ordered a kettle", memorytest.Team)
	proposeLong(v.World, "old", "apricot", "zucchini")
	v.Fact("latest", "The shop opens at nine", memorytest.Team)
	v.Archive()
	proposeLong(v.World, "new", "zucchini", "walnut")
	return v
}

func TestEveryWordOfALongPayloadIsFoundThoughFewStayInMemory(t *testing.T) {
	v := withLongPayloads(t)
	for _, w := range []*memorytest.World{v.World, v.Another()} {
		for query, want := range map[string][]string{
			"old499":                  {"old"},
			"new250 manifest":         {"new"},
			"zucchini":                {"new", "old"},
			"apricot zucchini old300": {"old"},
			"old499 new499":           nil,
		} {
			require.ElementsMatch(t, want, foundBy(w, nodes.MatchAll, query), query)
		}
		require.Equal(t, []string{"old"}, foundBy(w, nodes.MatchBest, "old499"))
		require.Equal(t, "new", foundBy(w, nodes.MatchBest, "Which manifest has walnuts?")[0])
	}
	at := graphPosition(v.World)
	stores := ledger.Tiers{GraphStore: v.Stores.Graphs, Archive: v.Stores.Ledger}
	loaded, err := stores.Terms(t.Context(), v.Agent.WorkspaceID, at, 0, at.Versions)
	require.NoError(t, err)
	for _, terms := range loaded {
		require.LessOrEqual(t, len(terms), 20)
	}
	require.NoError(t, v.VerifyWorkspace())
}

func TestAnErasedLongPayloadIsNotFound(t *testing.T) {
	v := withLongPayloads(t)
	for _, id := range []string{"old", "new"} {
		v.EraseNode(id)
	}
	require.Empty(t, foundBy(v.World, nodes.MatchAll, "zucchini"))
	require.NoError(t, v.VerifyWorkspace())
}

func TestVerifyFindsALongPayloadsWordsMissingFromTheArchive(t *testing.T) {
	v := withLongPayloads(t)
	v.SQL(`UPDATE archived_overflow SET terms = terms[2:]`)
	require.ErrorIs(t, v.VerifyWorkspace(), ledger.ErrGraphDamaged)
}
