package recall_test

import (
	"os"
	"testing"

	"github.com/stretchr/testify/require"

	"stale/db/dbtest"
	"stale/memory"
	"stale/memory/memorytest"
	"stale/memory/recall"
)

func TestMain(m *testing.M) {
	if orders := os.Getenv(victimVariable); orders != "" {
		panic(runVictim(orders))
	}
	dbtest.Main(m)
}

// finished runs whatever steps a recall has left, and returns its first thousand units.
func finished(w *memorytest.World, id string) *recall.Status {
	w.T.Helper()
	require.NoError(w.T, w.Recalls.Finish(w.T.Context(), w.Reviewer.WorkspaceID, id))
	return memorytest.Must(
		w, w.Recalls.Status, w.Reviewer, recall.Query{ID: id, Page: memory.Page{Limit: memory.MaxLimit}},
	)
}
