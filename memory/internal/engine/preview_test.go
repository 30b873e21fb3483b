package engine_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"stale/memory"
	"stale/memory/graph"
	"stale/memory/internal/engine"
)

func TestYieldDoesNotCopyListsThatWereReserved(t *testing.T) {
	// The allocator rounds a list up, so only some counts would fill it.
	for count := 5000; count < 5200; count++ {
		var tx engine.Tx
		tx.ReserveVersions(count)
		tx.ReserveMarks(count)
		capacities := func() [3]int {
			return [3]int{cap(tx.Entry.Records.Versions), cap(tx.Entry.Versions), cap(tx.Entry.Records.Marks)}
		}
		reserved := capacities()
		for range count {
			tx.AddVersion(graph.Version{}, memory.NodeText{})
			tx.Entry.Records.Marks = append(tx.Entry.Records.Marks, graph.Mark{})
		}
		tx.Yield()
		assert.Equal(t, reserved, capacities(), count)
	}
}
