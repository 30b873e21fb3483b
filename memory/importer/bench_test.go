package importer_test

import (
	"fmt"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"stale/memory"
	"stale/memory/importer"
	"stale/memory/importer/sheets"
	"stale/memory/memorytest"
	"stale/memory/recall"
)

// plantFiles gives each batch a flow in and out, two readings and a release on both: seven rows.
func plantFiles(batches int) []importer.UploadedFile {
	things, flows := []byte("id,type\n"), []byte("from,to\n")
	evidence, decisions := []byte("id,source,content,observed_at,measures,about\n"), []byte("id,content,about,evidence\n")
	for i := range batches {
		if i%100 == 0 {
			things = fmt.Appendf(things, "lot-%d,lot\ncustomer-%[1]d,customer\n", i/100)
		}
		things = fmt.Appendf(things, "batch-%d,batch\n", i)
		flows = fmt.Appendf(flows, "lot-%d,batch-%d\nbatch-%[2]d,customer-%[1]d\n", i/100, i)
		for _, source := range []string{"analyser", "oven"} {
			evidence = fmt.Appendf(
				evidence, "%s-%d,%[1]s,Moisture of batch %[2]d is in range,%d/03/2026 09:30,moisture,batch-%[2]d\n",
				source, i, 1+i%28,
			)
			decisions = fmt.Appendf(decisions, "release-%d,Release batch %[1]d,batch-%[1]d,%s-%[1]d\n", i, source)
		}
	}
	return []importer.UploadedFile{
		{
			File: memory.ThingsFile,
			Data: things,
		},
		{File: memory.FlowsFile, Data: flows},
		{File: memory.EvidenceFile, Data: evidence},
		{File: memory.DecisionsFile, Data: decisions},
	}
}

// BenchmarkImport goes from CSV to the answer: as a preview, for real, and again with nothing new.
func BenchmarkImport(b *testing.B) {
	for _, batches := range []int{10_000, 100_000} {
		b.Run(fmt.Sprint(batches, " batches"), func(b *testing.B) {
			files := plantFiles(batches)
			for b.Loop() {
				w := memorytest.New(b)
				for _, step := range []string{"preview", "import", "repeat"} {
					start := time.Now()
					report, _, err := sheets.Import(
						b.Context(), w.Importer, w.Reviewer, sheets.Request{Files: files, DryRun: step == "preview"},
					)
					require.NoError(b, err)
					require.Equal(b, step == "import", report.Revision > 0)
					require.Equal(b, batches, report.Decisions.New+report.Decisions.Unchanged)
					b.ReportMetric(time.Since(start).Seconds(), step+"-s")
				}
			}
		})
	}
}

// BenchmarkFirewallDuringImport times checks and claims while 300,000 rows are imported, rebuilt, recalled and taken back.
func BenchmarkFirewallDuringImport(b *testing.B) {
	const batches = 43_000
	request := sheets.Request{Files: plantFiles(batches)}
	for b.Loop() {
		w := memorytest.New(b)
		w.ReportWaits(b, "preview", func() { w.ImportSheets(sheets.Request{Files: request.Files, DryRun: true}) })
		var report *sheets.ImportReport
		w.ReportWaits(b, "import", func() { report = w.ImportSheets(request) })
		require.Equal(b, batches, report.Decisions.New)
		w.ReportWaits(b, "rebuild", func() {
			_, err := w.Rebuild(b.Context(), w.Reviewer.WorkspaceID)
			require.NoError(b, err)
		})
		scope := recall.Scope{SourceID: "analyser", From: "2026-03-01", To: "2026-03-20"}
		var id string
		w.ReportWaits(
			b,
			"recall",
			func() { id = started(w, recall.Request{Pack: "software", Reason: "Drift.", Scope: scope}) },
		)
		w.ReportWaits(b, "cancel", func() { memorytest.Must(w, w.Recalls.Cancel, w.Reviewer, recall.Ending{ID: id}) })
		w.ReportWaits(b, "undo", func() { memorytest.Must(w, w.Importer.Undo, w.Reviewer, undoOf(&report.Imported)) })
	}
}
