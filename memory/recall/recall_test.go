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
	"stale/memory/services"
	"stale/memory/trust"
)

func TestARecall(t *testing.T) {
	t.Parallel()
	runStories(t, map[string]func(*testing.T, *bakery){
		"judges as its preview said, and stores each path": previewAndPaths,
		"blocks what is held, whoever approves":            holdsBlock,
		"rebases what it reaffirms":                        rebasing,
		"judges again what hung on an answer":              answers,
		"lifts what an amendment or a cancellation frees":  amendAndCancel,
		"retracts at its close, and keeps its holds":       closing,
		"cannot be talked out of a hold by an agent":       agentsOnlyRaise,
		"takes a rebasing back when it no longer stands":   unrebasing,
	})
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
