package ingest_test

import (
	"fmt"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"stale/memory/ingest"
	"stale/memory/memorytest"
)

// BenchmarkFirewallDuringIngest times checks and claims at rest, and then while the models judge one change after another.
func BenchmarkFirewallDuringIngest(b *testing.B) {
	const customers = 150
	for b.Loop() {
		w := memorytest.NewWithMeaning(b)
		name := func(i int) string { return fmt.Sprintf("Nor%c%cwick", 'a'+i%26, 'a'+i/26) }
		for i := range customers {
			w.Fact("", name(i)+" has 40 licences for the booking system.", memorytest.Team)
		}
		w.ReportWaits(b, "rest", func() { time.Sleep(5 * time.Second) })
		w.ReportWaits(b, "ingest", func() {
			for i := range customers {
				text := name(i) + " cut the booking licences down to 30 at renewal."
				require.NotEmpty(b, memorytest.SendMessage(w, ingest.Message{SourceID: memorytest.Team, Text: text}).Claims)
			}
		})
	}
}
