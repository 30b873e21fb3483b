package graph

import (
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestEachRunHasTheLatestAlarmBeneathIt(t *testing.T) {
	t.Parallel()
	causes := map[MarkKind]int{}
	for seed := range uint64(12) {
		h := &history{Rand: rand.New(rand.NewPCG(seed, 5)), view: New()}
		for range 400 {
			h.step(t)
		}
		found := map[Seq]Move{}
		for _, f := range h.view.alarmed() {
			require.NotContains(t, found, f.Action)
			found[f.Action] = *f.Cause
			causes[f.Cause.Kind]++
		}
		require.Equal(t, alarmsByPlainSearch(h.view), found, "seed %d", seed)
	}
	for _, kind := range []MarkKind{Retracted, Corrected, Quarantined} {
		require.Positive(t, causes[kind], kind)
	}
}

func alarmsByPlainSearch(v *View) map[Seq]Move {
	latest := map[Seq]Move{}
	for ran := range v.MarksOfKind(Executed) {
		for _, alarm := range v.standingAlarms() {
			fails := func(r Reached) bool {
				return r.Seq == alarm.Version || alarm.Source != 0 && v.From(r.Seq) == alarm.Source
			}
			beneath := append(v.Ancestors(ran.Version), Reached{Seq: ran.Version})
			if alarm.Revision > ran.Revision && slices.ContainsFunc(beneath, fails) {
				latest[ran.Version] = alarm
			}
		}
	}
	return latest
}
