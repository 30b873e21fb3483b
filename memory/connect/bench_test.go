package connect_test

import (
	"net/http"
	"runtime"
	"strconv"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"stale/memory/connect"
	"stale/memory/ingest"
)

// BenchmarkBackfill pulls 50,000 messages, with a restart halfway, while deliveries keep coming.
// It reports the live heap after a tenth of them and at its largest, and the slowest answer to a
// delivery. With the messages also read, the heap includes the snapshot of their facts.
func BenchmarkBackfill(b *testing.B) {
	b.Run("stored", func(b *testing.B) { backfill(b, false) })
	b.Run("read", func(b *testing.B) { backfill(b, true) })
}

func liveHeapMB() float64 {
	var stats runtime.MemStats
	runtime.GC()
	runtime.ReadMemStats(&stats)
	return float64(stats.HeapAlloc) / (1 << 20)
}

func backfill(b *testing.B, read bool) {
	for b.Loop() {
		w := newWorld(b)
		w.posts, w.pageSize = 50000, 200
		if read {
			w.Stores.StartJobs(b, w.inbox.Jobs())
		}
		ref := w.add("a")
		began := time.Now()
		stop := w.startServer()
		restarted := false
		var early, most float64
		var slowest time.Duration
		var counts ingest.Counts
		for n := 0; counts.Total < w.posts || read && counts.Waiting > 0; n++ {
			time.Sleep(250 * time.Millisecond)
			sent := time.Now()
			_, err := w.service.Deliver(
				b.Context(), "forum", ref.ID, http.Header{"Secret": {"secret-of-the-hook"}},
				[]byte("ping"+strconv.Itoa(n)),
			)
			require.NoError(b, err)
			slowest, most = max(slowest, time.Since(sent)), max(most, liveHeapMB())
			counts, err = w.Stores.Ledger.CountMessages(b.Context(), w.Reviewer.WorkspaceID, 2*w.posts)
			require.NoError(b, err)
			if early == 0 && counts.Total >= w.posts/10 {
				early = most
			}
			if !restarted && counts.Total >= w.posts/2 {
				stop()
				require.Equal(b, connect.HealthReading, w.detail(ref).Health)
				w.startServer()
				restarted = true
			}
		}
		require.Equal(b, []int{w.posts, w.posts, 0}, []int{counts.Total, w.detail(ref).Messages, counts.Failed})
		b.ReportMetric(float64(w.posts)/time.Since(began).Seconds(), "messages/s")
		b.ReportMetric(float64(len(w.pages())-w.posts/w.pageSize), "pages-repeated")
		b.ReportMetric(early, "early-heap-MB")
		b.ReportMetric(most, "most-heap-MB")
		b.ReportMetric(slowest.Seconds()*1000, "slowest-ack-ms")
	}
}
