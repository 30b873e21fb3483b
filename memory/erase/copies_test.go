package erase_test

import (
	"testing"

	"github.com/stretchr/testify/require"

	"stale/memory"
	"stale/memory/erase"
	"stale/memory/firewall"
	"stale/memory/memorytest"
	"stale/memory/review"
	"stale/memory/trust"
)

func TestAnErasureReachesReviewItemsThatSayTheSame(t *testing.T) {
	w, word := memorytest.New(t), memorytest.Marker()
	w.Fact("pin", "The PIN is unknown.", memorytest.Team)
	item := w.Replace("pin", "told", "The PIN is "+word, memorytest.Stranger).ReviewID
	basis := memorytest.Must(w, w.Review.Item, w.Reviewer, memory.IDQuery{ID: item}).Basis
	approved := memorytest.Must(
		w, w.Review.Decide, w.Reviewer,
		review.Decision{ID: item, Basis: basis, Decision: review.Approve, Note: "It is " + word},
	)
	memorytest.Must(w, w.Review.Undo, w.Reviewer, review.Undo{Revision: approved.Revision})
	other := w.Replace(w.Get("told").SupersededBy, "", "The PIN has changed.", memorytest.Stranger).ReviewID
	w.Settle()

	erased := w.EraseNode("told")
	w.RequireGone(word)
	require.Equal(t, erase.Extent{Versions: 1, ReviewItems: 1, Notes: 1}, erased.Erased, "the note is that of the undo")
	require.Equal(t, memory.ItemPending, memorytest.Must(w, w.Review.Item, w.Reviewer, memory.IDQuery{ID: other}).Status)
}

func TestErasingAgainTakesTheNotesWrittenSince(t *testing.T) {
	w, word := memorytest.New(t), memorytest.Marker()
	w.Action("unlock", "Enter "+word, w.Fact("locked", "It is locked.", memorytest.Team).ID)
	memorytest.Must(w, w.Firewall.Execute, w.Agent, firewall.Execution{ID: "unlock"})
	eraseBoth := func() []memory.Outcome {
		return []memory.Outcome{
			w.EraseNode("unlock").Outcome,
			memorytest.Must(w, w.Erase.Source, w.Reviewer, erase.Request{ID: memorytest.Stranger, Reason: "Asked."}).Outcome,
		}
	}
	eraseBoth()
	memorytest.Must(
		w, w.Firewall.ReportOutcome, w.Agent, firewall.Report{ID: "unlock", Outcome: memory.Failed, ExternalRef: word},
	)
	memorytest.Must(
		w, w.Trust.Quarantine, w.Reviewer, trust.SourceChange{ID: memorytest.Stranger, Reason: "This was " + word},
	)
	w.Settle()

	require.Equal(t, []memory.Outcome{memory.Applied, memory.Applied}, eraseBoth())
	w.RequireGone(word)
	require.Equal(t, []memory.Outcome{memory.Unchanged, memory.Unchanged}, eraseBoth())
}
