package recall_test

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"stale/memory"
	"stale/memory/graph"
	"stale/memory/memorytest"
	"stale/memory/recall"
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
	preview := memorytest.Must(b.World, b.PreviewRecall, b.Reviewer, drift())
	assert.Equal(t, before, b.Counts())
	assert.Equal(t, memory.RecallSummary{
		Counts: memory.VerdictCounts{Held: 1, Reaffirmed: 1, Escalated: 1, Unaffected: 1}, Blanket: 4, Suspects: 3, Decisions: 3, Questions: 1, Recipients: 1,
	}, *preview)

	b.start(drift())
	assert.Equal(t, *preview, b.report().RecallSummary)
	assert.Equal(t, "hreu", b.verdicts())
	assert.Equal(t, []string{"m1", "d1", "b1"}, b.unit("b1").Path)
	assert.Empty(t, b.unit("b4").Path)

	_, err := b.Rebuild(t.Context(), b.Reviewer.WorkspaceID)
	require.NoError(t, err)
	b.Service = b.Stores.Service(t, memory.Options{})
	assert.Equal(t, graph.StateHeld, b.ship("after-rebuild", "s1"))
	b.amend(memory.Amendment{})
	assert.Equal(t, "hreu", b.verdicts())
}

func holdsBlock(t *testing.T, b *bakery) {
	b.Action("invoice", "Invoice b1", "d1")
	b.ship("truck", "s1")
	before := b.Counts().Revision
	b.id = memorytest.Must(b.World, b.StartRecall, b.Reviewer, drift()).ID
	assert.Contains(t, reasons(b.Verdict("invoice")), graph.ReasonDisputed, "the firewall acts before the steps have run")
	b.report()

	verdict := b.Verdict("truck")
	assert.Equal(t, []memory.Blocker{{Reason: graph.ReasonHeld, Path: []string{"truck"}, Ref: "truck@1", ThingID: "s1", RecallID: b.id}}, verdict.Blockers)
	assert.Equal(t, []graph.Reason{graph.ReasonHeld, graph.ReasonDisputed}, reasons(b.Verdict("invoice")))
	assert.Equal(t, 2, b.Counts().BlockedActions)
	memorytest.Refused(b.World, memory.Conflict, b.Approve, b.Reviewer, memory.NewApproval{ID: "truck", AncestryHash: verdict.AncestryHash, Note: "Go."})
	memorytest.Refused(b.World, memory.Forbidden, b.Execute, b.Agent, memory.Execution{ID: "truck"})
	assert.True(t, *memorytest.Must(b.World, b.Check, b.Agent, memory.NodeQuery{ID: "truck", AsOf: memory.AsOf(fmt.Sprint(before))}).WasAllowed)
	assert.Equal(t, []graph.Reason{graph.ReasonRepeat}, reasons(b.Action("unlabelled", "Ship s1", "order").Verdict))
	assert.Equal(t, graph.StateHeld, b.ship("escalated", "s3"))
	assert.Equal(t, graph.StateAllowed, b.ship("to-customer", "c1"))
	assert.Equal(t, graph.StateAllowed, b.ship("upstream", "flour"))

	memorytest.Refused(b.World, memory.Conflict, b.LiftHolds, b.Reviewer, memory.RecallLift{ID: b.id, ThingIDs: []string{"s1", "s2"}, Note: "Retested."})
	memorytest.Must(b.World, b.LiftHolds, b.Reviewer, memory.RecallLift{ID: b.id, ThingIDs: []string{"s1", "s3"}, Note: "Retested."})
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
	assert.True(t, memorytest.Must(b.World, b.Resolve, b.Agent, memory.Resolution{ID: "invoice"}).Verdict.Allowed)

	memorytest.Must(b.World, b.Remember, b.Agent, memory.Statement{
		ID: "next", Kind: graph.Decision, Content: "Sell b2", DependsOn: []string{"d2"}, Relevance: memory.Relevance{About: []string{"s2"}},
	})
	b.amend(memory.Amendment{})
	assert.Equal(t, "hreu", b.verdicts())
	assert.Equal(t, "d2@2", b.Get("d2").Ref)
	assert.Equal(t, graph.StateAllowed, b.ship("truck", "s2"), "work on a rebased decision goes on")

	memorytest.Must(b.World, b.Quarantine, b.Agent, memory.SourceChange{ID: "oven"})
	assert.Equal(t, memory.RecallRunning, memorytest.Must(b.World, b.Recall, b.Agent, memory.RecallQuery{ID: b.id}).State)
	assert.Equal(t, "hhhu", b.verdicts())
}

func answers(t *testing.T, b *bakery) {
	b.add(memory.Import{Decisions: release("d1", "b1", "certificate", "retest")})
	b.start(drift())
	assert.Equal(t, "ereu", b.verdicts())
	b.ship("truck", "s3")
	stale := b.report().Basis

	b.answer("evidence:lab3", true)
	b.answer("missing:certificate", true)
	assert.Equal(t, "erru", b.verdicts())
	assert.True(t, b.Verdict("truck").Allowed)
	assert.Equal(t, "d3@2", b.Get("d3").Ref)
	memorytest.Refused(b.World, memory.Conflict, b.AnswerRecall, b.Reviewer, memory.RecallAnswer{ID: b.id, Question: "missing:retest", Sound: new(true), Note: "Seen.", Basis: stale})
	memorytest.Refused(b.World, memory.NotFound, b.AnswerRecall, b.Reviewer, memory.RecallAnswer{ID: b.id, Question: "decision:d1", Sound: new(true), Note: "Fine."})

	b.answer("missing:retest", false)
	b.answer("evidence:lab3", false)
	assert.Equal(t, "hrhu", b.verdicts())
	assert.Equal(t, graph.StateHeld, b.Verdict("truck").State)
}

func amendAndCancel(t *testing.T, b *bakery) {
	b.Action("invoice", "Invoice b1", "d1")
	b.start(drift())
	b.amend(memory.Amendment{RecallScope: memory.RecallScope{From: "2026-03-03T12:00:00Z", To: "2026-03-09"}})
	assert.Equal(t, "uueh", b.verdicts())
	assert.True(t, b.Verdict("invoice").Allowed)
	assert.Equal(t, graph.StateHeld, b.ship("truck", "s4"))

	memorytest.Must(b.World, b.CancelRecall, b.Reviewer, memory.RecallEnding{ID: b.id})
	assert.True(t, b.Verdict("truck").Allowed)
	assert.False(t, b.Get("d4").Disputed)
	assert.Equal(t, memory.VerdictCounts{Unaffected: 4}, b.report().Counts)
	memorytest.Refused(b.World, memory.Conflict, b.AmendRecall, b.Reviewer, memory.Amendment{ID: b.id})

	memorytest.Must(b.World, b.Update, b.Reviewer, memory.Update{ID: "lab2", Retract: true})
	b.start(drift())
	assert.Equal(t, "hheu", b.verdicts(), "what an earlier recall set aside is still traced")
}

func closing(t *testing.T, b *bakery) {
	b.Action("invoice", "Invoice b1", "d1")
	memorytest.Must(b.World, b.Execute, b.Agent, memory.Execution{ID: "invoice"})
	b.start(drift())
	memorytest.Must(b.World, b.CloseRecall, b.Reviewer, memory.RecallEnding{ID: b.id, Reason: "Recalibrated."})
	assert.Equal(t, graph.StatusRetracted, b.Get("m1").Status)
	assert.Equal(t, graph.StatusValid, b.Get("m4").Status)
	assert.Equal(t, graph.StatusValid, b.Get("d2").Status)
	assert.False(t, b.Get("d1").Disputed)
	assert.Equal(t, 1, b.Counts().FollowUps)
	assert.Equal(t, memory.RecallClosed, b.report().State)
	assert.Equal(t, "hreu", b.verdicts())
	assert.Equal(t, graph.StateHeld, b.ship("truck", "b1"))
	memorytest.Must(b.World, b.LiftHolds, b.Reviewer, memory.RecallLift{ID: b.id, ThingIDs: []string{"b1"}, Note: "Retested."})
	assert.True(t, b.Verdict("truck").Allowed)
	assert.Equal(t, "Retested.", b.unit("b1").Lifted.Note)
}

func agentsOnlyRaise(t *testing.T, b *bakery) {
	memorytest.Must(b.World, b.Update, b.Reviewer, memory.Update{ID: "m1", NewID: "retest", NewContent: "Dry", SourceID: "lab"})
	b.start(drift())
	assert.Equal(t, "hreu", b.verdicts(), "an old version is suspect too")
	assert.False(t, b.Get("retest").Disputed)

	memorytest.Must(b.World, b.Resolve, b.Agent, memory.Resolution{ID: "d1"})
	change := b.Replace("m3", "m3-2", "Dry after all", memorytest.Team)
	assert.Equal(t, []memory.Reason{memory.ClearsTaint}, change.Reasons)
	assert.Equal(t, "hreu", b.verdicts())
	b.amend(memory.Amendment{})
	assert.Equal(t, "ureu", b.verdicts(), "a person can take the recheck in")

	memorytest.Refused(b.World, memory.Forbidden, b.StartRecall, b.Agent, drift())
	memorytest.Refused(b.World, memory.Forbidden, b.AmendRecall, b.Agent, memory.Amendment{ID: b.id})
	memorytest.Refused(b.World, memory.Forbidden, b.CancelRecall, b.Agent, memory.RecallEnding{ID: b.id})
	memorytest.Refused(b.World, memory.Forbidden, b.CloseRecall, b.Agent, memory.RecallEnding{ID: b.id})
	memorytest.Refused(b.World, memory.Forbidden, b.LiftHolds, b.Agent, memory.RecallLift{ID: b.id, ThingIDs: []string{"b3"}, Note: "Fine."})
	memorytest.Refused(b.World, memory.Forbidden, b.AnswerRecall, b.Agent, memory.RecallAnswer{ID: b.id, Question: "evidence:lab3", Sound: new(true), Note: "Fine."})
	memorytest.Refused(b.World, memory.Forbidden, b.HoldUnit, b.Agent, memory.RecallHold{ID: b.id, UnitID: "b4", Reason: "Smells."})
	memorytest.Must(b.World, b.HoldUnit, b.Agent, memory.RecallHold{ID: b.id, UnitID: "b2", Reason: "Smells."})
	assert.Equal(t, "uheu", b.verdicts())
	assert.Equal(t, graph.StateHeld, b.ship("truck", "s2"))

	memorytest.Must(b.World, b.LiftHolds, b.Reviewer, memory.RecallLift{ID: b.id, ThingIDs: []string{"s2"}, Note: "Only the crate smells."})
	shown := b.report().Basis
	memorytest.Must(b.World, b.HoldUnit, b.Agent, memory.RecallHold{ID: b.id, UnitID: "b2", Reason: "It is the bread."})
	b.report()
	assert.Equal(t, graph.StateHeld, b.Verdict("truck").State)
	lift := memory.RecallLift{ID: b.id, ThingIDs: []string{"b2"}, Note: "Tasted.", Basis: shown}
	memorytest.Refused(b.World, memory.Conflict, b.LiftHolds, b.Reviewer, lift)
	lift.Basis = b.report().Basis
	memorytest.Must(b.World, b.LiftHolds, b.Reviewer, lift)
	assert.Equal(t, "ureu", b.verdicts(), "a hold by hand is taken back whole")
	assert.True(t, b.Verdict("truck").Allowed)
}

func lateArrivals(t *testing.T, b *bakery) {
	b.start(drift())
	b.add(memory.Import{Evidence: []memory.EvidenceRow{moisture("fixed", "analyser", "2026-04-01")}})
	assert.Equal(t, memory.RecallReady, memorytest.Must(b.World, b.Recall, b.Agent, memory.RecallQuery{ID: b.id}).State, "what is outside the window changes nothing")

	b.add(memory.Import{
		Things:   []memory.ThingRow{{ID: "b5", Type: "batch"}, {ID: "b6", Type: "batch"}},
		Evidence: []memory.EvidenceRow{moisture("m5", "analyser", "2026-03-02")}, Decisions: release("d5", "b5", "m5"),
	})
	assert.Equal(t, "hreuhu", b.verdicts())
	b.add(memory.Import{Flows: []memory.FlowRow{{From: "b1", To: "b6"}}})
	assert.Equal(t, "hreuhh", b.verdicts())
	assert.Equal(t, []string{"m1", "d1", "b1", "b6"}, b.unit("b6").Path)
}

func chains(t *testing.T, b *bakery) {
	in := memory.Import{Evidence: []memory.EvidenceRow{moisture("oven7", "oven", ""), moisture("lab7", "lab", "")}}
	for i, evidence := range [][]string{{"!d1", "oven7", "lab7"}, {"!d2"}, {"!d2", "oven7", "lab7"}, {"!d3", "oven7", "lab7"}} {
		batch := fmt.Sprint("b", i+5)
		in.Things, in.Decisions = append(in.Things, memory.ThingRow{ID: batch, Type: "batch"}), append(in.Decisions, release(fmt.Sprint("d", i+5), batch, evidence...)...)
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
	b.amend(memory.Amendment{})
	assert.Equal(t, "hrruhrrr", b.verdicts())
}

func twoRecalls(t *testing.T, b *bakery) {
	b.start(drift())
	other := memorytest.Must(b.World, b.StartRecall, b.Reviewer, memory.NewRecall{Pack: "software", Reason: "Lapsed.", RecallScope: memory.RecallScope{SourceID: "oven"}}).ID
	assert.Equal(t, "hhhu", b.verdicts())
	finished(b.World, other)
	memorytest.Must(b.World, b.CancelRecall, b.Reviewer, memory.RecallEnding{ID: other})
	assert.Equal(t, "hreu", b.verdicts())
	assert.Equal(t, graph.StateHeld, b.ship("truck", "b1"))
}

func lotsAndSideways(t *testing.T, b *bakery) {
	b.add(memory.Import{
		Things: []memory.ThingRow{{ID: "salt", Type: "lot"}, {ID: "b5", Type: "batch"}, {ID: "b6", Type: "batch"}},
		Flows:  []memory.FlowRow{{From: "flour", To: "b5"}, {From: "salt", To: "b4"}, {From: "salt", To: "b6"}},
	})
	sideways := drift()
	sideways.Sideways = true
	b.start(sideways)
	assert.Equal(t, "hreheu", b.verdicts())
	assert.Equal(t, []string{"m1", "d1", "b1", "flour", "b4"}, b.unit("b4").Path)
	b.answer("unit:b5", true)
	assert.Equal(t, recall.Reaffirmed, b.unit("b5").Verdict)

	b.amend(memory.Amendment{Sideways: new(false), RecallScope: memory.RecallScope{ThingID: "salt"}})
	assert.Equal(t, graph.StateHeld, b.ship("use", "salt"))
	assert.Equal(t, "uuuhuh", b.verdicts())
	assert.Equal(t, []string{"salt", "b6"}, b.unit("b6").Path)
}

func loops(t *testing.T, b *bakery) {
	b.add(memory.Import{
		Things: []memory.ThingRow{{ID: "salt", Type: "lot"}, {ID: "b5", Type: "batch"}, {ID: "b6", Type: "batch"}, {ID: "b7", Type: "batch"}},
		Flows: []memory.FlowRow{
			{From: "s1", To: "b5"}, {From: "salt", To: "b5"}, {From: "salt", To: "b4"}, {From: "b4", To: "b5"},
			{From: "b2", To: "b6"}, {From: "b6", To: "b7"}, {From: "b7", To: "b6"},
		},
	})
	b.start(drift())
	memorytest.Must(b.World, b.HoldUnit, b.Agent, memory.RecallHold{ID: b.id, UnitID: "b7", Reason: "Smells."})
	assert.Equal(t, []string{"b7", "b6"}, b.unit("b6").Path)

	b.add(memory.Import{
		Things: []memory.ThingRow{{ID: "b8", Type: "batch"}}, Decisions: release("d8", "b8", "m4"),
		Flows: []memory.FlowRow{{From: "salt", To: "b8"}, {From: "b8", To: "b5"}},
	})
	b.amend(memory.Amendment{Sideways: new(true)})
	assert.Equal(t, []string{"m1", "d1", "b1", "s1", "b5", "salt", "b8"}, b.unit("b8").Path)
}

func unrebasing(t *testing.T, b *bakery) {
	b.add(memory.Import{Decisions: []memory.DecisionRow{
		{ID: "policy", Content: "Keep the recipe", Evidence: "m3"}, {ID: "policy", Evidence: "oven3"}, {ID: "policy", Evidence: "lab3"},
	}})
	b.Action("bake", "Bake more", "policy")
	b.start(drift())
	for _, sound := range []bool{true, false, true, false} {
		b.answer("evidence:lab3", sound)
		b.report()
		assert.Equal(t, sound, memorytest.Must(b.World, b.Resolve, b.Agent, memory.Resolution{ID: "bake"}).Verdict.Allowed)
	}
	assert.ElementsMatch(t, []string{"m3@1", "oven3@1", "lab3@1"}, b.Get("policy").Supports)
	memorytest.Must(b.World, b.CloseRecall, b.Reviewer, memory.RecallEnding{ID: b.id})
	assert.Equal(t, graph.StatusStale, b.Get("policy").Status)
}

func noGap(t *testing.T, b *bakery) {
	b.add(memory.Import{Things: []memory.ThingRow{{ID: "van", Type: "shipment"}, {ID: "boat", Type: "shipment"}}})
	for _, thing := range []string{"s1", "s2", "van", "boat"} {
		b.ship("send-"+thing, thing)
	}
	b.id = memorytest.Must(b.World, b.StartRecall, b.Reviewer, drift()).ID
	_, err := b.Execute(t.Context(), b.Agent, memory.Execution{ID: "send-s1"})
	require.True(t, memory.Forbidden.Is(err), err)

	b.add(memory.Import{Flows: []memory.FlowRow{{From: "b1", To: "van"}}})
	assert.Equal(t, graph.StateHeld, b.Verdict("send-van").State)
	memorytest.Must(b.World, b.Quarantine, b.Agent, memory.SourceChange{ID: "oven"})
	assert.Equal(t, graph.StateHeld, b.Verdict("send-s2").State)

	memorytest.Must(b.World, b.CloseRecall, b.Reviewer, memory.RecallEnding{ID: b.id})
	b.add(memory.Import{
		Things: []memory.ThingRow{{ID: "b5", Type: "batch"}},
		Flows:  []memory.FlowRow{{From: "b1", To: "b5"}, {From: "b5", To: "boat"}, {From: "boat", To: "c4"}},
	})
	assert.Equal(t, graph.StateHeld, b.Verdict("send-boat").State, "a closed recall's holds still follow the flows")
	assert.Equal(t, graph.StateAllowed, b.ship("greet", "c4"))
	memorytest.Must(b.World, b.LiftHolds, b.Reviewer, memory.RecallLift{ID: b.id, ThingIDs: []string{"boat"}, Note: "Unloaded."})
	assert.True(t, b.Verdict("send-boat").Allowed)
}

func erasure(t *testing.T, b *bakery) {
	b.start(drift())
	b.Erase("m1")
	b.Erase("lab2")
	assert.Equal(t, "hheu", b.verdicts())
	assert.Equal(t, "Drift.", b.report().Reason)
}

func badScopes(t *testing.T, b *bakery) {
	for field, scopes := range map[string][]memory.RecallScope{
		"source_id": {{}, {SourceID: "analyser", ThingID: "flour"}},
		"from":      {{SourceID: "analyser", From: "03/04/2026"}, {ThingID: "flour", To: "2026-03-02"}},
		"to":        {{SourceID: "analyser", From: "2026-03-03", To: "2026-03-02"}},
		"fact_ids":  {{FactIDs: []string{"d1"}}},
		"thing_id":  {{ThingID: "c1"}},
	} {
		for _, scope := range scopes {
			refusal := memorytest.Refused(b.World, memory.Invalid, b.StartRecall, b.Reviewer, memory.NewRecall{Pack: "food", Reason: "Drift.", RecallScope: scope})
			assert.Equal(t, field, refusal.Details.Field)
		}
	}
	memorytest.Refused(b.World, memory.NotFound, b.StartRecall, b.Reviewer, memory.NewRecall{Pack: "food", Reason: "Drift.", RecallScope: memory.RecallScope{ThingID: "nothing"}})
	assert.Contains(t, memorytest.Refused(b.World, memory.Invalid, b.StartRecall, b.Reviewer, memory.NewRecall{Pack: "cars", Reason: "Drift."}).Message, "food, software")
}
