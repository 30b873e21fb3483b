package connect_test

import (
	"context"
	"fmt"
	"net/http"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"stale/memory"
	"stale/memory/connect"
	"stale/memory/erase"
	"stale/memory/ingest"
	"stale/memory/memorytest"
	"stale/memory/review"
	"stale/memory/trust"
)

func TestNoSyncOrDeliveryBringsAnErasedSourceBack(t *testing.T) {
	t.Parallel()
	w, word := newWorld(t), memorytest.Marker()
	w.onPage(func(_ http.ResponseWriter, _ *http.Request, page *connect.Page) bool {
		// The cursor never moves, so each pull fetches everything again.
		page.Cursor, page.More = "0", false
		page.Messages[0] = connect.Message{
			ID:     "post-" + word,
			Place:  connect.Place{ID: "a", Name: "About " + word, URL: "https://example.com/" + word},
			URL:    "https://example.com/post/" + word,
			Author: connect.Author{ID: word, Name: word},
			Text:   "The door code for the warehouse is " + word + ".",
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
	quiet := review.ListQuery{Status: review.ListQuiet}
	outsider := memorytest.Must(w.World, w.Review.List, w.Reviewer, quiet).Items[0].Source.ID
	var regrade trust.BulkChange
	regrade.IDs, regrade.Step, regrade.Whole, regrade.Reason = []string{
		outsider,
	}, trust.StepQuarantine, trust.GroupSender, "It is "+word
	regrade.Basis = memorytest.Must(w.World, w.Trust.PreviewMany, w.Reviewer, regrade.Selection).Basis
	memorytest.Must(w.World, w.Trust.ChangeMany, w.Reviewer, regrade)
	w.Settle()
	require.Subset(
		t, w.Holding(word),
		[]string{"ledger", "messages", "message_claims", "review_items", memorytest.InGraph, memorytest.InSavedFile},
	)

	erased := memorytest.Must(
		w.World, w.Erase.Source, w.Reviewer, erase.Request{ID: outsider, Reason: "Asked for by its subject."},
	)
	require.Equal(t, erase.Extent{ReviewItems: 1, Messages: 1, Names: 2}, erased.Erased)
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

// postWithParts has each pull bring a post with a quotation and a file, one that only forwards, and a colleague's post.
func postWithParts(t *testing.T, w *world, word string) {
	t.Helper()
	place := connect.Place{ID: "a", Name: "Support"}
	jane := connect.Author{ID: "u1", Name: "Jane " + word}
	file := connect.Part{Key: "f1", Author: jane, File: &connect.RemoteFile{
		Name: "scan.bin", Fetch: func() ([]byte, error) { return []byte("\x00scan of " + word), nil },
	}}
	session := &connect.Session{ReadNote: func(context.Context, string) (string, error) { return "", nil }}
	var batch connect.Batch
	post := func(id string, by connect.Author, text string, parts ...connect.Part) {
		sent := time.Date(2026, time.March, 1, 9, len(batch.Messages), 0, 0, time.UTC)
		whole := connect.Message{ID: id, Place: place, Author: by, Text: text, SentAt: sent}
		require.NoError(t, batch.AddWithParts(t.Context(), session, whole, parts))
	}
	post("p1", jane, "The late fee is $50.", connect.Quotes(jane, "My bank wrote of "+word)[0], file)
	post("p2", jane, "", connect.Quotes(jane, "Forwarded alone")...)
	ben := connect.Author{ID: "u2", Name: "Ben"}
	post("p1/reply", ben, "Thank you.", connect.Quotes(ben, "What Ben quoted")...)
	require.NotContains(t, fmt.Sprint(batch.Notes), word, "no erasure reaches a connector's notes")
	w.onPage(func(_ http.ResponseWriter, _ *http.Request, page *connect.Page) bool {
		page.More = false
		page.Messages = batch.Messages
		return false
	})
	require.Empty(t, w.work(w.add("a"), connect.LanePull).Failure)
	for _, message := range w.messages() {
		_, err := w.inbox.Process(t.Context(), ingest.Job{Workspace: w.Reviewer.WorkspaceID, Message: message.ID})
		require.NoError(t, err)
	}
	w.Settle()
}

func janesItem(w *world) *memory.Item {
	items := memorytest.Must(w.World, w.Review.List, w.Reviewer, review.ListQuery{Status: review.ListQuiet}).Items
	return items[slices.IndexFunc(items, func(item *memory.Item) bool { return item.New.Content == "The late fee is $50." })]
}

func TestAnErasedSourceTakesWhatItPassedOn(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	word := memorytest.Marker()
	postWithParts(t, w, word)
	jane := janesItem(w).Source.ID
	memorytest.Must(w.World, w.Erase.Source, w.Reviewer, erase.Request{ID: jane, Reason: "Asked for by its subject."})
	w.RequireGone(word)
	require.Empty(t, w.Holding("Forwarded alone"))
	require.Contains(t, w.Holding("What Ben quoted"), "messages")
}

func TestAnErasedFactTakesTheQuotesAndFilesOfItsMessage(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	word := memorytest.Marker()
	postWithParts(t, w, word)
	item := janesItem(w)
	approval := review.Decision{ID: item.ID, Basis: item.Basis, Decision: review.Approve}
	w.EraseNode(memorytest.Must(w.World, w.Review.Decide, w.Reviewer, approval).Node.ID)
	require.Empty(t, w.Holding("scan of "+word))
	require.NotContains(t, w.Holding("My bank wrote"), "messages")
	for _, kept := range []string{"Forwarded alone", "Thank you.", "What Ben quoted"} {
		require.Contains(t, w.Holding(kept), "messages")
	}
}
