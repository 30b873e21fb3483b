package falkor

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/require"

	"stale/memory/graph"
	"stale/memory/ledger"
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

	for i, damage := range []string{
		`DETACH DELETE n`, `SET n.parents = "]["`, `SET n.parents = [4294967297]`, `SET n.id = 7`, `SET n.id = 'a", "b'`,
		`SET n.version = 1.5`, `SET n.correction = 0`, `SET n.bearing = [1]`, `CREATE (:Node {key: n.key})`,
	} {
		damaged := graph.Seq(50 + i)
		scratch(fmt.Sprintf(`MATCH (n:Node {key: "%d"}) %s RETURN count(*)`, damaged, damage))
		for _, through := range []graph.Seq{damaged, at.Versions} {
			_, err := store.Records(
				t.Context(), workspace, at, graph.Counts{Versions: damaged - 1}, graph.Counts{Versions: through},
			)
			require.ErrorIs(t, err, ledger.ErrGraphDamaged, damage)
		}
	}
}
