package memory_test

import (
	"fmt"
	"testing"

	"github.com/go-json-experiment/json/jsontext"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"stale/memory"
	"stale/memory/graph"
	"stale/memory/memorytest"
)

// recheckAsReviewer returns what would undo the recheck.
func recheckAsReviewer(w *memorytest.World, in memory.Resolution) memory.RecheckUndo {
	w.T.Helper()
	return memory.RecheckUndo{Revision: memorytest.Must(w, w.Resolve, w.Reviewer, in).Revision}
}

func openRepair(w *memorytest.World, in memory.RepairQuery) *memory.OpenFallout {
	w.T.Helper()
	return memorytest.Must(w, w.Repair, w.Reviewer, in).Open
}

func TestUndoingARecheckBlocksWhatItLetThrough(t *testing.T) {
	w := afterAPriceRise(t)
	undo := recheckAsReviewer(w, memory.Resolution{ID: "quote", NewContent: "Quote twelve"})
	memorytest.Must(w, w.Resolve, w.Agent, memory.Resolution{ID: "forecast"})
	memorytest.Must(w, w.Resolve, w.Agent, memory.Resolution{ID: "contract"})
	require.True(t, w.Verdict("contract").Allowed)

	memorytest.Refused(w, memory.Forbidden, w.UndoRecheck, w.Agent, undo)
	undone := memorytest.Must(w, w.UndoRecheck, w.Reviewer, undo)
	assert.Equal(t, "quote@3", undone.First.Ref)
	assert.Equal(t, "Quote the list price", undone.First.Content)
	assert.Equal(t, graph.StatusStale, undone.First.Status)
	assert.Equal(t, 2, undone.Above)
	assert.False(t, w.Verdict("contract").Allowed)
	assert.Equal(t, 4, w.Counts().Stale)
	event := memorytest.Must(w, w.Events, w.Reviewer, memory.EventsQuery{}).Events[0]
	assert.Equal(t, memory.VerbRecheckUndone, event.Verb)
	assert.Equal(t, w.Reviewer.Source, event.Actor)
	memorytest.Refused(w, memory.Conflict, w.UndoRecheck, w.Reviewer, undo)

	for range 4 {
		memorytest.Must(w, w.Resolve, w.Agent, memory.Resolution{ID: openRepair(w, memory.RepairQuery{}).Current})
	}
	assert.True(t, w.Verdict("contract").Allowed)
}

func TestOnlyTheUndoOfARecheckIsReportedAsOne(t *testing.T) {
	w := afterAPriceRise(t)
	undo := recheckAsReviewer(w, memory.Resolution{ID: "quote"})
	memorytest.Must(w, w.Resolve, w.Agent, memory.Resolution{ID: "forecast"})
	memorytest.Must(w, w.UndoRecheck, w.Reviewer, undo)
	cause := openRepair(w, memory.RepairQuery{Cause: "quote@2"})
	assert.True(t, cause.Undo)
	assert.Equal(t, w.Reviewer.Name, cause.By)

	memorytest.Must(w, w.Resolve, w.Agent, memory.Resolution{ID: "quote"})
	var undone []string
	for _, edition := range traceOf(w, "quote").History.Editions {
		if edition.Undo != nil {
			undone = append(undone, edition.Ref)
		}
	}
	assert.Equal(t, []string{"quote@3"}, undone)
}

func TestUndoingABulkRecheckRestoresThePlanAndTheTaint(t *testing.T) {
	w := afterAPriceRise(t)
	author := w.As(memory.Agent("drafts", memory.Member, true))
	memorytest.Must(w, w.Remember, author, memory.Statement{
		ID: "aside", Kind: graph.Belief, Content: "A year is long", DependsOn: []string{"term"},
	})
	memorytest.Must(w, w.Quarantine, w.Reviewer, memory.SourceChange{ID: author.Source, Reason: "Leaked key."})
	bulk := memorytest.Must(w, w.RecheckMany, w.Reviewer, sweepOf(w, memory.SweepScope{Above: "price"}))
	require.True(t, w.Verdict("contract").Allowed)

	undone := memorytest.Must(w, w.UndoRecheck, w.Reviewer, memory.RecheckUndo{Revision: bulk.Revision})
	assert.Equal(t, 4, undone.Count)
	assert.False(t, w.Verdict("contract").Allowed)
	open := openRepair(w, memory.RepairQuery{})
	assert.Equal(t, "price", open.Node.ID)
	assert.Equal(t, 4, open.Left)
	assert.Len(t, open.Layers, 3)
	recheckAsReviewer(w, memory.Resolution{ID: "quote"})
	assert.Equal(t, 1, openRepair(w, memory.RepairQuery{}).Done, "a node that was rechecked twice counts once")

	w.Replace("term", "term2", "The term is two years", memorytest.Team)
	undo := recheckAsReviewer(w, memory.Resolution{ID: "aside"})
	require.False(t, w.Get("aside").Tainted)
	assert.True(t, memorytest.Must(w, w.UndoRecheck, w.Reviewer, undo).First.Tainted)
}

func TestARecheckStandsOnceAnActionHasRunOnIt(t *testing.T) {
	w := afterAPriceRise(t)
	var undos []memory.RecheckUndo
	for _, id := range []string{"quote", "forecast", "contract"} {
		undos = append(undos, recheckAsReviewer(w, memory.Resolution{ID: id}))
	}
	memorytest.Must(w, w.Execute, w.Agent, memory.Execution{ID: "contract"})
	for _, undo := range undos {
		refusal := memorytest.Refused(w, memory.Conflict, w.UndoRecheck, w.Reviewer, undo)
		assert.Contains(t, refusal.Message, "contract has run since")
	}
}

func TestOnlyARecheckOfAStaleNodeIsUndone(t *testing.T) {
	w := afterAPriceRise(t)
	for _, revision := range []int64{-1, w.Get("price2").Revision, 1 << 40} {
		memorytest.Refused(w, memory.NotFound, w.UndoRecheck, w.Reviewer, memory.RecheckUndo{Revision: revision})
	}
	w.Action("pay", "Pay", "term")
	edits := []memory.Resolution{
		{ID: "pay", Payload: jsontext.Value(`{"amount":1}`)},
		{ID: "quote", DependsOn: []string{"term"}},
	}
	for _, edit := range edits {
		memorytest.Refused(w, memory.Conflict, w.UndoRecheck, w.Reviewer, recheckAsReviewer(w, edit))
	}
}

func TestRepairGoesOnFromTheStepThatWasDone(t *testing.T) {
	w := memorytest.New(t)
	w.Fact("price", "The price is $9,000", memorytest.Team)
	for i := range 20 {
		w.Belief(fmt.Sprint("quote", i), "Quote it", "price")
	}
	w.Replace("price", "price2", "The price is $12,000", memorytest.Team)
	after := func(id string) *memory.OpenFallout {
		recheckAsReviewer(w, memory.Resolution{ID: id})
		return openRepair(w, memory.RepairQuery{Cause: "price@1", From: id + "@1"})
	}

	assert.Equal(t, "quote2", after("quote1").Current)
	secondPage := after("quote17")
	assert.Equal(t, "quote18", secondPage.Current)
	assert.Equal(t, "quote16", secondPage.Layers[0].Cards[0].ID)
	assert.Empty(t, after("quote19").Current, "all that is left was passed over")
	assert.Equal(t, "quote5", openRepair(w, memory.RepairQuery{Cause: "price@1", From: "quote5@1"}).Current)
}
