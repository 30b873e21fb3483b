package graph

import (
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestADraftFindsWhatTheViewWillOnceItIsWritten(t *testing.T) {
	t.Parallel()
	for seed := range uint64(8) {
		h := &history{Rand: rand.New(rand.NewPCG(seed, 3)), view: New()}
		for range 60 {
			h.step(t)
		}
		before, err := Load(h.view.revision, h.view.totals, h.all.run)
		require.NoError(t, err)
		var drafted Records
		draft := before.Draft(&drafted)
		for range 60 {
			h.step(t)
			drafted, err = h.all.run(before.totals.Counts, h.view.totals.Counts)
			require.NoError(t, err)
			requireSameLookups(t, h.view, draft)
		}
	}
}

func requireSameLookups(t *testing.T, written *View, draft *Draft) {
	t.Helper()
	for s := Seq(1); s <= written.totals.Versions; s++ {
		require.Equal(t, written.ID(s), draft.Version(s).ID)
		if written.Kind(s) == Fact {
			require.Equal(t, s, draft.Find(written.ID(s), 0))
		}
		require.Zero(t, draft.Find(written.ID(s), 2))
		require.Equal(t, written.FirstVersion(s), draft.FirstVersion(s))
		require.Equal(t, written.Newest(s), draft.Newest(s))
		require.Equal(t, written.Current(s), draft.Current(s))
	}
	for s := SourceSeq(1); s <= written.totals.Sources; s++ {
		require.Equal(t, written.Source(s), draft.Source(s))
		require.Equal(t, s, draft.FindSource(written.Source(s).ID))
	}
	for s := ThingSeq(1); s <= written.totals.Things; s++ {
		require.Equal(t, written.Thing(s), draft.Thing(s))
	}
}

func TestADraftFollowsNewVersionsAndFlows(t *testing.T) {
	t.Parallel()
	stored := Records{
		Sources:  []Source{{Seq: 1, ID: "erp"}},
		Things:   []Thing{{Seq: 1, ID: "lot"}, {Seq: 2, ID: "batch"}},
		Versions: []Version{{Seq: 1, ID: "plan", Number: 1, Kind: Decision, By: []SourceSeq{1}}},
		Marks:    []Mark{{Seq: 1, Kind: Flowed, Thing: 1, Into: 2}},
	}
	view := New()
	require.NoError(t, view.Extend(stored, 1, Totals{}.Plus(stored)))
	draft := view.Draft(&Records{
		Things:   []Thing{{Seq: 3, ID: "pallet"}},
		Versions: []Version{{Seq: 2, ID: "plan", Number: 2, Kind: Decision, Supersedes: 1}},
		Marks:    []Mark{{Seq: 2, Kind: Flowed, Thing: 1, Into: 3}, {Seq: 3, Kind: Flowed, Thing: 3, Into: 2}},
	})

	require.Equal(t, Seq(2), draft.Find("plan", 0))
	require.Equal(t, Seq(1), draft.Find("plan", 1))
	require.Zero(t, draft.Find("plan", 3))
	require.Equal(t, []ThingSeq{2, 3}, draft.FlowsFrom(1))
	require.Equal(t, []ThingSeq{2}, draft.FlowsFrom(3))
}
