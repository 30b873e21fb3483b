package review_test

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"stale/memory"
	"stale/memory/firewall"
	"stale/memory/graph"
	"stale/memory/memorytest"
	"stale/memory/nodes"
	"stale/memory/reports"
	"stale/memory/trust"
)

func TestAForecastForSourcesComesTrue(t *testing.T) {
	w := memorytest.NewQueue(t)
	w.Source("bank", memory.Trusted)
	w.Fact("price", "Price", memorytest.Team)
	w.Fact("iban", "IBAN", "bank")
	w.Fact("rumour", "Rumour", memorytest.Stranger)
	w.Belief("quote", "Quote", "price")
	actions := map[string][]string{
		"send":     {"quote"},
		"pay":      {"iban", "quote"},
		"gamble":   {"quote", "rumour"},
		"approved": {"iban", "rumour"},
		"ran":      {"quote"},
	}
	for id, grounds := range actions {
		w.Action(id, id, grounds...)
	}
	w.ApproveNow("approved")
	memorytest.Must(w.World, w.Firewall.Execute, w.Agent, firewall.Execution{ID: "ran"})
	assert.Equal(
		t, []string{"ran"},
		memorytest.Sampled(
			w.PreviewTrustChange(trust.Selection{Step: trust.StepQuarantine, IDs: []string{memorytest.Team}}).Forecast.Ran,
		),
	)

	for _, in := range []trust.Selection{
		{Step: trust.StepQuarantine, IDs: []string{memorytest.Team, "bank"}},
		{Step: trust.StepRestore, IDs: []string{memorytest.Team}},
		{Step: trust.StepRestore, All: true, State: trust.StateQuarantined},
		{Step: trust.StepTrust, All: true, Query: "strang"},
		{Step: trust.StepQuarantine, IDs: []string{w.Agent.Source}},
	} {
		before, revision := map[string]bool{}, w.Counts().Revision
		for id := range actions {
			before[id] = w.Verdict(id).Allowed
		}
		tainted := w.Counts().Tainted
		preview := w.PreviewTrustChange(in)
		assert.Equal(t, tainted, w.Counts().Tainted, "a forecast changes nothing")
		assert.Equal(
			t, preview.Count,
			memorytest.Must(w.World, w.Trust.ChangeMany, w.Reviewer, trust.BulkChange{Selection: in, Basis: preview.Basis}),
		)
		assert.Equal(t, revision+1, w.Counts().Revision)

		flipped := map[bool][]string{}
		for id, allowed := range before {
			if w.Verdict(id).Allowed != allowed {
				flipped[allowed] = append(flipped[allowed], id)
			}
		}
		require.NotEmpty(t, flipped, in)
		assert.ElementsMatch(t, flipped[true], memorytest.Sampled(preview.Forecast.Blocked), in)
		assert.ElementsMatch(t, flipped[false], memorytest.Sampled(preview.Forecast.Unblocked), in)
	}
}

func TestRegradeCarriesItsBasisAndKeepsItsReason(t *testing.T) {
	w := memorytest.NewQueue(t)
	in := trust.Selection{Step: trust.StepQuarantine, IDs: []string{memorytest.Team, memorytest.Stranger}}
	shown := w.PreviewTrustChange(in).Basis
	w.QuarantineSource(memorytest.Stranger)
	refusal := memorytest.Refused(
		w.World, memory.Conflict, w.Trust.ChangeMany, w.Reviewer, trust.BulkChange{Selection: in, Basis: shown},
	)
	assert.Equal(t, memorytest.Stranger, refusal.Details.Moved[0].Source.ID)
	memorytest.Refused(
		w.World, memory.NotFound, w.Trust.ChangeMany, w.Reviewer,
		trust.BulkChange{Selection: trust.Selection{Step: in.Step, IDs: []string{memorytest.Team, "missing"}}, Basis: shown},
	)

	preview := w.PreviewTrustChange(in)
	assert.Equal(t, []int{1, 1}, []int{preview.Count, preview.AlreadySo})
	memorytest.Must(
		w.World, w.Trust.ChangeMany, w.Reviewer,
		trust.BulkChange{Selection: in, Basis: preview.Basis, Reason: "Leaked password"},
	)
	history := memorytest.Must(
		w.World, w.Reports.SourceProfile, w.Reviewer, reports.ProfileQuery{ID: memorytest.Team},
	).History
	require.Len(t, history, 1)
	assert.Equal(
		t, []any{graph.Quarantined, w.Reviewer.Name, "Leaked password"},
		[]any{history[0].What, history[0].By, history[0].Note},
	)
}

func TestSourceTableStopsCountingAndSaysSo(t *testing.T) {
	w := memorytest.NewQueue(t)
	w.Fact("rumour", "Rumour", memorytest.Stranger)
	w.Belief("guess", "Guess", "rumour")
	w.Fact("hub", "Hub", memorytest.Team)
	var batch nodes.Batch
	for i := range 1200 {
		batch.Nodes = append(
			batch.Nodes,
			nodes.NewNode{Statement: nodes.Statement{Kind: graph.Belief, Content: fmt.Sprint(i), DependsOn: []string{"hub"}}},
		)
	}
	memorytest.Must(w.World, w.Nodes.AddBatch, w.Agent, batch)

	counts := map[string]string{}
	for _, row := range memorytest.Must(w.World, w.Trust.SourceTable, w.Reviewer, trust.SourcesQuery{}).Sources {
		counts[row.ID] = fmt.Sprint(row.Resting, row.RestingIsFloor)
	}
	assert.Equal(
		t,
		map[string]string{memorytest.Stranger: "2 false", memorytest.Team: "1000 true", w.Agent.Source: "1000 true"},
		counts,
	)
	assert.Equal(
		t, 1201,
		memorytest.Must(w.World, w.Reports.SourceProfile, w.Reviewer, reports.ProfileQuery{ID: memorytest.Team}).Total,
	)
}
