package memory_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"stale/memory"
	"stale/memory/graph"
	"stale/memory/memorytest"
)

func (w tray) undo(decision *memory.Change) *memory.Ruled {
	return memorytest.Must(w.World, w.Undo, w.Reviewer, memory.Undo{Revision: decision.Revision})
}

func TestUndoBringsAFactBackWithItsTaintUnchanged(t *testing.T) {
	w := newTray(t)
	w.reviewEverything()
	for _, c := range []struct {
		id, source       string
		endorse, retract bool
	}{
		{"clean", memorytest.Team, false, false},
		{"tainted", memorytest.Stranger, false, false},
		{"endorsed", memorytest.Stranger, true, false},
		{"retracted", memorytest.Stranger, false, true},
	} {
		said := memory.Attribution{Quote: "They said so", Author: "Bo", URL: "https://example.com/1"}
		memorytest.Must(w.World, w.Remember, w.Agent, memory.Statement{ID: c.id, Kind: graph.Fact, Content: "Old", SourceID: c.source, Attribution: said})
		if c.endorse {
			memorytest.Must(w.World, w.Endorse, w.Reviewer, memory.Endorsement{ID: c.id})
		}
		w.Belief(c.id+"-belief", "Rests on it", c.id)
		was, update := w.Get(c.id), memory.Update{ID: c.id, SourceID: memorytest.Team, Retract: c.retract}
		if !c.retract {
			update.NewContent = "New"
		}
		id := memorytest.Must(w.World, w.Update, w.Agent, update).ReviewID

		assert.Equal(t, 1, w.undo(w.decide(memory.Decision{ID: id})).Stale, c.id)
		item := w.open(id)
		back := item.Old
		assert.Equal(t, memory.ItemPending, item.Status, c.id)
		assert.False(t, item.Moved, c.id)
		assert.NotEqual(t, was.ID, back.ID, c.id)
		assert.Equal(t,
			[]any{was.Content, was.Quote, was.Author, was.URL, was.ObservedAt, was.SourceID, was.By, was.Endorsed, was.Tainted, was.Status},
			[]any{back.Content, back.Quote, back.Author, back.URL, back.ObservedAt, back.SourceID, back.By, back.Endorsed, back.Tainted, back.Status}, c.id)
	}
}

func TestUndoingARejectionDisputesAgainAndKeepsTheFiler(t *testing.T) {
	w := newTray(t)
	w.reviewEverything()
	id := w.claim("price", memorytest.Team)
	w.Action("send", "Send", "price")
	rejection := w.decide(memory.Decision{ID: id, Decision: memory.RuledRejected})
	assert.True(t, w.Verdict("send").Allowed)

	w.undo(rejection)
	assert.False(t, w.Verdict("send").Allowed)
	assert.Equal(t, 1, w.Counts().PendingReviews)
	memorytest.Refused(w.World, memory.Conflict, w.Undo, w.Reviewer, memory.Undo{Revision: rejection.Revision})

	w.quarantine(w.Agent.Source)
	assert.True(t, w.open(id).StaysTainted)
	assert.True(t, w.decide(memory.Decision{ID: id}).Node.Tainted)
}

func TestKeepBothLeavesTheOldFactAndCanBeUndone(t *testing.T) {
	w := newTray(t)
	id := w.claim("price", memorytest.Stranger)
	w.Action("send", "Send", "price")
	kept := w.decide(memory.Decision{ID: id, KeepBoth: true})
	assert.Equal(t, []any{"New price", "", true}, []any{kept.Node.Content, kept.Node.Supersedes, kept.Node.Tainted})
	assert.True(t, w.open(id).KeptBoth)
	assert.True(t, w.Verdict("send").Allowed)

	assert.Zero(t, w.undo(kept).Stale)
	assert.Equal(t, graph.StatusRetracted, w.Get(kept.Node.ID).Status)
	assert.True(t, w.Verdict("send").Allowed)
}

func TestUndoReversesAChangeToASourceOnlyIfItMadeOne(t *testing.T) {
	w := newTray(t)
	w.Fact("rumour", "A rumour", memorytest.Stranger)
	trust := memory.TrustChange{SourceChange: memory.SourceChange{ID: memorytest.Stranger}, Trust: memory.Trusted}
	id := memorytest.Must(w.World, w.SetTrust, w.Agent, trust).ReviewID
	w.undo(w.decide(memory.Decision{ID: id}))
	assert.True(t, w.Get("rumour").Tainted)

	memorytest.Must(w.World, w.SetTrust, w.Reviewer, trust)
	w.undo(w.decide(memory.Decision{ID: id}))
	assert.False(t, w.Get("rumour").Tainted)

	w.quarantine(memorytest.Stranger)
	w.undo(w.decide(memory.Decision{ID: memorytest.Must(w.World, w.Restore, w.Agent, trust.SourceChange).ReviewID}))
	assert.True(t, w.Get("rumour").Tainted)
}

func TestUndoRetractsWhatAnApprovalRevived(t *testing.T) {
	w := newTray(t)
	id := w.claim("price", memorytest.Stranger)
	memorytest.Must(w.World, w.Update, w.Reviewer, memory.Update{ID: "price", Retract: true})
	w.undo(w.decide(memory.Decision{ID: id}))
	assert.Equal(t, graph.StatusRetracted, w.open(id).Old.Status)
}

func TestUndoIsRefusedOnceThingsHaveMoved(t *testing.T) {
	w := newTray(t)
	for name, move := range map[string]func(fact string){
		"replaced": func(fact string) {
			w.Replace(fact, "", "Newer", memorytest.Team)
			w.decide(memory.Decision{ID: w.order(memory.TriageFilter{})[0]})
		},
		"built-on":    func(fact string) { w.Belief("belief", "Rests on it", fact) },
		"endorsed":    func(fact string) { memorytest.Must(w.World, w.Endorse, w.Reviewer, memory.Endorsement{ID: fact}) },
		"quarantined": func(string) { w.quarantine("quarantined") },
	} {
		w.Source(name, memory.Untrusted)
		id := w.claim(name, name)
		approval := w.decide(memory.Decision{ID: id})
		require.True(t, w.open(id).Undoable, name)
		move(approval.Node.ID)
		assert.False(t, w.open(id).Undoable, name)
		memorytest.Refused(w.World, memory.Conflict, w.Undo, w.Reviewer, memory.Undo{Revision: approval.Revision})
	}

	rejection := w.decide(memory.Decision{ID: w.claim("again", memorytest.Stranger), Decision: memory.RuledRejected})
	w.Replace("again", "", "New again", memorytest.Stranger)
	memorytest.Refused(w.World, memory.Conflict, w.Undo, w.Reviewer, memory.Undo{Revision: rejection.Revision})
	memorytest.Refused(w.World, memory.NotFound, w.Undo, w.Reviewer, memory.Undo{Revision: 1})
}

func TestRewrittenLineBreaksAreNoEdit(t *testing.T) {
	w := newTray(t)
	w.Fact("address", "Old", memorytest.Team)
	id := w.Replace("address", "", "1 Main St\r\nLeeds\rUK", memorytest.Stranger).ReviewID
	fact := w.decide(memory.Decision{ID: id, Content: "1 Main St\nLeeds\nUK"}).Node
	assert.Equal(t, "1 Main St\r\nLeeds\rUK", fact.Content)
	assert.Equal(t, []string{w.Agent.Source}, fact.By)
}
