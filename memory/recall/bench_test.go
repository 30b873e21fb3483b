package recall_test

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/require"

	"stale/memory/memorytest"
	"stale/memory/recall"
	"stale/memory/recall/policy"
	"stale/memory/services"
)

// BenchmarkRecall times all four steps, from the request that starts a recall until its verdicts are read.
func BenchmarkRecall(b *testing.B) {
	for _, batches := range []int{35, 10_000, 100_000} {
		b.Run(fmt.Sprint(batches, "-batches"), func(b *testing.B) {
			stores := memorytest.NewStores(b)
			service := stores.Service(b, services.Options{})
			seed := *firstSeed
			for b.Loop() {
				b.StopTimer()
				g := generate(seed, batches)
				for seed++; g.recall.SourceID == "" || g.recall.Sideways; seed++ {
					g = generate(seed, batches)
				}
				w := stores.World(b, service)
				g.load(w)
				b.StartTimer()

				report := finished(w, memorytest.Must(w, w.Recalls.Start, w.Reviewer, g.recall).ID)

				b.StopTimer()
				var want recall.DispositionCounts
				verdicts, _ := g.truth()
				for id, verdict := range verdicts {
					if g.types[id] == "batch" {
						*want.Of(verdict)++
					}
				}
				require.Equal(b, want, report.Counts)
				b.ReportMetric(float64(report.Decisions), "decisions")
				b.ReportMetric(float64(*want.Of(policy.Held)), "held")
				require.NoError(b, w.Forget(b.Context(), w.Reviewer.WorkspaceID))
				b.StartTimer()
			}
		})
	}
}
