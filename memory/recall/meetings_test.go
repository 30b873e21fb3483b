package recall_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"stale/memory"
	"stale/memory/graph"
	"stale/memory/importer"
	"stale/memory/memorytest"
	"stale/memory/nodes"
	"stale/memory/recall"
	"stale/memory/recall/policy"
	"stale/memory/trust"
)

func TestARecallAmongOtherWork(t *testing.T) {
	t.Parallel()
	runStories(t, map[string]func(*testing.T, *bakery){
		"settles with another that disagrees":                 disagreeing,
		"is no person's word for an agent's recheck":          carriedRechecks,
		"frees no unit sideways on an agent's decision":       agentsSideways,
		"traces what was built on an answer that is changed":  changedAnswer,
		"keeps a hold by hand that the trace has left":        raisedSideways,
		"ends a lift when the verdict gets better, and worse": outlivedLift,
		"ends a lift when something held flows in later":      laterFlow,
		"ends a lift when something inside comes to be held":  laterHold,
		"is not amended over a recheck that was not shown":    unseenRecheck,
		"rests a decision on the supports that it counted":    countedAside,
		"takes in a reading whose date is erased":             erasedDate,
		"keeps a unit held sideways whatever flows into it":   escalatedInflow,
		"keeps a question though an agent finds a measure":    agentsMeasure,
		"reaffirms nothing that requires what is unsound":     unsoundRequirement,
		"keeps a hold by hand that an amendment left in":      raisedThenAmended,
		"forgets a hold by hand that an amendment left out":   raisedThenLeftOut,
		"asks nothing that every answer would reaffirm":       needlessQuestion,
		"ends a lift when it is amended to be of an input":    amendedToInput,
	})
}

// decide has the agent write a decision about a thing. It requires the evidence unless told that it only supports.
func (b *bakery) decide(id, about string, role graph.Role, evidence ...string) {
	b.T.Helper()
	in := nodes.Statement{
		ID:        id,
		Kind:      graph.Decision,
		Content:   "Release " + about,
		DependsOn: evidence,
		Relevance: nodes.Relevance{About: []string{about}},
	}
	if role == graph.Supports {
		in.Supports = evidence
	}
	memorytest.Must(b.World, b.Nodes.Remember, b.Agent, in)
}

// liftShipment leaves s3 released, though the batch in it is held.
func (b *bakery) liftShipment() {
	b.T.Helper()
	b.start(drift())
	b.answer("evidence:lab3", false)
	b.report()
	memorytest.Must(
		b.World, b.Recalls.LiftHolds, b.Reviewer, recall.Lift{ID: b.id, ThingIDs: []string{"s3"}, Note: "Unloaded."},
	)
}

func laterFlow(t *testing.T, b *bakery) {
	b.liftShipment()
	b.add(importer.Import{Flows: []importer.FlowRow{{From: "b2", To: "s3"}, {From: "b1", To: "s2"}}})
	assert.Equal(t, graph.StateAllowed, b.ship("truck", "s3"), "b2 is reaffirmed")
	b.add(importer.Import{Flows: []importer.FlowRow{{From: "b1", To: "s3"}}})
	assert.Equal(t, graph.StateHeld, b.Verdict("truck").State)

	memorytest.Must(
		b.World, b.Recalls.LiftHolds, b.Reviewer,
		recall.Lift{ID: b.id, ThingIDs: []string{"s3"}, Note: "Unloaded again."},
	)
	b.amend(recall.Amendment{})
	assert.True(t, b.Verdict("truck").Allowed)
}

func laterHold(t *testing.T, b *bakery) {
	b.add(importer.Import{Flows: []importer.FlowRow{{From: "b2", To: "s3"}}})
	b.liftShipment()
	assert.Equal(t, graph.StateAllowed, b.ship("truck", "s3"))
	memorytest.Must(b.World, b.Trust.Quarantine, b.Agent, trust.SourceChange{ID: "oven"})
	assert.Equal(t, graph.StateHeld, b.Verdict("truck").State)
}

func unseenRecheck(t *testing.T, b *bakery) {
	b.start(drift())
	shown := b.report().Basis
	memorytest.Must(b.World, b.Nodes.Resolve, b.Agent, nodes.Resolution{ID: "d1", NewContent: "Release it all the same"})
	_, err := b.Recalls.Amend(t.Context(), b.Reviewer, recall.Amendment{ID: b.id, Basis: shown})
	require.True(t, memory.Conflict.Is(err), err)
}

func disagreeing(t *testing.T, b *bakery) {
	b.start(drift())
	other := &bakery{World: b.World}
	other.start(drift())
	settled := func() *memory.Node {
		for range 2 {
			b.report()
			other.report()
		}
		before := b.Counts().Revision
		b.report()
		other.report()
		require.Equal(t, before, b.Counts().Revision, "the two go on rewriting the decision")
		return b.Get("d3")
	}
	b.answer("evidence:lab3", true)
	assert.True(t, settled().Disputed, "one of them still has a question")
	assert.Equal(t, "hrru", b.verdicts())
	other.answer("evidence:lab3", true)
	assert.False(t, settled().Disputed)
	other.answer("evidence:lab3", false)
	assert.True(t, settled().Disputed)
	memorytest.Must(b.World, b.Recalls.Cancel, b.Reviewer, recall.Ending{ID: other.id})
	assert.False(t, settled().Disputed)
}

func carriedRechecks(t *testing.T, b *bakery) {
	b.add(importer.Import{Decisions: release("d1", "b1", "oven2", "lab2", "label")})
	memorytest.Must(
		b.World, b.Nodes.Update, b.Reviewer,
		nodes.Update{ID: "m1", NewID: "retest", NewContent: "Dry", SourceID: "lab"},
	)
	b.start(drift())
	memorytest.Must(
		b.World, b.Nodes.Update, b.Reviewer,
		nodes.Update{ID: "oven2", NewID: "oven2-again", NewContent: "Dry", SourceID: "oven"},
	)
	b.add(
		importer.Import{
			Evidence: []importer.EvidenceRow{{ID: "label", Source: "packer", Content: "Fine", Measures: "label"}},
		},
	)
	require.Equal(t, "hheu", b.verdicts())

	memorytest.Must(b.World, b.Nodes.Resolve, b.Agent, nodes.Resolution{ID: "d1"})
	b.add(importer.Import{Decisions: release("d1", "b1", "order")})
	assert.Equal(
		t, policy.Held, b.unit("b1").Disposition, "an import carries a recheck forward, and does not vouch for it",
	)

	memorytest.Must(
		b.World, b.Nodes.Resolve, b.Agent,
		nodes.Resolution{ID: "d2", DependsOn: []string{"oven2-again", "lab2", "m2"}},
	)
	b.amend(recall.Amendment{})
	require.Equal(t, "ureu", b.verdicts())
	memorytest.Must(
		b.World, b.Nodes.Update, b.Reviewer,
		nodes.Update{ID: "lab2", NewID: "lab2-again", NewContent: "Dry", SourceID: "lab"},
	)
	memorytest.Must(b.World, b.Nodes.Resolve, b.Agent, nodes.Resolution{ID: "d2"})
	require.Equal(t, "uheu", b.verdicts())
	b.decide("nudge", "b1", graph.Supports, "m3", "oven3", "lab2-again")
	assert.Equal(t, policy.Held, b.unit("b2").Disposition, "nor does the recall, by putting the suspect evidence back")
}

func sidewaysDrift() recall.Request {
	in := drift()
	in.Sideways = true
	return in
}

func agentsSideways(t *testing.T, b *bakery) {
	b.add(
		importer.Import{
			Things: []importer.ThingRow{{ID: "b5", Type: "batch"}},
			Flows:  []importer.FlowRow{{From: "flour", To: "b5"}},
		},
	)
	b.start(sidewaysDrift())
	require.Equal(t, "hrehe", b.verdicts())
	b.decide("d5", "b5", graph.Supports, "oven2", "lab2")
	assert.Equal(t, policy.Escalated, b.unit("b5").Disposition, "a unit that had no decision")
	b.decide("d4-too", "b4", graph.Supports, "m2", "oven2", "lab2")
	assert.Equal(t, policy.Held, b.unit("b4").Disposition, "a unit that now has a verdict of its own")
	assert.Equal(t, []string{"m1", "d1", "b1", "flour", "b4"}, b.unit("b4").Path)
	b.amend(recall.Amendment{})
	assert.Equal(t, "hrerr", b.verdicts(), "a person can take them in")
}

func changedAnswer(t *testing.T, b *bakery) {
	b.add(importer.Import{Things: []importer.ThingRow{{ID: "b5", Type: "batch"}}})
	b.start(drift())
	b.answer("evidence:lab3", true)
	b.report()
	b.decide("d5", "b5", graph.Requires, "d3")
	b.answer("evidence:lab3", false)
	assert.Equal(t, "hrhuh", b.verdicts())
}

func raisedSideways(t *testing.T, b *bakery) {
	b.start(sidewaysDrift())
	memorytest.Must(b.World, b.Recalls.HoldUnit, b.Reviewer, recall.Hold{ID: b.id, UnitID: "b4", Reason: "Smells."})
	b.add(importer.Import{Decisions: release("d1", "b1", "oven2", "lab2")})
	require.Equal(t, "rreh", b.verdicts())
	assert.Equal(t, graph.StateHeld, b.ship("truck", "s4"))
	memorytest.Must(
		b.World, b.Recalls.LiftHolds, b.Reviewer, recall.Lift{ID: b.id, ThingIDs: []string{"b4"}, Note: "Tasted."},
	)
	assert.Equal(t, "rreu", b.verdicts())

	memorytest.Must(b.World, b.Recalls.HoldUnit, b.Agent, recall.Hold{ID: b.id, UnitID: "b3", Reason: "Smells."})
	b.amend(recall.Amendment{Sideways: new(false)})
	b.report()
	memorytest.Must(b.World, b.Recalls.HoldUnit, b.Agent, recall.Hold{ID: b.id, UnitID: "b3", Reason: "Still smells."})
	memorytest.Must(b.World, b.Nodes.Resolve, b.Reviewer, nodes.Resolution{ID: "d3", DependsOn: []string{"oven3"}})
	assert.Equal(t, "rrhu", b.verdicts(), "though its decision has left the suspect fact")
	b.amend(recall.Amendment{})
	assert.Equal(t, "rruu", b.verdicts())
}

func outlivedLift(t *testing.T, b *bakery) {
	b.start(drift())
	memorytest.Must(
		b.World, b.Recalls.LiftHolds, b.Reviewer, recall.Lift{ID: b.id, ThingIDs: []string{"b1"}, Note: "Retested."},
	)
	b.amend(recall.Amendment{Scope: recall.Scope{FactIDs: []string{"m3"}}})
	require.Equal(t, "uueu", b.verdicts())
	b.amend(recall.Amendment{Scope: recall.Scope{ThingID: "flour"}})
	require.Equal(t, "hhhh", b.verdicts())
	assert.Equal(t, graph.StateHeld, b.ship("truck", "b1"))

	memorytest.Must(
		b.World, b.Recalls.LiftHolds, b.Reviewer, recall.Lift{ID: b.id, ThingIDs: []string{"b1"}, Note: "Sifted."},
	)
	b.amend(recall.Amendment{Scope: recall.Scope{ThingID: "b1"}})
	assert.Equal(t, graph.StateHeld, b.Verdict("truck").State, "the thing that a recall is now of")
}

func countedAside(t *testing.T, b *bakery) {
	b.start(drift())
	memorytest.Must(b.World, b.Recalls.Cancel, b.Reviewer, recall.Ending{ID: b.id})
	b.start(recall.Request{Pack: "food", Reason: "Mixed up.", Scope: recall.Scope{FactIDs: []string{"oven2"}}})
	require.Equal(t, "uruu", b.verdicts())
	assert.ElementsMatch(t, []string{"m2@1", "lab2@1"}, b.Get("d2").Supports)
	memorytest.Must(b.World, b.Recalls.Close, b.Reviewer, recall.Ending{ID: b.id})
	b.Action("invoice", "Invoice b2", "d2")
	memorytest.Must(b.World, b.Trust.Quarantine, b.Agent, trust.SourceChange{ID: "analyser"})
	assert.False(t, b.Verdict("invoice").Allowed)
}

func erasedDate(t *testing.T, b *bakery) {
	b.start(drift())
	b.EraseNode("m4")
	atOnce := b.verdicts()
	b.amend(recall.Amendment{})
	assert.Equal(t, "hreh", b.verdicts(), "a reading with no date is suspect")
	assert.Equal(t, b.verdicts(), atOnce)
}

func escalatedInflow(t *testing.T, b *bakery) {
	unverified := moisture("probe2", "probe", "")
	unverified.Unverified = true
	b.add(
		importer.Import{
			Flows:     []importer.FlowRow{{From: "b2", To: "b4"}},
			Evidence:  []importer.EvidenceRow{unverified},
			Decisions: release("d2", "b2", "probe2"),
		},
	)
	b.start(sidewaysDrift())
	require.Equal(t, "hreh", b.verdicts())
	memorytest.Must(b.World, b.Trust.Quarantine, b.Agent, trust.SourceChange{ID: "lab"})
	assert.Equal(t, "hehh", b.verdicts())
	b.amend(recall.Amendment{})
	assert.Equal(t, "hehe", b.verdicts(), "a new recall would not step to a unit that has a verdict")
}

func sidewaysFromB1() recall.Request {
	return recall.Request{Pack: "food", Reason: "Mould.", Sideways: true, Scope: recall.Scope{ThingID: "b1"}}
}

func agentsMeasure(t *testing.T, b *bakery) {
	b.start(sidewaysFromB1())
	require.Equal(t, "heee", b.verdicts())
	memorytest.Must(b.World, b.Nodes.Remember, b.Agent, nodes.Statement{
		Kind:      graph.Fact,
		Content:   "Damp",
		SourceID:  memorytest.Team,
		Relevance: nodes.Relevance{About: []string{"b1"}, Measures: "moisture"},
	})
	assert.Equal(t, "heeh", b.verdicts())
	b.amend(recall.Amendment{})
	assert.Equal(t, "hrrh", b.verdicts(), "a person can take it in")
}

func unsoundRequirement(t *testing.T, b *bakery) {
	b.add(importer.Import{Decisions: release("d4", "b4", "!lab3")})
	b.start(sidewaysFromB1())
	b.answer("decision:d4", true)
	require.Equal(t, "heee", b.verdicts(), "lab3 is still unverified")
	memorytest.Must(b.World, b.Trust.Quarantine, b.Agent, trust.SourceChange{ID: "lab"})
	assert.Equal(t, "heeh", b.verdicts())
}

func raisedThenAmended(t *testing.T, b *bakery) {
	b.start(drift())
	memorytest.Must(b.World, b.Recalls.HoldUnit, b.Agent, recall.Hold{ID: b.id, UnitID: "b3", Reason: "Smells."})
	b.amend(recall.Amendment{})
	b.report()
	memorytest.Must(b.World, b.Nodes.Resolve, b.Reviewer, nodes.Resolution{ID: "d3", DependsOn: []string{"oven3"}})
	assert.Equal(t, "hrhu", b.verdicts())
}

func raisedThenLeftOut(t *testing.T, b *bakery) {
	b.start(drift())
	memorytest.Must(b.World, b.Recalls.HoldUnit, b.Agent, recall.Hold{ID: b.id, UnitID: "b3", Reason: "Smells."})
	b.amend(recall.Amendment{Scope: recall.Scope{FactIDs: []string{"m1"}}})
	require.Equal(t, "huuu", b.verdicts())
	b.amend(recall.Amendment{Scope: drift().Scope})
	assert.Equal(t, "hreu", b.verdicts())
}

func needlessQuestion(t *testing.T, b *bakery) {
	b.add(importer.Import{Decisions: release("d4", "b4", "!d2")})
	b.start(drift())
	// The recall's own lock keeps it from rebasing d4 between the two.
	require.NoError(t, b.Stores.Ledger.Exclusively(t.Context(), "recall "+b.id, func() error {
		answer := recall.Answer{ID: b.id, Question: "decision:d4", Sound: new(true), Note: "Checked."}
		memorytest.Must(b.World, b.Recalls.Answer, b.Reviewer, answer)
		b.add(importer.Import{Decisions: release("d4", "b4", "oven3", "lab3")})
		return nil
	}))
	assert.Equal(t, "hrer", b.verdicts(), "or an agent could reaffirm b4 by retracting lab3")
}

func amendedToInput(t *testing.T, b *bakery) {
	b.add(importer.Import{Flows: []importer.FlowRow{{From: "b4", To: "s3"}}})
	b.liftShipment()
	b.amend(recall.Amendment{Scope: recall.Scope{ThingID: "b4"}})
	assert.Equal(t, graph.StateHeld, b.ship("truck", "s3"))
}
