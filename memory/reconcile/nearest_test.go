package reconcile_test

import (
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
	require.NoError(t, w.Search.EmbedBacklog(t.Context()))
	require.True(t, w.Verdict("pay").Allowed)

	change := ingest.Message{SourceID: memorytest.Team, Text: "Finance trimmed the daily travel allowance to $48."}
	memorytest.SendMessage(w, change)
	require.False(t, w.Verdict("pay").Allowed)
}
