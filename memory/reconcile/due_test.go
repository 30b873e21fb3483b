package reconcile_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"stale/memory"
	"stale/memory/firewall"
	"stale/memory/graph"
	"stale/memory/ingest"
	"stale/memory/memorytest"
	"stale/memory/nodes"
	"stale/memory/repair"
	"stale/memory/review"
	"stale/memory/services"
	"stale/memory/trust"
)

const day = 24 * time.Hour

func forADay(in *nodes.Statement) { in.ValidUntil = time.Now().Add(day) }

func allowedAt(w *memorytest.World, moment time.Time) bool {
	w.T.Helper()
	asOf := memory.AsOf(moment.Format(time.RFC3339Nano))
	return *memorytest.Must(w, w.Firewall.Check, w.Agent, memory.NodeQuery{ID: "pay", AsOf: asOf}).WasAllowed
}

func TestAnExpiredFactBlocksOnEveryServerWithNoJob(t *testing.T) {
	w := pricedWorld(t, forADay)
	until := w.Get("price").ValidUntil
	w.Fact("unused", "The door code is 4471", memorytest.Team)
	require.Equal(t, &memory.IDList{IDs: []string{"price"}, Total: 1}, w.Counts().Expiring)
	other := w.Stores.Service(t, services.Options{})
	require.True(t, memorytest.Must(w, other.Firewall.Check, w.Agent, memory.NodeQuery{ID: "pay"}).Allowed)

	w.Stores.Advance(3 * day)
	_, err := other.Firewall.Execute(t.Context(), w.Agent, firewall.Execution{ID: "pay"})
	require.True(t, memory.Forbidden.Is(err), "the first request after the expiry is a write: %v", err)
	blocker := w.Verdict("pay").Blockers[0]
	require.Equal(t, graph.ReasonStale, blocker.Reason)
	require.Equal(t, []string{"pay", "quote", "price"}, blocker.Path)
	require.Equal(t, until, blocker.ExpiredAt)
	require.Equal(t, graph.StatusExpired, w.Get("price").Status)
	require.Equal(t, 2, w.Counts().Stale)
	require.Nil(t, w.Counts().Expiring)
	require.Equal(t, graph.Expired, memorytest.Must(w, w.Repair.Work, w.Reviewer, repair.WorkQuery{}).Open.What)
	require.Contains(
		t,
		memorytest.Refused(w, memory.Conflict, w.Nodes.Resolve, w.Agent, nodes.Resolution{ID: "quote"}).Message,
		"expired",
	)
	require.Equal(t, 1, memorytest.Must(w, w.Nodes.Search, w.Agent, nodes.Search{Status: graph.StatusExpired}).Total)

	_, err = w.Rebuild(t.Context(), w.Agent.WorkspaceID)
	require.NoError(t, err)
	w.Services = w.Stores.Service(t, services.Options{})
	require.False(t, w.Verdict("pay").Allowed)
	require.True(t, allowedAt(w, until.Add(-time.Microsecond)))
	require.False(t, allowedAt(w, until))
}

func TestThePastShowsAnExpiryThatNobodyHadAskedAbout(t *testing.T) {
	w := pricedWorld(t, forADay)
	w.Stores.Advance(3 * day)
	require.False(t, allowedAt(w, time.Now().Add(2*day)))
}

func TestHearingAFactAgainFromATrustedSourceRenewsIt(t *testing.T) {
	w := pricedWorld(t, forADay)
	for name, hearAgain := range map[string]func(source string){
		"remember": func(source string) { remember(w, said(ninety, source)) },
		"ingest": func(source string) {
			memorytest.SendMessage(w, ingest.Message{SourceID: source, Text: ninety + ". ", ExternalID: memorytest.Marker()})
		},
		"a retry": func(source string) {
			if again := said(ninety, source); source == memorytest.Team {
				again.ID = "price"
				remember(w, again)
			}
		},
		"update_fact": func(source string) {
			if source == memorytest.Team {
				require.Equal(t, memory.Renewed, w.Replace("price", "", ninety, source).Outcome)
			}
		},
	} {
		w.Stores.Advance(day + time.Minute)
		hearAgain(memorytest.Stranger)
		require.False(t, w.Verdict("pay").Allowed, name)
		hearAgain(memorytest.Team)
		require.True(t, w.Verdict("pay").Allowed, name)
		require.WithinDuration(t, w.Stores.Now().Add(day), w.Get("price").ValidUntil, time.Minute, name)
	}
}

func TestAnExpiryWithdrawsAnApprovalAndAnEarlyRenewalDoesNot(t *testing.T) {
	w := pricedWorld(t, forADay)
	w.Fact("claim", "The CFO agreed", memorytest.Stranger)
	w.Action("wire", "Wire it", "quote", "claim")
	w.ApproveNow("wire")
	w.Stores.Advance(day / 2)
	memorytest.Must(w, w.Nodes.Renew, w.Reviewer, nodes.Renewal{ID: "price"})
	w.Stores.Advance(day * 3 / 4)
	require.Equal(t, graph.StateApproved, w.Verdict("wire").State)
	w.Stores.Advance(day / 2)
	verdict := w.Verdict("wire")
	require.Equal(t, graph.StateWithdrawn, verdict.State)
	require.Equal(t, graph.Expired, verdict.Approval.Moved[0].What)
}

func TestASourcesLifetimeCoversItsFactsThatHaveNoDateOfTheirOwn(t *testing.T) {
	w := pricedWorld(t)
	feed := trust.NewSource{ID: "feed", Name: "Rates", Trust: memory.Trusted, Lifetime: "48h"}
	for range 2 {
		require.EqualValues(t, "2 days", memorytest.Must(w, w.Trust.RegisterSource, w.Agent, feed).Lifetime)
	}
	feed.Lifetime = "soon"
	memorytest.Refused(w, memory.Invalid, w.Trust.RegisterSource, w.Agent, feed)
	w.Fact("rate", "The euro is at 1.10", "feed")
	fixed := said("The fee is 2%", "feed")
	fixed.ValidUntil = time.Now().Add(100 * day)
	fee := remember(w, fixed)
	memorytest.GrowTangle(w, 100, 100, nil)

	w.Stores.Advance(3 * day)
	require.Equal(t, graph.StatusExpired, w.Get("rate").Status)
	require.Equal(t, graph.StatusValid, w.Get(fee.ID).Status)
	require.Equal(t, graph.StatusValid, remember(w, said("The euro is at 1.10", "feed")).Status)

	change := trust.LifetimeChange{ID: memorytest.Team, Lifetime: "1 day"}
	memorytest.Refused(w, memory.Forbidden, w.Trust.SetLifetime, w.Agent, change)
	memorytest.Must(w, w.Trust.SetLifetime, w.Reviewer, change)
	require.False(t, w.Verdict("pay").Allowed)
	require.Equal(t, 2, w.Counts().Valid)
	memorytest.Must(w, w.Trust.SetLifetime, w.Reviewer, trust.LifetimeChange{ID: memorytest.Team})
	require.False(t, w.Verdict("pay").Allowed, "what has expired must be heard again")
	require.Zero(t, remember(w, said(ninety, memorytest.Team)).ValidUntil)
	require.True(t, w.Verdict("pay").Allowed)
}

func announcing(price string, days int) string {
	return "The unit price will be " + price + " from " + time.Now().UTC().AddDate(0, 0, days).Format("2 January 2006")
}

func TestAnAnnouncedChangeTakesEffectOnItsDate(t *testing.T) {
	for name, announce := range map[string]func(*memorytest.World){
		"remember": func(w *memorytest.World) { remember(w, said(announcing("$120", 5), memorytest.Team)) },
		"ingest": func(w *memorytest.World) {
			memorytest.SendMessage(w, ingest.Message{SourceID: memorytest.Team, Text: announcing("$120", 5) + "."})
		},
		"update_fact in words": func(w *memorytest.World) {
			require.Equal(w.T, memory.Scheduled, w.Replace("price", "", announcing("$120", 5), memorytest.Team).Outcome)
		},
		"valid_from, put right before it starts": func(w *memorytest.World) {
			update := nodes.Update{ID: "price", NewID: "soon", NewContent: "The unit price is $110", SourceID: memorytest.Team}
			update.ValidFrom = time.Now().Add(5 * day)
			for range 2 {
				require.Equal(w.T, memory.Scheduled, memorytest.Must(w, w.Nodes.Update, w.Agent, update).Outcome)
			}
			w.Replace("soon", "", oneTwenty, memorytest.Team)
		},
		"approved in review": func(w *memorytest.World) {
			waiting := w.Replace("price", "", announcing("$120", 5), memorytest.Stranger)
			decision := review.Decision{ID: waiting.ReviewID, Decision: review.Approve, Endorse: true}
			decision.Basis = memorytest.Must(w, w.Review.Item, w.Reviewer, memory.IDQuery{ID: waiting.ReviewID}).Basis
			require.Equal(w.T, memory.Applied, memorytest.Must(w, w.Review.Decide, w.Reviewer, decision).Outcome)
		},
	} {
		t.Run(name, func(t *testing.T) {
			w := pricedWorld(t)
			announce(w)
			w.Stores.Advance(3 * day)
			require.True(t, w.Verdict("pay").Allowed)
			w.Stores.Advance(3 * day)
			require.False(t, w.Verdict("pay").Allowed)
			current := memorytest.Must(w, w.Nodes.Search, w.Agent, nodes.Search{Kind: graph.Fact}).Nodes
			require.Len(t, current, 1)
			require.Contains(t, current[0].Content, "$120")
			require.Equal(t, "price@1", current[0].Supersedes)

			require.Equal(t, 2, w.EraseNode(current[0].ID).Erased.Versions, "the announcement goes with it")
			_, err := w.Verify(t.Context(), w.Agent.WorkspaceID)
			require.NoError(t, err)
		})
	}
}

func TestAnnouncementsFollowOneAnotherAndCanBeCalledOff(t *testing.T) {
	w := pricedWorld(t)
	dropped := remember(w, said(announcing("$100", 3), memorytest.Team))
	memorytest.Must(w, w.Nodes.Update, w.Agent, nodes.Update{ID: dropped.ID, Retract: true, SourceID: memorytest.Team})
	remember(w, said(announcing("$1", 3), memorytest.Stranger))
	w.Stores.Advance(4 * day)
	require.True(t, w.Verdict("pay").Allowed)
	require.Equal(t, 1, w.Verdict("pay").PendingReviews, "a stranger's announcement only asks")

	remember(w, said(announcing("$120", 10), memorytest.Team))
	remember(w, said(announcing("$130", 40), memorytest.Team))
	w.Stores.Advance(10 * day)
	require.Contains(t, w.Get(w.Get("price").SupersededBy).Content, "$120")
	w.Stores.Advance(40 * day)
	require.Contains(t, w.Get(w.Get(w.Get("price").SupersededBy).SupersededBy).Content, "$130")
}
