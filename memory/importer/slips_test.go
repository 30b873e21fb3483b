package importer_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"stale/memory"
	"stale/memory/calendar"
	"stale/memory/importer"
	"stale/memory/memorytest"
	"stale/memory/recall"
	"stale/memory/recall/policy"
	"stale/memory/services"
)

func TestImportTakesOnlyTheTypesOfPacks(t *testing.T) {
	t.Parallel()
	w := memorytest.New(t)
	cars := importer.Import{Things: []importer.ThingRow{{ID: "v2", Type: "Release"}, {ID: "vin", Type: "Car"}}}
	rows := memorytest.Refused(w, memory.Invalid, w.Importer.Import, w.Reviewer, cars).Details.Rows
	assert.Equal(t, []memory.RowError{
		{
			File:    memory.ThingsFile,
			Row:     2,
			Column:  "type",
			Message: `No recall pack has the type "car". Write one of: batch, component, customer, deployment, lot, release, shipment. A pack of your own can add more.`,
		},
	}, rows)

	wider := w.Stores.Service(
		t, services.Options{Packs: append(policy.Shipped(), policy.Pack{Name: "cars", Types: []string{"car"}})},
	)
	require.Equal(t, 2, memorytest.Must(w, wider.Importer.Import, w.Reviewer, cars).Things.New)
	assert.Zero(t, imported(w, cars).Changes(), "what is stored outlives its pack")
}

func TestImportSkipsWhatWasErased(t *testing.T) {
	t.Parallel()
	w, secret := memorytest.New(t), memorytest.Marker()
	in := bakeryRows()
	in.Evidence[0].Content, in.Evidence[1].Content, in.Decisions[2].Content = secret, secret, secret
	imported(w, in)
	for _, id := range []string{"wet", "release"} {
		w.EraseNode(id)
		again := imported(w, in)
		assert.Zero(t, again.Revision, id)
		assert.Equal(t, importer.ImportCount{Unchanged: 2}, again.Evidence, id)
		assert.Equal(t, importer.ImportCount{Unchanged: 2}, again.Decisions, id)
	}
	in.Decisions = append(in.Decisions, importer.DecisionRow{ID: "release", Evidence: "another", About: "flour"})
	assert.Zero(t, imported(w, in).Revision, "an erased decision gains no links")
	w.RequireGone(secret)
}

func TestImportReadsAFutureTimeAsItsArrival(t *testing.T) {
	t.Parallel()
	w := memorytest.New(t)
	now := w.Stores.Now().UTC()
	in := importer.Import{Evidence: []importer.EvidenceRow{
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
	memorytest.Refused(w, memory.Conflict, w.Importer.Import, w.Reviewer, in)
}

func TestImportedDaysAreRecalledInTheirZone(t *testing.T) {
	t.Parallel()
	w := memorytest.New(t)
	var in importer.Import
	for i, id := range []string{"before", "during", "after"} {
		day := calendar.StoredDay(time.Date(2026, 3, 10+i, 0, 0, 0, 0, time.UTC), time.FixedZone("", -7*60*60))
		in.Evidence = append(in.Evidence, importer.EvidenceRow{ID: id, Source: "probe", Content: "Dry", ObservedAt: day})
	}
	imported(w, in)
	assert.Zero(t, imported(w, in).Revision)
	for _, window := range [][2]string{{"00:00:00", "00:00:00"}, {"18:00:00", "20:00:00"}, {"23:59:59", "23:59:59"}} {
		scope := recall.Scope{
			SourceID: "probe",
			From:     "2026-03-11T" + window[0] + "-07:00",
			To:       "2026-03-11T" + window[1] + "-07:00",
		}
		id := w.Judged(
			memorytest.Must(w, w.Recalls.Start, w.Reviewer, recall.Request{Pack: "food", Reason: "It drifted.", Scope: scope}),
		)
		assert.Contains(t, w.Get("during").SuspectIn, id, window)
	}
	assert.Empty(t, w.Get("before").SuspectIn)
	assert.Empty(t, w.Get("after").SuspectIn)
}

func TestImportSeesThroughLetterCase(t *testing.T) {
	t.Parallel()
	w := memorytest.New(t)
	imported(w, importer.Import{
		Things:   []importer.ThingRow{{ID: "Lot1", Type: "lot"}},
		Evidence: []importer.EvidenceRow{{ID: "s18", Source: "an18", Content: "Dry"}},
	})
	in := importer.Import{
		Things: []importer.ThingRow{{ID: "b1", Type: "batch"}},
		Flows:  []importer.FlowRow{{From: "lot1", To: "B1"}, {From: "LOT1", To: "b1"}},
		Evidence: []importer.EvidenceRow{
			{ID: "s19", Source: "AN18", Content: "Dry", About: "B1"},
			{ID: "S20", Source: "La17", Content: "Dry"},
			{ID: "s21", Source: "LA17", Content: "Dry"},
		},
		Decisions: []importer.DecisionRow{
			{ID: "Pass", Content: "Release it", Evidence: "S18", About: "B1"},
			{ID: "pass", Evidence: "S19"}, {ID: "PASS", Evidence: "s20"}, {ID: "pass", Evidence: "s19"},
			{ID: "pass", Evidence: "LATE"}, {ID: "pass", Evidence: "late"},
			{ID: "ship", Content: "Ship it", Evidence: "pass"},
		},
	}
	first := imported(w, in)
	assert.Equal(t, []string{"La17"}, first.NewSources)
	assert.Equal(t, 1, first.Flows.New)
	assert.Equal(t, "AN18", in.Evidence[0].Source, "the caller's rows are left alone")
	assert.Equal(t, "an18", w.Get("s19").SourceID)
	assert.Equal(t, []string{"b1"}, w.Get("s19").About)
	assert.Equal(t, "La17", w.Get("s21").SourceID)
	assert.Equal(t, []string{"s18@1", "s19@1", "S20@1"}, w.Get("Pass").DependsOn)
	assert.Equal(t, []string{"LATE"}, w.Get("Pass").Missing)
	assert.Zero(t, imported(w, in).Revision)
	assert.Zero(
		t, imported(w, importer.Import{Decisions: []importer.DecisionRow{{ID: "Pass", Evidence: "lAte"}}}).Revision,
	)

	imported(w, importer.Import{Evidence: []importer.EvidenceRow{{ID: "Late", Source: "la17", Content: "Dry"}}})
	assert.Equal(t, []string{"s18@1", "s19@1", "S20@1", "Late@1"}, w.Get("Pass").Supports)
	assert.Empty(t, w.Get("Pass").Missing)
	assert.Equal(t, []string{"Pass@2"}, w.Get("ship").DependsOn)
	assert.Zero(t, imported(w, in).Revision)
}
