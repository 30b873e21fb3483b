package memory_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"stale/memory"
	"stale/memory/graph"
	"stale/memory/memorytest"
)

func exported(t *testing.T, w *memorytest.World, in memory.EventsQuery) []memory.Deed {
	t.Helper()
	var all []memory.Deed
	require.NoError(t, w.ExportActivity(t.Context(), w.Reviewer, in, func(deeds []memory.Deed) error {
		all = append(all, deeds...)
		return nil
	}))
	return all
}

func TestABulkChangeIsShownAsAboutWhatWasAskedFor(t *testing.T) {
	w := newTray(t)
	sources := []string{"bank", "shop"}
	var batch memory.Batch
	for _, source := range sources {
		w.Source(source, memory.Trusted)
		fact := memory.Statement{ID: source + "-fact", Kind: graph.Fact, Content: "Old " + source, SourceID: source}
		batch.Nodes = append(batch.Nodes, memory.NewNode{Statement: fact})
	}
	latest := func(in memory.EventsQuery) memory.Deed {
		deed := exported(t, w.World, in)[0]
		require.Equal(t, 2, deed.Count)
		assert.Equal(t, deed.About, memorytest.Must(w.World, w.Activity, w.Reviewer, in).Deeds[0].About)
		return deed
	}

	memorytest.Must(w.World, w.AddBatch, w.Agent, batch)
	for _, source := range sources {
		assert.Equal(t, source+"-fact@1", latest(memory.EventsQuery{Source: source}).About)
		assert.Equal(t, "Old "+source, latest(memory.EventsQuery{Node: source + "-fact"}).Words())
	}

	w.reviewEverything()
	items := map[string]string{}
	for _, source := range sources {
		items[source] = w.Replace(source+"-fact", "", "New "+source, source).ReviewID
	}
	approveAll := memory.BulkDecision{Rulings: memory.Rulings{Decision: memory.RuledApproved}, Picks: w.picks()}
	memorytest.Must(w.World, w.DecideMany, w.Reviewer, approveAll)
	for _, source := range sources {
		assert.Equal(t, items[source], latest(memory.EventsQuery{Source: source}).About)
		assert.Equal(t, "New "+source, latest(memory.EventsQuery{Node: source + "-fact"}).Words())
	}

	quarantine := memory.Regrading{Grade: memory.GradeQuarantine, IDs: sources}
	basis := memorytest.Must(w.World, w.PreviewRegrade, w.Reviewer, quarantine).Basis
	memorytest.Must(w.World, w.Regrade, w.Reviewer, memory.Regrade{Regrading: quarantine, Basis: basis})
	for _, source := range sources {
		deed := latest(memory.EventsQuery{Source: source})
		assert.Equal(t, source, deed.About)
		assert.Equal(t, source, deed.Source.ID)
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
		query memory.EventsQuery
		want  string
	}{
		{memory.EventsQuery{From: day(0)}, "cba"},
		{memory.EventsQuery{From: day(0), To: day(1)}, "ba"},
		{memory.EventsQuery{From: day(1), To: day(1)}, "b"},
		{memory.EventsQuery{From: day(1), To: day(1), Zone: time.FixedZone("Tokyo", 9*60*60)}, "a"},
		{memory.EventsQuery{From: day(3)}, ""},
		{memory.EventsQuery{To: "2001-01-01"}, ""},
	} {
		for _, also := range []memory.EventsQuery{{}, {Actor: w.Agent.Source}, {Source: memorytest.Team}} {
			query := c.query
			query.Actor = also.Actor
			query.Source = also.Source
			var words string
			for _, deed := range exported(t, w, query) {
				words += deed.Words()
			}
			assert.Equal(t, c.want, words, "%+v", query)

			query.Limit = 2
			page := memorytest.Must(w, w.Events, w.Reviewer, query)
			assert.Equal(t, len(c.want), page.Total, "%+v", query)
			assert.Equal(t, len(c.want) > 2, page.NextCursor != "", "%+v", query)
		}
	}
	memorytest.Refused(w, memory.Invalid, w.Events, w.Reviewer, memory.EventsQuery{From: "soon"})
	memorytest.Refused(w, memory.Invalid, w.Events, w.Reviewer, memory.EventsQuery{From: day(1), To: day(0)})
}
