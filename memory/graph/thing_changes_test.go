package graph

import (
	"slices"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestThingsAndFlowsCanBeCorrected(t *testing.T) {
	t.Parallel()
	view := New()
	write := func(things []Thing, marks ...Mark) {
		for i := range marks {
			marks[i].Seq = view.Totals().Marks + MarkSeq(i+1)
		}
		records := Records{Things: things, Marks: marks}
		require.NoError(t, view.Extend(records, view.Revision()+1, view.Totals().Plus(records)))
	}
	write(
		[]Thing{{Seq: 1, ID: "flour", Type: "batch"}, {Seq: 2, ID: "b1", Type: "batch"}, {Seq: 3, ID: "b2", Type: "batch"}},
		Mark{Kind: Flowed, Thing: 1, Into: 2}, Mark{Kind: Flowed, Thing: 1, Into: 3},
	)
	before := view.Pinned()

	write(
		[]Thing{{Seq: 4, ID: "flour", Type: "lot"}},
		Mark{Kind: Edited, Thing: 1, Into: 4}, Mark{Kind: FlowRemoved, Thing: 1, Into: 2}, Mark{Kind: Removed, Thing: 2},
	)
	require.EqualValues(t, 1, view.FindThing("flour"))
	require.Equal(t, "lot", view.Thing(1).Type)
	require.Equal(t, "batch", view.ThingAsOf(1, 2).Type)
	require.Equal(t, []ThingSeq{1, 4}, view.ThingRecords(1))
	require.Equal(t, []ThingSeq{1, 3}, slices.Collect(view.Things()))
	require.Equal(t, []ThingSeq{3}, view.FlowsFrom(1))
	require.Empty(t, view.FlowsInto(2))
	require.Equal(t, []ThingSeq{2, 3}, before.FlowsFrom(1))
	require.Equal(t, []ThingSeq{1, 2, 3}, slices.Collect(before.Things()))

	write(
		[]Thing{{Seq: 5, ID: "b1", Type: "batch"}},
		Mark{Kind: Edited, Thing: 2, Into: 5}, Mark{Kind: Flowed, Thing: 1, Into: 2},
	)
	require.Equal(t, []ThingSeq{1, 2, 3}, slices.Collect(view.Things()))
	require.Equal(t, []ThingSeq{3, 2}, view.FlowsFrom(1))
}
