package graph

import (
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestAWithdrawnApprovalNeverReturns(t *testing.T) {
	t.Parallel()
	met := map[Withdrawal]bool{}
	var outlastedHold bool
	for seed := range uint64(20) {
		h := &history{Rand: rand.New(rand.NewPCG(seed, 3)), view: New()}
		withdrawn, held := map[MarkSeq]bool{}, map[MarkSeq]bool{}
		for range 400 {
			firewall := h.view.Firewall(h.step(t))
			for _, line := range h.view.Actions() {
				action := h.view.Newest(line)
				approval := firewall.Approval(action)
				if approval == nil || h.view.HasRun(action) {
					continue
				}
				given, approved := approval.Mark.Seq, approval.Mark.Version
				require.False(t, withdrawn[given] && approval.Withdrawal == "", "seed %d, mark %d", seed, given)
				met[approval.Withdrawal] = true
				// The random history also approves what is held, which the operation refuses.
				heldSince := h.view.Held(approved) && !h.view.At(approval.Mark.Revision).Held(approved)
				held[given] = held[given] || heldSince
				withdrawn[given] = approval.IsWithdrawn() || held[given]
				outlastedHold = outlastedHold || held[given] && !h.view.Held(approved)
			}
		}
	}
	require.True(t, outlastedHold, "no hold on an approved action was lifted")
	require.Contains(t, met, WithdrawnRejected)
	require.Contains(t, met, WithdrawnDuplicated)
}

func TestReleasedForeseesEveryMarkThatFreesAnAction(t *testing.T) {
	t.Parallel()
	freeing := map[MarkKind]bool{}
	for seed := range uint64(60) {
		h := &history{Rand: rand.New(rand.NewPCG(seed, 5)), view: New()}
		for range 400 {
			now := h.step(t)
			marks := h.markOnceReady(now)
			// Approving and resuming have permissions of their own, and a run frees only the twins of what was allowed.
			if len(marks) == 0 || slices.Contains([]MarkKind{Approved, Resumed, Executed}, marks[0].Kind) {
				continue
			}
			entry := Records{Marks: marks}
			before := h.view.Firewall(now).Unpaused()
			stopped := slices.DeleteFunc(slices.Clone(h.view.Actions()), func(line Seq) bool {
				return !before.State(h.view.Newest(line)).Stopped()
			})
			foreseen := before.Released(entry) != 0
			require.NoError(t, h.view.Extend(entry, now+1, h.view.totals.Plus(entry)))

			after := h.view.Firewall(now).Unpaused()
			if slices.ContainsFunc(stopped, func(line Seq) bool { return after.State(h.view.Newest(line)).Allowed() }) {
				require.True(t, foreseen, "seed %d, %+v", seed, marks[0])
				freeing[marks[0].Kind] = true
			}
		}
	}
	for _, kind := range []MarkKind{Trusted, Restored, Endorsed, Lifted} {
		require.Contains(t, freeing, kind)
	}
}

// markOnceReady returns a random mark for the revision after now, or none while there are too few sources.
func (h *history) markOnceReady(now int64) []Mark {
	if h.view.totals.Sources < 3 {
		return nil
	}
	marks := h.mark(h.view.totals.Counts, now)
	// A random mark seldom endorses a fact that needs it.
	fact := h.anyVersion(func(s Seq) bool { return h.view.Kind(s) == Fact && h.view.Current(s) && h.view.Tainted(s) })
	if fact != 0 && h.IntN(8) == 0 {
		marks = []Mark{{Seq: h.view.totals.Marks + 1, By: 1, Kind: Endorsed, Version: fact}}
	}
	for i := range marks {
		marks[i].Stamp = Stamp{now + 1, now + 1}
	}
	return marks
}
