package falkor

import (
	"testing"

	"github.com/stretchr/testify/require"

	"stale/memory"
	"stale/memory/graph"
)

func TestRecordsAreReadInOrderWhateverIDsFalkorDBGaveThem(t *testing.T) {
	store, workspace, at := emptyGraph(t)
	scratch := func(query string) {
		_, err := store.run(t.Context(), writing, workspace, nil, query)
		require.NoError(t, err)
	}
	var want []graph.Seq
	add := func() {
		for range fewRecords + 1 {
			patch := nextVersion(at)
			require.NoError(t, store.Apply(t.Context(), workspace, patch))
			at, want = patch.To, append(want, patch.To.Versions)
		}
		records, err := store.Records(t.Context(), workspace, at, graph.Counts{}, at.Counts)
		require.NoError(t, err)
		require.Len(t, records.Versions, len(want))
		for i, version := range records.Versions {
			require.Equal(t, want[i], version.Seq)
		}
	}
	scratch(`UNWIND range(1, 20) AS i CREATE (:Scratch) RETURN count(*)`)
	add()
	// The ids that this frees are below those of every record so far.
	scratch(`MATCH (n:Scratch) DELETE n RETURN count(*)`)
	add()

	scratch(`MATCH (n:Node {key: "50"}) DETACH DELETE n RETURN count(*)`)
	_, err := store.Records(t.Context(), workspace, at, graph.Counts{}, graph.Counts{Versions: fewRecords + 1})
	require.ErrorIs(t, err, memory.ErrGraphDamaged)
}
