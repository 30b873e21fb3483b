package graph

import (
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestAVerdictExplainsJustTheReasonsThatDecideIt(t *testing.T) {
	t.Parallel()
	var met []Reason
	for seed := range uint64(8) {
		h := &history{Rand: rand.New(rand.NewPCG(seed, 5)), view: New()}
		for range 200 {
			firewall := h.view.Firewall(h.step(t))
			for _, first := range h.view.Actions() {
				action := h.view.Newest(first)
				verdict := firewall.Verdict(action)
				if h.view.HasRun(action) || !h.view.Current(action) || verdict.Blockers.Total > MaxBlockers {
					continue
				}
				var explained []Reason
				for _, blocker := range verdict.Blockers.Nearest {
					explained = append(explained, blocker.Reason)
				}
				slices.Sort(explained)
				require.ElementsMatch(t, firewall.Reasons(action), slices.Compact(explained))
				require.Equal(t, verdict.State == StateAllowed, verdict.Blockers.Total == 0)
				met = append(met, firewall.Reasons(action)...)
			}
		}
	}
	for _, rule := range blockRules {
		require.Contains(t, met, rule.reason)
	}
}
