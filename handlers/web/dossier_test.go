package web_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"stale/handlers/handlertest"
	"stale/memory"
	"stale/memory/firewall"
	"stale/memory/memorytest"
	"stale/memory/nodes"
	"stale/memory/review"
	"stale/memory/trust"
)

func TestPagesTellTheStoryOfAnUndoneCorrection(t *testing.T) {
	s := renewalServer(t)
	memorytest.Must(s.World, s.Firewall.Execute, s.Agent, firewall.Execution{ID: "contract"})
	correction := nodes.Update{
		ID: "price", NewContent: "Renewal price is $12,000", SourceID: memorytest.Stranger, Correction: true,
	}
	item := memorytest.Must(s.World, s.Nodes.Update, s.Agent, correction).ReviewID
	decide := func(ruling review.Answer) *memory.Change {
		basis := memorytest.Must(s.World, s.Review.Case, s.Reviewer, memory.IDQuery{ID: item}).Basis
		return memorytest.Must(
			s.World, s.Review.Decide, s.Reviewer, review.Decision{ID: item, Decision: ruling, Basis: basis},
		)
	}
	approval := decide(review.Approve)
	memorytest.Must(s.World, s.Review.Undo, s.Reviewer, review.Undo{Revision: approval.Revision})
	decide(review.Reject)

	b := s.Browser(handlertest.Email)
	b.Go(handlertest.Path("/follow-ups"))
	b.WaitText("No follow-ups")
	b.Go(handlertest.Path("/"))
	assert.NotContains(t, b.Text("main"), "Now: Renewal price is $12,000")
	b.Go(handlertest.Path("/repair"))
	assert.Contains(t, b.Text("#repair-group h2"), s.Reviewer.Name+" brought back this fact")
	b.Go(handlertest.Path("/nodes/price"))
	assert.Contains(t, b.Text("#history"), s.Reviewer.Name+" brought it back")

	memorytest.Must(s.World, s.Trust.Quarantine, s.Reviewer, trust.SourceChange{ID: memorytest.Team})
	dossier := handlertest.Path("/actions/contract/dossier")
	b.Go(dossier)
	assert.Contains(t, b.Text("main"), s.Reviewer.Name+" undid a decision, which brought back Renewal price is $9,000")
	assert.Contains(t, b.Text("#follow-up"), "Not yet handled")
	for _, between := range []string{"Revenue holds", "Quote the list price", "Rests on price@1", "nine thousand"} {
		assert.Contains(t, b.Text("#ancestors"), between)
	}

	ben := s.AddPerson("ben@example.com", memory.Member)
	memorytest.Must(
		s.World, s.Firewall.MarkHandled, ben, firewall.Handling{IDs: []string{"contract"}, Note: "Sent a new one."},
	)
	b.Go(dossier)
	assert.Contains(t, b.Text("#follow-up"), "Handled by "+ben.Name)
	assert.Contains(t, b.Text("#follow-up"), "Sent a new one.")
	assert.NotContains(t, b.Text("#follow-up"), "Not yet handled")
	b.WaitText("handled the follow-up on")
	b.Axe()
}
