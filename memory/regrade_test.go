package memory_test

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"stale/memory"
	"stale/memory/graph"
	"stale/memory/memorytest"
)

func (w tray) preview(in memory.Regrading) *memory.RegradePreview {
	return memorytest.Must(w.World, w.PreviewRegrade, w.Reviewer, in)
}

func TestAForecastForSourcesComesTrue(t *testing.T) {
	w := newTray(t)
	w.Source("bank", memory.Trusted)
	w.Fact("price", "Price", memorytest.Team)
	w.Fact("iban", "IBAN", "bank")
	w.Fact("rumour", "Rumour", memorytest.Stranger)
	w.Belief("quote", "Quote", "price")
	actions := map[string][]string{"send": {"quote"}, "pay": {"iban", "quote"}, "gamble": {"quote", "rumour"}, "approved": {"iban", "rumour"}, "ran": {"quote"}}
	for id, grounds := range actions {
		w.Action(id, id, grounds...)
	}
	w.ApproveNow("approved")
	memorytest.Must(w.World, w.Execute, w.Agent, memory.Execution{ID: "ran"})
	assert.Equal(t, []string{"ran"}, sampled(w.preview(memory.Regrading{Grade: memory.GradeQuarantine, IDs: []string{memorytest.Team}}).Forecast.Ran))

	for _, in := range []memory.Regrading{
		{Grade: memory.GradeQuarantine, IDs: []string{memorytest.Team, "bank"}},
		{Grade: memory.GradeRestore, IDs: []string{memorytest.Team}},
		{Grade: memory.GradeRestore, All: true, Standing: memory.StandingQuarantined},
		{Grade: memory.GradeTrust, All: true, Query: "strang"},
		{Grade: memory.GradeQuarantine, IDs: []string{w.Agent.Source}},
	} {
		before, revision := map[string]bool{}, w.Counts().Revision
		for id := range actions {
			before[id] = w.Verdict(id).Allowed
		}
		tainted := w.Counts().Tainted
		preview := w.preview(in)
		assert.Equal(t, tainted, w.Counts().Tainted, "a forecast changes nothing")
		assert.Equal(t, preview.Count, memorytest.Must(w.World, w.Regrade, w.Reviewer, memory.Regrade{Regrading: in, Basis: preview.Basis}))
		assert.Equal(t, revision+1, w.Counts().Revision)

		flipped := map[bool][]string{}
		for id, allowed := range before {
			if w.Verdict(id).Allowed != allowed {
				flipped[allowed] = append(flipped[allowed], id)
			}
		}
		require.NotEmpty(t, flipped, in)
		assert.ElementsMatch(t, flipped[true], sampled(preview.Forecast.Blocked), in)
		assert.ElementsMatch(t, flipped[false], sampled(preview.Forecast.Unblocked), in)
	}
}

func TestRegradeCarriesItsBasisAndKeepsItsReason(t *testing.T) {
	w := newTray(t)
	in := memory.Regrading{Grade: memory.GradeQuarantine, IDs: []string{memorytest.Team, memorytest.Stranger}}
	shown := w.preview(in).Basis
	w.quarantine(memorytest.Stranger)
	refusal := memorytest.Refused(w.World, memory.Conflict, w.Regrade, w.Reviewer, memory.Regrade{Regrading: in, Basis: shown})
	assert.Equal(t, memorytest.Stranger, refusal.Details.Moved[0].Source.ID)
	memorytest.Refused(w.World, memory.NotFound, w.Regrade, w.Reviewer, memory.Regrade{Regrading: memory.Regrading{Grade: in.Grade, IDs: []string{memorytest.Team, "missing"}}, Basis: shown})

	preview := w.preview(in)
	assert.Equal(t, []int{1, 1}, []int{preview.Count, preview.AlreadySo})
	memorytest.Must(w.World, w.Regrade, w.Reviewer, memory.Regrade{Regrading: in, Basis: preview.Basis, Reason: "Leaked password"})
	history := memorytest.Must(w.World, w.SourceProfile, w.Reviewer, memory.ProfileQuery{ID: memorytest.Team}).History
	require.Len(t, history, 1)
	assert.Equal(t, []any{graph.Quarantined, w.Reviewer.Name, "Leaked password"}, []any{history[0].What, history[0].By, history[0].Note})
}

func TestSourceTableStopsCountingAndSaysSo(t *testing.T) {
	w := newTray(t)
	w.Fact("rumour", "Rumour", memorytest.Stranger)
	w.Belief("guess", "Guess", "rumour")
	w.Fact("hub", "Hub", memorytest.Team)
	var batch memory.Batch
	for i := range 1200 {
		batch.Nodes = append(batch.Nodes, memory.NewNode{Statement: memory.Statement{Kind: graph.Belief, Content: fmt.Sprint(i), DependsOn: []string{"hub"}}})
	}
	memorytest.Must(w.World, w.AddBatch, w.Agent, batch)

	counts := map[string]string{}
	for _, row := range memorytest.Must(w.World, w.SourceTable, w.Reviewer, memory.SourcesQuery{}).Sources {
		counts[row.ID] = fmt.Sprint(row.Resting, row.RestingIsFloor)
	}
	assert.Equal(t, map[string]string{memorytest.Stranger: "2 false", memorytest.Team: "1000 true", w.Agent.Source: "1000 true"}, counts)
	assert.Equal(t, 1201, memorytest.Must(w.World, w.SourceProfile, w.Reviewer, memory.ProfileQuery{ID: memorytest.Team}).Total)
}
