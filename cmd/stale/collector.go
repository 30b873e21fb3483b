package main

import (
	"os"
	"runtime"
	"runtime/debug"
	"runtime/metrics"
)

// minHeadroom is how much garbage may gather between collections, however small the heap.
const minHeadroom = 32 << 20

// maxHeadroom holds it back to as little as a tenth of a large heap, such as the largest import needs.
const maxHeadroom = 96 << 20

// paceCollector lets the heap grow by a quarter between collections, where Go would let it double. Most of a large
// heap is snapshots, which hold few pointers and so cost a collection little. It does nothing if GOGC is set.
func paceCollector() {
	if os.Getenv("GOGC") != "" {
		return
	}
	live := []metrics.Sample{{Name: "/gc/heap/live:bytes"}}
	metrics.Read(live)
	debug.SetGCPercent(collectorPercent(live[0].Value.Uint64()))
	// This object is garbage at once, so its cleanup runs after the next collection and sets the pace again.
	runtime.AddCleanup(new(*int), func(struct{}) { paceCollector() }, struct{}{})
}

func collectorPercent(live uint64) int {
	live = max(live, minHeadroom/4)
	return int(max(10, min(25, 100*maxHeadroom/live), 100*minHeadroom/live))
}
