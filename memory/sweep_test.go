package memory_test

import (
	"fmt"
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"stale/memory"
	"stale/memory/graph"
	"stale/memory/memorytest"
)

func sweepOf(w *memorytest.World, scope memory.SweepScope) memory.BulkRecheck {
	w.T.Helper()
	return memory.BulkRecheck{SweepScope: scope, Reason: "Checked.", Basis: memorytest.Must(w, w.PreviewSweep, w.Reviewer, scope).Basis}
}

func afterAPriceRise(t *testing.T) *memorytest.World {
	w := memorytest.New(t)
	w.Fact("price", "The price is $9,000", memorytest.Team)
	w.Fact("term", "The term is a year", memorytest.Team)
	w.Fact("claim", "The CFO approved", memorytest.Stranger)
	w.Belief("quote", "Quote the list price", "price")
	w.Belief("forecast", "Revenue holds", "quote", "term")
	w.Action("contract", "Draft the contract", "forecast")
	w.Action("wire", "Wire the deposit", "quote", "claim")
	w.Replace("price", "price2", "The price is $12,000", memorytest.Team)
	return w
}

func TestRepairKeepsItsCauseWhileItProgresses(t *testing.T) {
	w := afterAPriceRise(t)
	for done, id := range []string{"quote", "forecast", "wire", "contract"} {
		repair := memorytest.Must(w, w.Repair, w.Reviewer, memory.RepairQuery{})
		require.Equal(t, []any{1, "price", done, 4 - done}, []any{repair.CausesTotal, repair.Open.Node.ID, repair.Open.Done, repair.Open.Left})
		require.Equal(t, 1, repair.Open.Prospects.Freed)
		memorytest.Must(w, w.Resolve, w.Reviewer, memory.Resolution{ID: id})
	}
	assert.Nil(t, memorytest.Must(w, w.Repair, w.Reviewer, memory.RepairQuery{}).Open)
}

func TestWorkingThroughTheOldestCauseNeverWaits(t *testing.T) {
	w, random := memorytest.New(t), rand.New(rand.NewPCG(5, 1))
	growTangle(w, 8, 60, func(i int) []int { return []int{random.IntN(i), random.IntN(i)} })
	for i := range 5 {
		w.Replace(fmt.Sprint("n", i), "", "Another", memorytest.Team)
		memorytest.Must(w, w.Resolve, w.Agent, memory.Resolution{ID: memorytest.Must(w, w.RepairPlan, w.Agent, memory.Page{}).Layers[0].Nodes[0].ID})
	}
	require.Greater(t, memorytest.Must(w, w.Repair, w.Reviewer, memory.RepairQuery{}).CausesTotal, 2)
	for stale := w.Counts().Stale; stale > 0; stale = w.Counts().Stale {
		repair, listed := memorytest.Must(w, w.Repair, w.Reviewer, memory.RepairQuery{}), 0
		for _, cause := range repair.Causes {
			listed += cause.Left
		}
		require.Equal(t, stale, listed)
		first := repair.Open.Layers[0]
		require.Zero(t, first.Layer)
		require.Equal(t, first.Total, memorytest.Must(w, w.RecheckMany, w.Reviewer, sweepOf(w, memory.SweepScope{LayerOf: repair.Open.Node.Ref})).Count)
	}
}

func TestASweepIsOneEntryAndDoesWhatItsPreviewSaid(t *testing.T) {
	w := afterAPriceRise(t)
	scope, before := memory.SweepScope{Above: "price2"}, w.Counts().Revision
	preview := memorytest.Must(w, w.PreviewSweep, w.Reviewer, scope)
	require.Equal(t, []int{4, 0, 1, 2}, []int{preview.Total, preview.Left, preview.ChangesTotal, preview.Prospects.Total})

	assert.Equal(t, 4, memorytest.Must(w, w.RecheckMany, w.Reviewer, sweepOf(w, scope)).Count)
	assert.Equal(t, []any{before + 1, 0}, []any{w.Counts().Revision, w.Counts().Stale})
	assert.Equal(t, []string{"quote@2", "term@1"}, w.Get("forecast").DependsOn)
	for _, prospect := range preview.Prospects.First {
		assert.Equal(t, prospect.Remains == "", w.Verdict(prospect.Action.ID).Allowed, prospect.Action.ID)
	}
	event := memorytest.Must(w, w.Events, w.Agent, memory.EventsQuery{}).Events[0]
	assert.Equal(t, []any{memory.VerbRechecked, 4, "Checked."}, []any{event.Verb, event.Count, event.Note})
}

func TestASweepNeedsAPersonAReasonAndWhatWasShown(t *testing.T) {
	w := afterAPriceRise(t)
	shown := sweepOf(w, memory.SweepScope{Above: "price"})
	memorytest.Refused(w, memory.Forbidden, w.RecheckMany, w.Agent, shown)
	memorytest.Refused(w, memory.Forbidden, w.RecheckMany, w.As(memory.Person("vic", "Vic", memory.Viewer)), shown)
	memorytest.Refused(w, memory.Invalid, w.RecheckMany, w.Reviewer, memory.BulkRecheck{SweepScope: shown.SweepScope, Basis: shown.Basis})
	memorytest.Refused(w, memory.Invalid, w.RecheckMany, w.Reviewer, memory.BulkRecheck{SweepScope: shown.SweepScope, Reason: "Checked."})

	w.Fact("aside", "Something else", memorytest.Team)
	require.Equal(t, shown, sweepOf(w, shown.SweepScope), "a change elsewhere leaves the basis alone")
	w.Replace("term", "term2", "The term is a month", memorytest.Team)
	assert.Equal(t, "term2", memorytest.Refused(w, memory.Conflict, w.RecheckMany, w.Reviewer, shown).Details.Moved[0].New.ID)
}

func TestASweepLeavesWhatRestsOnARetraction(t *testing.T) {
	w := afterAPriceRise(t)
	memorytest.Must(w, w.Update, w.Reviewer, memory.Update{ID: "term", Retract: true})
	memorytest.Must(w, w.Quarantine, w.Reviewer, memory.SourceChange{ID: w.Agent.Source})
	preview := memorytest.Must(w, w.PreviewSweep, w.Reviewer, memory.SweepScope{Above: "price"})
	assert.Equal(t, []int{2, 2, 2}, []int{preview.Total, preview.Left, preview.Adopted})

	memorytest.Must(w, w.RecheckMany, w.Reviewer, sweepOf(w, memory.SweepScope{Above: "price"}))
	assert.Equal(t, []graph.Status{graph.StatusValid, graph.StatusStale}, []graph.Status{w.Get("quote").Status, w.Get("contract").Status})
	assert.True(t, w.Get("quote").Tainted, "the quarantined agent also wrote the fact beneath it")
}
