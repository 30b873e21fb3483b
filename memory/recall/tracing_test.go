package recall_test

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"stale/memory"
	"stale/memory/firewall"
	"stale/memory/graph"
	"stale/memory/importer"
	"stale/memory/memorytest"
	"stale/memory/recall"
	"stale/memory/recall/policy"
	"stale/memory/trust"
)

func TestARecallsTrace(t *testing.T) {
	t.Parallel()
	runStories(t, map[string]func(*testing.T, *bakery){
		"takes in what arrives while it is open":      lateArrivals,
		"judges a decision after those beneath it":    chains,
		"counts nothing that another recall is about": twoRecalls,
		"holds a lot, and steps sideways once":        lotsAndSideways,
		"keeps its paths finite where flows loop":     loops,
		"lets nothing run while it is being judged":   noGap,
		"outlives the erasure of its evidence":        erasure,
		"refuses a scope that makes no sense":         badScopes,
	})
}

func lateArrivals(t *testing.T, b *bakery) {
	b.start(drift())
	b.add(importer.Import{Evidence: []importer.EvidenceRow{moisture("fixed", "analyser", "2026-04-01")}})
	assert.Equal(
		t, recall.Ready, memorytest.Must(b.World, b.Recalls.Report, b.Agent, recall.Query{ID: b.id}).State,
		"what is outside the window changes nothing",
	)

	b.add(importer.Import{
		Things:   []importer.ThingRow{{ID: "b5", Type: "batch"}, {ID: "b6", Type: "batch"}},
		Evidence: []importer.EvidenceRow{moisture("m5", "analyser", "2026-03-02")}, Decisions: release("d5", "b5", "m5"),
	})
	assert.Equal(t, "hreuhu", b.verdicts())
	b.add(importer.Import{Flows: []importer.FlowRow{{From: "b1", To: "b6"}}})
	assert.Equal(t, "hreuhh", b.verdicts())
	assert.Equal(t, []string{"m1", "d1", "b1", "b6"}, b.unit("b6").Path)
}

func chains(t *testing.T, b *bakery) {
	in := importer.Import{Evidence: []importer.EvidenceRow{moisture("oven7", "oven", ""), moisture("lab7", "lab", "")}}
	for i, evidence := range [][]string{{"!d1", "oven7", "lab7"}, {"!d2"}, {"!d2", "oven7", "lab7"}, {"!d3", "oven7", "lab7"}} {
		batch := fmt.Sprint("b", i+5)
		in.Things, in.Decisions = append(
			in.Things, importer.ThingRow{ID: batch, Type: "batch"},
		), append(
			in.Decisions,
			release(fmt.Sprint("d", i+5), batch, evidence...)...)
	}
	b.add(in)
	b.start(drift())
	assert.Equal(t, "hreuhere", b.verdicts())
	assert.Equal(t, []string{"m2", "d2", "d7", "b7"}, b.unit("b7").Path)
	assert.Contains(t, b.Get("d7").DependsOn, "d2@2")
	assert.Equal(t, graph.StatusValid, b.Get("d7").Status)

	b.answer("evidence:lab3", true)
	b.answer("decision:d6", true)
	assert.Equal(t, "hrruhrrr", b.verdicts())
	for _, id := range []string{"d6", "d8"} {
		assert.False(t, b.Get(id).Disputed, id)
		assert.Equal(t, graph.StatusValid, b.Get(id).Status, id)
	}
	b.amend(recall.Amendment{})
	assert.Equal(t, "hrruhrrr", b.verdicts())
}

func twoRecalls(t *testing.T, b *bakery) {
	b.start(drift())
	other := memorytest.Must(
		b.World, b.Recalls.Start, b.Reviewer,
		recall.Request{Pack: "software", Reason: "Lapsed.", Scope: recall.Scope{SourceID: "oven"}},
	).ID
	assert.Equal(t, "hhhu", b.verdicts())
	finished(b.World, other)
	memorytest.Must(b.World, b.Recalls.Cancel, b.Reviewer, recall.Ending{ID: other})
	assert.Equal(t, "hreu", b.verdicts())
	assert.Equal(t, graph.StateHeld, b.ship("truck", "b1"))
}

func lotsAndSideways(t *testing.T, b *bakery) {
	b.add(importer.Import{
		Things: []importer.ThingRow{{ID: "salt", Type: "lot"}, {ID: "b5", Type: "batch"}, {ID: "b6", Type: "batch"}},
		Flows:  []importer.FlowRow{{From: "flour", To: "b5"}, {From: "salt", To: "b4"}, {From: "salt", To: "b6"}},
	})
	sideways := drift()
	sideways.Sideways = true
	b.start(sideways)
	assert.Equal(t, "hreheu", b.verdicts())
	assert.Equal(t, []string{"m1", "d1", "b1", "flour", "b4"}, b.unit("b4").Path)
	b.answer("unit:b5", true)
	assert.Equal(t, policy.Reaffirmed, b.unit("b5").Disposition)

	b.amend(recall.Amendment{Sideways: new(false), Scope: recall.Scope{ThingID: "salt"}})
	assert.Equal(t, graph.StateHeld, b.ship("use", "salt"))
	assert.Equal(t, "uuuhuh", b.verdicts())
	assert.Equal(t, []string{"salt", "b6"}, b.unit("b6").Path)
}

func loops(t *testing.T, b *bakery) {
	b.add(importer.Import{
		Things: []importer.ThingRow{
			{ID: "salt", Type: "lot"},
			{ID: "b5", Type: "batch"},
			{ID: "b6", Type: "batch"},
			{ID: "b7", Type: "batch"},
		},
		Flows: []importer.FlowRow{
			{From: "s1", To: "b5"}, {From: "salt", To: "b5"}, {From: "salt", To: "b4"}, {From: "b4", To: "b5"},
			{From: "b2", To: "b6"}, {From: "b6", To: "b7"}, {From: "b7", To: "b6"},
		},
	})
	b.start(drift())
	memorytest.Must(b.World, b.Recalls.HoldUnit, b.Agent, recall.Hold{ID: b.id, UnitID: "b7", Reason: "Smells."})
	assert.Equal(t, []string{"b7", "b6"}, b.unit("b6").Path)

	b.add(importer.Import{
		Things: []importer.ThingRow{{ID: "b8", Type: "batch"}}, Decisions: release("d8", "b8", "m4"),
		Flows: []importer.FlowRow{{From: "salt", To: "b8"}, {From: "b8", To: "b5"}},
	})
	b.amend(recall.Amendment{Sideways: new(true)})
	assert.Equal(t, []string{"m1", "d1", "b1", "s1", "b5", "salt", "b8"}, b.unit("b8").Path)
}

func noGap(t *testing.T, b *bakery) {
	b.add(importer.Import{Things: []importer.ThingRow{{ID: "van", Type: "shipment"}, {ID: "boat", Type: "shipment"}}})
	for _, thing := range []string{"s1", "s2", "van", "boat"} {
		b.ship("send-"+thing, thing)
	}
	b.id = memorytest.Must(b.World, b.Recalls.Start, b.Reviewer, drift()).ID
	_, err := b.Firewall.Execute(t.Context(), b.Agent, firewall.Execution{ID: "send-s1"})
	require.True(t, memory.Forbidden.Is(err), err)

	b.add(importer.Import{Flows: []importer.FlowRow{{From: "b1", To: "van"}}})
	assert.Equal(t, graph.StateHeld, b.Verdict("send-van").State)
	memorytest.Must(b.World, b.Trust.Quarantine, b.Agent, trust.SourceChange{ID: "oven"})
	assert.Equal(t, graph.StateHeld, b.Verdict("send-s2").State)

	memorytest.Must(b.World, b.Recalls.Close, b.Reviewer, recall.Ending{ID: b.id})
	b.add(importer.Import{
		Things: []importer.ThingRow{{ID: "b5", Type: "batch"}},
		Flows:  []importer.FlowRow{{From: "b1", To: "b5"}, {From: "b5", To: "boat"}, {From: "boat", To: "c4"}},
	})
	assert.Equal(t, graph.StateHeld, b.Verdict("send-boat").State, "a closed recall's holds still follow the flows")
	assert.Equal(t, graph.StateAllowed, b.ship("greet", "c4"))
	memorytest.Must(
		b.World, b.Recalls.LiftHolds, b.Reviewer, recall.Lift{ID: b.id, ThingIDs: []string{"boat"}, Note: "Unloaded."},
	)
	assert.True(t, b.Verdict("send-boat").Allowed)
}

func erasure(t *testing.T, b *bakery) {
	b.start(drift())
	b.EraseNode("m1")
	b.EraseNode("lab2")
	assert.Equal(t, "hheu", b.verdicts())
	assert.Equal(t, "Drift.", b.report().Reason)
}

func badScopes(t *testing.T, b *bakery) {
	for field, scopes := range map[string][]recall.Scope{
		"source_id": {{}, {SourceID: "analyser", ThingID: "flour"}},
		"from":      {{SourceID: "analyser", From: "03/04/2026"}, {ThingID: "flour", To: "2026-03-02"}},
		"to":        {{SourceID: "analyser", From: "2026-03-03", To: "2026-03-02"}},
		"fact_ids":  {{FactIDs: []string{"d1"}}},
		"thing_id":  {{ThingID: "c1"}},
	} {
		for _, scope := range scopes {
			refusal := memorytest.Refused(
				b.World, memory.Invalid, b.Recalls.Start, b.Reviewer,
				recall.Request{Pack: "food", Reason: "Drift.", Scope: scope},
			)
			assert.Equal(t, field, refusal.Details.Field)
		}
	}
	memorytest.Refused(
		b.World, memory.NotFound, b.Recalls.Start, b.Reviewer,
		recall.Request{Pack: "food", Reason: "Drift.", Scope: recall.Scope{ThingID: "nothing"}},
	)
	assert.Contains(
		t,
		memorytest.Refused(
			b.World, memory.Invalid, b.Recalls.Start, b.Reviewer, recall.Request{Pack: "cars", Reason: "Drift."},
		).Message,
		"food, software",
	)
}
