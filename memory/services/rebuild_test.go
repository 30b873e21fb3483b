package services_test

import (
	"context"
	"testing"

	"github.com/stretchr/testify/require"

	"stale/memory"
	"stale/memory/ledger"
	"stale/memory/memorytest"
	"stale/memory/services"
	"stale/memory/trust"
)

// beforePromotion runs a function the first time that a rebuilt graph is about to take the old one's place.
type beforePromotion struct {
	ledger.GraphStore

	do func()
}

func (h *beforePromotion) Pack(ctx context.Context, workspace string, at ledger.Position) error {
	err := h.GraphStore.Pack(ctx, workspace, at)
	if do := h.do; do != nil {
		h.do = nil
		do()
	}
	return err
}

func rebuildAround(w *memorytest.World, meanwhile func()) {
	w.T.Helper()
	hook := &beforePromotion{GraphStore: w.Stores.Graphs, do: meanwhile}
	other := services.New(w.Stores.Ledger, hook, services.Options{})
	defer other.Close()
	_, err := other.Rebuild(w.T.Context(), w.Reviewer.WorkspaceID)
	require.NoError(w.T, err)
	require.Nil(w.T, hook.do)
}

func TestTheFirewallWorksDuringARebuildAndLosesNothing(t *testing.T) {
	t.Parallel()
	w := memorytest.New(t)
	w.Fact("order", "Refund it", memorytest.Team)
	w.Action("refund", "Refund Kim", "order")
	rebuildAround(w, func() {
		require.True(t, w.Verdict("refund").Allowed)
		memorytest.Must(w, w.Trust.Quarantine, w.Reviewer, trust.SourceChange{ID: memorytest.Team})
	})
	require.False(t, w.Verdict("refund").Allowed)
	fresh := w.Stores.Service(t, services.Options{})
	require.False(t, memorytest.Must(w, fresh.Firewall.Check, w.Agent, memory.NodeQuery{ID: "refund"}).Allowed)
	_, err := w.Verify(t.Context(), w.Reviewer.WorkspaceID)
	require.NoError(t, err)
}

func TestARebuildDoesNotBringBackWhatWasErasedMeanwhile(t *testing.T) {
	w := memorytest.New(t)
	secret := memorytest.Marker()
	w.Fact("note", "Kim's code is "+secret, memorytest.Team)
	w.Settle()
	rebuildAround(w, func() {
		w.EraseNode("note")
		require.Empty(t, w.Holding(secret))
	})
	w.RequireGone(secret)
}
