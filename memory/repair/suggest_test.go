package repair_test

import (
	"testing"

	"github.com/stretchr/testify/require"

	"stale/memory/memorytest"
	"stale/memory/nodes"
	"stale/memory/repair"
)

func suggestions(w *memorytest.World) map[string]*repair.Suggestion {
	w.T.Helper()
	found := map[string]*repair.Suggestion{}
	for _, layer := range memorytest.Must(w, w.Repair.Work, w.Reviewer, repair.WorkQuery{}).Open.Layers {
		for _, card := range layer.Cards {
			if card.Suggestion != nil {
				found[card.ID] = card.Suggestion
			}
		}
	}
	return found
}

func TestACardThatHoldsTheOldValueIsOfferedTheNew(t *testing.T) {
	t.Parallel()
	w := memorytest.New(t)
	w.Fact("price", "The price is $9,000", memorytest.Team)
	w.Belief("quote", "Quote Acme $9,000 for 9000 seats", "price")
	w.Belief("plain", "Quote the list price", "price")
	memorytest.ProposeCall(
		w,
		"send",
		`{"tool":"9000","input":{"9000":1.10,"usd":9000,"body":["We ask $9,000. <ok>"]}}`,
		"plain",
	)
	w.Replace("price", "", "The price is $12,000", memorytest.Team)

	offered := suggestions(w)
	require.Len(t, offered, 1, "a card that waits is offered nothing yet")
	require.Equal(t, "Quote Acme $12,000 for 9000 seats", offered["quote"].Content)

	memorytest.RecheckAsReviewer(w, nodes.Resolution{ID: "plain"})
	const want = `{"tool":"9000","input":{"9000":1.10,"usd":12000,"body":["We ask $12,000. <ok>"]}}`
	require.Equal(t, want, string(suggestions(w)["send"].Payload)) //nolint:testifylint // order and spelling count
}

func TestALikeFactIsOfferedInPlaceOfARetractedOne(t *testing.T) {
	t.Parallel()
	w := memorytest.NewWithMeaning(t)
	w.Fact("price", "Acme's renewal price is $9,000", memorytest.Team)
	w.Fact("term", "The term is a year", memorytest.Team)
	w.Fact("globex", "Globex's renewal price is $9,000", memorytest.Team)
	w.Fact("rumour", "Acme's renewal price is $1", memorytest.Stranger)
	w.Belief("quote", "Quote $9,000", "price", "term")
	memorytest.Must(w, w.Nodes.Update, w.Reviewer, nodes.Update{ID: "price", Retract: true})
	require.Empty(t, suggestions(w), "neither another customer's price nor a stranger's word is like it")

	w.Fact("like", "The renewal price for Acme is $9,500", memorytest.Team)
	offered := suggestions(w)["quote"]
	require.Equal(t, []string{"term@1", "like@1"}, offered.DependsOn)
	require.Equal(t, "Quote $9,500", offered.Content)
}
