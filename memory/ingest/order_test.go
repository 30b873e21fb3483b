package ingest_test

import (
	"context"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"stale/memory/graph"
	"stale/memory/ingest"
	"stale/memory/ingest/files"
	"stale/memory/memorytest"
)

func TestRevisionsOutOfOrder(t *testing.T) {
	const fifteen = "The renewal price is $15,000 per year."
	at := func(text string, edited time.Time) ingest.Message {
		return ingest.Message{SourceID: team, ExternalID: "m1", Text: text, Deleted: text == "", EditedAt: edited}
	}
	run(t, map[string]func(*testing.T, world){
		"a late deletion leaves what was said after it": func(t *testing.T, w world) {
			w.deliverClaim(added, at(nine, day(1)))
			w.deliverClaim(updated, at(twelve, day(3)))
			require.True(t, w.ingestAs(w.Agent, at("", day(2))).Replayed)
			w.requireFacts(twelve)
			w.ingestAs(w.Agent, at("", day(3)))
			w.requireFacts()
		},
		"edits made before an undated original arrived keep their own order": func(_ *testing.T, w world) {
			w.deliverClaim(added, at(nine, time.Time{}))
			w.deliverClaim(updated, at(twelve, day(1)))
			w.deliverClaim(updated, at(fifteen, day(3)))
			w.ingestAs(w.Agent, at(twelve, day(2)))
			w.requireFacts(fifteen)
		},
		"an edit is never too late for its original, which a hook dates by its arrival": func(t *testing.T, w world) {
			first := w.deliverClaim(added, ingest.Message{SourceID: team, ExternalID: "m1", Text: nine, SentAt: day(2)})
			w.ingestAs(w.Agent, at(twelve, day(1)))
			w.requireFacts(twelve)
			require.Equal(t, graph.StatusSuperseded, w.Get(first.NodeID).Status)
		},
	})
}

// opening is the store, with a step as each file is opened.
type opening struct {
	ingest.Store

	meanwhile func()
}

func (s opening) MessageFile(ctx context.Context, workspace, id string) ([]byte, error) {
	s.meanwhile()
	return s.Store.MessageFile(ctx, workspace, id)
}

func TestAMailThatIsDeletedWhileItIsReadLeavesNoAttachment(t *testing.T) {
	t.Parallel()
	const mail = "From: kim@example.com\nMIME-Version: 1.0\nContent-Type: multipart/mixed; boundary=b\n\n--b\nContent-Type: text/plain\n\nHello.\n" +
		"--b\nContent-Type: text/plain\nContent-Disposition: attachment; filename=prices.txt\n\n" + nine + "\n--b--\n"
	s := idleServer(t, memorytest.NewStores(t), ingest.Options{})
	w := s.world(t)
	w.receive(
		ingest.Message{
			SourceID:    team,
			ExternalID:  "m1",
			Attachments: []files.Attachment{{Name: "terms.eml", Data: []byte(mail)}},
		},
	)
	slow := ingest.New(s.memory, opening{s.stores.Ledger, func() {
		w.receive(ingest.Message{SourceID: team, ExternalID: "m1", Deleted: true})
	}}, ingest.Options{})
	defer slow.Close()
	world{w.World, slow}.processAll()
	w.processAll()
	w.requireFacts()
}
