package reconcile_test

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/require"

	"stale/memory/ingest"
	"stale/memory/memorytest"
)

func TestAChangeIsFoundByItsMeaning(t *testing.T) {
	t.Parallel()
	w := memorytest.NewWithMeaning(t)
	w.Fact("allowance", "The travel per diem is $55.", memorytest.Team)
	w.Action("pay", "Pay Kim's expenses", "allowance")
	// These crowd the fact out of a search for the one word that it shares with the change.
	for i := range 40 {
		w.Fact("", fmt.Sprintf("Gate %d of the travel centre has a window.", i), memorytest.Team)
	}
	require.NoError(t, w.Search.EmbedBacklog(t.Context()))
	require.True(t, w.Verdict("pay").Allowed)

	change := ingest.Message{SourceID: memorytest.Team, Text: "Finance trimmed the daily travel allowance to $48."}
	memorytest.SendMessage(w, change)
	require.False(t, w.Verdict("pay").Allowed)
}
