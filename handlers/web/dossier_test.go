package web_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"stale/handlers/handlertest"
	"stale/memory"
	"stale/memory/memorytest"
)

func TestPagesTellTheStoryOfAnUndoneCorrection(t *testing.T) {
	s := renewalServer(t)
	memorytest.Must(s.World, s.Execute, s.Agent, memory.Execution{ID: "contract"})
	correction := memory.Update{
		ID: "price", NewContent: "Renewal price is $12,000", SourceID: memorytest.Stranger, Correction: true,
	}
	item := memorytest.Must(s.World, s.Update, s.Agent, correction).ReviewID
	decide := func(ruling memory.Ruling) *memory.Change {
		basis := memorytest.Must(s.World, s.ReviewCase, s.Reviewer, memory.ItemQuery{ID: item}).Basis
		return memorytest.Must(s.World, s.Decide, s.Reviewer, memory.Decision{ID: item, Decision: ruling, Basis: basis})
	}
	approval := decide(memory.RuledApproved)
	memorytest.Must(s.World, s.Undo, s.Reviewer, memory.Undo{Revision: approval.Revision})
	decide(memory.RuledRejected)

	b := s.Browser(handlertest.Email)
	b.Go(handlertest.Path("/follow-ups"))
	b.WaitText("No follow-ups")
	b.Go(handlertest.Path("/"))
	assert.NotContains(t, b.Text("main"), "Now: Renewal price is $12,000")
	b.Go(handlertest.Path("/repair"))
	assert.Contains(t, b.Text("#fallout h2"), s.Reviewer.Name+" brought back this fact")
	b.Go(handlertest.Path("/nodes/price"))
	assert.Contains(t, b.Text("#history"), s.Reviewer.Name+" brought it back")

	memorytest.Must(s.World, s.Quarantine, s.Reviewer, memory.SourceChange{ID: memorytest.Team})
	dossier := handlertest.Path("/actions/contract/dossier")
	b.Go(dossier)
	assert.Contains(t, b.Text("main"), s.Reviewer.Name+" undid a decision, which brought back Renewal price is $9,000")
	assert.Contains(t, b.Text("#follow-up"), "Not yet handled")
	for _, between := range []string{"Revenue holds", "Quote the list price", "Rests on price@1", "nine thousand"} {
		assert.Contains(t, b.Text("#ancestors"), between)
	}

	ben := s.AddPerson("ben@example.com", memory.Member)
	memorytest.Must(s.World, s.MarkHandled, ben, memory.Handling{IDs: []string{"contract"}, Note: "Sent a new one."})
	b.Go(dossier)
	assert.Contains(t, b.Text("#follow-up"), "Handled by "+ben.Name)
	assert.Contains(t, b.Text("#follow-up"), "Sent a new one.")
	assert.NotContains(t, b.Text("#follow-up"), "Not yet handled")
	b.WaitText("handled the follow-up on")
	b.Axe()
}
