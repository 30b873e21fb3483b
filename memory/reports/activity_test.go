package reports_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"stale/memory"
	"stale/memory/graph"
	"stale/memory/memorytest"
	"stale/memory/nodes"
	"stale/memory/reports"
	"stale/memory/review"
	"stale/memory/trust"
)

func exported(t *testing.T, w *memorytest.World, in reports.EventsQuery) []reports.ActivityRow {
	t.Helper()
	var all []reports.ActivityRow
	require.NoError(t, w.Reports.ExportActivity(t.Context(), w.Reviewer, in, func(rows []reports.ActivityRow) error {
		all = append(all, rows...)
		return nil
	}))
	return all
}

func TestABulkChangeIsShownAsAboutWhatWasAskedFor(t *testing.T) {
	w := memorytest.NewQueue(t)
	sources := []string{"bank", "shop"}
	var batch nodes.Batch
	for _, source := range sources {
		w.Source(source, memory.Trusted)
		fact := nodes.Statement{ID: source + "-fact", Kind: graph.Fact, Content: "Old " + source, SourceID: source}
		batch.Nodes = append(batch.Nodes, nodes.NewNode{Statement: fact})
	}
	latest := func(in reports.EventsQuery) reports.ActivityRow {
		row := exported(t, w.World, in)[0]
		require.Equal(t, 2, row.Count)
		assert.Equal(t, row.About, memorytest.Must(w.World, w.Reports.Activity, w.Reviewer, in).Rows[0].About)
		return row
	}

	memorytest.Must(w.World, w.Nodes.AddBatch, w.Agent, batch)
	for _, source := range sources {
		assert.Equal(t, source+"-fact@1", latest(reports.EventsQuery{Source: source}).About)
		assert.Equal(t, "Old "+source, latest(reports.EventsQuery{Node: source + "-fact"}).Words())
	}

	w.ReviewEverything()
	items := map[string]string{}
	for _, source := range sources {
		items[source] = w.Replace(source+"-fact", "", "New "+source, source).ReviewID
	}
	approveAll := review.BulkDecision{SharedAnswer: review.SharedAnswer{Decision: review.Approve}, Picks: w.Picks()}
	memorytest.Must(w.World, w.Review.DecideMany, w.Reviewer, approveAll)
	for _, source := range sources {
		assert.Equal(t, items[source], latest(reports.EventsQuery{Source: source}).About)
		assert.Equal(t, "New "+source, latest(reports.EventsQuery{Node: source + "-fact"}).Words())
	}

	quarantine := trust.Selection{Step: trust.StepQuarantine, IDs: sources}
	basis := memorytest.Must(w.World, w.Trust.PreviewMany, w.Reviewer, quarantine).Basis
	memorytest.Must(w.World, w.Trust.ChangeMany, w.Reviewer, trust.BulkChange{Selection: quarantine, Basis: basis})
	for _, source := range sources {
		row := latest(reports.EventsQuery{Source: source})
		assert.Equal(t, source, row.About)
		assert.Equal(t, source, row.Source.ID)
	}
}

func TestActivityIsFilteredByDays(t *testing.T) {
	w := memorytest.New(t)
	// Each fact is written at 20:00 UTC, which in Tokyo is the next day.
	first := time.Now().UTC().Truncate(24 * time.Hour).Add((48 + 20) * time.Hour)
	w.Stores.Advance(time.Until(first))
	for _, id := range []string{"a", "b", "c"} {
		w.Fact(id, id, memorytest.Team)
		w.Stores.Advance(24 * time.Hour)
	}
	day := func(offset int) string { return first.AddDate(0, 0, offset).Format(time.DateOnly) }

	for _, c := range []struct {
		query reports.EventsQuery
		want  string
	}{
		{reports.EventsQuery{From: day(0)}, "cba"},
		{reports.EventsQuery{From: day(0), To: day(1)}, "ba"},
		{reports.EventsQuery{From: day(1), To: day(1)}, "b"},
		{reports.EventsQuery{From: day(1), To: day(1), Zone: time.FixedZone("Tokyo", 9*60*60)}, "a"},
		{reports.EventsQuery{From: day(3)}, ""},
		{reports.EventsQuery{To: "2001-01-01"}, ""},
	} {
		for _, also := range []reports.EventsQuery{{}, {Actor: w.Agent.Source}, {Source: memorytest.Team}} {
			query := c.query
			query.Actor = also.Actor
			query.Source = also.Source
			var words string
			for _, row := range exported(t, w, query) {
				words += row.Words()
			}
			assert.Equal(t, c.want, words, "%+v", query)

			query.Limit = 2
			page := memorytest.Must(w, w.Reports.Events, w.Reviewer, query)
			assert.Equal(t, len(c.want), page.Total, "%+v", query)
			assert.Equal(t, len(c.want) > 2, page.NextCursor != "", "%+v", query)
		}
	}
	memorytest.Refused(w, memory.Invalid, w.Reports.Events, w.Reviewer, reports.EventsQuery{From: "soon"})
	memorytest.Refused(w, memory.Invalid, w.Reports.Events, w.Reviewer, reports.EventsQuery{From: day(1), To: day(0)})
}
