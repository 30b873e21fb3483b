package memory_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"stale/memory"
	"stale/memory/graph"
	"stale/memory/memorytest"
)

// paidTray has a payment that ran on a price, and sends every change of an agent's to review.
func paidTray(t *testing.T) tray {
	w := newTray(t)
	w.Fact("price", "$9,000", memorytest.Team)
	w.Belief("quote", "Quote the price", "price")
	w.Action("pay", "Pay", "quote")
	memorytest.Must(w.World, w.Execute, w.Agent, memory.Execution{ID: "pay"})
	w.reviewEverything()
	return w
}

// ask files a change from the team, and returns the item's id.
func (w tray) ask(update memory.Update) string {
	update.SourceID = memorytest.Team
	return memorytest.Must(w.World, w.Update, w.Agent, update).ReviewID
}

func (w tray) followUps() []memory.FollowUp {
	return memorytest.Must(w.World, w.FollowUps, w.Reviewer, memory.Page{}).Items
}

func TestAFollowUpLastsAsLongAsTheDecisionThatCausedIt(t *testing.T) {
	for name, update := range map[string]memory.Update{
		"correction": {ID: "price", NewContent: "$12,000", Correction: true},
		"retraction": {ID: "price", Retract: true},
	} {
		t.Run(name, func(t *testing.T) {
			w := paidTray(t)
			item := w.ask(update)
			for range 2 {
				approval := w.decide(memory.Decision{ID: item})
				require.Len(t, w.followUps(), 1)
				w.undo(approval)
				require.Empty(t, w.followUps())
			}
			w.decide(memory.Decision{ID: item, Decision: memory.RuledRejected})
			require.Empty(t, w.followUps())

			// The payment ran on the first version, which this one only repeats.
			back := w.open(item).Old.ID
			w.decide(memory.Decision{ID: w.ask(memory.Update{ID: back, NewContent: "$8,000", Correction: true})})
			require.Len(t, w.followUps(), 1)
			assert.Equal(t, "$8,000", w.followUps()[0].Cause.New.Content)
		})
	}
}

func TestAFollowUpGivesTheCorrectionThatStands(t *testing.T) {
	w := paidTray(t)
	shouldHaveRead := func() string { return w.followUps()[0].Cause.New.Content }
	first := w.decide(memory.Decision{ID: w.ask(memory.Update{ID: "price", NewContent: "$1,200", Correction: true})})
	item := w.ask(memory.Update{ID: first.Node.ID, NewContent: "$12,000", Correction: true})
	second := w.decide(memory.Decision{ID: item})
	assert.Equal(t, "$12,000", shouldHaveRead())

	w.undo(second)
	assert.Equal(t, "$1,200", shouldHaveRead())

	second = w.decide(memory.Decision{ID: item})
	w.decide(memory.Decision{ID: w.ask(memory.Update{ID: second.Node.ID, NewContent: "$13,000 from today"})})
	assert.Equal(t, "$12,000", shouldHaveRead(), "a later change does not say what was right at the time")
}

func TestAnActionThatReturnsToAGroupIsNotHandledUnseen(t *testing.T) {
	w := paidTray(t)
	w.Fact("account", "DE89", memorytest.Team)
	w.Action("wire", "Wire", "price", "account")
	memorytest.Must(w.World, w.Execute, w.Agent, memory.Execution{ID: "wire"})
	memorytest.Must(w.World, w.Update, w.Reviewer, memory.Update{ID: "price", Retract: true})
	newerCause := w.decide(memory.Decision{ID: w.ask(memory.Update{ID: "account", Retract: true})})
	shown := memorytest.Must(w.World, w.FollowUpGroups, w.Reviewer, memory.FollowUpGroupsQuery{})
	w.undo(newerCause)

	handling := memory.CauseHandling{Cause: shown.Groups[0].ID, Revision: shown.Revision}
	assert.Equal(t, 1, memorytest.Must(w.World, w.MarkCauseHandled, w.Reviewer, handling).Handled)
	require.Len(t, w.followUps(), 1)
	assert.Equal(t, "wire", w.followUps()[0].ID)
}

func TestAnUndoIsCreditedToTheReviewer(t *testing.T) {
	w := paidTray(t)
	item := w.ask(memory.Update{ID: "price", NewContent: "$12,000", Correction: true})
	undo := w.undo(w.decide(memory.Decision{ID: item}))
	w.decide(memory.Decision{ID: item, Decision: memory.RuledRejected})

	var undone []graph.MarkKind
	for _, move := range memorytest.Must(w.World, w.Dossier, w.Reviewer, memory.DossierQuery{ID: "pay"}).Since {
		assert.Equal(t, move.Revision == undo.Revision, move.Undo)
		if move.Undo {
			assert.Equal(t, w.Reviewer.Source, move.ByID)
			undone = append(undone, move.What)
		}
	}
	assert.Equal(t, []graph.MarkKind{graph.Replaced, graph.Disputed}, undone)

	repair := memorytest.Must(w.World, w.Repair, w.Reviewer, memory.RepairQuery{}).Open
	assert.Equal(t, w.Reviewer.Source, repair.ByID)
	assert.Equal(t, "price@1", repair.Node.Ref)
	assert.Equal(t, "$9,000", repair.New.Content)
}
