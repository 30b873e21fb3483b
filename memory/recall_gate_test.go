package memory_test

import (
	"context"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"stale/memory"
	"stale/memory/graph"
	"stale/memory/memorytest"
)

func TestEveryVerdictWaitsForARecall(t *testing.T) {
	t.Parallel()
	stores := memorytest.NewStores(t)
	ship := memory.NewAction{ID: "ship", Content: "Ship it.", DependsOn: []string{"order"}, About: []string{"b1"}}
	for name, ask := range map[string]func(*memorytest.World) *memory.Verdict{
		"propose": func(w *memorytest.World) *memory.Verdict { return memorytest.Must(w, w.Propose, w.Agent, ship).Verdict },
		"resolve": func(w *memorytest.World) *memory.Verdict {
			return memorytest.Must(w, w.Resolve, w.Agent, memory.Resolution{ID: "ship", NewContent: "Ship it today."}).Verdict
		},
		"page": func(w *memorytest.World) *memory.Verdict {
			return memorytest.Must(w, w.ActionCase, w.Reviewer, memory.ItemQuery{ID: "ship"}).Verdict
		},
		"dossier": func(w *memorytest.World) *memory.Verdict {
			return memorytest.Must(w, w.Dossier, w.Reviewer, memory.DossierQuery{ID: "ship"}).Verdict
		},
	} {
		t.Run(name, func(t *testing.T) {
			w := stores.World(t, stores.Service(t, memory.Options{}))
			recall := w.Dairy()
			w.Fact("order", "It is ordered.", memorytest.Team)
			require.True(t, memorytest.Must(w, w.Propose, w.Agent, ship).Verdict.Allowed)
			memorytest.Must(w, w.StartRecall, w.Reviewer, recall)
			require.Equal(t, graph.StateHeld, ask(w).State)
		})
	}
}

func TestALateFactOfARecalledSourceBlocksAtOnce(t *testing.T) {
	t.Parallel()
	w := memorytest.New(t)
	w.Source("scale", memory.Trusted)
	w.Fact("early", "It weighs 2 kg.", "scale")
	w.Judged(memorytest.Must(w, w.StartRecall, w.Reviewer, memory.NewRecall{Pack: "food", Reason: "It sticks.", RecallScope: memory.RecallScope{SourceID: "scale"}}))

	w.Fact("late", "It weighs 3 kg.", "scale")
	memorytest.Must(w, w.AddBatch, w.Agent, memory.Batch{Nodes: []memory.NewNode{
		{Statement: memory.Statement{ID: "bill", Kind: graph.Action, Content: "Bill 3 kg.", DependsOn: []string{"late"}}},
	}})
	_, err := w.Execute(t.Context(), w.Agent, memory.Execution{ID: "bill"})
	require.ErrorContains(t, err, "bill is blocked (disputed)")
}

func TestASuspectFactIsNotBroughtBack(t *testing.T) {
	t.Parallel()
	w := memorytest.New(t)
	w.Fact("weight", "It weighs 2 kg.", memorytest.Team)
	w.Fact("length", "It is 2 m long.", memorytest.Team)
	recall := w.Judged(memorytest.Must(w, w.StartRecall, w.Reviewer, memory.NewRecall{
		Pack: "food", Reason: "Misread.", RecallScope: memory.RecallScope{FactIDs: []string{"weight", "length"}},
	}))
	memorytest.Must(w, w.Update, w.Reviewer, memory.Update{ID: "weight", Retract: true})
	item := w.Replace("length", "", "It is 3 m long.", memorytest.Team).ReviewID
	basis := memorytest.Must(w, w.ReviewItem, w.Reviewer, memory.ItemQuery{ID: item}).Basis
	memorytest.Must(w, w.Decide, w.Reviewer, memory.Decision{ID: item, Basis: basis, Decision: memory.RuledApproved})
	undo := memory.Undo{Revision: w.Counts().Revision}

	_, err := w.Reinstate(t.Context(), w.Reviewer, memory.Reinstatement{ID: "weight"})
	require.ErrorContains(t, err, "weight is suspect in recall "+recall)
	_, err = w.Undo(t.Context(), w.Reviewer, undo)
	require.ErrorContains(t, err, "length is suspect in recall "+recall)

	memorytest.Must(w, w.CancelRecall, w.Reviewer, memory.RecallEnding{ID: recall})
	memorytest.Must(w, w.Reinstate, w.Reviewer, memory.Reinstatement{ID: "weight"})
}

func TestAnEqualCallWaitsForARecallOfTheFirst(t *testing.T) {
	t.Parallel()
	w := memorytest.New(t)
	recall := w.Dairy()
	proposeWire(w, w.Agent, "first", "Pay for it.", "pass-b1")
	proposeWire(w, w.Agent, "second", "Pay for it.", w.Fact("due", "The invoice is due.", memorytest.Team).ID)
	memorytest.Must(w, w.StartRecall, w.Reviewer, memory.NewRecall{Pack: recall.Pack, Reason: "It is sour.", RecallScope: memory.RecallScope{ThingID: "milk"}})
	_, err := w.Execute(t.Context(), w.Agent, memory.Execution{ID: "second"})
	require.ErrorContains(t, err, "second is blocked (repeat)")
}

// overtakenLedger lets something else happen just before each write takes the head's lock.
type overtakenLedger struct {
	memory.Ledger

	before func()
}

func (l overtakenLedger) Append(ctx context.Context, workspace string, decide func(context.Context, memory.Head, memory.Settings) ([]memory.Entry, error)) error {
	l.before()
	return l.Ledger.Append(ctx, workspace, decide)
}

func TestAClaimWaitsForWhatOvertookIt(t *testing.T) {
	t.Parallel()
	stores := memorytest.NewStores(t)
	wire := memory.Batch{Nodes: []memory.NewNode{{
		Statement: memory.Statement{ID: "late", Kind: graph.Fact, Content: "It weighs 3 kg.", SourceID: "scale"},
	}, {
		Statement: memory.Statement{ID: "wire", Kind: graph.Action, Content: "Wire it.", DependsOn: []string{"late"}},
		Payload:   []byte(`{"tool":"wire","input":{"usd":9000}}`),
	}}}
	recalled := func(t *testing.T) *memorytest.World {
		t.Helper()
		w := stores.World(t, stores.Service(t, memory.Options{}))
		w.Judged(memorytest.Must(w, w.StartRecall, w.Reviewer, memory.NewRecall{Pack: "food", Reason: "It sticks.", RecallScope: memory.RecallScope{SourceID: w.Source("scale", memory.Trusted).ID}}))
		return w
	}
	overtakenBy := func(t *testing.T, write func()) *memory.Service {
		t.Helper()
		server := memory.New(overtakenLedger{stores.Ledger, sync.OnceFunc(write)}, stores.Graphs, memory.Options{})
		t.Cleanup(server.Close)
		return server
	}

	t.Run("its proposal", func(t *testing.T) {
		w := recalled(t)
		_, err := overtakenBy(t, func() {
			_, err := w.AddBatch(t.Context(), w.Agent, wire)
			assert.NoError(t, err)
		}).Guard(t.Context(), w.Agent, wireCall)
		require.ErrorContains(t, err, "blocked (disputed)")
	})

	t.Run("a recall", func(t *testing.T) {
		w := recalled(t)
		w.Dairy()
		proposeWire(w, w.Agent, "wire", "Wire it.", "pass-b1")
		_, err := overtakenBy(t, func() {
			_, err := w.StartRecall(t.Context(), w.Reviewer, memory.NewRecall{Pack: "food", Reason: "It is sour.", RecallScope: memory.RecallScope{ThingID: "milk"}})
			assert.NoError(t, err)
		}).Execute(t.Context(), w.Agent, memory.Execution{ID: "wire"})
		require.ErrorContains(t, err, "wire is blocked (held)")
	})
}
