package importer_test

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"stale/memory"
	"stale/memory/graph"
	"stale/memory/importer/sheets"
	"stale/memory/ledger"
	"stale/memory/memorytest"
	"stale/memory/nodes"
	"stale/memory/things"
)

// csv takes pairs of a file's name and its text.
func csv(pairs ...string) (in sheets.Request) {
	for pair := range slices.Chunk(pairs, 2) {
		in.Files = append(in.Files, memorytest.TextFile(pair[0], pair[1]))
	}
	return in
}

func refusedSheets(w *memorytest.World, in sheets.Request) *memory.Error {
	w.T.Helper()
	_, _, err := sheets.Import(w.T.Context(), w.Importer, w.Reviewer, in)
	require.Error(w.T, err)
	return memory.AsError(err)
}

func thing(w *memorytest.World, id string) *things.Detail {
	w.T.Helper()
	return memorytest.Must(w, w.Things.Get, w.Reviewer, memory.IDQuery{ID: id})
}

func TestABakerysOwnSheetsAreReadAsTheyAre(t *testing.T) {
	t.Parallel()
	w := memorytest.New(t)
	memorytest.Must(w, w.Settings.Change, w.Reviewer, memory.SettingsChange{TimeZone: "Europe/Berlin"})
	in := sheets.Request{Files: memorytest.BakerySheets(t)}
	assert.Contains(t, refusedSheets(w, in).Message, "In Lab log: No column was found for content.")

	in.Choices = memorytest.BakeryChoices
	report := w.ImportSheets(in)
	assert.Equal(t, "11 things, 9 flows, 5 pieces of evidence, 3 decisions", report.Summary())
	assert.Equal(t, &memory.Thing{ID: "L 2026/115", Type: "lot", Name: "Rye flour"}, thing(w, "L 2026/115").Thing)
	assert.Equal(t, "orders@mueller.example", thing(w, "Café Müller").Email)
	delivery := thing(w, "DN#4473")
	assert.Equal(t, "shipment", delivery.Type)
	assert.Equal(t, []string{"B-103"}, delivery.From.IDs)
	assert.Equal(t, []string{"Smith, Jones & Co"}, delivery.Into.IDs)

	release := w.Get("Release of B-102")
	assert.Equal(t, []string{"B-102"}, release.About)
	require.Len(t, release.Supports, 3)
	oven := w.Get(release.Supports[1])
	assert.Equal(t, "B-102 · moisture · Oven · 2026-03-17 11:30", oven.ID)
	assert.Equal(t, "Moisture (%): 37.9", oven.Content)
	assert.Equal(t, "moisture", oven.Measures)
	assert.Equal(t, "2026-03-17 10:30:00 +0000 UTC", oven.ObservedAt.String())

	action := nodes.NewAction{ID: "load", Content: "Load it", DependsOn: []string{release.ID}, About: []string{"DN#4472"}}
	assert.Equal(t, graph.StateAllowed, memorytest.Must(w, w.Nodes.Propose, w.Agent, action).Verdict.State)

	assert.Zero(t, w.ImportSheets(sheets.Request{Files: in.Files}).Changes(), "the choice is remembered")
	_, err := w.Rebuild(t.Context(), w.Reviewer.WorkspaceID)
	require.NoError(t, err)
	assert.Equal(t, []string{"DN#4471"}, thing(w, "Café Müller").From.IDs)
}

func TestATimeColumnGoesWithADateByAnyHeading(t *testing.T) {
	t.Parallel()
	for _, heading := range []string{"Date", "Sample date", "Date sampled", "Analysis Date"} {
		w := memorytest.New(t)
		w.ImportSheets(csv("Lab log.csv",
			"Sample no,Expiry date,"+heading+",Time,Instrument,Result\nS1,2026-09-01,2026-03-25,06:10,Oven,37.9\n"))
		assert.Equal(t, "2026-03-25 06:10:00 +0000 UTC", w.Get("S1").ObservedAt.String(), heading)
	}
}

func TestATestWithNoResultIsUnverified(t *testing.T) {
	t.Parallel()
	w := memorytest.New(t)
	results := []string{"37.9", "n.d.", "Pass", "n/a", "#DIV/0!", "#N/A", "Pending", "not tested"}
	sheet := "Sample no,Instrument,Result\n"
	for i, result := range results {
		sheet += fmt.Sprintf("S%d,Oven,%s\n", i, result)
	}
	w.ImportSheets(csv("Lab log.csv", sheet))
	for i, result := range results {
		assert.Equal(t, i > 2, w.Get(fmt.Sprint("S", i)).Unverified, result)
	}
}

func TestFieldsAreMadeFromTextsAndSeveralColumns(t *testing.T) {
	t.Parallel()
	w := memorytest.New(t)
	in := csv(
		"Week 12.csv", "Line,Run,Flour,Yeast,Went to\nA,7,F-1,Y-1,Café Müller; Oak School\n",
		"Bench.csv", "Run,Day,At,Water,pH,Initials\nA/7,2026-03-17,14:30,11,5.2,AK\nA/7,2026-03-18,9:00,12,,\n",
		"Sign-off.csv", "Run,First,Second,Label\nA/7,Water-2026-03-17,pH-2026-03-17,Water-2026-03-18\n",
	)
	in.Kinds = []string{"Week 12=things", "Bench=evidence", "Sign-off=decisions"}
	in.Columns = []string{
		"Week 12.from=Flour", "Week 12.from=Yeast", "Week 12.to=Went to",
		"Bench.about=Run", "Bench.observed_at=Day", "Bench.time=At", "Bench.content=Water", "Bench.content=pH",
		"Bench.signed_by=Initials",
		"Sign-off.about=Run", "Sign-off.evidence=First", "Sign-off.evidence=Second", "Sign-off.required=Label",
	}
	in.Values = []string{
		"Week 12.id={Line}/{Run}", "Week 12.type=batch", "Week 12.from_type=lot", "Week 12.to_type=customer",
		"Bench.id={column}-{Day}", "Bench.source=Bench meter", "Sign-off.id=OK {Run}", "Sign-off.content=Run {Run} may go",
	}
	w.ImportSheets(in)
	assert.Equal(t, []string{"F-1", "Y-1"}, thing(w, "A/7").From.IDs)
	assert.Equal(t, []string{"Café Müller", "Oak School"}, thing(w, "A/7").Into.IDs)
	acidity := w.Get("pH-2026-03-17")
	assert.Equal(t, "pH: 5.2", acidity.Content)
	assert.Equal(t, "Bench meter", acidity.SourceID)
	assert.Equal(t, "2026-03-17 14:30:00 +0000 UTC", acidity.ObservedAt.String())
	assert.False(t, acidity.Unverified)
	assert.True(t, w.Get("Water-2026-03-18").Unverified, "nobody signed it")
	decision := w.Get("OK A/7")
	assert.Equal(t, "Run A/7 may go", decision.Content)
	assert.Equal(t, []string{"Water-2026-03-17@1", "pH-2026-03-17@1"}, decision.Supports)
	assert.Len(t, decision.DependsOn, 3)

	w.ImportSheets(csv("Week 13.csv", "Run,Line,Yeast,Flour,Went to\n8,B,Y-1,F-2,Oak School\n"))
	assert.ElementsMatch(t, []string{"F-2", "Y-1"}, thing(w, "B/8").From.IDs, "next week's columns are in another order")

	elsewhere := w.Stores.World(t, w.Services)
	assert.Contains(t, refusedSheets(elsewhere, csv(in.Files[0].Name, string(in.Files[0].Data))).Message, "cannot tell")
}

func TestTheManualsExampleNeedsNoChoices(t *testing.T) {
	t.Parallel()
	w := memorytest.New(t)
	report := w.ImportSheets(csv(
		"Batches.csv", "Batch no,Product,Customer\nB 26/1,White loaves,Café Müller\n",
		"Lab log.csv", "Batch,Instrument,Date,Time,Test,Result\nB 26/1,Analyser 2,2026-03-25,06:10,Moisture,37.9\n",
		"Release log.csv", "Batch,Released by\nB 26/1,Ana\n",
	))
	assert.Equal(t, "2 things, 1 flow, 1 piece of evidence, 1 decision", report.Summary())
	assert.Zero(t, report.MissingCount)
}

func TestListsWithTheSameHeadingsKeepTheirOwnTypes(t *testing.T) {
	t.Parallel()
	w := memorytest.New(t)
	w.ImportSheets(csv("Lots.csv", "Code,Name\nL-1,Flour\n"))
	w.ImportSheets(csv("Customers.csv", "Code,Name\nC-1,Oak School\n"))
	assert.Equal(t, "lot", thing(w, "L-1").Type)
	assert.Equal(t, "customer", thing(w, "C-1").Type)
}

func TestAPreviewWarnsOfWhatLooksLikeAMistake(t *testing.T) {
	t.Parallel()
	w := memorytest.New(t)
	const listed = "id,type\nb1,batch\nshop,customer\n"
	sound := csv(
		"things.csv", listed, "flows.csv", "from,to\nb1,shop\n",
		"lab.csv", "Batch,Source,Test,Result,Date,Remarks\nb1,lab,Moisture,Dry,2026-03-17,none\n",
	)
	sound.DryRun = true
	assert.Empty(t, w.ImportSheets(sound).Warnings)

	slips := csv(
		"things.csv", listed, "flows.csv", "from,to\nshop,b1\n",
		"lab.csv", "Batch,Source,Result (%),Date,Sampled,Approved by\nb1,lab,Dry,2126-03-17,16.03.2026,AK\n",
	)
	slips.DryRun = true
	warnings := strings.Join(w.ImportSheets(slips).Warnings, "\n")
	for _, want := range []string{
		"1 flow runs backwards: customer shop to batch b1 (flows, row 2)",
		"1 reading is dated in the future: 17 March 2126",
		"In lab, nothing says what the readings measure.",
		"“Sampled” is not used, and looks like a date",
		"“Approved by” is not used, and looks like a sign-off",
	} {
		assert.Contains(t, warnings, want)
	}
}

func TestAPreviewWaitsForNoWrite(t *testing.T) {
	t.Parallel()
	w := memorytest.New(t)
	preview := bakeryRows()
	preview.DryRun = true
	whileLocked := func(context.Context, memory.Head, memory.Settings) ([]ledger.Entry, error) {
		assert.Equal(t, 4, imported(w, preview).Things.New)
		return nil, nil
	}
	require.NoError(t, w.Stores.Ledger.Append(t.Context(), w.Reviewer.WorkspaceID, whileLocked))
}
