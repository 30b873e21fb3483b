package ingest_test

import (
	"testing"

	"github.com/stretchr/testify/require"

	"stale/memory"
	"stale/memory/ingest"
	"stale/memory/memorytest"
	"stale/memory/review"
	"stale/memory/trust"
)

// viaConnector delivers a revision of a message in a trusted channel. No text is a deletion.
func (w world) viaConnector(id, text string) *ingest.Report {
	w.T.Helper()
	message := from("channel", id, text)
	message.Source, message.Deleted = &trust.NewSource{Name: "#pricing", Trust: memory.Trusted}, text == ""
	return w.ingestAs(w.As(memory.Connector("slack", "Slack")), message)
}

func TestAnEditThatWaits(t *testing.T) {
	const hedged = "The renewal price might go to $15k."
	edited := func(w world) (item string) {
		w.Action("pay", "Pay it", w.viaConnector("m1", nine).Claims[0].NodeID)
		item = w.viaConnector("m1", hedged).Claims[0].ReviewID
		require.False(w.T, w.Verdict("pay").Allowed)
		return item
	}
	run(t, map[string]func(*testing.T, world){
		"does not save its fact from a deletion": func(t *testing.T, w world) {
			edited(w)
			w.viaConnector("m1", "")
			require.False(t, w.Verdict("pay").Allowed)
			w.requireFacts()
		},
		"nor from an edit that drops it, however many came between": func(_ *testing.T, w world) {
			edited(w)
			w.viaConnector("m1", hedged+" Thanks!")
			w.viaConnector("m1", "The renewal price might go to $16k.")
			w.requireFacts(nine)
			w.viaConnector("m1", "Thanks!")
			w.requireFacts()
		},
		"and is rejected leaves its fact until the message goes": func(_ *testing.T, w world) {
			w.decide(edited(w), reject)
			w.viaConnector("m1", hedged+" Thanks!")
			w.requireFacts(nine)
			w.viaConnector("m1", "")
			w.requireFacts()
		},
		"and is kept beside its fact goes with it": func(_ *testing.T, w world) {
			w.decide(edited(w), review.Decision{Decision: review.Approve, KeepBoth: true})
			w.viaConnector("m1", "")
			w.requireFacts()
		},
		"and is edited back leaves its fact": func(t *testing.T, w world) {
			edited(w)
			w.viaConnector("m1", nine)
			require.True(t, w.Verdict("pay").Allowed)
		},
		"takes no other message's fact with it": func(t *testing.T, w world) {
			w.Action("pay", "Pay it", w.viaConnector("m1", nine).Claims[0].NodeID)
			w.viaConnector("m2", hedged)
			w.viaConnector("m2", "")
			require.True(t, w.Verdict("pay").Allowed)
		},
	})
}

func TestAnOutsidersEditDoesNotSaveAFactFromTheTeamsDeletion(t *testing.T) {
	const seats = "The seat limit is 40."
	revise := func(w world, source string, level memory.Trust, n int, text string) {
		w.ingestAs(w.As(memory.Connector("github", "GitHub")), ingest.Message{
			SourceID: source, Source: &trust.NewSource{Name: source, Trust: level},
			ExternalID: "m1", Text: text, Deleted: text == "", SentAt: day(1), EditedAt: day(n),
		})
	}
	cutTo := func(w world, text string) {
		revise(w, "repo", memory.Trusted, 1, nine+" "+seats)
		revise(w, "visitor", memory.Untrusted, 2, text)
		w.requireFacts(nine, seats)
	}
	requireDeletionRetracts := func(w world) {
		revise(w, "repo", memory.Trusted, 3, "")
		w.requireFacts()
		require.Empty(w.T, w.pending())
	}
	run(t, map[string]func(*testing.T, world){
		"while its retraction waits": func(_ *testing.T, w world) {
			cutTo(w, seats)
			requireDeletionRetracts(w)
		},
		"after its retraction was rejected": func(_ *testing.T, w world) {
			cutTo(w, seats)
			w.decide(w.pending()[0].ID, reject)
			requireDeletionRetracts(w)
		},
		"when it left no text": func(_ *testing.T, w world) {
			cutTo(w, "")
			requireDeletionRetracts(w)
		},
		"unless another message says it": func(_ *testing.T, w world) {
			cutTo(w, seats)
			w.ingestAs(w.As(memory.Connector("github", "GitHub")), from("repo", "m2", nine))
			revise(w, "repo", memory.Trusted, 3, "")
			w.requireFacts(nine)
		},
	})
}

func TestAFactThatAnUndoBroughtBackGoesWithItsMessage(t *testing.T) {
	t.Parallel()
	w := newServer(t, memorytest.NewStores(t), ingest.Options{}).world(t)
	w.viaConnector("m1", nine)
	approved := w.decide(w.say(queued, stranger, twelve).ReviewID, approve)
	memorytest.Must(w.World, w.Review.Undo, w.Reviewer, review.Undo{Revision: approved.Revision})
	w.requireFacts(nine)
	w.viaConnector("m1", "")
	w.requireFacts()
}

func TestAClaimThatReplacesSeveralFacts(t *testing.T) {
	twice := func(w world) {
		w.Source("finance", memory.Trusted)
		w.Fact("first", nine, team)
		w.Fact("second", nine, "finance")
	}
	run(t, map[string]func(*testing.T, world){
		"takes them all when it is deleted": func(t *testing.T, w world) {
			twice(w)
			require.Len(t, w.viaConnector("m1", twelve).Claims, 1)
			require.Len(t, w.viaConnector("m1", twelve+" Thanks!").Claims, 1)
			w.requireFacts(twelve, twelve)
			w.viaConnector("m1", "")
			w.requireFacts()
		},
		"withdraws all that wait": func(t *testing.T, w world) {
			twice(w)
			w.deliverClaim(queued, from(stranger, "m1", twelve))
			w.deliverClaim(queued, from(stranger, "m1", twelve+" Thanks!"))
			require.Len(t, w.pending(), 2)
			w.delete(stranger, "m1")
			require.Empty(t, w.pending())
		},
	})
}
