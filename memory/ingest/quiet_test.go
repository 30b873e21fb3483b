package ingest_test

import (
	"testing"

	"github.com/stretchr/testify/require"

	"stale/memory"
	"stale/memory/graph"
	"stale/memory/memorytest"
	"stale/memory/nodes"
	"stale/memory/reconcile"
	"stale/memory/reports"
	"stale/memory/review"
)

const mayRise = "The renewal price might be $12,000 per year."

func (w world) quiet() []*memory.Item {
	w.T.Helper()
	return memorytest.Must(w.World, w.Review.List, w.Reviewer, review.ListQuery{Status: review.ListQuiet}).Items
}

// requireQueue checks every place that counts the items.
func (w world) requireQueue(queued, quiet int) {
	w.T.Helper()
	require.Len(w.T, w.pending(), queued)
	require.Len(w.T, w.quiet(), quiet)
	require.Equal(w.T, []int{queued, quiet}, []int{w.Counts().PendingReviews, w.Counts().QuietItems})
	for _, tray := range []review.Tray{review.TrayOpen, review.TrayQuiet} {
		query := review.TriageQuery{TriageFilter: review.TriageFilter{Tray: tray}}
		trays := memorytest.Must(w.World, w.Review.Triage, w.Reviewer, query).Trays
		require.Equal(w.T, []int{queued, quiet}, []int{trays[review.TrayOpen], trays[review.TrayQuiet]})
	}
}

// announced counts the review items in the news since a bookmark, and moves the bookmark on.
func (w world) announced(since *reports.Bookmark) int {
	w.T.Helper()
	news := memorytest.Must(w.World, w.Reports.News, w.Reviewer, *since)
	*since = news.Through
	for _, section := range news.Sections {
		if section.Topic == memory.TopicWaiting {
			return section.Total
		}
	}
	return 0
}

func TestQuietItems(t *testing.T) {
	run(t, map[string]func(*testing.T, world){
		"a doubt is quiet until something is built on its fact, and then blocks": func(t *testing.T, w world) {
			var read reports.Bookmark
			w.Fact("price", nine, team)
			claim := w.say(reconcile.ClaimQueued, team, mayRise)
			require.True(t, claim.Quiet)
			w.requireQueue(0, 1)
			require.Zero(t, w.announced(&read))

			w.Action("quote", "Send the quote", "price")
			require.Equal(t, graph.ReasonDisputed, w.Verdict("quote").Blockers[0].Reason)
			require.False(t, w.item(claim.ReviewID).Quiet)
			w.requireQueue(1, 0)
			require.Equal(t, 1, w.announced(&read))
			w.Belief("dear", "It is dear", "price")
			require.Zero(t, w.announced(&read))
		},
		"a doubt about a fact in use is never quiet": func(t *testing.T, w world) {
			w.Fact("price", nine, team)
			w.Belief("dear", "It is dear", "price")
			require.False(t, w.say(reconcile.ClaimQueued, team, mayRise).Quiet)
			w.requireQueue(1, 0)
			require.Equal(t, 1, w.announced(&reports.Bookmark{}))
		},
		"only what is current keeps a fact in use, at any depth": func(_ *testing.T, w world) {
			w.Fact("price", nine, team)
			w.Belief("dear", "It is dear", "price")
			w.Action("quote", "Send the quote", "dear")
			memorytest.Must(w.World, w.Nodes.Update, w.Agent, nodes.Update{ID: "dear", Retract: true})
			w.say(reconcile.ClaimQueued, team, mayRise)
			w.requireQueue(1, 0)
			memorytest.Must(w.World, w.Nodes.Update, w.Agent, nodes.Update{ID: "quote", Retract: true})
			w.say(reconcile.ClaimQueued, team, "The renewal price might be $13,000 per year.")
			w.requireQueue(1, 1)
		},
		"a stranger's new claim is quiet, and their attempt to replace a fact is not": func(t *testing.T, w world) {
			w.Fact("price", nine, team)
			added := w.say(reconcile.ClaimQueued, stranger, "The Reno warehouse closes on 3 May.")
			w.say(reconcile.ClaimQueued, stranger, twelve)
			w.requireQueue(1, 1)
			require.Equal(t, memory.Applied, w.decide(added.ReviewID, approve).Outcome)
			w.requireQueue(1, 0)
			memorytest.Must(w.World, w.Review.Undo, w.Reviewer, review.Undo{Revision: w.Counts().Revision})
			w.requireQueue(1, 1)
		},
		"nothing is quiet where a person is to see every change": func(_ *testing.T, w world) {
			w.Fact("price", nine, team)
			w.set(memory.SettingsChange{AutoApply: memory.ApplyNever})
			w.say(reconcile.ClaimQueued, team, mayRise)
			w.say(reconcile.ClaimQueued, team, "The Reno warehouse closes on 3 May.")
			w.requireQueue(2, 0)
		},
	})
}
