package nodes_test

import (
	"math"
	"testing"

	"github.com/stretchr/testify/require"

	"stale/memory"
	"stale/memory/memorytest"
	"stale/memory/nodes"
)

func TestAnUnsureChangeWaitsForReview(t *testing.T) {
	w := memorytest.New(t)
	replace := func(by memory.Caller, confidence *float64) *memory.Change {
		fact := w.Fact("", "The price is $9,000.", memorytest.Team)
		return memorytest.Must(
			w, w.Nodes.Update, by,
			nodes.Update{
				ID:          fact.ID,
				NewContent:  "The price is $12,000.",
				Attribution: nodes.Attribution{Confidence: confidence},
			},
		)
	}
	unsure := replace(w.Agent, new(0.69))
	require.Equal(t, []memory.Reason{memory.LowConfidence}, unsure.Reasons)
	require.NotEmpty(t, unsure.ReviewID)
	require.Empty(t, replace(w.Agent, new(0.7)).ReviewID)
	require.Empty(t, replace(w.Agent, nil).ReviewID)
	require.Empty(t, replace(w.Reviewer, new(0.1)).ReviewID)

	memorytest.Must(w, w.Settings.Change, w.Reviewer, memory.SettingsChange{ConfidenceThreshold: new(0.0)})
	require.Empty(t, replace(w.Agent, new(0.0)).ReviewID)
	for _, bad := range []float64{-0.1, 70, math.NaN()} {
		memorytest.Refused(w, memory.Invalid, w.Settings.Change, w.Reviewer, memory.SettingsChange{ConfidenceThreshold: &bad})
	}
}
