package repair_test

import (
	"fmt"
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"stale/memory"
	"stale/memory/graph"
	"stale/memory/memorytest"
	"stale/memory/nodes"
	"stale/memory/repair"
	"stale/memory/reports"
	"stale/memory/trust"
)

func TestRepairKeepsItsCauseWhileItProgresses(t *testing.T) {
	w := memorytest.AfterAPriceRise(t)
	for done, id := range []string{"quote", "forecast", "wire", "contract"} {
		work := memorytest.Must(w, w.Repair.Work, w.Reviewer, repair.WorkQuery{})
		require.Equal(
			t, []any{1, "price", done, 4 - done},
			[]any{work.CausesTotal, work.Open.Node.ID, work.Open.Done, work.Open.Left},
		)
		require.Equal(t, 1, work.Open.Predicted.Freed)
		memorytest.Must(w, w.Nodes.Resolve, w.Reviewer, nodes.Resolution{ID: id})
	}
	assert.Nil(t, memorytest.Must(w, w.Repair.Work, w.Reviewer, repair.WorkQuery{}).Open)
}

func TestWorkingThroughTheOldestCauseNeverWaits(t *testing.T) {
	w, random := memorytest.New(t), rand.New(rand.NewPCG(5, 1))
	memorytest.GrowTangle(w, 8, 60, func(i int) []int { return []int{random.IntN(i), random.IntN(i)} })
	for i := range 5 {
		w.Replace(fmt.Sprint("n", i), "", "Another", memorytest.Team)
		memorytest.Must(
			w, w.Nodes.Resolve, w.Agent,
			nodes.Resolution{ID: memorytest.Must(w, w.Repair.Plan, w.Agent, memory.Page{}).Layers[0].Nodes[0].ID},
		)
	}
	require.Greater(t, memorytest.Must(w, w.Repair.Work, w.Reviewer, repair.WorkQuery{}).CausesTotal, 2)
	for stale := w.Counts().Stale; stale > 0; stale = w.Counts().Stale {
		work, listed := memorytest.Must(w, w.Repair.Work, w.Reviewer, repair.WorkQuery{}), 0
		for _, cause := range work.Causes {
			listed += cause.Left
		}
		require.Equal(t, stale, listed)
		first := work.Open.Layers[0]
		require.Zero(t, first.Layer)
		require.Equal(
			t, first.Total,
			memorytest.Must(
				w, w.Repair.RecheckMany, w.Reviewer,
				memorytest.BulkRecheckOf(w, repair.BulkScope{LayerOf: work.Open.Node.Ref}),
			).Count,
		)
	}
}

func TestASweepIsOneEntryAndDoesWhatItsPreviewSaid(t *testing.T) {
	w := memorytest.AfterAPriceRise(t)
	scope, before := repair.BulkScope{Above: "price2"}, w.Counts().Revision
	preview := memorytest.Must(w, w.Repair.PreviewMany, w.Reviewer, scope)
	require.Equal(t, []int{4, 0, 1, 2}, []int{preview.Total, preview.Left, preview.ChangesTotal, preview.Predicted.Total})

	assert.Equal(t, 4, memorytest.Must(w, w.Repair.RecheckMany, w.Reviewer, memorytest.BulkRecheckOf(w, scope)).Count)
	assert.Equal(t, []any{before + 1, 0}, []any{w.Counts().Revision, w.Counts().Stale})
	assert.Equal(t, []string{"quote@2", "term@1"}, w.Get("forecast").DependsOn)
	for _, predicted := range preview.Predicted.First {
		assert.Equal(t, predicted.Remains == "", w.Verdict(predicted.Action.ID).Allowed, predicted.Action.ID)
	}
	event := memorytest.Must(w, w.Reports.Events, w.Agent, reports.EventsQuery{}).Events[0]
	assert.Equal(t, []any{memory.VerbRechecked, 4, "Checked."}, []any{event.Verb, event.Count, event.Note})
}

func TestASweepNeedsAPersonAReasonAndWhatWasShown(t *testing.T) {
	w := memorytest.AfterAPriceRise(t)
	shown := memorytest.BulkRecheckOf(w, repair.BulkScope{Above: "price"})
	memorytest.Refused(w, memory.Forbidden, w.Repair.RecheckMany, w.Agent, shown)
	memorytest.Refused(w, memory.Forbidden, w.Repair.RecheckMany, w.As(memory.Person("vic", "Vic", memory.Viewer)), shown)
	memorytest.Refused(
		w, memory.Invalid, w.Repair.RecheckMany, w.Reviewer,
		repair.BulkRecheck{BulkScope: shown.BulkScope, Basis: shown.Basis},
	)
	memorytest.Refused(
		w, memory.Invalid, w.Repair.RecheckMany, w.Reviewer,
		repair.BulkRecheck{BulkScope: shown.BulkScope, Reason: "Checked."},
	)

	w.Fact("aside", "Something else", memorytest.Team)
	require.Equal(t, shown, memorytest.BulkRecheckOf(w, shown.BulkScope), "a change elsewhere leaves the basis alone")
	w.Replace("term", "term2", "The term is a month", memorytest.Team)
	assert.Equal(
		t, "term2",
		memorytest.Refused(w, memory.Conflict, w.Repair.RecheckMany, w.Reviewer, shown).Details.Moved[0].New.ID,
	)
}

func TestASweepLeavesWhatRestsOnARetraction(t *testing.T) {
	w := memorytest.AfterAPriceRise(t)
	memorytest.Must(w, w.Nodes.Update, w.Reviewer, nodes.Update{ID: "term", Retract: true})
	memorytest.Must(w, w.Trust.Quarantine, w.Reviewer, trust.SourceChange{ID: w.Agent.Source})
	preview := memorytest.Must(w, w.Repair.PreviewMany, w.Reviewer, repair.BulkScope{Above: "price"})
	assert.Equal(t, []int{2, 2, 2}, []int{preview.Total, preview.Left, preview.Adopted})

	memorytest.Must(w, w.Repair.RecheckMany, w.Reviewer, memorytest.BulkRecheckOf(w, repair.BulkScope{Above: "price"}))
	assert.Equal(
		t, []graph.Status{graph.StatusValid, graph.StatusStale},
		[]graph.Status{w.Get("quote").Status, w.Get("contract").Status},
	)
	assert.True(t, w.Get("quote").Tainted, "the quarantined agent also wrote the fact beneath it")
}
