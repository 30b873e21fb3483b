package review_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"stale/memory"
	"stale/memory/graph"
	"stale/memory/memorytest"
	"stale/memory/nodes"
	"stale/memory/review"
	"stale/memory/trust"
)

func TestUndoBringsAFactBackWithItsTaintUnchanged(t *testing.T) {
	w := memorytest.NewQueue(t)
	w.ReviewEverything()
	for _, c := range []struct {
		id, source       string
		endorse, retract bool
	}{
		{"clean", memorytest.Team, false, false},
		{"tainted", memorytest.Stranger, false, false},
		{"endorsed", memorytest.Stranger, true, false},
		{"retracted", memorytest.Stranger, false, true},
	} {
		said := nodes.Attribution{Quote: "They said so", Author: "Bo", URL: "https://example.com/1"}
		memorytest.Must(
			w.World, w.Nodes.Remember, w.Agent,
			nodes.Statement{ID: c.id, Kind: graph.Fact, Content: "Old", SourceID: c.source, Attribution: said},
		)
		if c.endorse {
			memorytest.Must(w.World, w.Nodes.Endorse, w.Reviewer, nodes.Endorsement{ID: c.id})
		}
		w.Belief(c.id+"-belief", "Rests on it", c.id)
		was, update := w.Get(c.id), nodes.Update{ID: c.id, SourceID: memorytest.Team, Retract: c.retract}
		if !c.retract {
			update.NewContent = "New"
		}
		id := memorytest.Must(w.World, w.Nodes.Update, w.Agent, update).ReviewID

		assert.Equal(t, 1, w.Undo(w.Decide(review.Decision{ID: id})).Stale, c.id)
		item := w.Open(id)
		back := item.Old
		assert.Equal(t, memory.ItemPending, item.Status, c.id)
		assert.False(t, item.Moved, c.id)
		assert.NotEqual(t, was.ID, back.ID, c.id)
		assert.Equal(
			t,
			[]any{
				was.Content,
				was.Quote,
				was.Author,
				was.URL,
				was.ObservedAt,
				was.SourceID,
				was.By,
				was.Endorsed,
				was.Tainted,
				was.Status,
			},
			[]any{
				back.Content,
				back.Quote,
				back.Author,
				back.URL,
				back.ObservedAt,
				back.SourceID,
				back.By,
				back.Endorsed,
				back.Tainted,
				back.Status,
			},
			c.id,
		)
	}
}

func TestUndoingARejectionDisputesAgainAndKeepsTheFiler(t *testing.T) {
	w := memorytest.NewQueue(t)
	w.ReviewEverything()
	id := w.Claim("price", memorytest.Team)
	w.Action("send", "Send", "price")
	rejection := w.Decide(review.Decision{ID: id, Decision: review.Reject})
	assert.True(t, w.Verdict("send").Allowed)

	w.Undo(rejection)
	assert.False(t, w.Verdict("send").Allowed)
	assert.Equal(t, 1, w.Counts().PendingReviews)
	memorytest.Refused(w.World, memory.Conflict, w.Review.Undo, w.Reviewer, review.Undo{Revision: rejection.Revision})

	w.QuarantineSource(w.Agent.Source)
	assert.True(t, w.Open(id).StaysTainted)
	assert.True(t, w.Decide(review.Decision{ID: id}).Node.Tainted)
}

func TestKeepBothLeavesTheOldFactAndCanBeUndone(t *testing.T) {
	w := memorytest.NewQueue(t)
	id := w.Claim("price", memorytest.Stranger)
	w.Action("send", "Send", "price")
	kept := w.Decide(review.Decision{ID: id, KeepBoth: true})
	assert.Equal(t, []any{"New price", "", true}, []any{kept.Node.Content, kept.Node.Supersedes, kept.Node.Tainted})
	assert.True(t, w.Open(id).KeptBoth)
	assert.True(t, w.Verdict("send").Allowed)

	assert.Zero(t, w.Undo(kept).Stale)
	assert.Equal(t, graph.StatusRetracted, w.Get(kept.Node.ID).Status)
	assert.True(t, w.Verdict("send").Allowed)
}

func TestUndoReversesAChangeToASourceOnlyIfItMadeOne(t *testing.T) {
	w := memorytest.NewQueue(t)
	w.Fact("rumour", "A rumour", memorytest.Stranger)
	trust := trust.LevelChange{SourceChange: trust.SourceChange{ID: memorytest.Stranger}, Trust: memory.Trusted}
	id := memorytest.Must(w.World, w.Trust.SetLevel, w.Agent, trust).ReviewID
	w.Undo(w.Decide(review.Decision{ID: id}))
	assert.True(t, w.Get("rumour").Tainted)

	memorytest.Must(w.World, w.Trust.SetLevel, w.Reviewer, trust)
	w.Undo(w.Decide(review.Decision{ID: id}))
	assert.False(t, w.Get("rumour").Tainted)

	w.QuarantineSource(memorytest.Stranger)
	w.Undo(w.Decide(review.Decision{ID: memorytest.Must(w.World, w.Trust.Restore, w.Agent, trust.SourceChange).ReviewID}))
	assert.True(t, w.Get("rumour").Tainted)
}

func TestUndoRetractsWhatAnApprovalRevived(t *testing.T) {
	w := memorytest.NewQueue(t)
	id := w.Claim("price", memorytest.Stranger)
	memorytest.Must(w.World, w.Nodes.Update, w.Reviewer, nodes.Update{ID: "price", Retract: true})
	w.Undo(w.Decide(review.Decision{ID: id}))
	assert.Equal(t, graph.StatusRetracted, w.Open(id).Old.Status)
}

func TestUndoIsRefusedOnceThingsHaveMoved(t *testing.T) {
	w := memorytest.NewQueue(t)
	for name, move := range map[string]func(fact string){
		"replaced": func(fact string) {
			w.Replace(fact, "", "Newer", memorytest.Team)
			w.Decide(review.Decision{ID: w.Order(review.TriageFilter{})[0]})
		},
		"built-on":    func(fact string) { w.Belief("belief", "Rests on it", fact) },
		"endorsed":    func(fact string) { memorytest.Must(w.World, w.Nodes.Endorse, w.Reviewer, nodes.Endorsement{ID: fact}) },
		"quarantined": func(string) { w.QuarantineSource("quarantined") },
	} {
		w.Source(name, memory.Untrusted)
		id := w.Claim(name, name)
		approval := w.Decide(review.Decision{ID: id})
		require.True(t, w.Open(id).Undoable, name)
		move(approval.Node.ID)
		assert.False(t, w.Open(id).Undoable, name)
		memorytest.Refused(w.World, memory.Conflict, w.Review.Undo, w.Reviewer, review.Undo{Revision: approval.Revision})
	}

	rejection := w.Decide(review.Decision{ID: w.Claim("again", memorytest.Stranger), Decision: review.Reject})
	w.Replace("again", "", "New again", memorytest.Stranger)
	memorytest.Refused(w.World, memory.Conflict, w.Review.Undo, w.Reviewer, review.Undo{Revision: rejection.Revision})
	memorytest.Refused(w.World, memory.NotFound, w.Review.Undo, w.Reviewer, review.Undo{Revision: 1})
}

func TestRewrittenLineBreaksAreNoEdit(t *testing.T) {
	w := memorytest.NewQueue(t)
	w.Fact("address", "Old", memorytest.Team)
	id := w.Replace("address", "", "1 Main St\r\nLeeds\rUK", memorytest.Stranger).ReviewID
	fact := w.Decide(review.Decision{ID: id, Content: "1 Main St\nLeeds\nUK"}).Node
	assert.Equal(t, "1 Main St\r\nLeeds\rUK", fact.Content)
	assert.Equal(t, []string{w.Agent.Source}, fact.By)
}
