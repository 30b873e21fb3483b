package importer_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"stale/memory"
	"stale/memory/graph"
	"stale/memory/importer"
	"stale/memory/importer/sheets"
	"stale/memory/lists"
	"stale/memory/memorytest"
	"stale/memory/recall"
	"stale/memory/things"
)

func started(w *memorytest.World, in recall.Request) string {
	w.T.Helper()
	return w.Judged(memorytest.Must(w, w.Recalls.Start, w.Reviewer, in))
}

func undoOf(report *importer.Imported) importer.Undo {
	return importer.Undo{ID: strconv.FormatInt(report.Revision, 10)}
}

func TestACorrectedFileShowsItsDifferencesAndAppliesThemOnceConfirmed(t *testing.T) {
	t.Parallel()
	w := memorytest.New(t)
	id := started(w, w.Bakery())
	require.Equal(t, map[string][]string{"Café Müller": {"B-101"}}, w.Told(id))

	corrected := sheets.Request{Files: []importer.UploadedFile{memorytest.BakeryDeliveries(t, "Oak School;")}}
	corrected.Update = true
	corrected.DryRun = true
	preview := w.ImportSheets(corrected)
	want := importer.Difference{Place: "Deliveries, row 2", ID: "DN#4471", Field: "went into", Stored: "Café Müller"}
	assert.Equal(t, []importer.Difference{want}, preview.Differences)
	assert.Equal(t, []string{"Café Müller"}, thing(w, "DN#4471").Into.IDs)

	corrected.DryRun = false
	corrected.Basis = "of other differences"
	assert.Equal(t, "basis", refusedSheets(w, corrected).Details.Field)
	corrected.Basis = preview.Basis
	applied := w.ImportSheets(corrected)
	assert.Equal(t, "1 flow, 1 removed flow", applied.Summary())
	assert.Equal(t, map[string][]string{"Oak School": {"B-101"}}, w.Told(id))

	memorytest.Must(w, w.Importer.Undo, w.Reviewer, undoOf(&applied.Imported))
	assert.Equal(t, map[string][]string{"Café Müller": {"B-101"}}, w.Told(id))
	memorytest.Refused(w, memory.Conflict, w.Importer.Undo, w.Reviewer, undoOf(&applied.Imported))
	memorytest.Refused(w, memory.NotFound, w.Importer.Undo, w.Reviewer, importer.Undo{ID: "1"})
	past := memorytest.Must(w, w.Importer.Imports, w.Reviewer, memory.Page{}).Imports
	assert.Equal(t, []bool{true, false}, lists.Map(past, func(i importer.PastImport) bool { return i.Undone }))
}

func TestWhatDiffersIsRefusedKeptOrCorrected(t *testing.T) {
	t.Parallel()
	w := memorytest.New(t)
	w.ImportSheets(csv("Lots.csv", "Lot,Name\nL-1,Flour\n"))
	in := csv("Lots.csv", "Lot,Name\nL-1,Rye flour\nL-2,Salt\n")
	assert.Equal(t, memory.Conflict, refusedSheets(w, in).Code)
	in.KeepStored = true
	assert.Equal(t, "1 thing", w.ImportSheets(in).Summary())
	assert.Equal(t, "Flour", thing(w, "L-1").Name)
	in.Update = true
	assert.Equal(t, "update", refusedSheets(w, in).Details.Field)
	in.KeepStored = false
	assert.Equal(t, "1 revised thing", w.ImportSheets(in).Summary())
	assert.Equal(t, "Rye flour", thing(w, "L-1").Name)
}

func TestAnAddressIsCorrectedInTheSheetThatBroughtIt(t *testing.T) {
	t.Parallel()
	w := memorytest.New(t)
	w.Bakery()
	corrected := sheets.Request{
		Files: []importer.UploadedFile{memorytest.BakeryDeliveries(t, "Café Müller;new@m.example")},
	}
	corrected.Update = true
	assert.Equal(t, "1 revised thing", w.ImportSheets(corrected).Summary())
	assert.Equal(t, "new@m.example", thing(w, "Café Müller").Email)
}

func TestNextWeeksSheetTakesNothingAway(t *testing.T) {
	t.Parallel()
	w := memorytest.New(t)
	w.Bakery()
	next := csv(
		"Deliveries.csv", "Delivery note;Batch;Customer;Customer email\nDN#4480;B-101;Oak School;\n",
		"Lab log.csv", "Batch,Instrument,Date,Time,Moisture (%),Signed off\nB-101,Analyser 2,2026-03-25,6:10,38.4,AK\n",
	)
	next.Update = true
	report := w.ImportSheets(next)
	assert.Empty(t, report.Differences)
	assert.Equal(t, "1 thing, 2 flows, 1 piece of evidence", report.Summary())
}

func TestACorrectedReadingIsJudgedAgain(t *testing.T) {
	t.Parallel()
	w := memorytest.New(t)
	id := started(w, w.Bakery())
	late := w.Get("Release of B-103").Supports[0]
	correction := importer.ReadingCorrection{ID: w.Get(late).ID, ObservedAt: new("2026-03-17"), Note: "Misread."}
	memorytest.Refused(w, memory.Forbidden, w.Importer.CorrectReading, w.Agent, correction)
	future := importer.ReadingCorrection{ID: correction.ID, ObservedAt: new("2126-03-17")}
	memorytest.Refused(w, memory.Invalid, w.Importer.CorrectReading, w.Reviewer, future)

	memorytest.Must(w, w.Importer.CorrectReading, w.Reviewer, correction)
	assert.Equal(t, map[string][]string{"Café Müller": {"B-101"}, "Smith, Jones & Co": {"B-103"}}, w.Told(id))
	assert.Equal(t, graph.StatusSuperseded, w.Get(late).Status)
	memorytest.Refused(w, memory.Conflict, w.Importer.CorrectReading, w.Reviewer, correction)
	correction.ID += "~2"
	assert.Zero(t, memorytest.Must(w, w.Importer.CorrectReading, w.Reviewer, correction).Changes())

	correction.ObservedAt = new("2026-03-24")
	memorytest.Must(w, w.Importer.CorrectReading, w.Reviewer, correction)
	assert.Equal(t, map[string][]string{"Café Müller": {"B-101"}}, w.Told(id))
	assert.Empty(t, thing(w, "B-103").HeldBy)
}

func TestAClosedRecallSaysWhatWasCorrectedSince(t *testing.T) {
	t.Parallel()
	w := memorytest.New(t)
	id := started(w, w.Bakery())
	memorytest.Must(w, w.Recalls.Close, w.Reviewer, recall.Ending{ID: id})
	corrected := sheets.Request{Files: []importer.UploadedFile{memorytest.BakeryDeliveries(t, "Oak School;")}}
	corrected.Update = true
	w.ImportSheets(corrected)
	assert.Equal(t, map[string][]string{"Café Müller": {"B-101"}, "Oak School": {"B-101"}}, w.Told(id))
	var said []string
	for _, change := range memorytest.Must(w, w.Dossiers.Changes, w.Reviewer, memory.IDQuery{ID: id}).Newest {
		said = append(said, change.What)
	}
	want := []string{"A flow from DN#4471 to Oak School was added.", "The flow from DN#4471 to Café Müller was removed."}
	assert.Equal(t, want, said)
}

// randomSheets describes the same batches, readings and releases each time, with other details.
func randomSheets(random *rand.Rand) sheets.Request {
	batches := "Batch,Name,Made from,Shipped to\n"
	readings := "id,source,content,date,about\n"
	releases := "id,content,about,evidence,requires\n"
	const count = 4
	pick := func() int { return random.IntN(2) }
	for i := range count {
		batches += fmt.Sprintf("B %d,Loaf %d,L/%d,C#%d\n", i, pick(), pick(), pick())
		for _, reading := range []string{"r", "s"} {
			const format = "%s %d,Lab %d,Dry %d,2026-03-0%d,B %[2]d\n"
			readings += fmt.Sprintf(format, reading, i, pick(), pick(), 1+pick())
		}
		links := []string{"r %[1]d,", "s %[1]d,", "r %[1]d,s %[1]d", "r %[1]d;s %[1]d,"}[random.IntN(4)]
		releases += fmt.Sprintf("go %d,Release %d,B %[1]d,"+links+"\n", i, pick())
	}
	in := csv(
		"things.csv", "id,type\nL/0,lot\nL/1,lot\nC#0,customer\nC#1,customer\n",
		"Batches.csv", batches, "Readings.csv", readings, "Releases.csv", releases,
	)
	in.Update = true
	return in
}

// records spells all that a recall could weigh, without the ids that corrected copies have.
func records(w *memorytest.World) (lines []string) {
	spell := func(ref string) string {
		n := w.Get(ref)
		return fmt.Sprint(n.Status, n.Content, n.SourceID, n.ObservedAt, n.About)
	}
	for _, listed := range memorytest.Must(w, w.Things.List, w.Reviewer, things.Query{}).Things {
		detail := thing(w, listed.ID)
		lines = append(lines, fmt.Sprint(*detail.Thing, lists.SortedSet(detail.Into.IDs)))
		for _, id := range detail.Nodes.IDs {
			n := w.Get(id)
			if n.Kind == graph.Fact {
				lines = append(lines, spell(id))
				continue
			}
			parents := lists.SortedSet(lists.Map(n.DependsOn, spell))
			lines = append(lines, fmt.Sprint(n.Status, n.Content, parents, lists.SortedSet(lists.Map(n.Supports, spell))))
		}
	}
	slices.Sort(lines)
	return lines
}

func TestACorrectionEqualsAFreshImportAndAnUndoPutsItBack(t *testing.T) {
	t.Parallel()
	stores := memorytest.New(t)
	for seed := range uint64(4) {
		random := rand.New(rand.NewPCG(seed, 0))
		first := randomSheets(random)
		second := randomSheets(random)
		fresh := stores.Stores.World(t, stores.Services)
		fresh.ImportSheets(second)

		w := stores.Stores.World(t, stores.Services)
		added := w.ImportSheets(first)
		before := records(w)
		require.NotEqual(t, before, records(fresh))
		corrected := w.ImportSheets(second)
		require.Equal(t, records(fresh), records(w), "seed %d", seed)
		require.Zero(t, w.ImportSheets(second).Changes(), "seed %d", seed)

		memorytest.Must(w, w.Importer.Undo, w.Reviewer, undoOf(&corrected.Imported))
		require.Equal(t, before, records(w), "seed %d", seed)
		memorytest.Must(w, w.Importer.Undo, w.Reviewer, undoOf(&added.Imported))
		require.Empty(t, strings.Join(records(w), "\n"), "seed %d", seed)
		w.ImportSheets(second)
		require.Equal(t, records(fresh), records(w), "seed %d", seed)
		_, err := w.Verify(t.Context(), w.Reviewer.WorkspaceID)
		require.NoError(t, err)
	}
}
