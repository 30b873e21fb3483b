package memorytest

import (
	"time"

	"github.com/stretchr/testify/require"

	"stale/memory/services"
)

// Archive has another server move all but the last write out of the graph, as if days had passed. The clock of the
// world's own server stays as it is.
func (w *World) Archive() {
	w.T.Helper()
	later := func() time.Time { return w.Stores.Now().Add(48 * time.Hour) }
	other := services.New(w.Stores.Ledger, w.Stores.Graphs, services.Options{RecentRecords: 1, Now: later})
	defer other.Close()
	require.NoError(w.T, other.ArchiveOldRecords(w.T.Context()))
}
