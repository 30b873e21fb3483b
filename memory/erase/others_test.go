package erase_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"stale/memory"
	"stale/memory/erase"
	"stale/memory/graph"
	"stale/memory/importer"
	"stale/memory/ingest"
	"stale/memory/ingest/files"
	"stale/memory/memorytest"
	"stale/memory/nodes"
	"stale/memory/recall"
	"stale/memory/reconcile"
	"stale/memory/review"
	"stale/memory/trust"
)

func losses(preview *erase.Preview) []string {
	var lines []string
	for _, loss := range preview.Losses {
		lines = append(lines, string(loss.Kind)+" of "+loss.SourceID+": "+loss.Text)
	}
	return lines
}

func TestErasingASourceLeavesWhatOthersSaid(t *testing.T) {
	t.Parallel()
	w := memorytest.New(t)
	w.Source("jane", memory.Trusted)
	const price, fee, higherFee = "The Pro plan costs $9,000 a year.", "The late fee is $50.", "The late fee is $75."
	hers := memorytest.SendMessage(
		w,
		ingest.Message{SourceID: "jane", Text: price + "\n\n" + fee, Author: "Jane Quill", SentAt: memorytest.March(1)},
	)
	confirming := ingest.Message{
		SourceID: memorytest.Team, ExternalID: "m2", Text: price, Author: "Ben", SentAt: memorytest.March(2),
		Attachments: []files.Attachment{{Name: "rates.bin", Data: []byte("\x00the rate card")}},
	}
	confirmed := memorytest.SendMessage(w, confirming)
	require.Equal(t, reconcile.ClaimConfirmed, confirmed.Claims[0].Outcome)
	disputing := memorytest.SendMessage(
		w, ingest.Message{SourceID: memorytest.Stranger, Text: higherFee, SentAt: memorytest.March(3)},
	)
	byHand := memorytest.Must(w, w.Nodes.Update, w.Agent, nodes.Update{
		ID:         hers.Claims[1].NodeID,
		NewContent: "There is no late fee.",
		SourceID:   memorytest.Stranger,
		Reason:     "Jane Quill was wrong.",
	})
	memorytest.Must(
		w, w.Importer.KeepUpload, w.Reviewer,
		[]importer.UploadedFile{{File: memory.ThingsFile, Name: "lots.csv", Data: []byte("id")}},
	)
	w.Settle()

	preview := memorytest.Must(w, w.Erase.PreviewSource, w.Reviewer, erase.PreviewQuery{ID: "jane"})
	require.Equal(t, []string{"upload of person:ana: lots.csv", "note of agent:billing: Jane Quill was wrong."},
		losses(preview))
	require.Equal(t, []string{hers.Claims[0].NodeID}, idsOfNodes(preview.TakenOver.First))
	require.Equal(t, erase.Extent{Versions: 2, Messages: 1, Names: 1, Notes: 1}, preview.Extent)
	require.Equal(t, preview.Extent, memorytest.EraseSource(w, "jane").Erased)
	require.Equal(t, memory.Unchanged, memorytest.EraseSource(w, "jane").Outcome)
	w.RequireGone("Quill")

	require.Equal(t, []string{"message_files"}, w.Holding("the rate card"))
	for id, text := range map[string]string{confirmed.ID: price, disputing.ID: higherFee} {
		require.Equal(t, text, memorytest.Must(w, w.Reconcile.FindMessage, w.Reviewer, id).Text)
	}
	for id, text := range map[string]string{disputing.Claims[0].ReviewID: higherFee, byHand.ReviewID: "There is no late fee."} {
		item := memorytest.Must(w, w.Review.Item, w.Reviewer, memory.IDQuery{ID: id})
		require.Equal(t, text, item.New.Content)
		approval := review.Decision{ID: id, Basis: item.Basis, Decision: review.Approve, KeepBoth: true}
		require.Equal(t, text, memorytest.Must(w, w.Review.Decide, w.Reviewer, approval).Node.Content)
	}

	heir := w.Get(w.Get(hers.Claims[0].NodeID).SupersededBy)
	require.Equal(t, graph.StatusValid, heir.Status)
	require.Equal(t, []string{price, "Ben"}, []string{heir.Content, heir.Author})
	confirming.Deleted = true
	memorytest.SendMessage(w, confirming)
	require.Equal(t, graph.StatusRetracted, w.Get(heir.ID).Status, "it now rests on the message that confirmed it")
}

func TestErasingAFactNamesTheOthersWhoSaidIt(t *testing.T) {
	t.Parallel()
	w := memorytest.New(t)
	w.Source("jane", memory.Trusted)
	const fee, higherFee = "The late fee is $50.", "The late fee is $75."
	fact := memorytest.SendMessage(w, ingest.Message{SourceID: "jane", Text: fee, SentAt: memorytest.March(1)}).Claims[0].NodeID
	memorytest.SendMessage(w, ingest.Message{SourceID: memorytest.Team, Text: fee, SentAt: memorytest.March(2)})
	disputing := memorytest.SendMessage(
		w, ingest.Message{SourceID: memorytest.Stranger, Text: higherFee, SentAt: memorytest.March(3)},
	)
	w.Replace(fact, "", "It is not $50.", memorytest.Stranger)

	preview := memorytest.Must(w, w.Erase.PreviewNode, w.Reviewer, erase.PreviewQuery{ID: fact})
	require.Equal(t, []string{"message of team: " + fee, "review item of stranger: It is not $50."}, losses(preview))
	w.EraseNode(fact)
	require.Equal(t, higherFee, memorytest.Must(w, w.Reconcile.FindMessage, w.Reviewer, disputing.ID).Text)
	item := memorytest.Must(w, w.Review.Item, w.Reviewer, memory.IDQuery{ID: disputing.Claims[0].ReviewID})
	require.Equal(t, memory.ItemPending, item.Status)
	require.Equal(t, higherFee, item.New.Content)
}

func TestTheReasonForAReplacementGoesAndTheReplacementStays(t *testing.T) {
	v := memorytest.NewTamperer(t)
	word := memorytest.Marker()
	v.Fact("pin", "The PIN is "+word, memorytest.Team)
	memorytest.Must(v.World, v.Nodes.Update, v.Agent, nodes.Update{
		ID: "pin", NewID: "changed", NewContent: "The PIN is a new one", SourceID: memorytest.Team, Reason: "It was " + word,
	})
	v.Fact("code", "The code is "+word, memorytest.Team)
	waiting := memorytest.Must(v.World, v.Nodes.Update, v.Agent, nodes.Update{
		ID: "code", NewContent: "The code has changed", SourceID: memorytest.Stranger, Reason: "It was " + word,
	}).ReviewID
	basis := memorytest.Must(v.World, v.Review.Item, v.Reviewer, memory.IDQuery{ID: waiting}).Basis
	memorytest.Must(
		v.World, v.Review.Decide, v.Reviewer, review.Decision{ID: waiting, Basis: basis, Decision: review.Approve},
	)
	v.Settle()
	const entry = " WHERE revision = 7"
	salts := `SELECT convert_from(texts, 'UTF8')::json->'salts'->>1 FROM ledger` + entry
	oldSalt := selectTexts(t, v.Stores.DatabaseURL, salts)[0]
	original := selectTexts(t, v.Stores.DatabaseURL, `SELECT convert_from(texts, 'UTF8') FROM ledger`+entry)[0]

	for _, id := range []string{"pin", "code"} {
		require.Equal(t, erase.Extent{Versions: 1, Notes: 1}, v.EraseNode(id).Erased)
	}
	v.RequireGone(word)
	require.Empty(t, v.Holding(oldSalt), "the reason could be guessed with it")
	require.Equal(t, "The PIN is a new one", v.Get("changed").Content)
	require.Equal(t, graph.StatusValid, v.Get("changed").Status)

	erased := selectTexts(t, v.Stores.DatabaseURL, `SELECT convert_from(texts, 'UTF8') FROM ledger`+entry)[0]
	store := func(texts, note string) {
		v.SQL(`UPDATE ledger SET texts = convert_to($$` + texts + `$$, 'UTF8'), note = '` + note + `'` + entry)
	}
	store(original, "It was "+word)
	require.ErrorContains(t, v.VerifyWorkspace(), "erased a text that has been put back")

	// Whoever alters what is left can make its digest agree, but not the one that the erasure put in the chain.
	salt := selectTexts(t, v.Stores.DatabaseURL, `SELECT $$`+erased+`$$::json->'salts'->>1`)[0]
	digestOf := func(content string) string { return memory.Digest(content, "", "", "", "", "", "", "", salt) }
	forged := strings.Replace(erased, "The PIN is a new one", "The PIN is 0000", 1)
	store(forged, "")
	require.ErrorContains(t, v.VerifyWorkspace(), "entry 7 has altered text")
	require.Contains(t, forged, digestOf("The PIN is a new one"))
	store(strings.Replace(forged, digestOf("The PIN is a new one"), digestOf("The PIN is 0000"), 1), "")
	require.ErrorContains(t, v.VerifyWorkspace(), "entry 7 has altered text")

	store(erased, "")
	v.EraseNode("changed")
	v.RequireGone("The PIN is a new one")
}

func TestErasingAThingOrARecallReopensItsNoticesAndLiftsNoHold(t *testing.T) {
	t.Parallel()
	w := memorytest.New(t)
	word := memorytest.Marker()
	start := w.Dairy()
	start.Reason = "The probe read " + word
	started := w.Judged(memorytest.Must(w, w.Recalls.Start, w.Reviewer, start))
	notice := func(recipient string) *recall.Notice {
		return memorytest.Must(w, w.Recalls.Notice, w.Reviewer, recall.NoticeRef{ID: started, RecipientID: recipient})
	}
	for recipient, note := range map[string]string{"cafe": "Rang the owner, Odile.", "hotel": "Supplied through CAFÉ LUNE.", "deli": "Checked."} {
		ref := recall.NoticeRef{ID: started, RecipientID: recipient}
		memorytest.Must(
			w, w.Recalls.ApproveNotice, w.Reviewer,
			recall.NoticeDecision{NoticeRef: ref, Basis: notice(recipient).Basis, Note: note},
		)
	}
	memorytest.Must(
		w, w.Trust.RegisterSource, w.Agent, trust.NewSource{ID: "impostor", Name: "Brie 1", Trust: memory.Untrusted},
	)
	preview := memorytest.Must(w, w.Erase.PreviewSource, w.Reviewer, erase.PreviewQuery{ID: "impostor"})
	require.Equal(t, "b1", preview.Namesakes[0].ID)
	require.Zero(t, preview.Things)
	w.Settle()

	request := erase.Request{ID: "cafe", Reason: "Asked for by its owner."}
	require.Equal(t, erase.Extent{Things: 1, Notes: 2}, memorytest.Must(w, w.Erase.Thing, w.Reviewer, request).Erased)
	require.Equal(t, memory.Unchanged, memorytest.Must(w, w.Erase.Thing, w.Reviewer, request).Outcome)
	w.Dairy()
	for _, gone := range []string{"Lune", "LUNE", "lune.example", "Odile"} {
		// The saved file is shared with other tests, which have the same dairy.
		require.Subset(t, []string{memorytest.InSavedFile}, w.Holding(gone))
	}
	require.Equal(t, recall.NoticeDraft, notice("cafe").State)
	require.Equal(t, recall.NoticeApproved, notice("deli").State)

	request.ID = started
	require.Equal(t, erase.Extent{Notes: 2}, memorytest.Must(w, w.Erase.Recall, w.Reviewer, request).Erased)
	w.RequireGone(word)
	deli := notice("deli")
	require.Equal(t, recall.NoticeDraft, deli.State)
	require.Contains(t, deli.Wording.Body, memory.ErasedText)
	ship := nodes.NewAction{ID: "ship", Content: "Ship it", DependsOn: []string{"probe-b5"}, About: []string{"b1"}}
	memorytest.Must(w, w.Nodes.Propose, w.Agent, ship)
	require.False(t, w.Verdict("ship").Allowed)
	request.ID = "recall_unknown"
	memorytest.Refused(w, memory.NotFound, w.Erase.Recall, w.Reviewer, request)
}
