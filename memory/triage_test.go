package memory_test

import (
	"fmt"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"stale/memory"
	"stale/memory/memorytest"
)

// tray is a world with short ways to work its queue.
type tray struct{ *memorytest.World }

func newTray(t *testing.T) tray {
	t.Helper()
	t.Parallel()
	return tray{memorytest.New(t)}
}

// claim files a replacement of a new fact of the team's, and returns the item's id.
func (w tray) claim(fact, source string) string {
	w.Fact(fact, "Old "+fact, memorytest.Team)
	return w.Replace(fact, "", "New "+fact, source).ReviewID
}

func (w tray) reviewEverything() {
	memorytest.Must(w.World, w.ChangeSettings, w.Reviewer, memory.SettingsChange{AutoApply: memory.ApplyNever})
}

func (w tray) list(caller memory.Caller, in memory.TriageQuery) *memory.TriageList {
	return memorytest.Must(w.World, w.Triage, caller, in)
}

func (w tray) order(filter memory.TriageFilter) []string {
	ids := []string{}
	for _, row := range w.list(w.Reviewer, memory.TriageQuery{TriageFilter: filter}).Items {
		ids = append(ids, row.ID)
	}
	return ids
}

func (w tray) open(id string) *memory.Case {
	return memorytest.Must(w.World, w.ReviewCase, w.Reviewer, memory.ItemQuery{ID: id})
}

// decide approves unless told otherwise.
func (w tray) decide(in memory.Decision) *memory.Change {
	if in.Basis = w.open(in.ID).Basis; in.Decision == "" {
		in.Decision = memory.RuledApproved
	}
	return memorytest.Must(w.World, w.Decide, w.Reviewer, in)
}

func (w tray) picks() (picks []memory.Pick) {
	for _, row := range w.list(w.Reviewer, memory.TriageQuery{}).Items {
		picks = append(picks, row.Pick())
	}
	return picks
}

func (w tray) quarantine(source string) {
	memorytest.Must(w.World, w.Quarantine, w.Reviewer, memory.SourceChange{ID: source})
}

func sampled(s memory.Sample) []string {
	ids := []string{}
	for _, n := range s.First {
		ids = append(ids, n.ID)
	}
	return ids
}

func TestTriagePutsWhatHoldsUpActionsFirst(t *testing.T) {
	w := newTray(t)
	warning := w.claim("warned", memorytest.Stranger)
	w.Action("free", "Run on the warned fact", "warned")
	w.reviewEverything()
	idle, dispute := w.claim("idle", memorytest.Team), w.claim("price", memorytest.Team)
	w.Belief("quote", "Quote the price", "price")
	w.Action("send", "Send the quote", "quote")
	w.Fact("rumour", "A rumour", memorytest.Stranger)
	w.Action("act", "Act on the rumour", "rumour")
	trust := memorytest.Must(w.World, w.SetTrust, w.Agent, memory.TrustChange{SourceChange: memory.SourceChange{ID: memorytest.Stranger}, Trust: memory.Trusted}).ReviewID

	assert.Equal(t, []string{dispute, trust, warning, idle}, w.order(memory.TriageFilter{}))
	assert.Equal(t, []string{dispute, idle, trust, warning}, w.order(memory.TriageFilter{BySource: true}))
	assert.Equal(t, []string{trust}, w.order(memory.TriageFilter{Kind: memory.ItemTrust}))
	assert.Equal(t, []string{dispute, idle}, w.order(memory.TriageFilter{Reason: memory.Policy}))
	assert.Equal(t, []string{trust, warning}, w.order(memory.TriageFilter{Source: memorytest.Stranger}))
	assert.Empty(t, w.order(memory.TriageFilter{Source: "unknown"}))
	for words, want := range map[string][]string{"NEW PRI": {dispute}, "old idle": {idle}, "strang": {trust, warning}, "%": {}} {
		assert.Equal(t, want, w.order(memory.TriageFilter{Query: words}), words)
	}

	assert.Equal(t, []string{"free"}, sampled(w.open(warning).Forecast.Blocked))
	assert.Equal(t, []string{"quote"}, sampled(w.open(dispute).Forecast.Stale))
	assert.Equal(t, []string{"send"}, sampled(w.open(dispute).Forecast.StillBlocked))
	assert.Equal(t, []string{"act"}, sampled(w.open(trust).Forecast.Unblocked))

	w.ApproveNow("send")
	assert.Equal(t, []string{trust, warning, idle, dispute}, w.order(memory.TriageFilter{}), "an approved action is not held up")
}

func TestNextItemSkipsWhatAColleagueHasOpenOnAnotherServer(t *testing.T) {
	w := newTray(t)
	a, b, c := w.claim("a", memorytest.Stranger), w.claim("b", memorytest.Stranger), w.claim("c", memorytest.Stranger)
	next := func(after string) string {
		return memorytest.Must(w.World, w.NextItem, w.Reviewer, memory.NextQuery{After: after})
	}
	assert.Equal(t, b, next(a))
	assert.Equal(t, a, next(c))

	other, ben := w.Stores.Service(t, memory.Options{}), w.As(memory.Person("ben", "Ben", memory.Member))
	memorytest.Must(w.World, other.Attend, ben, memory.ItemQuery{ID: b})
	memorytest.Must(w.World, w.Attend, w.Reviewer, memory.ItemQuery{ID: a})
	assert.Equal(t, c, next(a))
	assert.Equal(t, []string{"Ben"}, w.open(b).OpenBy)
	assert.Empty(t, w.open(a).OpenBy)
	assert.Equal(t, b, w.list(ben, memory.TriageQuery{}).First)

	w.Stores.Advance(memory.PresenceLifetime + time.Second)
	assert.Equal(t, b, next(a))
}

func TestSnoozeAndAssignMoveItemsBetweenTraysAndUnblockNothing(t *testing.T) {
	w := newTray(t)
	w.reviewEverything()
	dispute, other := w.claim("price", memorytest.Team), w.claim("other", memorytest.Team)
	w.Action("send", "Send", "price")
	ben := w.As(memory.Person("ben", "Ben", memory.Member))

	memorytest.Must(w.World, w.Snooze, w.Reviewer, memory.Snooze{IDs: []string{dispute}, Hours: 1})
	memorytest.Must(w.World, w.Assign, ben, memory.Assignment{IDs: []string{other}, To: ben.Source})
	assert.False(t, w.Verdict("send").Allowed)
	assert.Equal(t, map[memory.Tray]int{memory.TraySnoozed: 1, memory.TrayColleagues: 1}, w.list(w.Reviewer, memory.TriageQuery{}).Trays)
	assert.Equal(t, map[memory.Tray]int{memory.TraySnoozed: 1, memory.TrayOpen: 1, memory.TrayMine: 1}, w.list(ben, memory.TriageQuery{}).Trays)

	w.Stores.Advance(time.Hour + time.Second)
	assert.Equal(t, []string{dispute}, w.order(memory.TriageFilter{}))
	assert.Zero(t, w.open(dispute).SnoozedUntil)

	memorytest.Refused(w.World, memory.Invalid, w.Assign, ben, memory.Assignment{IDs: []string{other}, To: "person:outsider"})
	memorytest.Refused(w.World, memory.Invalid, w.Snooze, ben, memory.Snooze{IDs: []string{other}, Hours: -1})
	memorytest.Refused(w.World, memory.NotFound, w.Snooze, ben, memory.Snooze{IDs: []string{other, "missing"}, Hours: 1})
	w.decide(memory.Decision{ID: other})
	memorytest.Refused(w.World, memory.Conflict, w.Snooze, ben, memory.Snooze{IDs: []string{dispute, other}, Hours: 1})
}

func TestOnlyAReviewerWorksTheQueue(t *testing.T) {
	w := newTray(t)
	ids := []string{w.claim("a", memorytest.Stranger)}
	rulings := memory.Rulings{Decision: memory.RuledApproved}
	for _, caller := range []memory.Caller{w.Agent, w.As(memory.Person("vi", "Vi", memory.Viewer))} {
		memorytest.Refused(w.World, memory.Forbidden, w.DecideMany, caller, memory.BulkDecision{Rulings: rulings, Picks: w.picks()})
		memorytest.Refused(w.World, memory.Forbidden, w.DecideMatching, caller, memory.MatchingDecision{Rulings: rulings, Basis: "1-a"})
		memorytest.Refused(w.World, memory.Forbidden, w.Undo, caller, memory.Undo{Revision: 1})
		memorytest.Refused(w.World, memory.Forbidden, w.Snooze, caller, memory.Snooze{IDs: ids, Hours: 1})
		memorytest.Refused(w.World, memory.Forbidden, w.Assign, caller, memory.Assignment{IDs: ids})
		memorytest.Refused(w.World, memory.Forbidden, w.Attend, caller, memory.ItemQuery{ID: ids[0]})
		memorytest.Refused(w.World, memory.Forbidden, w.Regrade, caller, memory.Regrade{Regrading: memory.Regrading{Grade: memory.GradeTrust, All: true}, Basis: "1-a"})
	}
}

func TestBulkDecisionIsOneEntryOrNone(t *testing.T) {
	w := newTray(t)
	approve := memory.Rulings{Decision: memory.RuledApproved}
	for _, fact := range []string{"a", "b", "c"} {
		w.Fact(fact, "Old "+fact, memorytest.Team)
		w.Replace(fact, "wanted", "New "+fact, memorytest.Stranger)
	}
	shown := w.picks()
	// It is dated with the fact that it replaces, so the waiting change is still the newer word.
	moved := memory.Update{ID: "c", NewID: "c2", NewContent: "Moved", SourceID: memorytest.Team}
	moved.ObservedAt = *w.Get("c").ObservedAt
	memorytest.Must(w.World, w.Update, w.Agent, moved)
	refusal := memorytest.Refused(w.World, memory.Conflict, w.DecideMany, w.Reviewer, memory.BulkDecision{Rulings: approve, Picks: shown})
	require.Len(t, refusal.Details.Moved, 1)
	memorytest.Refused(w.World, memory.Invalid, w.DecideMany, w.Reviewer, memory.BulkDecision{Rulings: approve, Picks: []memory.Pick{memory.Pick(shown[0].ID() + "~")}})

	w.Replace("a", "", "A rival", memorytest.Stranger)
	memorytest.Refused(w.World, memory.Invalid, w.DecideMany, w.Reviewer, memory.BulkDecision{Rulings: approve, Picks: w.picks()})

	before := w.Counts().Revision
	ruled := memorytest.Must(w.World, w.DecideMany, w.Reviewer, memory.BulkDecision{Rulings: approve, Picks: append(w.picks()[:3], shown[0])})
	assert.Equal(t, 3, ruled.Count)
	assert.Equal(t, before+1, w.Counts().Revision)
	assert.Equal(t, "New a", w.Get("wanted").Content, "only the first gets the id that all asked for")
	assert.Equal(t, "New b", w.Get(w.Get("b").SupersededBy).Content)
	assert.Len(t, w.order(memory.TriageFilter{Tray: memory.TrayDecided}), 3)

	memorytest.Must(w.World, w.Undo, w.Reviewer, memory.Undo{Revision: ruled.Revision})
	for i, want := range []string{"Old a", "Old b", "Moved"} {
		assert.Equal(t, want, w.open(shown[i].ID()).Old.Content)
	}
	_, err := w.Verify(t.Context(), w.Reviewer.WorkspaceID)
	require.NoError(t, err)
}

func TestDecidingAllThatMatchTakesExactlyWhatWasCounted(t *testing.T) {
	w := newTray(t)
	first, _ := w.claim("a", memorytest.Stranger), w.claim("b", memorytest.Stranger)
	count := func() memory.MatchingDecision {
		basis := memorytest.Must(w.World, w.PreviewMatching, w.Reviewer, memory.TriageFilter{}).Basis
		return memory.MatchingDecision{Rulings: memory.Rulings{Decision: memory.RuledRejected}, Basis: basis}
	}
	counted := count()
	w.quarantine(memorytest.Stranger)
	memorytest.Refused(w.World, memory.Conflict, w.DecideMatching, w.Reviewer, counted)

	counted = count()
	w.decide(memory.Decision{ID: first})
	memorytest.Refused(w.World, memory.Conflict, w.DecideMatching, w.Reviewer, counted)

	counted = count()
	late := w.claim("c", memorytest.Stranger)
	assert.Equal(t, 1, memorytest.Must(w.World, w.DecideMatching, w.Reviewer, counted).Count)
	assert.Equal(t, []string{late}, w.order(memory.TriageFilter{}))
}

const flood = 10000

func flooded(tb testing.TB) tray {
	tb.Helper()
	w := tray{memorytest.New(tb)}
	w.Fact("price", "The price", memorytest.Team)
	require.NoError(tb, w.FileMany(tb.Context(), w.Agent, "price", memorytest.Stranger, flood))
	return w
}

func TestTenThousandWaitingItems(t *testing.T) {
	t.Parallel()
	w := flooded(t)
	w.reviewEverything()
	dispute := w.claim("payee", memorytest.Team)
	w.Action("pay", "Pay", "payee")

	first := w.list(w.Reviewer, memory.TriageQuery{})
	assert.Equal(t, flood+1, first.Total)
	assert.Equal(t, dispute, first.First, "the newest item comes first when it holds up an action")
	second := w.list(w.Reviewer, memory.TriageQuery{Page: memory.Page{Cursor: first.NextCursor}})
	assert.Equal(t, "Claim 49", second.Items[0].Text)
	assert.Equal(t, second, w.list(w.Reviewer, memory.TriageQuery{Around: second.Items[49].ID}))

	filter := memory.TriageFilter{Source: memorytest.Stranger}
	matching := memorytest.Must(w.World, w.PreviewMatching, w.Reviewer, filter)
	assert.True(t, matching.Contested)
	in := memory.MatchingDecision{TriageFilter: filter, Rulings: memory.Rulings{Decision: memory.RuledRejected}, Basis: matching.Basis}
	assert.Equal(t, flood, memorytest.Must(w.World, w.DecideMatching, w.Reviewer, in).Count)
	assert.Equal(t, 1, w.Counts().PendingReviews)
}

func BenchmarkTriage(b *testing.B) {
	w := flooded(b)
	for _, in := range []memory.TriageFilter{{}, {Query: "claim 99"}} {
		b.Run(fmt.Sprintf("query=%q", in.Query), func(b *testing.B) {
			for b.Loop() {
				w.list(w.Reviewer, memory.TriageQuery{TriageFilter: in})
			}
		})
	}
}
