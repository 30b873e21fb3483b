package memorytest

import (
	"github.com/stretchr/testify/require"

	"stale/memory/importer"
	"stale/memory/recall"
)

// Dairy imports five batches, and returns a recall of the probe's readings from 1 to 3 March.
//
//	milk  -> b1 (held)       -> van -> cafe, and -> deli
//	milk  -> b2 (reaffirmed) -> deli
//	milk  -> b3 (escalated)  -> cafe
//	cream -> b4 (held)       -> hotel      read on 3 March, the others on the 1st
//	cream -> b5 (unaffected) -> school     read on the 9th
func (w *World) Dairy() recall.Request {
	w.T.Helper()
	in := importer.Import{Things: []importer.ThingRow{
		{ID: "milk", Type: "lot"}, {ID: "cream", Type: "lot"}, {ID: "van", Type: "shipment"},
		{ID: "cafe", Type: "customer", Name: "Café Lune", Email: "orders@lune.example"},
		{ID: "deli", Type: "customer"}, {ID: "hotel", Type: "customer"}, {ID: "school", Type: "customer"},
	}}
	flow := func(from, to string) { in.Flows = append(in.Flows, importer.FlowRow{From: from, To: to}) }
	evidence := func(batch, source, day string) {
		id := source + "-" + batch
		in.Evidence = append(in.Evidence, importer.EvidenceRow{
			ID:         id,
			Source:     source,
			Content:    "In range",
			Measures:   "heat",
			ObservedAt: day,
			Unverified: id == "lab-b3",
		})
		in.Decisions = append(
			in.Decisions,
			importer.DecisionRow{ID: "pass-" + batch, Content: "Release " + batch, About: batch, Evidence: id},
		)
	}
	for _, b := range []struct{ id, from, to, day string }{
		{"b1", "milk", "van", "01"},
		{"b2", "milk", "deli", "01"},
		{"b3", "milk", "cafe", "01"},
		{"b4", "cream", "hotel", "03"},
		{"b5", "cream", "school", "09"},
	} {
		in.Things = append(in.Things, importer.ThingRow{ID: b.id, Type: "batch", Name: "Brie " + b.id[1:]})
		flow(b.from, b.id)
		flow(b.id, b.to)
		evidence(b.id, "probe", "2026-03-"+b.day)
	}
	flow("van", "cafe")
	flow("van", "deli")
	for _, batch := range []string{"b2", "b3"} {
		evidence(batch, "chart", "")
		evidence(batch, "lab", "")
	}
	Must(w, w.Importer.Import, w.Reviewer, in)
	return recall.Request{
		Pack:   "food",
		Reason: "The probe read high.",
		Scope:  recall.Scope{SourceID: "probe", From: "2026-03-01", To: "2026-03-03"},
	}
}

// Judged runs the steps that a recall has left, and returns its id.
func (w *World) Judged(started *recall.Recall) string {
	w.T.Helper()
	require.NoError(w.T, w.Recalls.Finish(w.T.Context(), w.Reviewer.WorkspaceID, started.ID))
	return started.ID
}
