package web_test

import (
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"net/http"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"stale/handlers/handlertest"
	"stale/memory/importer"
	"stale/memory/ledger"
	"stale/memory/memorytest"
	"stale/memory/recall"
)

func newRecallDesk(t testing.TB, records importer.Import, scope recall.Scope) recallDesk {
	t.Helper()
	s := handlertest.NewEmpty(t)
	memorytest.Must(s.World, s.Importer.Import, s.Reviewer, records)
	started := memorytest.Must(
		s.World, s.Recalls.Start, s.Reviewer,
		recall.Request{Pack: "food", Reason: "<script>alert(1)</script>", Scope: scope},
	)
	d := recallDesk{s, s.SignIn(handlertest.Email), started.ID}
	d.finish()
	return d
}

// Each batch is a starter for the next, so whole paths would grow with the square of their number.
func TestExportsListEveryUnitOfALongChain(t *testing.T) {
	const chain = 1100
	records := importer.Import{Things: []importer.ThingRow{{ID: "-2", Type: "batch", Name: `=HYPERLINK("x");+1`}}}
	for i := range chain {
		records.Things = append(records.Things, importer.ThingRow{ID: fmt.Sprint("b", i), Type: "batch"})
		if i > 0 {
			records.Flows = append(records.Flows, importer.FlowRow{From: fmt.Sprint("b", i-1), To: fmt.Sprint("b", i)})
		}
	}
	d := newRecallDesk(t, records, recall.Scope{ThingID: "b0"})

	file := d.open("/units.csv")
	rows, err := csv.NewReader(strings.NewReader(file.Body)).ReadAll()
	require.NoError(t, err)
	require.Len(t, rows, 1+chain+1)
	for i, row := range rows[1 : 1+chain] {
		require.Equal(t, []string{fmt.Sprint("b", i), "held", fmt.Sprint(i)}, []string{row[0], row[3], row[9]})
	}
	assert.Regexp(t, `^… → b1076 → .* → b1099$`, rows[chain][10])
	assert.Equal(t, []string{
		"'-2", "batch", `'=HYPERLINK("x");'+1`, "unaffected",
		"Nothing of b0 went into it. No decision about it, or about anything that went into it, rests on a suspect fact.",
	}, rows[chain+1][:5])

	dossier := d.open("/dossier")
	assert.Equal(t, chain-1, strings.Count(dossier.Body, "went into it, and is held."))
	assert.Contains(t, dossier.Body, "End of the dossier")
	assert.NotContains(t, dossier.Body, "<script>alert")
	assert.NotEmpty(t, dossier.Header.Get("Content-Security-Policy"))

	assertSays(t, prose(d.open("/things/b1099")), "1,084 more steps", "1,099 hops")
	assert.Less(t, len(d.open("").Body), 100<<10)

	t.Run("a fault midway breaks the download", func(t *testing.T) {
		faulty := serveOver(
			t, d.Server, d.client, d.Stores.Ledger,
			watchedGraphs{d.Stores.Graphs, func(keys ledger.Keys) error {
				if slices.Contains(keys.Things, chain) {
					return errors.New("the connection was lost")
				}
				return nil
			}},
		)
		_, partial, err := faulty.download(d.path("/units.csv"))
		require.ErrorIs(t, err, io.ErrUnexpectedEOF)
		assert.Regexp(t, "\nb[0-9]+,batch,.*\nINCOMPLETE: .*\n$", partial)
		assert.NotContains(t, partial, "\nb1099,")

		_, partial, err = faulty.download(d.path("/dossier"))
		require.ErrorIs(t, err, io.ErrUnexpectedEOF)
		assert.Contains(t, partial, "INCOMPLETE: ")
		assert.NotContains(t, partial, "End of the dossier")
	})
}

func BenchmarkRecallPages(b *testing.B) {
	const batches, customers = 100_000, 200
	var records importer.Import
	for i := range customers {
		records.Things = append(records.Things, importer.ThingRow{ID: fmt.Sprint("c", i), Type: "customer"})
	}
	for i := range batches {
		batch, reading := fmt.Sprint("b", i), fmt.Sprint("r", i)
		records.Things = append(records.Things, importer.ThingRow{ID: batch, Type: "batch"})
		records.Flows = append(records.Flows, importer.FlowRow{From: batch, To: fmt.Sprint("c", i%customers)})
		records.Evidence = append(
			records.Evidence, importer.EvidenceRow{ID: reading, Source: "probe", Content: "Dry", Measures: "moisture"},
		)
		records.Decisions = append(
			records.Decisions,
			importer.DecisionRow{ID: fmt.Sprint("d", i), Content: "Release", About: batch, Evidence: reading},
		)
	}
	d := newRecallDesk(b, records, recall.Scope{SourceID: "probe"})
	for _, page := range []string{"", "/things/b500", "/holds", "/notices", "/units.csv", "/dossier"} {
		b.Run("recall"+page, func(b *testing.B) {
			var size int
			for b.Loop() {
				size = len(d.client.Get(d.path(page)).Expect(http.StatusOK).Body)
			}
			b.ReportMetric(float64(size>>10), "KiB")
		})
	}
}
