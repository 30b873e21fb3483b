package falkor

import (
	"fmt"
	"math/rand/v2"
	"reflect"
	"testing"

	"github.com/stretchr/testify/require"

	"stale/memory"
	"stale/memory/graph"
	"stale/memory/ledger"
)

// fillAtRandom reaches every field, so one that is added to a record and not to the codec fails the test.
func fillAtRandom(random *rand.Rand, value reflect.Value) {
	if value.Kind() != reflect.Struct && random.IntN(3) == 0 {
		return
	}
	switch value.Kind() {
	case reflect.Struct:
		for i := range value.NumField() {
			fillAtRandom(random, value.Field(i))
		}
	case reflect.Pointer:
		value.Set(reflect.New(value.Type().Elem()))
		fillAtRandom(random, value.Elem())
	case reflect.Slice:
		length := 1 + random.IntN(3)
		value.Set(reflect.MakeSlice(value.Type(), length, length))
		for i := range length {
			fillAtRandom(random, value.Index(i))
		}
	case reflect.String:
		value.SetString(fmt.Sprint("é", random.IntN(9)))
	case reflect.Bool:
		value.SetBool(true)
	default:
		value.SetInt(int64(random.Uint64()) >> random.IntN(64))
	}
}

func requireRoundTrip[T any](t *testing.T) {
	t.Helper()
	random := rand.New(rand.NewPCG(1, 2))
	records := make([]T, 50)
	for i := range records {
		record := reflect.ValueOf(&records[i]).Elem()
		fillAtRandom(random, record)
		record.FieldByName("Seq").SetInt(int64(7 + i))
	}
	encoded := encodePack(records)
	decoded := make([]T, len(records))
	require.True(t, decodePack(decoded, encoded, 7))
	require.Equal(t, records, decoded)
	require.False(t, decodePack(make([]T, len(records)-1), encoded, 7))
	for end := range len(encoded) {
		require.False(t, decodePack(make([]T, len(records)), encoded[:end], 7))
	}
}

func TestAPackHoldsEveryFieldAndIsRefusedIfCutShort(t *testing.T) {
	requireRoundTrip[graph.Source](t)
	requireRoundTrip[graph.Thing](t)
	requireRoundTrip[graph.Version](t)
	requireRoundTrip[graph.Mark](t)
}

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
