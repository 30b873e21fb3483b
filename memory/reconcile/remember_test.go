package reconcile_test

import (
	"fmt"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"stale/memory"
	"stale/memory/graph"
	"stale/memory/memorytest"
	"stale/memory/nodes"
)

const (
	ninety    = "The unit price is $90"
	oneTwenty = "The unit price is $120"
)

func said(content, source string) nodes.Statement {
	return nodes.Statement{Kind: graph.Fact, Content: content, SourceID: source}
}

func remember(w *memorytest.World, in nodes.Statement) *memory.Node {
	w.T.Helper()
	return memorytest.Must(w, w.Reconcile.Remember, w.Agent, in)
}

// pricedWorld has the fact "price" and the action "pay" on it.
func pricedWorld(t *testing.T, edits ...func(*nodes.Statement)) *memorytest.World {
	t.Helper()
	t.Parallel()
	w := memorytest.New(t)
	price := said(ninety, memorytest.Team)
	price.ID = "price"
	for _, edit := range edits {
		edit(&price)
	}
	require.Nil(t, remember(w, price).Reconciled)
	w.Belief("quote", "Order at the list price", "price")
	w.Action("pay", "Pay $90", "quote")
	return w
}

func TestRestatingAFactReplacesIt(t *testing.T) {
	w := pricedWorld(t)
	change := said(oneTwenty, memorytest.Team)
	change.ID = "new-price"
	fact := remember(w, change)
	require.Equal(t, "new-price", fact.ID)
	require.Equal(t, "price@1", fact.Supersedes)
	want := &memory.Reconciled{Outcome: memory.FactReplaced, FactIDs: []string{"price"}, Affected: 2}
	require.Equal(t, want, fact.Reconciled)
	require.False(t, w.Verdict("pay").Allowed)

	revision := w.Counts().Revision
	require.Equal(t, "new-price", remember(w, change).ID)
	require.Equal(t, revision, w.Counts().Revision, "a retry changes nothing")
	change.Content = "The unit price is $130"
	memorytest.Refused(w, memory.Conflict, w.Reconcile.Remember, w.Agent, change)
	_, err := w.Verify(t.Context(), w.Agent.WorkspaceID)
	require.NoError(t, err)
}

func TestARepeatConfirmsAndAnIDStillGivesANode(t *testing.T) {
	w := pricedWorld(t)
	for _, source := range []string{memorytest.Team, memorytest.Stranger} {
		again := remember(w, said("the unit price is 90 USD", source))
		require.Equal(t, "price", again.ID)
		require.Equal(t, memory.FactConfirmed, again.Reconciled.Outcome)
	}
	require.Equal(t, 3, w.Counts().Valid)

	twin := said(ninety, memorytest.Team)
	twin.ID = "mine"
	require.Equal(t, "mine", remember(w, twin).ID)
	require.True(t, w.Verdict("pay").Allowed)
	require.ElementsMatch(t, []string{"price", "mine"}, remember(w, said(oneTwenty, memorytest.Team)).Reconciled.FactIDs)

	w.Source("other", memory.Untrusted)
	first := remember(w, said("Order 1042 arrived broken", memorytest.Stranger))
	require.NotEqual(t, first.ID, remember(w, said(first.Content, "other")).ID, "two strangers stay apart")
	require.False(t, remember(w, said(first.Content, memorytest.Team)).Tainted)
	memorytest.Refused(w, memory.NotFound, w.Reconcile.Remember, w.Agent, said(first.Content, "nobody"))
}

func TestARestatementWaitsByTheUsualRules(t *testing.T) {
	w := pricedWorld(t)
	rumour := remember(w, said(oneTwenty, memorytest.Stranger))
	require.True(t, rumour.Tainted)
	require.Equal(t, memory.FactQueued, rumour.Reconciled.Outcome)
	require.True(t, w.Verdict("pay").Allowed)
	require.Equal(t, 1, w.Verdict("pay").PendingReviews)

	late := said("The unit price is $70", memorytest.Team)
	late.ObservedAt = time.Now().Add(-time.Hour)
	require.Equal(t, "price", remember(w, late).Reconciled.MayContradict[0].ID)
	require.True(t, w.Verdict("pay").Allowed, "an older word replaces nothing")

	w.Fact("term", "The term is 12 months", memorytest.Team)
	w.Action("sign", "Sign", "term")
	memorytest.Must(w, w.Settings.Change, w.Reviewer, memory.SettingsChange{AutoApply: memory.ApplyNever})
	require.NotEmpty(t, remember(w, said("The term is 24 months", memorytest.Team)).Reconciled.ReviewID)
	require.Equal(t, graph.StatusValid, w.Get("term").Status)
	require.Equal(t, graph.ReasonDisputed, w.Verdict("sign").Blockers[0].Reason)
}

func TestSomeFactsAreStoredAsGiven(t *testing.T) {
	w := pricedWorld(t)
	kept, evidence := said(oneTwenty, memorytest.Team), said("The moisture is 12%", memorytest.Team)
	kept.KeepBoth = true
	evidence.Measures = "moisture"
	require.Nil(t, remember(w, kept).Reconciled)
	reading := remember(w, evidence)
	require.Equal(t, reading.ID, remember(w, said("The moisture is 14%", memorytest.Team)).Reconciled.MayContradict[0].ID)
	evidence.Content = "The moisture is 16%"
	require.Nil(t, remember(w, evidence).Reconciled)
	require.True(t, w.Verdict("pay").Allowed)
}

func TestANearMatchComesBackWithWhatItMayContradict(t *testing.T) {
	t.Parallel()
	w := memorytest.NewWithMeaning(t)
	w.Fact("office", "Priya works from the Lisbon office", memorytest.Team)
	w.Fact("rumour", "Globex is open on Sundays", memorytest.Stranger)
	near := remember(w, said("Priya has moved to Berlin and works there now", memorytest.Team)).Reconciled
	require.Equal(t, memory.FactAdded, near.Outcome)
	want := &memory.Rival{ID: "office", Content: "Priya works from the Lisbon office", SourceID: memorytest.Team}
	require.Equal(t, []*memory.Rival{want}, near.MayContradict)
	require.Equal(t, graph.StatusValid, w.Get("office").Status)
	require.Nil(t, remember(w, said("Priya speaks Tamil", memorytest.Team)).Reconciled)

	hidden := remember(w, said("Globex might not be open on Sundays any more, or only in summer", memorytest.Team))
	require.Equal(
		t,
		[]*memory.Rival{{ID: "rumour", SourceID: memorytest.Stranger, Tainted: true}},
		hidden.Reconciled.MayContradict,
	)
}

func TestRestatementsThatRaceLeaveOneFact(t *testing.T) {
	w, servers := memorytest.TwoServers(t)
	outcomes := memorytest.Together(12, func(i int) error {
		price := said(fmt.Sprint("The unit price is $", 100+i/2), memorytest.Team)
		_, err := servers[i%2].Reconcile.Remember(t.Context(), w.Agent, price)
		return err
	})
	require.Equal(t, map[memory.Code]int{0: 12}, outcomes)
	require.Equal(t, 1, w.Counts().Valid)
}
