package services_test

import (
	"testing"

	"github.com/stretchr/testify/require"

	"stale/memory/ledger"
	"stale/memory/memorytest"
)

func TestTheHeadThatCameWithARequestCountsOnlyUntilItsNextQuery(t *testing.T) {
	t.Parallel()
	w := memorytest.New(t)
	head, err := w.Stores.Ledger.Head(t.Context(), w.Agent.WorkspaceID)
	require.NoError(t, err)
	w.Fact("price", "nine thousand", memorytest.Team)
	// A head from the future never runs out, however slow the test is.
	head.AskedAt = head.AskedAt.AddDate(1, 0, 0)
	caller := w.Agent
	caller.Head = &head
	request := ledger.WatchQueries(t.Context())

	revision, err := w.Revision(request, caller)
	require.NoError(t, err)
	require.Equal(t, head.Revision, revision)

	revision, err = w.Revision(t.Context(), caller)
	require.NoError(t, err)
	require.Equal(t, head.Revision+1, revision, "nothing says that this context has made no query")

	_, err = w.Stores.Ledger.Settings(request, caller.WorkspaceID)
	require.NoError(t, err)
	revision, err = w.Revision(request, caller)
	require.NoError(t, err)
	require.Equal(t, head.Revision+1, revision)
}
