package falkor

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/require"

	"stale/memory"
	"stale/memory/graph"
	"stale/memory/ledger"
)

func TestPacksGiveWhatTheRecordsDoAndLoseWhatIsErased(t *testing.T) {
	store, workspace, at := emptyGraph(t)
	ctx := t.Context()
	for at.Versions <= ledger.PackSize {
		patch := nextVersion(at)
		for range 500 {
			patch.To.Versions++
			patch.Records.Versions = append(patch.Records.Versions, graph.Version{
				Seq: patch.To.Versions, ID: fmt.Sprint("n", patch.To.Versions), Number: 1, Kind: graph.Action,
				CallDigests: graph.CallDigests{TextKey: 5, PayloadKey: 6},
			})
			patch.Texts.Versions = append(patch.Texts.Versions, memory.NodeText{Content: "Pay"})
			patch.Terms = append(patch.Terms, nil)
		}
		require.NoError(t, store.Apply(ctx, workspace, patch))
		at = patch.To
	}
	requireSame := func(packed bool) {
		t.Helper()
		stored, err := store.packed(ctx, workspace, at, packsBetween(graph.Counts{}, at.Counts)...)
		require.NoError(t, err)
		require.Equal(t, packed, stored[packKey("Node", 0)] != "")
		want, err := store.Records(ctx, workspace, at, graph.Counts{}, at.Counts)
		require.NoError(t, err)
		have, err := store.PackedRecords(ctx, workspace, at, graph.Counts{}, at.Counts)
		require.NoError(t, err)
		require.Equal(t, want, have)
		require.NoError(t, store.CheckLayout(ctx, workspace))
	}
	requireSame(false)
	require.NoError(t, store.Pack(ctx, workspace, at))
	requireSame(true)

	before := at
	at.Revision++
	at.Erased = at.Revision
	erasure := ledger.Patch{From: before, To: at, Erase: ledger.Keys{Versions: []graph.Seq{ledger.PackSize}}}
	require.NoError(t, store.Apply(ctx, workspace, erasure))
	requireSame(false)
	require.ErrorIs(t, store.Pack(ctx, workspace, before), ledger.ErrGraphMoved, "it may have read what was then erased")
	requireSame(false)
	require.NoError(t, store.Pack(ctx, workspace, at))
	requireSame(true)

	_, err := store.run(ctx, writing, workspace, nil, `MATCH (p:Pack) SET p.data = left(p.data, 400) RETURN 1`)
	require.NoError(t, err)
	require.ErrorIs(t, store.CheckLayout(ctx, workspace), ledger.ErrGraphDamaged)
	_, err = store.PackedRecords(ctx, workspace, at, graph.Counts{}, at.Counts)
	require.ErrorIs(t, err, ledger.ErrGraphDamaged)
}
