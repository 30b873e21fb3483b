package graph

import (
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestATrialGivesTheStatesThatTheWriteThenDoes(t *testing.T) {
	t.Parallel()
	states := map[State]int{}
	for seed := range uint64(12) {
		h := &history{Rand: rand.New(rand.NewPCG(seed, 4)), view: New()}
		for range 400 {
			before := h.view.totals.Counts
			now := h.step(t)
			change := h.view.RecordsSince(before)
			if len(change.Things) > 0 {
				continue
			}
			for action, state := range h.view.At(now-1).Try(change, now, now) {
				require.Equal(t, h.view.Firewall(now).Unpaused().State(h.view.Newest(action)), state, "seed %d, at %d", seed, now)
				states[state]++
			}
		}
	}
	for _, state := range []State{StateAllowed, StateBlocked, StateApproved, StateWithdrawn, StateHeld, StateRejected} {
		require.Positive(t, states[state], state)
	}
}

func TestATrialLeavesOutUnrelatedHistory(t *testing.T) {
	t.Parallel()
	h := &history{Rand: rand.New(rand.NewPCG(1, 4)), view: New()}
	for range 400 {
		h.step(t)
	}
	counts := h.view.totals.Counts
	fact := Version{Seq: counts.Versions + 1, ID: "new", Number: 1, Kind: Fact, From: 1, By: []SourceSeq{1}}

	part := h.view.excerptAround(Records{Versions: []Version{fact}}, 400)

	require.Greater(t, counts.Sources, SourceSeq(3))
	require.Equal(t, map[SourceSeq]bool{1: true}, part.sources)
	require.Empty(t, part.versions)
	require.Empty(t, part.things)
	require.Len(t, part.marks, len(h.view.rules))
}
