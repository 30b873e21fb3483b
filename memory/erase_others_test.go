package memory_test

import (
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"stale/memory"
	"stale/memory/graph"
	"stale/memory/ingest"
	"stale/memory/ingest/files"
	"stale/memory/memorytest"
)

// hear has the agent deliver a message, and reads it at once.
func hear(w *memorytest.World, message ingest.Message) *ingest.Report {
	w.T.Helper()
	inbox := w.Stores.Inbox(w.T, w.Service, ingest.Options{})
	receipts := memorytest.Must(w, inbox.Receive, w.Agent, []ingest.Message{message})
	_, err := inbox.Process(w.T.Context(), ingest.Job{Workspace: w.Agent.WorkspaceID, Message: receipts[0].ID})
	require.NoError(w.T, err)
	return memorytest.Must(w, inbox.Status, w.Agent, ingest.Query{ID: receipts[0].ID})
}

func eraseSource(w *memorytest.World, id string) *memory.Erased {
	w.T.Helper()
	return memorytest.Must(w, w.EraseSource, w.Reviewer, memory.Erase{ID: id, Reason: "Asked for by its subject."})
}

func losses(preview *memory.ErasePreview) []string {
	var lines []string
	for _, loss := range preview.Losses {
		lines = append(lines, string(loss.Kind)+" of "+loss.SourceID+": "+loss.Text)
	}
	return lines
}

func march(day int) time.Time { return time.Date(2026, time.March, day, 9, 0, 0, 0, time.UTC) }

func TestErasingASourceLeavesWhatOthersSaid(t *testing.T) {
	t.Parallel()
	w := memorytest.New(t)
	w.Source("jane", memory.Trusted)
	const price, fee, higherFee = "The Pro plan costs $9,000 a year.", "The late fee is $50.", "The late fee is $75."
	hers := hear(w, ingest.Message{SourceID: "jane", Text: price + "\n\n" + fee, Author: "Jane Quill", SentAt: march(1)})
	confirming := ingest.Message{
		SourceID: memorytest.Team, ExternalID: "m2", Text: price, Author: "Ben", SentAt: march(2),
		Attachments: []files.Attachment{{Name: "rates.bin", Data: []byte("\x00the rate card")}},
	}
	confirmed := hear(w, confirming)
	require.Equal(t, memory.ClaimConfirmed, confirmed.Claims[0].Outcome)
	disputing := hear(w, ingest.Message{SourceID: memorytest.Stranger, Text: higherFee, SentAt: march(3)})
	byHand := memorytest.Must(w, w.Update, w.Agent, memory.Update{
		ID: hers.Claims[1].NodeID, NewContent: "There is no late fee.", SourceID: memorytest.Stranger, Reason: "Jane Quill was wrong.",
	})
	memorytest.Must(w, w.KeepUpload, w.Reviewer, []memory.UploadedFile{{File: memory.ThingsFile, Name: "lots.csv", Data: []byte("id")}})
	w.Settle()

	preview := memorytest.Must(w, w.PreviewEraseSource, w.Reviewer, memory.ErasePreviewQuery{ID: "jane"})
	require.Equal(t, []string{"upload of person:ana: lots.csv", "note of agent:billing: Jane Quill was wrong."},
		losses(preview))
	require.Equal(t, []string{hers.Claims[0].NodeID}, idsOfNodes(preview.TakenOver.First))
	require.Equal(t, memory.Extent{Versions: 2, Messages: 1, Names: 1, Notes: 1}, preview.Extent)
	require.Equal(t, preview.Extent, eraseSource(w, "jane").Erased)
	require.Equal(t, memory.Unchanged, eraseSource(w, "jane").Outcome)
	w.RequireGone("Quill")

	require.Equal(t, []string{"message_files"}, w.Holding("the rate card"))
	for id, text := range map[string]string{confirmed.ID: price, disputing.ID: higherFee} {
		require.Equal(t, text, memorytest.Must(w, w.FindMessage, w.Reviewer, id).Text)
	}
	for id, text := range map[string]string{disputing.Claims[0].ReviewID: higherFee, byHand.ReviewID: "There is no late fee."} {
		item := memorytest.Must(w, w.ReviewItem, w.Reviewer, memory.ItemQuery{ID: id})
		require.Equal(t, text, item.New.Content)
		approval := memory.Decision{ID: id, Basis: item.Basis, Decision: memory.RuledApproved, KeepBoth: true}
		require.Equal(t, text, memorytest.Must(w, w.Decide, w.Reviewer, approval).Node.Content)
	}

	heir := w.Get(w.Get(hers.Claims[0].NodeID).SupersededBy)
	require.Equal(t, graph.StatusValid, heir.Status)
	require.Equal(t, []string{price, "Ben"}, []string{heir.Content, heir.Author})
	confirming.Deleted = true
	hear(w, confirming)
	require.Equal(t, graph.StatusRetracted, w.Get(heir.ID).Status, "it now rests on the message that confirmed it")
}

func TestErasingAFactNamesTheOthersWhoSaidIt(t *testing.T) {
	t.Parallel()
	w := memorytest.New(t)
	w.Source("jane", memory.Trusted)
	const fee, higherFee = "The late fee is $50.", "The late fee is $75."
	fact := hear(w, ingest.Message{SourceID: "jane", Text: fee, SentAt: march(1)}).Claims[0].NodeID
	hear(w, ingest.Message{SourceID: memorytest.Team, Text: fee, SentAt: march(2)})
	disputing := hear(w, ingest.Message{SourceID: memorytest.Stranger, Text: higherFee, SentAt: march(3)})
	w.Replace(fact, "", "It is not $50.", memorytest.Stranger)

	preview := memorytest.Must(w, w.PreviewEraseNode, w.Reviewer, memory.ErasePreviewQuery{ID: fact})
	require.Equal(t, []string{"message of team: " + fee, "review item of stranger: It is not $50."}, losses(preview))
	w.Erase(fact)
	require.Equal(t, higherFee, memorytest.Must(w, w.FindMessage, w.Reviewer, disputing.ID).Text)
	item := memorytest.Must(w, w.ReviewItem, w.Reviewer, memory.ItemQuery{ID: disputing.Claims[0].ReviewID})
	require.Equal(t, memory.ItemPending, item.Status)
	require.Equal(t, higherFee, item.New.Content)
}

func TestTheReasonForAReplacementGoesAndTheReplacementStays(t *testing.T) {
	v := newVandal(t)
	word := memorytest.Marker()
	v.Fact("pin", "The PIN is "+word, memorytest.Team)
	memorytest.Must(v.World, v.Update, v.Agent, memory.Update{
		ID: "pin", NewID: "changed", NewContent: "The PIN is a new one", SourceID: memorytest.Team, Reason: "It was " + word,
	})
	v.Fact("code", "The code is "+word, memorytest.Team)
	waiting := memorytest.Must(v.World, v.Update, v.Agent, memory.Update{
		ID: "code", NewContent: "The code has changed", SourceID: memorytest.Stranger, Reason: "It was " + word,
	}).ReviewID
	basis := memorytest.Must(v.World, v.ReviewItem, v.Reviewer, memory.ItemQuery{ID: waiting}).Basis
	memorytest.Must(v.World, v.Decide, v.Reviewer, memory.Decision{ID: waiting, Basis: basis, Decision: memory.RuledApproved})
	v.Settle()
	const entry = " WHERE revision = 7"
	salts := `SELECT convert_from(texts, 'UTF8')::json->'salts'->>1 FROM ledger` + entry
	oldSalt := selectTexts(t, v.Stores.DatabaseURL, salts)[0]
	original := selectTexts(t, v.Stores.DatabaseURL, `SELECT convert_from(texts, 'UTF8') FROM ledger`+entry)[0]

	for _, id := range []string{"pin", "code"} {
		require.Equal(t, memory.Extent{Versions: 1, Notes: 1}, v.Erase(id).Erased)
	}
	v.RequireGone(word)
	require.Empty(t, v.Holding(oldSalt), "the reason could be guessed with it")
	require.Equal(t, "The PIN is a new one", v.Get("changed").Content)
	require.Equal(t, graph.StatusValid, v.Get("changed").Status)

	erased := selectTexts(t, v.Stores.DatabaseURL, `SELECT convert_from(texts, 'UTF8') FROM ledger`+entry)[0]
	store := func(texts, note string) {
		v.sql(`UPDATE ledger SET texts = convert_to($$` + texts + `$$, 'UTF8'), note = '` + note + `'` + entry)
	}
	store(original, "It was "+word)
	require.ErrorContains(t, v.verify(), "erased a text that has been put back")

	// Whoever alters what is left can make its digest agree, but not the one that the erasure put in the chain.
	salt := selectTexts(t, v.Stores.DatabaseURL, `SELECT $$`+erased+`$$::json->'salts'->>1`)[0]
	digestOf := func(content string) string { return memory.Digest(content, "", "", "", "", "", "", "", salt) }
	forged := strings.Replace(erased, "The PIN is a new one", "The PIN is 0000", 1)
	store(forged, "")
	require.ErrorContains(t, v.verify(), "entry 7 has altered text")
	require.Contains(t, forged, digestOf("The PIN is a new one"))
	store(strings.Replace(forged, digestOf("The PIN is a new one"), digestOf("The PIN is 0000"), 1), "")
	require.ErrorContains(t, v.verify(), "entry 7 has altered text")

	store(erased, "")
	v.Erase("changed")
	v.RequireGone("The PIN is a new one")
}

func TestErasingAThingOrARecallReopensItsNoticesAndLiftsNoHold(t *testing.T) {
	t.Parallel()
	w := memorytest.New(t)
	word := memorytest.Marker()
	start := w.Dairy()
	start.Reason = "The probe read " + word
	recall := w.Judged(memorytest.Must(w, w.StartRecall, w.Reviewer, start))
	notice := func(recipient string) *memory.RecallNotice {
		return memorytest.Must(w, w.RecallNotice, w.Reviewer, memory.NoticeRef{ID: recall, RecipientID: recipient})
	}
	for recipient, note := range map[string]string{"cafe": "Rang the owner, Odile.", "hotel": "Supplied through CAFÉ LUNE.", "deli": "Checked."} {
		ref := memory.NoticeRef{ID: recall, RecipientID: recipient}
		memorytest.Must(w, w.ApproveNotice, w.Reviewer, memory.NoticeDecision{NoticeRef: ref, Basis: notice(recipient).Basis, Note: note})
	}
	memorytest.Must(w, w.RegisterSource, w.Agent, memory.NewSource{ID: "impostor", Name: "Brie 1", Trust: memory.Untrusted})
	preview := memorytest.Must(w, w.PreviewEraseSource, w.Reviewer, memory.ErasePreviewQuery{ID: "impostor"})
	require.Equal(t, "b1", preview.Namesakes[0].ID)
	require.Zero(t, preview.Things)
	w.Settle()

	erase := memory.Erase{ID: "cafe", Reason: "Asked for by its owner."}
	require.Equal(t, memory.Extent{Things: 1, Notes: 2}, memorytest.Must(w, w.EraseThing, w.Reviewer, erase).Erased)
	require.Equal(t, memory.Unchanged, memorytest.Must(w, w.EraseThing, w.Reviewer, erase).Outcome)
	w.Dairy()
	for _, gone := range []string{"Lune", "LUNE", "lune.example", "Odile"} {
		// The saved file is shared with other tests, which have the same dairy.
		require.Subset(t, []string{memorytest.InSavedFile}, w.Holding(gone))
	}
	require.Equal(t, memory.NoticeDraft, notice("cafe").State)
	require.Equal(t, memory.NoticeApproved, notice("deli").State)

	erase.ID = recall
	require.Equal(t, memory.Extent{Notes: 2}, memorytest.Must(w, w.EraseRecall, w.Reviewer, erase).Erased)
	w.RequireGone(word)
	deli := notice("deli")
	require.Equal(t, memory.NoticeDraft, deli.State)
	require.Contains(t, deli.Wording.Body, memory.ErasedText)
	ship := memory.NewAction{ID: "ship", Content: "Ship it", DependsOn: []string{"probe-b5"}, About: []string{"b1"}}
	memorytest.Must(w, w.Propose, w.Agent, ship)
	require.False(t, w.Verdict("ship").Allowed)
	erase.ID = "recall_unknown"
	memorytest.Refused(w, memory.NotFound, w.EraseRecall, w.Reviewer, erase)
}
