package importer_test

import (
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"stale/memory"
	"stale/memory/graph"
	"stale/memory/importer"
	"stale/memory/memorytest"
	"stale/memory/nodes"
	"stale/memory/recall"
)

// bakeryRows has a decision that rests on one in a later row, and one that names absent evidence.
func bakeryRows() importer.Import {
	return importer.Import{
		Things: []importer.ThingRow{
			{ID: "flour", Type: "Lot"},
			{ID: "b1", Type: "batch", Name: "Rye"},
			{ID: "b2", Type: "batch"},
			{ID: "cafe", Type: "customer", Email: "a@example.com"},
		},
		Flows: []importer.FlowRow{{From: "flour", To: "b1"}, {From: "b1", To: "cafe"}, {From: "flour", To: "b1"}},
		Evidence: []importer.EvidenceRow{
			{
				ID:         "wet",
				Source:     "analyser",
				Content:    "Moisture is 12%",
				ObservedAt: "2026-03-04T10:30:00+01:00",
				Measures:   " Water  Content",
				About:      "b2",
			},
			{
				ID:         "wet",
				Source:     "analyser",
				Content:    "Moisture is 12%",
				ObservedAt: "2026-03-04T09:30:00Z",
				Measures:   "water content",
				About:      "b1",
			},
			{ID: "oven", Source: memorytest.Stranger, Content: "Oven test passed", ObservedAt: "2026-03-05", Unverified: true},
		},
		Decisions: []importer.DecisionRow{
			{ID: "ship", Content: "Ship it", Evidence: "release", Requires: true},
			{ID: "release", Evidence: "wet", About: "b2"},
			{ID: "release", Content: "Release both", Evidence: "oven", Requires: true},
			{ID: "release", Evidence: "lab", About: "b1"},
		},
	}
}

func imported(w *memorytest.World, in importer.Import) *importer.Imported {
	w.T.Helper()
	return memorytest.Must(w, w.Importer.Import, w.Reviewer, in)
}

func TestImportStoresRowsOnce(t *testing.T) {
	t.Parallel()
	w := memorytest.New(t)
	memorytest.Refused(w, memory.Forbidden, w.Importer.Import, w.Agent, bakeryRows())
	memorytest.Refused(
		w, memory.Forbidden, w.Importer.Import, w.As(memory.Person("vic", "vic@example.com", memory.Viewer)),
		bakeryRows(),
	)

	preview := bakeryRows()
	preview.DryRun = true
	want := importer.Imported{
		DryRun:   true,
		Things:   importer.ImportCount{New: 4},
		Flows:    importer.ImportCount{New: 2},
		Evidence: importer.ImportCount{New: 2},
		Decisions: importer.ImportCount{
			New: 2,
		},
		Sources:      importer.ImportCount{New: 1, Unchanged: 1},
		NewSources:   []string{"analyser"},
		Missing:      []importer.MissingEvidence{{Row: 4, Decision: "release", Evidence: "lab"}},
		MissingCount: 1,
	}
	assert.Equal(t, &want, imported(w, preview))
	want.DryRun, want.Revision = false, 3
	assert.Equal(t, &want, imported(w, bakeryRows()), "the dry run stored nothing")

	wet, oven, release := w.Get("wet"), w.Get("oven"), w.Get("release")
	assert.Equal(t, []string{"b1", "b2"}, wet.About)
	assert.Equal(t, "water content", wet.Measures)
	assert.Equal(t, "2026-03-04 09:30:00 +0000 UTC", wet.ObservedAt.String())
	assert.False(t, wet.Tainted, "a new source is trusted")
	assert.True(t, oven.Tainted, "a stored source keeps its trust")
	assert.True(t, oven.Unverified)
	assert.Equal(t, []string{"wet@1", "oven@1"}, release.DependsOn)
	assert.Equal(t, []string{"wet@1"}, release.Supports)
	assert.Equal(t, []string{"lab"}, release.Missing)
	assert.Equal(t, []string{"b1", "b2"}, release.About)
	assert.Equal(t, []string{"release@1"}, w.Get("ship").DependsOn)

	unchanged := func(when string) {
		again := imported(w, bakeryRows())
		assert.Zero(t, again.Changes(), when)
		assert.Zero(t, again.Revision, when)
		assert.Equal(t, 2, again.Decisions.Unchanged, when)
	}
	unchanged("at once")
	memorytest.Must(w, w.Nodes.Update, w.Reviewer, nodes.Update{ID: "wet", NewContent: "Moisture is 13%", NewID: "wetter"})
	unchanged("after evidence was replaced")
	memorytest.Must(w, w.Nodes.Resolve, w.Agent, nodes.Resolution{ID: "release", NewContent: "Release both, with care"})
	unchanged("after an agent reworded a decision")
	memorytest.Must(w, w.Nodes.Update, w.Reviewer, nodes.Update{ID: "wetter", Retract: true})
	memorytest.Must(w, w.Nodes.Resolve, w.Reviewer, nodes.Resolution{ID: "release", DependsOn: []string{"oven"}})
	unchanged("after evidence was retracted and dropped")
	memorytest.Must(w, w.Nodes.Update, w.Reviewer, nodes.Update{ID: "release", Retract: true})
	unchanged("after a decision was retracted")

	more := importer.Import{Decisions: []importer.DecisionRow{{ID: "release", Evidence: "another"}}}
	assert.Contains(
		t, memorytest.Refused(w, memory.Conflict, w.Importer.Import, w.Reviewer, more).Message, "release is retracted",
	)
	assert.Zero(
		t,
		imported(
			w, importer.Import{Evidence: []importer.EvidenceRow{{ID: "lab", Source: "lab", Content: "Passed"}}},
		).Decisions.Revised,
	)
}

func TestImportLinksWhatArrivesLater(t *testing.T) {
	t.Parallel()
	w := memorytest.New(t)
	imported(w, bakeryRows())
	w.Action("pay", "Pay the carrier", "ship")

	late := imported(w, importer.Import{Evidence: []importer.EvidenceRow{{ID: "lab", Source: "lab", Content: "Passed"}}})
	assert.Equal(t, importer.ImportCount{Revised: 2}, late.Decisions)
	assert.Equal(t, 1, late.Stale)
	release, ship := w.Get("release"), w.Get("ship")
	assert.Equal(t, "Release both", release.Content)
	assert.Equal(t, []string{"wet@1", "lab@1"}, release.Supports)
	assert.Empty(t, release.Missing)
	assert.Equal(t, []string{"release@2"}, ship.DependsOn)
	assert.Equal(t, "Ship it", ship.Content)
	assert.Equal(t, graph.StatusValid, ship.Status)
	assert.Equal(t, graph.StatusStale, w.Get("pay").Status)
	assert.Zero(t, imported(w, bakeryRows()).Changes())

	memorytest.Must(w, w.Nodes.Update, w.Reviewer, nodes.Update{ID: "wet", Retract: true})
	w.Fact("note", "The seal is whole", memorytest.Team)
	imported(
		w,
		importer.Import{
			Decisions: []importer.DecisionRow{
				{ID: "release", Evidence: "note", About: "flour"},
				{ID: "release", Evidence: "pay", Requires: true},
			},
		},
	)
	release = w.Get("release")
	assert.Equal(t, []string{"wet@1", "oven@1", "lab@1", "note@1"}, release.DependsOn)
	assert.Equal(t, []string{"flour", "b1", "b2"}, release.About)
	assert.Equal(t, []string{"pay"}, release.Missing, "an action is no evidence")
	assert.Equal(t, graph.StatusStale, release.Status, "a new link is no recheck")
}

func TestImportRefusesByRow(t *testing.T) {
	t.Parallel()
	w := memorytest.New(t)
	imported(w, bakeryRows())
	w.Belief("hunch", "It will sell", "ship")
	for _, id := range []string{"twin", "TWIN"} {
		w.Source(id, memory.Trusted)
		w.Fact(id, "It is "+id, id)
	}
	before := w.Counts().Revision

	type (
		things    = []importer.ThingRow
		evidence  = []importer.EvidenceRow
		decisions = []importer.DecisionRow
	)
	fact := importer.EvidenceRow{ID: "e", Source: "lab", Content: "Passed"}
	with := func(row importer.EvidenceRow, edit func(*importer.EvidenceRow)) evidence {
		edit(&row)
		return evidence{row}
	}
	oven := bakeryRows().Evidence[2]
	for name, c := range map[string]struct {
		in     importer.Import
		code   memory.Code
		row    int
		column string
	}{
		"a type with a space":       {importer.Import{Things: things{{Row: 7, ID: "x", Type: "raw lot"}}, Flows: []importer.FlowRow{{From: "x", To: "b1"}}}, 400, 7, "type"},
		"a bad address":             {importer.Import{Things: things{{ID: "x", Type: "customer", Email: "a@b.c\r\nBcc: d@e.f"}}}, 400, 1, "email"},
		"a thing given twice":       {importer.Import{Things: things{{ID: "x", Type: "lot"}, {ID: "x", Type: "batch"}}}, 400, 2, "type"},
		"a renamed thing":           {importer.Import{Things: things{{ID: "b1", Type: "batch", Name: "Spelt"}}}, 409, 1, "name"},
		"a flow to nowhere":         {importer.Import{Flows: []importer.FlowRow{{From: "b1", To: "b9"}}}, 400, 1, "to"},
		"a thing in two cases":      {importer.Import{Things: things{{ID: "x", Type: "lot"}, {ID: "X", Type: "lot"}}}, 400, 2, "id"},
		"a thing like a stored one": {importer.Import{Things: things{{ID: "B1", Type: "batch"}}}, 400, 1, "id"},
		"a fact in two cases":       {importer.Import{Evidence: append(with(fact, func(r *importer.EvidenceRow) { r.ID = "E" }), fact)}, 400, 2, "id"},
		"a fact like a belief":      {importer.Import{Evidence: with(fact, func(r *importer.EvidenceRow) { r.ID = "Hunch" })}, 400, 1, "id"},
		"a decision like another":   {importer.Import{Decisions: decisions{{ID: "Ship", Content: "Go", Evidence: "wet"}}}, 400, 1, "id"},
		"a decision like a fact":    {importer.Import{Evidence: evidence{fact}, Decisions: decisions{{ID: "E", Content: "Go", Evidence: "wet"}}}, 400, 1, "id"},
		"one of two sources":        {importer.Import{Evidence: with(fact, func(r *importer.EvidenceRow) { r.Source = "Twin" })}, 400, 1, "source"},
		"one of two facts":          {importer.Import{Decisions: decisions{{ID: "d", Content: "Go", Evidence: "Twin"}}}, 400, 1, "evidence"},
		"a flow into itself":        {importer.Import{Flows: []importer.FlowRow{{From: "b1", To: "b1"}}}, 400, 1, "to"},
		"a reserved source":         {importer.Import{Evidence: with(fact, func(r *importer.EvidenceRow) { r.Source = "Agent:billing" })}, 400, 1, "source"},
		"no such day":               {importer.Import{Evidence: with(fact, func(r *importer.EvidenceRow) { r.ObservedAt = "2026-02-30" })}, 400, 1, "observed_at"},
		"a NUL":                     {importer.Import{Evidence: with(fact, func(r *importer.EvidenceRow) { r.Content = "a\x00" })}, 400, 1, "content"},
		"evidence verified later":   {importer.Import{Evidence: with(oven, func(r *importer.EvidenceRow) { r.Unverified = false })}, 409, 1, "verified"},
		"evidence about more":       {importer.Import{Evidence: with(oven, func(r *importer.EvidenceRow) { r.About = "b1" })}, 409, 1, "about"},
		"a decision's id on a fact": {importer.Import{Evidence: with(fact, func(r *importer.EvidenceRow) { r.ID = "ship" })}, 409, 1, "id"},
		"a fact's id on a decision": {importer.Import{Decisions: decisions{{ID: "wet", Content: "Go", Evidence: "oven"}}}, 409, 1, "id"},
		"one id in two files":       {importer.Import{Evidence: evidence{fact}, Decisions: decisions{{ID: "e", Content: "Go", Evidence: "oven"}}}, 400, 1, "id"},
		"no content":                {importer.Import{Decisions: decisions{{ID: "d", Evidence: "wet"}}}, 400, 1, "content"},
		"no evidence":               {importer.Import{Decisions: decisions{{ID: "d", Content: "Go"}}}, 400, 1, "evidence"},
		"two wordings":              {importer.Import{Decisions: decisions{{ID: "d", Content: "Go", Evidence: "wet"}, {ID: "d", Content: "Stop"}}}, 400, 2, "content"},
		"two roles":                 {importer.Import{Decisions: decisions{{ID: "d", Content: "Go", Evidence: "wet"}, {ID: "d", Evidence: "wet", Requires: true}}}, 400, 2, "role"},
		"a changed role":            {importer.Import{Decisions: decisions{{ID: "release", Evidence: "lab", Requires: true}}}, 409, 1, "role"},
		"a changed wording":         {importer.Import{Decisions: decisions{{ID: "ship", Content: "Keep it"}}}, 409, 1, "content"},
		"resting on itself":         {importer.Import{Decisions: decisions{{ID: "d", Content: "Go", Evidence: "d"}}}, 400, 1, "evidence"},
		"a circle of new rows":      {importer.Import{Decisions: decisions{{ID: "d", Content: "Go", Evidence: "f"}, {ID: "f", Content: "Go", Evidence: "d"}}}, 400, 2, "evidence"},
		"a circle through a belief": {importer.Import{Decisions: decisions{{ID: "release", Evidence: "hunch"}}}, 400, 1, "evidence"},
		"a circle through a wait":   {importer.Import{Decisions: decisions{{ID: "lab", Content: "Go", Evidence: "ship"}}}, 400, 1, "evidence"},
	} {
		c.in.Things = append(slices.Clone(c.in.Things), importer.ThingRow{ID: "sound", Type: "lot"})
		rows := memorytest.Refused(w, c.code, w.Importer.Import, w.Reviewer, c.in).Details.Rows
		require.Len(t, rows, 1, name)
		assert.Equal(t, c.row, rows[0].Row, name)
		assert.Equal(t, c.column, rows[0].Column, name)
	}
	assert.Equal(t, before, w.Counts().Revision)

	flood := memorytest.Refused(
		w, memory.Invalid, w.Importer.Import, w.Reviewer, importer.Import{Flows: make([]importer.FlowRow, 500)},
	).Details
	assert.Len(t, flood.Rows, 200)
	assert.Equal(t, 500, flood.RowCount)
	memorytest.Refused(
		w, memory.TooLarge, w.Importer.Import, w.Reviewer,
		importer.Import{Flows: make([]importer.FlowRow, importer.MaxImportRows+1)},
	)
}

func TestImportLeavesARecallsWorkAlone(t *testing.T) {
	t.Parallel()
	w := memorytest.New(t)
	started := w.Judged(memorytest.Must(w, w.Recalls.Start, w.Reviewer, w.Dairy()))
	require.Equal(t, []string{"probe-b2@1"}, w.Get("pass-b2").SetAside)
	memorytest.Must(w, w.Recalls.Close, w.Reviewer, recall.Ending{ID: started})
	before := w.Counts().Revision
	w.Dairy()
	assert.Equal(t, before, w.Counts().Revision)
}
