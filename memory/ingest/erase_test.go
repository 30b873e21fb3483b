package ingest_test

import (
	"context"
	"testing"

	"github.com/stretchr/testify/require"

	"stale/memory"
	"stale/memory/erase"
	"stale/memory/graph"
	"stale/memory/ingest"
	"stale/memory/ingest/claims"
	"stale/memory/ingest/files"
	"stale/memory/memorytest"
	"stale/memory/reconcile"
	"stale/memory/trust"
)

func TestAnErasedFactTakesItsMessagesAndDoesNotComeBack(t *testing.T) {
	t.Parallel()
	w, word := newServer(t, memorytest.NewStores(t), ingest.Options{}).world(t), memorytest.Marker()
	secret := "The door code for the warehouse is " + word + "."
	page := ingest.Message{
		SourceID: team, ExternalID: "page-" + word, Text: secret + "\n\n" + nine, SentAt: day(1),
		Attachments: []files.Attachment{{Name: word + ".bin", Data: []byte("\x00\x01" + word)}},
	}
	first := w.ingestAs(w.Agent, page)
	code, price := first.Claims[0].NodeID, first.Claims[1].NodeID
	echo := w.ingestAs(
		w.Agent,
		ingest.Message{SourceID: stranger, Text: secret, Author: word, URL: "https://example.com/" + word, SentAt: day(2)},
	)
	kept := w.ingestAs(w.Agent, ingest.Message{SourceID: team, Text: "The late fee is $50."})
	message := func(id string) *reconcile.MessageRecord {
		found, err := w.Reconcile.FindMessage(t.Context(), w.Reviewer, id)
		require.NoError(t, err)
		return found
	}
	guessable := []string{message(first.ID).Digest, message(echo.ID).Digest, message(echo.ID).Key}
	w.Settle()
	require.Subset(t, w.Holding(word), []string{"messages", "message_files", "message_claims", "ledger"})

	erased := w.EraseNode(code)
	require.Equal(t, erase.Extent{Versions: 1, Messages: 3}, erased.Erased)
	require.Len(t, erased.MayRepeat, 1)
	require.Equal(t, price, erased.MayRepeat[0].ID, "it came from the same message")
	require.Equal(t, "The late fee is $50.", message(kept.ID).Text)
	for _, digest := range guessable {
		require.Empty(t, w.Holding(digest), "the text could be guessed against it")
	}

	require.True(t, w.ingestAs(w.Agent, page).Replayed)
	require.Equal(t, graph.StatusValid, w.Get(price).Status)

	page.Text, page.EditedAt = secret+"\n\n"+twelve, day(3)
	for range 2 {
		w.ingestAs(w.Agent, page)
	}
	require.Equal(t, graph.StatusRetracted, w.Get(price).Status, "a fact outlived an edit that Stale could not read")
	w.RequireGone(word)
}

func TestAnErasedMessageDoesNotComeBackThroughAnotherIntegration(t *testing.T) {
	t.Parallel()
	w := newServer(t, memorytest.NewStores(t), ingest.Options{}).world(t)
	deliver := func(integration, text string, sent int) *ingest.Report {
		source := &trust.NewSource{Name: "#pricing", Trust: memory.Trusted}
		return w.ingestAs(
			w.As(memory.Connector(integration, "Slack")),
			ingest.Message{SourceID: integration, Source: source, ExternalID: "m1", Text: text, SentAt: day(sent)},
		)
	}
	w.EraseNode(deliver("removed", nine, 1).Claims[0].NodeID)
	require.True(t, deliver("added", nine, 1).Replayed)
	w.requireFacts()

	deliver("unrelated", twelve, 2)
	w.requireFacts(twelve)
}

// interrupted is the built-in reader, during whose reading something happens.
type interrupted struct {
	claims.Reader

	meanwhile func()
}

func (r interrupted) Extract(ctx context.Context, message claims.Message) ([]claims.Claim, error) {
	r.meanwhile()
	return r.Reader.Extract(ctx, message)
}

func TestAMessageThatIsErasedWhileItIsReadStoresNothing(t *testing.T) {
	t.Parallel()
	var w world
	word := memorytest.Marker()
	w = idleServer(t, memorytest.NewStores(t), ingest.Options{Reader: interrupted{claims.Rules{}, func() {
		memorytest.Must(w.World, w.Erase.Source, w.Reviewer, erase.Request{ID: team, Reason: "Asked."})
	}}}).world(t)
	receipts, err := w.inbox.Receive(
		t.Context(), w.Agent,
		[]ingest.Message{{SourceID: team, Text: "The door code for the warehouse is " + word + "."}},
	)
	require.NoError(t, err)
	w.Settle()
	_, err = w.inbox.Process(t.Context(), ingest.Job{Workspace: w.Agent.WorkspaceID, Message: receipts[0].ID})
	require.NoError(t, err)
	require.Equal(
		t, reconcile.MessageDone,
		memorytest.Must(w.World, w.inbox.Status, w.Agent, ingest.Query{ID: receipts[0].ID}).State,
	)
	require.Empty(t, w.Holding(word))
}
