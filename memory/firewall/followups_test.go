package firewall_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"stale/memory/firewall"
	"stale/memory/graph"
	"stale/memory/memorytest"
	"stale/memory/nodes"
	"stale/memory/repair"
	"stale/memory/reports"
	"stale/memory/review"
)

// paidQueue has a payment that ran on a price, and sends every change of an agent's to review.
func paidQueue(t *testing.T) memorytest.Queue {
	w := memorytest.NewQueue(t)
	w.Fact("price", "$9,000", memorytest.Team)
	w.Belief("quote", "Quote the price", "price")
	w.Action("pay", "Pay", "quote")
	memorytest.Must(w.World, w.Firewall.Execute, w.Agent, firewall.Execution{ID: "pay"})
	w.ReviewEverything()
	return w
}

func TestAFollowUpLastsAsLongAsTheDecisionThatCausedIt(t *testing.T) {
	for name, update := range map[string]nodes.Update{
		"correction": {ID: "price", NewContent: "$12,000", Correction: true},
		"retraction": {ID: "price", Retract: true},
	} {
		t.Run(name, func(t *testing.T) {
			w := paidQueue(t)
			item := w.Ask(update)
			for range 2 {
				approval := w.Decide(review.Decision{ID: item})
				require.Len(t, w.FollowUps(), 1)
				w.Undo(approval)
				require.Empty(t, w.FollowUps())
			}
			w.Decide(review.Decision{ID: item, Decision: review.Reject})
			require.Empty(t, w.FollowUps())

			// The payment ran on the first version, which this one only repeats.
			back := w.Open(item).Old.ID
			w.Decide(review.Decision{ID: w.Ask(nodes.Update{ID: back, NewContent: "$8,000", Correction: true})})
			require.Len(t, w.FollowUps(), 1)
			assert.Equal(t, "$8,000", w.FollowUps()[0].Cause.New.Content)
		})
	}
}

func TestAFollowUpGivesTheCurrentCorrection(t *testing.T) {
	w := paidQueue(t)
	shouldHaveRead := func() string { return w.FollowUps()[0].Cause.New.Content }
	first := w.Decide(review.Decision{ID: w.Ask(nodes.Update{ID: "price", NewContent: "$1,200", Correction: true})})
	item := w.Ask(nodes.Update{ID: first.Node.ID, NewContent: "$12,000", Correction: true})
	second := w.Decide(review.Decision{ID: item})
	assert.Equal(t, "$12,000", shouldHaveRead())

	w.Undo(second)
	assert.Equal(t, "$1,200", shouldHaveRead())

	second = w.Decide(review.Decision{ID: item})
	w.Decide(review.Decision{ID: w.Ask(nodes.Update{ID: second.Node.ID, NewContent: "$13,000 from today"})})
	assert.Equal(t, "$12,000", shouldHaveRead(), "a later change does not say what was right at the time")
}

func TestAnActionThatReturnsToAGroupIsNotHandledUnseen(t *testing.T) {
	w := paidQueue(t)
	w.Fact("account", "DE89", memorytest.Team)
	w.Action("wire", "Wire", "price", "account")
	memorytest.Must(w.World, w.Firewall.Execute, w.Agent, firewall.Execution{ID: "wire"})
	memorytest.Must(w.World, w.Nodes.Update, w.Reviewer, nodes.Update{ID: "price", Retract: true})
	newerCause := w.Decide(review.Decision{ID: w.Ask(nodes.Update{ID: "account", Retract: true})})
	shown := memorytest.Must(w.World, w.Firewall.FollowUpGroups, w.Reviewer, firewall.FollowUpGroupsQuery{})
	w.Undo(newerCause)

	handling := firewall.CauseHandling{Cause: shown.Groups[0].ID, Revision: shown.Revision}
	assert.Equal(t, 1, memorytest.Must(w.World, w.Firewall.MarkCauseHandled, w.Reviewer, handling).Handled)
	require.Len(t, w.FollowUps(), 1)
	assert.Equal(t, "wire", w.FollowUps()[0].ID)
}

func TestAnUndoIsCreditedToTheReviewer(t *testing.T) {
	w := paidQueue(t)
	item := w.Ask(nodes.Update{ID: "price", NewContent: "$12,000", Correction: true})
	undo := w.Undo(w.Decide(review.Decision{ID: item}))
	w.Decide(review.Decision{ID: item, Decision: review.Reject})

	var undone []graph.MarkKind
	for _, move := range memorytest.Must(w.World, w.Reports.Dossier, w.Reviewer, reports.DossierQuery{ID: "pay"}).Since {
		assert.Equal(t, move.Revision == undo.Revision, move.Undo)
		if move.Undo {
			assert.Equal(t, w.Reviewer.Source, move.ByID)
			undone = append(undone, move.What)
		}
	}
	assert.Equal(t, []graph.MarkKind{graph.Replaced, graph.Disputed}, undone)

	repair := memorytest.Must(w.World, w.Repair.Work, w.Reviewer, repair.WorkQuery{}).Open
	assert.Equal(t, w.Reviewer.Source, repair.ByID)
	assert.Equal(t, "price@1", repair.Node.Ref)
	assert.Equal(t, "$9,000", repair.New.Content)
}
