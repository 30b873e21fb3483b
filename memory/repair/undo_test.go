package repair_test

import (
	"fmt"
	"testing"

	"github.com/go-json-experiment/json/jsontext"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"stale/memory"
	"stale/memory/firewall"
	"stale/memory/graph"
	"stale/memory/memorytest"
	"stale/memory/nodes"
	"stale/memory/repair"
	"stale/memory/reports"
	"stale/memory/trust"
)

func openRepair(w *memorytest.World, in repair.WorkQuery) *repair.OpenGroup {
	w.T.Helper()
	return memorytest.Must(w, w.Repair.Work, w.Reviewer, in).Open
}

func TestUndoingARecheckBlocksWhatItLetThrough(t *testing.T) {
	w := memorytest.AfterAPriceRise(t)
	undo := memorytest.RecheckAsReviewer(w, nodes.Resolution{ID: "quote", NewContent: "Quote twelve"})
	memorytest.Must(w, w.Nodes.Resolve, w.Agent, nodes.Resolution{ID: "forecast"})
	memorytest.Must(w, w.Nodes.Resolve, w.Agent, nodes.Resolution{ID: "contract"})
	require.True(t, w.Verdict("contract").Allowed)

	memorytest.Refused(w, memory.Forbidden, w.Repair.UndoRecheck, w.Agent, undo)
	undone := memorytest.Must(w, w.Repair.UndoRecheck, w.Reviewer, undo)
	assert.Equal(t, "quote@3", undone.First.Ref)
	assert.Equal(t, "Quote the list price", undone.First.Content)
	assert.Equal(t, graph.StatusStale, undone.First.Status)
	assert.Equal(t, 2, undone.Above)
	assert.False(t, w.Verdict("contract").Allowed)
	assert.Equal(t, 4, w.Counts().Stale)
	event := memorytest.Must(w, w.Reports.Events, w.Reviewer, reports.EventsQuery{}).Events[0]
	assert.Equal(t, repair.VerbRecheckUndone, event.Verb)
	assert.Equal(t, w.Reviewer.Source, event.Actor)
	memorytest.Refused(w, memory.Conflict, w.Repair.UndoRecheck, w.Reviewer, undo)

	for range 4 {
		memorytest.Must(w, w.Nodes.Resolve, w.Agent, nodes.Resolution{ID: openRepair(w, repair.WorkQuery{}).Current})
	}
	assert.True(t, w.Verdict("contract").Allowed)
}

func TestOnlyTheUndoOfARecheckIsReportedAsOne(t *testing.T) {
	w := memorytest.AfterAPriceRise(t)
	undo := memorytest.RecheckAsReviewer(w, nodes.Resolution{ID: "quote"})
	memorytest.Must(w, w.Nodes.Resolve, w.Agent, nodes.Resolution{ID: "forecast"})
	memorytest.Must(w, w.Repair.UndoRecheck, w.Reviewer, undo)
	cause := openRepair(w, repair.WorkQuery{Cause: "quote@2"})
	assert.True(t, cause.Undo)
	assert.Equal(t, w.Reviewer.Name, cause.By)

	memorytest.Must(w, w.Nodes.Resolve, w.Agent, nodes.Resolution{ID: "quote"})
	var undone []string
	for _, edition := range memorytest.TraceOf(w, "quote").History.Entries {
		if edition.Undo != nil {
			undone = append(undone, edition.Ref)
		}
	}
	assert.Equal(t, []string{"quote@3"}, undone)
}

func TestUndoingABulkRecheckRestoresThePlanAndTheTaint(t *testing.T) {
	w := memorytest.AfterAPriceRise(t)
	author := w.As(memory.Agent("drafts", memory.Member, true))
	memorytest.Must(w, w.Nodes.Remember, author, nodes.Statement{
		ID: "aside", Kind: graph.Belief, Content: "A year is long", DependsOn: []string{"term"},
	})
	memorytest.Must(w, w.Trust.Quarantine, w.Reviewer, trust.SourceChange{ID: author.Source, Reason: "Leaked key."})
	bulk := memorytest.Must(
		w, w.Repair.RecheckMany, w.Reviewer, memorytest.BulkRecheckOf(w, repair.BulkScope{Above: "price"}),
	)
	require.True(t, w.Verdict("contract").Allowed)

	undone := memorytest.Must(w, w.Repair.UndoRecheck, w.Reviewer, repair.RecheckUndo{Revision: bulk.Revision})
	assert.Equal(t, 4, undone.Count)
	assert.False(t, w.Verdict("contract").Allowed)
	open := openRepair(w, repair.WorkQuery{})
	assert.Equal(t, "price", open.Node.ID)
	assert.Equal(t, 4, open.Left)
	assert.Len(t, open.Layers, 3)
	memorytest.RecheckAsReviewer(w, nodes.Resolution{ID: "quote"})
	assert.Equal(t, 1, openRepair(w, repair.WorkQuery{}).Done, "a node that was rechecked twice counts once")

	w.Replace("term", "term2", "The term is two years", memorytest.Team)
	undo := memorytest.RecheckAsReviewer(w, nodes.Resolution{ID: "aside"})
	require.False(t, w.Get("aside").Tainted)
	assert.True(t, memorytest.Must(w, w.Repair.UndoRecheck, w.Reviewer, undo).First.Tainted)
}

func TestARecheckStandsOnceAnActionHasRunOnIt(t *testing.T) {
	w := memorytest.AfterAPriceRise(t)
	var undos []repair.RecheckUndo
	for _, id := range []string{"quote", "forecast", "contract"} {
		undos = append(undos, memorytest.RecheckAsReviewer(w, nodes.Resolution{ID: id}))
	}
	memorytest.Must(w, w.Firewall.Execute, w.Agent, firewall.Execution{ID: "contract"})
	for _, undo := range undos {
		refusal := memorytest.Refused(w, memory.Conflict, w.Repair.UndoRecheck, w.Reviewer, undo)
		assert.Contains(t, refusal.Message, "contract has run since")
	}
}

func TestOnlyARecheckOfAStaleNodeIsUndone(t *testing.T) {
	w := memorytest.AfterAPriceRise(t)
	for _, revision := range []int64{-1, w.Get("price2").Revision, 1 << 40} {
		memorytest.Refused(w, memory.NotFound, w.Repair.UndoRecheck, w.Reviewer, repair.RecheckUndo{Revision: revision})
	}
	w.Action("pay", "Pay", "term")
	edits := []nodes.Resolution{
		{ID: "pay", Payload: jsontext.Value(`{"amount":1}`)},
		{ID: "quote", DependsOn: []string{"term"}},
	}
	for _, edit := range edits {
		memorytest.Refused(w, memory.Conflict, w.Repair.UndoRecheck, w.Reviewer, memorytest.RecheckAsReviewer(w, edit))
	}
}

func TestRepairGoesOnFromTheStepThatWasDone(t *testing.T) {
	w := memorytest.New(t)
	w.Fact("price", "The price is $9,000", memorytest.Team)
	for i := range 20 {
		w.Belief(fmt.Sprint("quote", i), "Quote it", "price")
	}
	w.Replace("price", "price2", "The price is $12,000", memorytest.Team)
	after := func(id string) *repair.OpenGroup {
		memorytest.RecheckAsReviewer(w, nodes.Resolution{ID: id})
		return openRepair(w, repair.WorkQuery{Cause: "price@1", From: id + "@1"})
	}

	assert.Equal(t, "quote2", after("quote1").Current)
	secondPage := after("quote17")
	assert.Equal(t, "quote18", secondPage.Current)
	assert.Equal(t, "quote16", secondPage.Layers[0].Cards[0].ID)
	assert.Empty(t, after("quote19").Current, "all that is left was passed over")
	assert.Equal(t, "quote5", openRepair(w, repair.WorkQuery{Cause: "price@1", From: "quote5@1"}).Current)
}
