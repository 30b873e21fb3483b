package review_test

import (
	"fmt"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"stale/memory"
	"stale/memory/memorytest"
	"stale/memory/nodes"
	"stale/memory/review"
	"stale/memory/services"
	"stale/memory/trust"
)

func TestTriagePutsWhatHoldsUpActionsFirst(t *testing.T) {
	w := memorytest.NewQueue(t)
	warning := w.Claim("warned", memorytest.Stranger)
	w.Action("free", "Run on the warned fact", "warned")
	w.ReviewEverything()
	idle, dispute := w.Claim("idle", memorytest.Team), w.Claim("price", memorytest.Team)
	w.Belief("quote", "Quote the price", "price")
	w.Action("send", "Send the quote", "quote")
	w.Fact("rumour", "A rumour", memorytest.Stranger)
	w.Action("act", "Act on the rumour", "rumour")
	trust := memorytest.Must(
		w.World, w.Trust.SetLevel, w.Agent,
		trust.LevelChange{SourceChange: trust.SourceChange{ID: memorytest.Stranger}, Trust: memory.Trusted},
	).ReviewID

	assert.Equal(t, []string{dispute, trust, warning, idle}, w.Order(review.TriageFilter{}))
	assert.Equal(t, []string{dispute, idle, trust, warning}, w.Order(review.TriageFilter{BySource: true}))
	assert.Equal(t, []string{trust}, w.Order(review.TriageFilter{Kind: memory.ItemTrust}))
	assert.Equal(t, []string{dispute, idle}, w.Order(review.TriageFilter{Reason: memory.Policy}))
	assert.Equal(t, []string{trust, warning}, w.Order(review.TriageFilter{Source: memorytest.Stranger}))
	assert.Empty(t, w.Order(review.TriageFilter{Source: "unknown"}))
	for words, want := range map[string][]string{"NEW PRI": {dispute}, "old idle": {idle}, "strang": {trust, warning}, "%": {}} {
		assert.Equal(t, want, w.Order(review.TriageFilter{Query: words}), words)
	}

	assert.Equal(t, []string{"free"}, memorytest.Sampled(w.Open(warning).Forecast.Blocked))
	assert.Equal(t, []string{"quote"}, memorytest.Sampled(w.Open(dispute).Forecast.Stale))
	assert.Equal(t, []string{"send"}, memorytest.Sampled(w.Open(dispute).Forecast.StillBlocked))
	assert.Equal(t, []string{"act"}, memorytest.Sampled(w.Open(trust).Forecast.Unblocked))

	w.ApproveNow("send")
	assert.Equal(
		t, []string{trust, warning, idle, dispute}, w.Order(review.TriageFilter{}),
		"an approved action is not held up",
	)
}

func TestNextItemSkipsWhatAColleagueHasOpenOnAnotherServer(t *testing.T) {
	w := memorytest.NewQueue(t)
	a, b, c := w.Claim("a", memorytest.Stranger), w.Claim("b", memorytest.Stranger), w.Claim("c", memorytest.Stranger)
	next := func(after string) string {
		return memorytest.Must(w.World, w.Review.NextItem, w.Reviewer, review.NextQuery{After: after})
	}
	assert.Equal(t, b, next(a))
	assert.Equal(t, a, next(c))

	other, ben := w.Stores.Service(t, services.Options{}), w.As(memory.Person("ben", "Ben", memory.Member))
	memorytest.Must(w.World, other.Review.MarkViewing, ben, memory.IDQuery{ID: b})
	memorytest.Must(w.World, w.Review.MarkViewing, w.Reviewer, memory.IDQuery{ID: a})
	assert.Equal(t, c, next(a))
	assert.Equal(t, []string{"Ben"}, w.Open(b).OpenBy)
	assert.Empty(t, w.Open(a).OpenBy)
	assert.Equal(t, b, w.List(ben, review.TriageQuery{}).First)

	w.Stores.Advance(review.PresenceLifetime + time.Second)
	assert.Equal(t, b, next(a))
}

func TestSnoozeAndAssignMoveItemsBetweenTraysAndUnblockNothing(t *testing.T) {
	w := memorytest.NewQueue(t)
	w.ReviewEverything()
	dispute, other := w.Claim("price", memorytest.Team), w.Claim("other", memorytest.Team)
	w.Action("send", "Send", "price")
	ben := w.As(memory.Person("ben", "Ben", memory.Member))

	memorytest.Must(w.World, w.Review.Snooze, w.Reviewer, review.Snooze{IDs: []string{dispute}, Hours: 1})
	memorytest.Must(w.World, w.Review.Assign, ben, review.AssignRequest{IDs: []string{other}, To: ben.Source})
	assert.False(t, w.Verdict("send").Allowed)
	assert.Equal(
		t, map[review.Tray]int{review.TraySnoozed: 1, review.TrayColleagues: 1},
		w.List(w.Reviewer, review.TriageQuery{}).Trays,
	)
	assert.Equal(
		t, map[review.Tray]int{review.TraySnoozed: 1, review.TrayOpen: 1, review.TrayMine: 1},
		w.List(ben, review.TriageQuery{}).Trays,
	)

	w.Stores.Advance(time.Hour + time.Second)
	assert.Equal(t, []string{dispute}, w.Order(review.TriageFilter{}))
	assert.Zero(t, w.Open(dispute).SnoozedUntil)

	memorytest.Refused(
		w.World, memory.Invalid, w.Review.Assign, ben,
		review.AssignRequest{IDs: []string{other}, To: "person:outsider"},
	)
	memorytest.Refused(w.World, memory.Invalid, w.Review.Snooze, ben, review.Snooze{IDs: []string{other}, Hours: -1})
	memorytest.Refused(
		w.World, memory.NotFound, w.Review.Snooze, ben, review.Snooze{IDs: []string{other, "missing"}, Hours: 1},
	)
	w.Decide(review.Decision{ID: other})
	memorytest.Refused(
		w.World, memory.Conflict, w.Review.Snooze, ben, review.Snooze{IDs: []string{dispute, other}, Hours: 1},
	)
}

func TestOnlyAReviewerWorksTheQueue(t *testing.T) {
	w := memorytest.NewQueue(t)
	ids := []string{w.Claim("a", memorytest.Stranger)}
	rulings := review.SharedAnswer{Decision: review.Approve}
	for _, caller := range []memory.Caller{w.Agent, w.As(memory.Person("vi", "Vi", memory.Viewer))} {
		memorytest.Refused(
			w.World, memory.Forbidden, w.Review.DecideMany, caller,
			review.BulkDecision{SharedAnswer: rulings, Picks: w.Picks()},
		)
		memorytest.Refused(
			w.World, memory.Forbidden, w.Review.DecideMatching, caller,
			review.MatchingDecision{SharedAnswer: rulings, Basis: "1-a"},
		)
		memorytest.Refused(w.World, memory.Forbidden, w.Review.Undo, caller, review.Undo{Revision: 1})
		memorytest.Refused(w.World, memory.Forbidden, w.Review.Snooze, caller, review.Snooze{IDs: ids, Hours: 1})
		memorytest.Refused(w.World, memory.Forbidden, w.Review.Assign, caller, review.AssignRequest{IDs: ids})
		memorytest.Refused(w.World, memory.Forbidden, w.Review.MarkViewing, caller, memory.IDQuery{ID: ids[0]})
		memorytest.Refused(
			w.World, memory.Forbidden, w.Trust.ChangeMany, caller,
			trust.BulkChange{Selection: trust.Selection{Step: trust.StepTrust, All: true}, Basis: "1-a"},
		)
	}
}

func TestBulkDecisionIsOneEntryOrNone(t *testing.T) {
	w := memorytest.NewQueue(t)
	approve := review.SharedAnswer{Decision: review.Approve}
	for _, fact := range []string{"a", "b", "c"} {
		w.Fact(fact, "Old "+fact, memorytest.Team)
		w.Replace(fact, "wanted", "New "+fact, memorytest.Stranger)
	}
	shown := w.Picks()
	// It is dated with the fact that it replaces, so the waiting change is still the newer word.
	moved := nodes.Update{ID: "c", NewID: "c2", NewContent: "Moved", SourceID: memorytest.Team}
	moved.ObservedAt = *w.Get("c").ObservedAt
	memorytest.Must(w.World, w.Nodes.Update, w.Agent, moved)
	refusal := memorytest.Refused(
		w.World, memory.Conflict, w.Review.DecideMany, w.Reviewer,
		review.BulkDecision{SharedAnswer: approve, Picks: shown},
	)
	require.Len(t, refusal.Details.Moved, 1)
	memorytest.Refused(
		w.World, memory.Invalid, w.Review.DecideMany, w.Reviewer,
		review.BulkDecision{SharedAnswer: approve, Picks: []review.Pick{review.Pick(shown[0].ID() + "~")}},
	)

	w.Replace("a", "", "A rival", memorytest.Stranger)
	memorytest.Refused(
		w.World, memory.Invalid, w.Review.DecideMany, w.Reviewer,
		review.BulkDecision{SharedAnswer: approve, Picks: w.Picks()},
	)

	before := w.Counts().Revision
	decided := memorytest.Must(
		w.World, w.Review.DecideMany, w.Reviewer,
		review.BulkDecision{SharedAnswer: approve, Picks: append(w.Picks()[:3], shown[0])},
	)
	assert.Equal(t, 3, decided.Count)
	assert.Equal(t, before+1, w.Counts().Revision)
	assert.Equal(t, "New a", w.Get("wanted").Content, "only the first gets the id that all asked for")
	assert.Equal(t, "New b", w.Get(w.Get("b").SupersededBy).Content)
	assert.Len(t, w.Order(review.TriageFilter{Tray: review.TrayDecided}), 3)

	memorytest.Must(w.World, w.Review.Undo, w.Reviewer, review.Undo{Revision: decided.Revision})
	for i, want := range []string{"Old a", "Old b", "Moved"} {
		assert.Equal(t, want, w.Open(shown[i].ID()).Old.Content)
	}
	_, err := w.Verify(t.Context(), w.Reviewer.WorkspaceID)
	require.NoError(t, err)
}

func TestDecidingAllThatMatchTakesExactlyWhatWasCounted(t *testing.T) {
	w := memorytest.NewQueue(t)
	first, _ := w.Claim("a", memorytest.Stranger), w.Claim("b", memorytest.Stranger)
	count := func() review.MatchingDecision {
		basis := memorytest.Must(w.World, w.Review.PreviewMatching, w.Reviewer, review.TriageFilter{}).Basis
		return review.MatchingDecision{SharedAnswer: review.SharedAnswer{Decision: review.Reject}, Basis: basis}
	}
	counted := count()
	w.QuarantineSource(memorytest.Stranger)
	memorytest.Refused(w.World, memory.Conflict, w.Review.DecideMatching, w.Reviewer, counted)

	counted = count()
	w.Decide(review.Decision{ID: first})
	memorytest.Refused(w.World, memory.Conflict, w.Review.DecideMatching, w.Reviewer, counted)

	counted = count()
	late := w.Claim("c", memorytest.Stranger)
	assert.Equal(t, 1, memorytest.Must(w.World, w.Review.DecideMatching, w.Reviewer, counted).Count)
	assert.Equal(t, []string{late}, w.Order(review.TriageFilter{}))
}

const flood = 10000

func flooded(tb testing.TB) memorytest.Queue {
	tb.Helper()
	w := memorytest.Queue{World: memorytest.New(tb)}
	w.Fact("price", "The price", memorytest.Team)
	require.NoError(tb, w.Review.FileMany(tb.Context(), w.Agent, "price", memorytest.Stranger, flood))
	return w
}

func TestTenThousandWaitingItems(t *testing.T) {
	t.Parallel()
	w := flooded(t)
	w.ReviewEverything()
	dispute := w.Claim("payee", memorytest.Team)
	w.Action("pay", "Pay", "payee")

	first := w.List(w.Reviewer, review.TriageQuery{})
	assert.Equal(t, flood+1, first.Total)
	assert.Equal(t, dispute, first.First, "the newest item comes first when it holds up an action")
	second := w.List(w.Reviewer, review.TriageQuery{Page: memory.Page{Cursor: first.NextCursor}})
	assert.Equal(t, "Claim 49", second.Items[0].Text)
	assert.Equal(t, second, w.List(w.Reviewer, review.TriageQuery{Around: second.Items[49].ID}))

	filter := review.TriageFilter{Source: memorytest.Stranger}
	matching := memorytest.Must(w.World, w.Review.PreviewMatching, w.Reviewer, filter)
	assert.True(t, matching.Contested)
	in := review.MatchingDecision{
		TriageFilter: filter,
		SharedAnswer: review.SharedAnswer{Decision: review.Reject},
		Basis:        matching.Basis,
	}
	assert.Equal(t, flood, memorytest.Must(w.World, w.Review.DecideMatching, w.Reviewer, in).Count)
	assert.Equal(t, 1, w.Counts().PendingReviews)
}

func BenchmarkTriage(b *testing.B) {
	w := flooded(b)
	for _, in := range []review.TriageFilter{{}, {Query: "claim 99"}} {
		b.Run(fmt.Sprintf("query=%q", in.Query), func(b *testing.B) {
			for b.Loop() {
				w.List(w.Reviewer, review.TriageQuery{TriageFilter: in})
			}
		})
	}
}
