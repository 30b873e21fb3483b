package memory_test

import (
	"testing"

	"github.com/stretchr/testify/require"

	"stale/memory"
	"stale/memory/memorytest"
)

func TestAnErasureReachesReviewItemsThatSayTheSame(t *testing.T) {
	w, word := memorytest.New(t), memorytest.Marker()
	w.Fact("pin", "The PIN is unknown.", memorytest.Team)
	item := w.Replace("pin", "told", "The PIN is "+word, memorytest.Stranger).ReviewID
	basis := memorytest.Must(w, w.ReviewItem, w.Reviewer, memory.ItemQuery{ID: item}).Basis
	approved := memorytest.Must(w, w.Decide, w.Reviewer, memory.Decision{ID: item, Basis: basis, Decision: memory.RuledApproved, Note: "It is " + word})
	memorytest.Must(w, w.Undo, w.Reviewer, memory.Undo{Revision: approved.Revision})
	other := w.Replace(w.Get("told").SupersededBy, "", "The PIN has changed.", memorytest.Stranger).ReviewID
	w.Settle()

	erased := w.Erase("told")
	w.RequireGone(word)
	require.Equal(t, memory.Extent{Versions: 1, ReviewItems: 1, Notes: 1}, erased.Erased, "the note is that of the undo")
	require.Equal(t, memory.ItemPending, memorytest.Must(w, w.ReviewItem, w.Reviewer, memory.ItemQuery{ID: other}).Status)
}

func TestErasingAgainTakesTheNotesWrittenSince(t *testing.T) {
	w, word := memorytest.New(t), memorytest.Marker()
	w.Action("unlock", "Enter "+word, w.Fact("locked", "It is locked.", memorytest.Team).ID)
	memorytest.Must(w, w.Execute, w.Agent, memory.Execution{ID: "unlock"})
	eraseBoth := func() []memory.Outcome {
		return []memory.Outcome{w.Erase("unlock").Outcome, memorytest.Must(w, w.EraseSource, w.Reviewer, memory.Erase{ID: memorytest.Stranger, Reason: "Asked."}).Outcome}
	}
	eraseBoth()
	memorytest.Must(w, w.ReportOutcome, w.Agent, memory.Report{ID: "unlock", Outcome: memory.Failed, ExternalRef: word})
	memorytest.Must(w, w.Quarantine, w.Reviewer, memory.SourceChange{ID: memorytest.Stranger, Reason: "This was " + word})
	w.Settle()

	require.Equal(t, []memory.Outcome{memory.Applied, memory.Applied}, eraseBoth())
	w.RequireGone(word)
	require.Equal(t, []memory.Outcome{memory.Unchanged, memory.Unchanged}, eraseBoth())
}
