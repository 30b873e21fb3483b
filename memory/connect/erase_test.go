package connect_test

import (
	"net/http"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"stale/memory"
	"stale/memory/connect"
	"stale/memory/ingest"
	"stale/memory/memorytest"
)

func TestNoSyncOrDeliveryBringsAnErasedSourceBack(t *testing.T) {
	t.Parallel()
	w, word := newWorld(t), memorytest.Marker()
	w.onPage(func(_ http.ResponseWriter, _ *http.Request, page *connect.Page) bool {
		// The cursor never moves, so each pull fetches everything again.
		page.Cursor, page.More = "0", false
		page.Messages[0] = connect.Message{
			ID: "post-" + word, Place: connect.Place{ID: "a", Name: "About " + word, URL: "https://example.com/" + word}, URL: "https://example.com/post/" + word,
			Author: connect.Author{ID: word, Name: word}, Text: "The door code for the warehouse is " + word + ".",
		}
		return false
	})
	ref := w.add("a")
	read := func(lane connect.Lane) {
		require.Empty(t, w.work(ref, lane).Failure)
		for _, message := range w.messages() {
			_, err := w.inbox.Process(t.Context(), ingest.Job{Workspace: w.Reviewer.WorkspaceID, Message: message.ID})
			require.NoError(t, err)
		}
	}
	read(connect.LanePull)
	outsider := memorytest.Must(w.World, w.Review, w.Reviewer, memory.ReviewQuery{}).Items[0].Source.ID
	var regrade memory.Regrade
	regrade.IDs, regrade.Grade, regrade.Whole, regrade.Reason = []string{outsider}, memory.GradeQuarantine, memory.CircleSender, "It is "+word
	regrade.Basis = memorytest.Must(w.World, w.PreviewRegrade, w.Reviewer, regrade.Regrading).Basis
	memorytest.Must(w.World, w.Regrade, w.Reviewer, regrade)
	w.Settle()
	require.Subset(t, w.Holding(word), []string{"ledger", "messages", "message_claims", "review_items", memorytest.InGraph, memorytest.InSavedFile})

	erased := memorytest.Must(w.World, w.EraseSource, w.Reviewer, memory.Erase{ID: outsider, Reason: "Asked for by its subject."})
	require.Equal(t, memory.Extent{ReviewItems: 1, Messages: 1, Names: 2}, erased.Erased)
	require.True(t, erased.Source.Quarantined)

	w.pages()
	w.Stores.Advance(24 * time.Hour)
	require.NoError(t, w.service.Sync(t.Context(), w.Reviewer, ref))
	read(connect.LanePull)
	_, err := w.service.Deliver(t.Context(), "forum", ref.ID, http.Header{"Secret": {"secret-of-the-hook"}}, []byte("a"))
	require.NoError(t, err)
	read(connect.LanePush)
	require.Equal(t, []string{"a0", "a0"}, w.pages())
	require.Len(t, w.messages(), 2)
	w.RequireGone(word)
}
