package ingest_test

import (
	"testing"

	"github.com/stretchr/testify/require"

	"stale/memory"
	"stale/memory/graph"
	"stale/memory/ingest"
	"stale/memory/ingest/files"
	"stale/memory/memorytest"
	"stale/memory/review"
	"stale/memory/trust"
)

func from(source, id, text string) ingest.Message {
	return ingest.Message{SourceID: source, ExternalID: id, Text: text}
}

func TestEditsAndDeletions(t *testing.T) {
	const seats = "The seat limit is 40."
	run(t, map[string]func(*testing.T, world){
		"an edit replaces, keeps and retracts, and a deletion retracts the rest": func(t *testing.T, w world) {
			first := w.ingestAs(w.Agent, from(team, "m1", nine+" "+seats+" The launch date is 4 May 2027."))
			revision := w.Counts().Revision
			again := w.ingestAs(w.Agent, from(team, "m1", nine+" "+seats+" The launch date is 4 May 2027."))
			require.True(t, again.Replayed)
			require.Equal(t, first.Claims, again.Claims)
			require.Equal(t, revision, w.Counts().Revision)

			w.ingestAs(w.Agent, from(team, "m1", twelve+" "+seats))
			w.requireFacts(twelve, seats)
			require.Equal(t, graph.StatusValid, w.Get(first.Claims[1].NodeID).Status)
			require.Equal(t, graph.StatusRetracted, w.Get(first.Claims[2].NodeID).Status)
			w.delete(team, "m1")
			w.requireFacts()
		},
		"a delivery that comes after its edit or deletion changes nothing": func(_ *testing.T, w world) {
			original := ingest.Message{SourceID: team, ExternalID: "m1", Text: nine, SentAt: day(1)}
			edit := ingest.Message{SourceID: team, ExternalID: "m1", Text: twelve, SentAt: day(1), EditedAt: day(2)}
			w.deliverClaim(added, edit)
			w.ingestAs(w.Agent, original)
			w.requireFacts(twelve)
			w.delete(team, "m1")
			w.ingestAs(w.Agent, edit)
			w.requireFacts()
		},
		"a trusted confirmation takes over, and a stranger's does not": func(t *testing.T, w world) {
			w.Source("finance", memory.Trusted)
			first := w.deliverClaim(added, from(team, "m1", nine))
			w.deliverClaim(confirmed, from("finance", "m2", nine))
			w.deliverClaim(confirmed, from(stranger, "m3", nine))
			w.delete(team, "m1")
			heir := w.facts()[0]
			require.Equal(
				t, []string{"finance", first.NodeID + "@1", nine},
				[]string{heir.SourceID, heir.Supersedes, heir.Content},
			)
			w.delete("finance", "m2")
			w.requireFacts()
		},
		"a fact stands while its own source still says it": func(t *testing.T, w world) {
			first := w.deliverClaim(added, from(team, "m1", nine))
			w.deliverClaim(confirmed, from(team, "m2", nine))
			w.delete(team, "m1")
			require.Equal(t, graph.StatusValid, w.Get(first.NodeID).Status)
			w.delete(team, "m2")
			w.requireFacts()
		},
		"a deletion leaves alone what it only confirmed, or what has been replaced": func(_ *testing.T, w world) {
			w.Fact("seats", seats, team)
			w.ingestAs(w.Agent, from(team, "m1", seats+" "+nine))
			w.say(updated, team, twelve)
			w.delete(team, "m1")
			w.requireFacts(seats, twelve)
		},
		"a stranger's deletion withdraws what waits, and only asks to retract what was approved": func(t *testing.T, w world) {
			claims := w.ingestAs(w.Agent, from(stranger, "m1", nine+" "+seats)).Claims
			w.decide(claims[0].ReviewID, approve)
			w.delete(stranger, "m1")
			w.requireFacts(nine)
			require.Len(t, w.pending(), 1)
			require.Equal(t, memory.ItemRetract, w.pending()[0].Kind)
			withdrawn := w.item(claims[1].ReviewID)
			require.Equal(t, memory.ItemWithdrawn, withdrawn.Status)
			memorytest.Refused(
				w.World, memory.Conflict, w.Review.Undo, w.Reviewer, review.Undo{Revision: withdrawn.Decided.Revision},
			)
		},
		"an agent cannot end a dispute by deleting its message": func(t *testing.T, w world) {
			w.Fact("price", nine, team)
			w.Action("pay", "Pay it", "price")
			w.deliverClaim(queued, from(team, "m1", "The renewal price might go to $15k."))
			w.delete(team, "m1")
			require.False(t, w.Verdict("pay").Allowed)
		},
		"an outsider's edit through a connector waits": func(t *testing.T, w world) {
			connector := w.As(memory.Connector("github", "GitHub"))
			message := from("repo", "c1", nine)
			message.Source = &trust.NewSource{Name: "acme/site", Trust: memory.Trusted}
			fact := w.Get(w.ingestAs(connector, message).Claims[0].NodeID)
			require.Equal(t, []string{"connector:github"}, fact.By)
			require.False(t, fact.Tainted)
			memorytest.Refused(w.World, memory.Forbidden, w.inbox.Ingest, w.Agent, from("repo", "c1", twelve))

			edit := from("visitor", "c1", twelve)
			edit.Source = &trust.NewSource{Name: "A visitor"}
			require.Equal(t, queued, w.ingestAs(connector, edit).Claims[0].Outcome)
			w.requireFacts(nine)
			require.Len(t, w.pending(), 1)
		},
	})
}

const nineInFile = "Prices.txt / " + nine

func TestADeletionReachesAttachments(t *testing.T) {
	t.Parallel()
	w := idleServer(t, memorytest.NewStores(t), ingest.Options{}).world(t)
	message := from(team, "m1", "")
	message.Attachments = []files.Attachment{{Name: "prices.txt", Data: []byte(nine)}}
	w.receive(message)
	w.processAll()
	w.requireFacts(nineInFile)
	require.True(t, w.receive(message)[0].Repeated)
	w.receive(ingest.Message{SourceID: team, ExternalID: "m1", Deleted: true})
	w.processAll()
	w.requireFacts()
}

func TestAnEditRetractsOnlyTheAttachmentsThatItRemoves(t *testing.T) {
	t.Parallel()
	const seats, launch = "The seat limit is 40.", "The launch date is 4 May 2027."
	prices, limits := files.Attachment{
		Name: "prices.txt",
		Data: []byte(nine),
	}, files.Attachment{
		Name: "limits.txt",
		Data: []byte(seats),
	}
	w := idleServer(t, memorytest.NewStores(t), ingest.Options{}).world(t)
	edit := func(n int, attachments []files.Attachment) ingest.Receipt {
		receipt := w.receive(ingest.Message{SourceID: team, ExternalID: "m1", SentAt: day(1), EditedAt: day(n), Attachments: attachments, Text: launch})[0]
		w.processAll()
		return receipt
	}
	edit(1, []files.Attachment{prices})
	edit(2, nil)
	w.requireFacts(launch, nineInFile)
	require.False(t, edit(3, []files.Attachment{limits}).Repeated)
	w.requireFacts(launch, "Limits.txt / "+seats)
	require.True(t, edit(1, []files.Attachment{prices}).Repeated, "a late copy of the original")
	w.requireFacts(launch, "Limits.txt / "+seats)
	edit(4, []files.Attachment{prices, limits})
	w.requireFacts(launch, nineInFile, "Limits.txt / "+seats)
	require.False(t, edit(5, []files.Attachment{}).Repeated)
	w.requireFacts(launch)
}

func TestAMailThatIsSentAgainWithoutItsAttachmentRetractsIt(t *testing.T) {
	t.Parallel()
	const (
		body     = "From: kim@example.com\nMIME-Version: 1.0\nContent-Type: multipart/mixed; boundary=b\n\n--b\nContent-Type: text/plain\n\nThe seat limit is 40.\n"
		attached = "--b\nContent-Type: text/plain\nContent-Disposition: attachment; filename=prices.txt\n\n" + nine + "\n"
	)
	w := idleServer(t, memorytest.NewStores(t), ingest.Options{}).world(t)
	send := func(mail string) {
		w.receive(
			ingest.Message{
				SourceID:    team,
				ExternalID:  "m1",
				Attachments: []files.Attachment{{Name: "terms.eml", Data: []byte(mail + "--b--\n")}},
			},
		)
		w.processAll()
		// Reading the mail finds what is attached to it.
		w.processAll()
	}
	send(body + attached)
	w.requireFacts("The seat limit is 40.", nineInFile)
	send(body)
	w.requireFacts("The seat limit is 40.")
}
