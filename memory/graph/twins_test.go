package graph

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"
)

// Few calls are made many times, and some of those that made them are erased.
func TestFinishedTwinsAreLeftOutAndTheirLastRunIsKept(t *testing.T) {
	t.Parallel()
	for seed := range uint64(10) {
		random := rand.New(rand.NewPCG(seed, 4))
		v := New()
		write := func(r Records) {
			stamp := Stamp{Revision: v.revision + 1}
			for i := range r.Versions {
				r.Versions[i].Stamp = stamp
			}
			for i := range r.Marks {
				r.Marks[i].Stamp = stamp
			}
			require.NoError(t, v.Extend(r, stamp.Revision, v.totals.Plus(r)))
		}
		write(Records{Sources: []Source{{Seq: 1, Trusted: true}}})
		shortened := false
		for range 400 {
			s := max(1, v.totals.Versions-Seq(random.IntN(6)))
			mark := func(kind MarkKind) {
				write(Records{Marks: []Mark{{Seq: v.totals.Marks + 1, Kind: kind, Version: s, By: 1}}})
			}
			switch {
			case v.totals.Versions == 0 || random.IntN(4) == 0:
				s = v.totals.Versions + 1
				call := CallDigests{TextKey: 1 + random.Int64N(2), PayloadKey: random.Int64N(3)}
				write(Records{Versions: []Version{
					{Seq: s, ID: fmt.Sprint("n", s), Number: 1, Kind: Action, By: []SourceSeq{1}, CallDigests: call},
				}})
			case random.IntN(15) == 0:
				mark(Erased)
			case v.HasRun(s):
				mark([]MarkKind{Guarded, Succeeded, Failed}[random.IntN(3)])
			default:
				mark(Executed)
			}
			for _, view := range []*View{v, v.At(1 + random.Int64N(v.revision))} {
				for _, key := range []twinKey{{byPayload, 1}, {byPayload, 2}, {byTextWithPayload, 1}, {byTextAlone, 1}} {
					shortened = requireTwins(t, view, key) || shortened
				}
			}
		}
		require.True(t, shortened)
	}
}

// requireTwins holds the index to a pass over all versions, and reports whether it left any out.
func requireTwins(t *testing.T, v *View, key twinKey) bool {
	t.Helper()
	open, lastRun := v.openTwins(key)
	var all []Seq
	var wantLastRun int64
	for s := Seq(1); s <= v.totals.Versions; s++ {
		if call := v.callDigests[s]; call.lost() || !slices.Contains(call.filedUnder(), key) {
			continue
		}
		all = append(all, s)
		if !slices.Contains(open, s) {
			require.True(t, v.HasRun(s) && v.GuardMark(s).Seq+v.Outcome(s).Seq != 0, "%d has not finished", s)
			wantLastRun = max(wantLastRun, v.Execution(s).Revision)
		}
	}
	require.True(t, slices.Equal(all, v.allTwins(key)))
	require.Subset(t, all, open)
	require.Equal(t, wantLastRun, v.marks[lastRun].Revision)
	return len(open) < len(all)
}
