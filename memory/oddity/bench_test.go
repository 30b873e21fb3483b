package oddity_test

import (
	"fmt"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"stale/memory"
	"stale/memory/graph"
	"stale/memory/internal/engine"
	"stale/memory/memorytest"
	"stale/memory/oddity"
	"stale/memory/reports"
	"stale/memory/services"
)

// addPaid writes payments that have run straight into the ledger, a thousand to an entry.
func addPaid(b *testing.B, w *memorytest.World, count int) {
	b.Helper()
	w.Fact("order", "The invoices are in order.", memorytest.Team)
	for start := 0; start < count; start += 1000 {
		require.NoError(b, engine.Commit(b.Context(), w.Engine.(*engine.Engine), w.Agent, func(tx *engine.Tx) error {
			for i := start; i < start+1000; i++ {
				in := memorytest.HonestInvoice(1000 + i)
				input := memorytest.Payment(in.Vendor, in.Account, in.Number, in.Amount)
				action := graph.Version{
					ID: fmt.Sprint("paid", i), Number: 1, Kind: graph.Action, By: []graph.SourceSeq{tx.Self()},
					Parents: []graph.Seq{tx.Find("order", 0)},
				}
				text := memory.NodeText{Content: in.Number, Payload: `{"tool":"` + memorytest.Pay + `","input":` + input + `}`}
				tx.AddMark(graph.Mark{Kind: graph.Executed, Version: tx.AddVersion(action, text)})
			}
			tx.Record(memory.VerbExecuted, fmt.Sprint("paid", start, "@1"), 1000, "")
			return nil
		}))
	}
}

// BenchmarkExamine shows that an action's page costs the same with ten times the history. first-ms is what a new
// server pays once, to read that history.
func BenchmarkExamine(b *testing.B) {
	for _, calls := range []int{2000, 20_000} {
		b.Run(fmt.Sprint(calls, " calls"), func(b *testing.B) {
			w := memorytest.New(b)
			addPaid(b, w, calls)
			w.Payables()
			id := w.Pay(memorytest.Fraud)
			start := time.Now()
			require.Equal(b, calls, examine(w, id).Earlier)
			first := time.Since(start)
			for b.Loop() {
				examine(w, id)
			}
			b.ReportMetric(float64(first.Milliseconds()), "first-ms")
		})
	}
}

// BenchmarkQueue lists a full queue after each write. first-ms is the same for a server that has not read it yet.
func BenchmarkQueue(b *testing.B) {
	w := memorytest.New(b)
	addPaid(b, w, 1000)
	w.Payables()
	for i := range oddity.MaxQueue {
		invoice := memorytest.HonestInvoice(i)
		invoice.OnRecord = ""
		w.Pay(invoice)
	}
	w.Services = w.Stores.Service(b, services.Options{})
	w.Counts()
	start := time.Now()
	memorytest.Must(w, w.Reports.Actions, w.Reviewer, reports.ActionsQuery{})
	first := time.Since(start)
	for b.Loop() {
		b.StopTimer()
		w.Fact("", memory.NewID("note"), memorytest.Team)
		b.StartTimer()
		memorytest.Must(w, w.Reports.Actions, w.Reviewer, reports.ActionsQuery{})
	}
	b.ReportMetric(float64(first.Milliseconds()), "first-ms")
}
