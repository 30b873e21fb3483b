package memory_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"stale/memory"
	"stale/memory/memorytest"
	"stale/memory/recall"
)

func TestImportTakesOnlyTheTypesOfPacks(t *testing.T) {
	t.Parallel()
	w := memorytest.New(t)
	cars := memory.Import{Things: []memory.ThingRow{{ID: "v2", Type: "Release"}, {ID: "vin", Type: "Car"}}}
	rows := memorytest.Refused(w, memory.Invalid, w.Import, w.Reviewer, cars).Details.Rows
	assert.Equal(t, []memory.RowError{{
		File: memory.ThingsFile, Row: 2, Column: "type",
		Message: `No recall pack has the type "car". Write one of: batch, component, customer, deployment, lot, release, shipment. A pack of your own can add more.`,
	}}, rows)

	wider := w.Stores.Service(t, memory.Options{Packs: append(recall.Shipped(), recall.Pack{Name: "cars", Types: []string{"car"}})})
	require.Equal(t, 2, memorytest.Must(w, wider.Import, w.Reviewer, cars).Things.New)
	assert.Zero(t, imported(w, cars).Changes(), "what is stored outlives its pack")
}

func TestImportSkipsWhatWasErased(t *testing.T) {
	t.Parallel()
	w, secret := memorytest.New(t), memorytest.Marker()
	in := bakeryRows()
	in.Evidence[0].Content, in.Evidence[1].Content, in.Decisions[2].Content = secret, secret, secret
	imported(w, in)
	for _, id := range []string{"wet", "release"} {
		w.Erase(id)
		again := imported(w, in)
		assert.Zero(t, again.Revision, id)
		assert.Equal(t, memory.ImportCount{Unchanged: 2}, again.Evidence, id)
		assert.Equal(t, memory.ImportCount{Unchanged: 2}, again.Decisions, id)
	}
	in.Decisions = append(in.Decisions, memory.DecisionRow{ID: "release", Evidence: "another", About: "flour"})
	assert.Zero(t, imported(w, in).Revision, "an erased decision gains no links")
	w.RequireGone(secret)
}

func TestImportReadsAFutureTimeAsItsArrival(t *testing.T) {
	t.Parallel()
	w := memorytest.New(t)
	now := w.Stores.Now().UTC()
	in := memory.Import{Evidence: []memory.EvidenceRow{
		{ID: "time", Source: "lab", Content: "Dry", ObservedAt: now.Add(time.Hour).Format(time.RFC3339)},
		{ID: "date", Source: "lab", Content: "Dry", ObservedAt: now.AddDate(0, 0, 2).Format(time.DateOnly)},
	}}
	imported(w, in)
	for _, row := range in.Evidence {
		fact := w.Get(row.ID)
		assert.Equal(t, fact.CreatedAt, *fact.ObservedAt, row.ID)
	}
	assert.Zero(t, imported(w, in).Revision)
	w.Stores.Advance(72 * time.Hour)
	assert.Zero(t, imported(w, in).Revision, "nor once those times have passed")

	in.Evidence[0].ObservedAt = "2026-03-04"
	memorytest.Refused(w, memory.Conflict, w.Import, w.Reviewer, in)
}

func TestImportedDaysAreRecalledInTheirZone(t *testing.T) {
	t.Parallel()
	w := memorytest.New(t)
	var in memory.Import
	for i, id := range []string{"before", "during", "after"} {
		day := memory.StoredDay(time.Date(2026, 3, 10+i, 0, 0, 0, 0, time.UTC), time.FixedZone("", -7*60*60))
		in.Evidence = append(in.Evidence, memory.EvidenceRow{ID: id, Source: "probe", Content: "Dry", ObservedAt: day})
	}
	imported(w, in)
	assert.Zero(t, imported(w, in).Revision)
	for _, window := range [][2]string{{"00:00:00", "00:00:00"}, {"18:00:00", "20:00:00"}, {"23:59:59", "23:59:59"}} {
		scope := memory.RecallScope{SourceID: "probe", From: "2026-03-11T" + window[0] + "-07:00", To: "2026-03-11T" + window[1] + "-07:00"}
		id := w.Judged(memorytest.Must(w, w.StartRecall, w.Reviewer, memory.NewRecall{Pack: "food", Reason: "It drifted.", RecallScope: scope}))
		assert.Contains(t, w.Get("during").SuspectIn, id, window)
	}
	assert.Empty(t, w.Get("before").SuspectIn)
	assert.Empty(t, w.Get("after").SuspectIn)
}
