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
	"stale/memory/nodes"
	"stale/memory/recall"
	"stale/memory/recall/policy"
	"stale/memory/services"
	"stale/memory/trust"
)

func TestARecall(t *testing.T) {
	t.Parallel()
	stores := memorytest.NewStores(t)
	for name, story := range map[string]func(*testing.T, *bakery){
		"judges as its preview said, and stores each path": previewAndPaths,
		"blocks what is held, whoever approves":            holdsBlock,
		"rebases what it reaffirms":                        rebasing,
		"judges again what hung on an answer":              answers,
		"lifts what an amendment or a cancellation frees":  amendAndCancel,
		"retracts at its close, and keeps its holds":       closing,
		"cannot be talked out of a hold by an agent":       agentsOnlyRaise,
		"takes in what arrives while it is open":           lateArrivals,
		"judges a decision after those beneath it":         chains,
		"counts nothing that another recall is about":      twoRecalls,
		"holds a lot, and steps sideways once":             lotsAndSideways,
		"keeps its paths finite where flows loop":          loops,
		"takes a rebasing back when it no longer stands":   unrebasing,
		"lets nothing run while it is being judged":        noGap,
		"outlives the erasure of its evidence":             erasure,
		"refuses a scope that makes no sense":              badScopes,
	} {
		t.Run(name, func(t *testing.T) {
			b := newBakery(t, stores)
			story(t, b)
			_, err := b.Verify(t.Context(), b.Reviewer.WorkspaceID)
			require.NoError(t, err)
		})
	}
}

func previewAndPaths(t *testing.T, b *bakery) {
	before := b.Counts()
	preview := memorytest.Must(b.World, b.Recalls.Preview, b.Reviewer, drift())
	assert.Equal(t, before, b.Counts())
	assert.Equal(t, recall.Summary{
		Counts: recall.DispositionCounts{
			Held:       1,
			Reaffirmed: 1,
			Escalated:  1,
			Unaffected: 1,
		},
		Blanket:    4,
		Suspects:   3,
		Decisions:  3,
		Questions:  1,
		Recipients: 1,
	}, *preview)

	b.start(drift())
	assert.Equal(t, *preview, b.report().Summary)
	assert.Equal(t, "hreu", b.verdicts())
	assert.Equal(t, []string{"m1", "d1", "b1"}, b.unit("b1").Path)
	assert.Empty(t, b.unit("b4").Path)

	_, err := b.Rebuild(t.Context(), b.Reviewer.WorkspaceID)
	require.NoError(t, err)
	b.Services = b.Stores.Service(t, services.Options{})
	assert.Equal(t, graph.StateHeld, b.ship("after-rebuild", "s1"))
	b.amend(recall.Amendment{})
	assert.Equal(t, "hreu", b.verdicts())
}

func holdsBlock(t *testing.T, b *bakery) {
	b.Action("invoice", "Invoice b1", "d1")
	b.ship("truck", "s1")
	before := b.Counts().Revision
	b.id = memorytest.Must(b.World, b.Recalls.Start, b.Reviewer, drift()).ID
	assert.Contains(t, reasons(b.Verdict("invoice")), graph.ReasonDisputed, "the firewall acts before the steps have run")
	b.report()

	verdict := b.Verdict("truck")
	assert.Equal(
		t,
		[]memory.Blocker{{Reason: graph.ReasonHeld, Path: []string{"truck"}, Ref: "truck@1", ThingID: "s1", RecallID: b.id}},
		verdict.Blockers,
	)
	assert.Equal(t, []graph.Reason{graph.ReasonHeld, graph.ReasonDisputed}, reasons(b.Verdict("invoice")))
	assert.Equal(t, 2, b.Counts().BlockedActions)
	memorytest.Refused(
		b.World, memory.Conflict, b.Firewall.Approve, b.Reviewer,
		firewall.NewApproval{ID: "truck", AncestryHash: verdict.AncestryHash, Note: "Go."},
	)
	memorytest.Refused(b.World, memory.Forbidden, b.Firewall.Execute, b.Agent, firewall.Execution{ID: "truck"})
	assert.True(
		t,
		*memorytest.Must(b.World, b.Firewall.Check, b.Agent, memory.NodeQuery{ID: "truck", AsOf: memory.AsOf(fmt.Sprint(before))}).WasAllowed,
	)
	assert.Equal(t, []graph.Reason{graph.ReasonRepeat}, reasons(b.Action("unlabelled", "Ship s1", "order").Verdict))
	assert.Equal(t, graph.StateHeld, b.ship("escalated", "s3"))
	assert.Equal(t, graph.StateAllowed, b.ship("to-customer", "c1"))
	assert.Equal(t, graph.StateAllowed, b.ship("upstream", "flour"))

	memorytest.Refused(
		b.World, memory.Conflict, b.Recalls.LiftHolds, b.Reviewer,
		recall.Lift{ID: b.id, ThingIDs: []string{"s1", "s2"}, Note: "Retested."},
	)
	memorytest.Must(
		b.World, b.Recalls.LiftHolds, b.Reviewer,
		recall.Lift{ID: b.id, ThingIDs: []string{"s1", "s3"}, Note: "Retested."},
	)
	b.answer("evidence:lab3", false)
	b.report()
	assert.True(t, b.Verdict("truck").Allowed, "a lift outlasts judging again")
	assert.Equal(t, graph.StateHeld, b.Verdict("escalated").State, "but not a worse verdict")
}

func rebasing(t *testing.T, b *bakery) {
	b.Action("invoice", "Invoice b2", "d2")
	b.start(drift())
	rebased := b.Get("d2")
	assert.Equal(t, "d2@2", rebased.Ref)
	assert.Equal(t, "Release b2", rebased.Content)
	assert.ElementsMatch(t, []string{"oven2@1", "lab2@1"}, rebased.DependsOn)
	assert.Equal(t, []string{"m2@1"}, rebased.SetAside)
	assert.Contains(t, reasons(b.Verdict("invoice")), graph.ReasonStale)
	assert.True(t, memorytest.Must(b.World, b.Nodes.Resolve, b.Agent, nodes.Resolution{ID: "invoice"}).Verdict.Allowed)

	memorytest.Must(b.World, b.Nodes.Remember, b.Agent, nodes.Statement{
		ID:        "next",
		Kind:      graph.Decision,
		Content:   "Sell b2",
		DependsOn: []string{"d2"},
		Relevance: nodes.Relevance{About: []string{"s2"}},
	})
	b.amend(recall.Amendment{})
	assert.Equal(t, "hreu", b.verdicts())
	assert.Equal(t, "d2@2", b.Get("d2").Ref)
	assert.Equal(t, graph.StateAllowed, b.ship("truck", "s2"), "work on a rebased decision goes on")

	memorytest.Must(b.World, b.Trust.Quarantine, b.Agent, trust.SourceChange{ID: "oven"})
	assert.Equal(t, recall.Running, memorytest.Must(b.World, b.Recalls.Report, b.Agent, recall.Query{ID: b.id}).State)
	assert.Equal(t, "hhhu", b.verdicts())
}

func answers(t *testing.T, b *bakery) {
	b.add(importer.Import{Decisions: release("d1", "b1", "certificate", "retest")})
	b.start(drift())
	assert.Equal(t, "ereu", b.verdicts())
	b.ship("truck", "s3")
	stale := b.report().Basis

	b.answer("evidence:lab3", true)
	b.answer("missing:certificate", true)
	assert.Equal(t, "erru", b.verdicts())
	assert.True(t, b.Verdict("truck").Allowed)
	assert.Equal(t, "d3@2", b.Get("d3").Ref)
	memorytest.Refused(
		b.World, memory.Conflict, b.Recalls.Answer, b.Reviewer,
		recall.Answer{ID: b.id, Question: "missing:retest", Sound: new(true), Note: "Seen.", Basis: stale},
	)
	memorytest.Refused(
		b.World, memory.NotFound, b.Recalls.Answer, b.Reviewer,
		recall.Answer{ID: b.id, Question: "decision:d1", Sound: new(true), Note: "Fine."},
	)

	b.answer("missing:retest", false)
	b.answer("evidence:lab3", false)
	assert.Equal(t, "hrhu", b.verdicts())
	assert.Equal(t, graph.StateHeld, b.Verdict("truck").State)
}

func amendAndCancel(t *testing.T, b *bakery) {
	b.Action("invoice", "Invoice b1", "d1")
	b.start(drift())
	b.amend(recall.Amendment{Scope: recall.Scope{From: "2026-03-03T12:00:00Z", To: "2026-03-09"}})
	assert.Equal(t, "uueh", b.verdicts())
	assert.True(t, b.Verdict("invoice").Allowed)
	assert.Equal(t, graph.StateHeld, b.ship("truck", "s4"))

	memorytest.Must(b.World, b.Recalls.Cancel, b.Reviewer, recall.Ending{ID: b.id})
	assert.True(t, b.Verdict("truck").Allowed)
	assert.False(t, b.Get("d4").Disputed)
	assert.Equal(t, recall.DispositionCounts{Unaffected: 4}, b.report().Counts)
	memorytest.Refused(b.World, memory.Conflict, b.Recalls.Amend, b.Reviewer, recall.Amendment{ID: b.id})

	memorytest.Must(b.World, b.Nodes.Update, b.Reviewer, nodes.Update{ID: "lab2", Retract: true})
	b.start(drift())
	assert.Equal(t, "hheu", b.verdicts(), "what an earlier recall set aside is still traced")
}

func closing(t *testing.T, b *bakery) {
	b.Action("invoice", "Invoice b1", "d1")
	memorytest.Must(b.World, b.Firewall.Execute, b.Agent, firewall.Execution{ID: "invoice"})
	b.start(drift())
	memorytest.Must(b.World, b.Recalls.Close, b.Reviewer, recall.Ending{ID: b.id, Reason: "Recalibrated."})
	assert.Equal(t, graph.StatusRetracted, b.Get("m1").Status)
	assert.Equal(t, graph.StatusValid, b.Get("m4").Status)
	assert.Equal(t, graph.StatusValid, b.Get("d2").Status)
	assert.False(t, b.Get("d1").Disputed)
	assert.Equal(t, 1, b.Counts().FollowUps)
	assert.Equal(t, recall.Closed, b.report().State)
	assert.Equal(t, "hreu", b.verdicts())
	assert.Equal(t, graph.StateHeld, b.ship("truck", "b1"))
	memorytest.Must(
		b.World, b.Recalls.LiftHolds, b.Reviewer, recall.Lift{ID: b.id, ThingIDs: []string{"b1"}, Note: "Retested."},
	)
	assert.True(t, b.Verdict("truck").Allowed)
	assert.Equal(t, "Retested.", b.unit("b1").Lifted.Note)
}

func agentsOnlyRaise(t *testing.T, b *bakery) {
	memorytest.Must(
		b.World, b.Nodes.Update, b.Reviewer,
		nodes.Update{ID: "m1", NewID: "retest", NewContent: "Dry", SourceID: "lab"},
	)
	b.start(drift())
	assert.Equal(t, "hreu", b.verdicts(), "an old version is suspect too")
	assert.False(t, b.Get("retest").Disputed)

	memorytest.Must(b.World, b.Nodes.Resolve, b.Agent, nodes.Resolution{ID: "d1"})
	change := b.Replace("m3", "m3-2", "Dry after all", memorytest.Team)
	assert.Equal(t, []memory.Reason{memory.ClearsTaint}, change.Reasons)
	assert.Equal(t, "hreu", b.verdicts())
	b.amend(recall.Amendment{})
	assert.Equal(t, "ureu", b.verdicts(), "a person can take the recheck in")

	memorytest.Refused(b.World, memory.Forbidden, b.Recalls.Start, b.Agent, drift())
	memorytest.Refused(b.World, memory.Forbidden, b.Recalls.Amend, b.Agent, recall.Amendment{ID: b.id})
	memorytest.Refused(b.World, memory.Forbidden, b.Recalls.Cancel, b.Agent, recall.Ending{ID: b.id})
	memorytest.Refused(b.World, memory.Forbidden, b.Recalls.Close, b.Agent, recall.Ending{ID: b.id})
	memorytest.Refused(
		b.World, memory.Forbidden, b.Recalls.LiftHolds, b.Agent,
		recall.Lift{ID: b.id, ThingIDs: []string{"b3"}, Note: "Fine."},
	)
	memorytest.Refused(
		b.World, memory.Forbidden, b.Recalls.Answer, b.Agent,
		recall.Answer{ID: b.id, Question: "evidence:lab3", Sound: new(true), Note: "Fine."},
	)
	memorytest.Refused(
		b.World, memory.Forbidden, b.Recalls.HoldUnit, b.Agent, recall.Hold{ID: b.id, UnitID: "b4", Reason: "Smells."},
	)
	memorytest.Must(b.World, b.Recalls.HoldUnit, b.Agent, recall.Hold{ID: b.id, UnitID: "b2", Reason: "Smells."})
	assert.Equal(t, "uheu", b.verdicts())
	assert.Equal(t, graph.StateHeld, b.ship("truck", "s2"))

	memorytest.Must(
		b.World, b.Recalls.LiftHolds, b.Reviewer,
		recall.Lift{ID: b.id, ThingIDs: []string{"s2"}, Note: "Only the crate smells."},
	)
	shown := b.report().Basis
	memorytest.Must(b.World, b.Recalls.HoldUnit, b.Agent, recall.Hold{ID: b.id, UnitID: "b2", Reason: "It is the bread."})
	b.report()
	assert.Equal(t, graph.StateHeld, b.Verdict("truck").State)
	lift := recall.Lift{ID: b.id, ThingIDs: []string{"b2"}, Note: "Tasted.", Basis: shown}
	memorytest.Refused(b.World, memory.Conflict, b.Recalls.LiftHolds, b.Reviewer, lift)
	lift.Basis = b.report().Basis
	memorytest.Must(b.World, b.Recalls.LiftHolds, b.Reviewer, lift)
	assert.Equal(t, "ureu", b.verdicts(), "a hold by hand is taken back whole")
	assert.True(t, b.Verdict("truck").Allowed)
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

func unrebasing(t *testing.T, b *bakery) {
	b.add(importer.Import{Decisions: []importer.DecisionRow{
		{
			ID:       "policy",
			Content:  "Keep the recipe",
			Evidence: "m3",
		},
		{ID: "policy", Evidence: "oven3"},
		{ID: "policy", Evidence: "lab3"},
	}})
	b.Action("bake", "Bake more", "policy")
	b.start(drift())
	for _, sound := range []bool{true, false, true, false} {
		b.answer("evidence:lab3", sound)
		b.report()
		assert.Equal(
			t, sound, memorytest.Must(b.World, b.Nodes.Resolve, b.Agent, nodes.Resolution{ID: "bake"}).Verdict.Allowed,
		)
	}
	assert.ElementsMatch(t, []string{"m3@1", "oven3@1", "lab3@1"}, b.Get("policy").Supports)
	memorytest.Must(b.World, b.Recalls.Close, b.Reviewer, recall.Ending{ID: b.id})
	assert.Equal(t, graph.StatusStale, b.Get("policy").Status)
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
