package recall_test

import (
	"context"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"stale/memory"
	"stale/memory/firewall"
	"stale/memory/graph"
	"stale/memory/ledger"
	"stale/memory/memorytest"
	"stale/memory/nodes"
	"stale/memory/recall"
	"stale/memory/reports"
	"stale/memory/review"
	"stale/memory/services"
)

func TestEveryVerdictWaitsForARecall(t *testing.T) {
	t.Parallel()
	stores := memorytest.NewStores(t)
	ship := nodes.NewAction{ID: "ship", Content: "Ship it.", DependsOn: []string{"order"}, About: []string{"b1"}}
	for name, ask := range map[string]func(*memorytest.World) *memory.Verdict{
		"propose": func(w *memorytest.World) *memory.Verdict {
			return memorytest.Must(w, w.Nodes.Propose, w.Agent, ship).Verdict
		},
		"resolve": func(w *memorytest.World) *memory.Verdict {
			return memorytest.Must(w, w.Nodes.Resolve, w.Agent, nodes.Resolution{ID: "ship", NewContent: "Ship it today."}).Verdict
		},
		"page": func(w *memorytest.World) *memory.Verdict {
			return memorytest.Must(w, w.Reports.ActionCase, w.Reviewer, memory.IDQuery{ID: "ship"}).Verdict
		},
		"dossier": func(w *memorytest.World) *memory.Verdict {
			return memorytest.Must(w, w.Reports.Dossier, w.Reviewer, reports.DossierQuery{ID: "ship"}).Verdict
		},
	} {
		t.Run(name, func(t *testing.T) {
			w := stores.World(t, stores.Service(t, services.Options{}))
			started := w.Dairy()
			w.Fact("order", "It is ordered.", memorytest.Team)
			require.True(t, memorytest.Must(w, w.Nodes.Propose, w.Agent, ship).Verdict.Allowed)
			memorytest.Must(w, w.Recalls.Start, w.Reviewer, started)
			require.Equal(t, graph.StateHeld, ask(w).State)
		})
	}
}

func TestALateFactOfARecalledSourceBlocksAtOnce(t *testing.T) {
	t.Parallel()
	w := memorytest.New(t)
	w.Source("scale", memory.Trusted)
	w.Fact("early", "It weighs 2 kg.", "scale")
	w.Judged(
		memorytest.Must(
			w, w.Recalls.Start, w.Reviewer,
			recall.Request{Pack: "food", Reason: "It sticks.", Scope: recall.Scope{SourceID: "scale"}},
		),
	)

	w.Fact("late", "It weighs 3 kg.", "scale")
	memorytest.Must(w, w.Nodes.AddBatch, w.Agent, nodes.Batch{Nodes: []nodes.NewNode{
		{Statement: nodes.Statement{ID: "bill", Kind: graph.Action, Content: "Bill 3 kg.", DependsOn: []string{"late"}}},
	}})
	_, err := w.Firewall.Execute(t.Context(), w.Agent, firewall.Execution{ID: "bill"})
	require.ErrorContains(t, err, "bill is blocked (disputed)")
}

func TestASuspectFactIsNotBroughtBack(t *testing.T) {
	t.Parallel()
	w := memorytest.New(t)
	w.Fact("weight", "It weighs 2 kg.", memorytest.Team)
	w.Fact("length", "It is 2 m long.", memorytest.Team)
	started := w.Judged(memorytest.Must(w, w.Recalls.Start, w.Reviewer, recall.Request{
		Pack: "food", Reason: "Misread.", Scope: recall.Scope{FactIDs: []string{"weight", "length"}},
	}))
	memorytest.Must(w, w.Nodes.Update, w.Reviewer, nodes.Update{ID: "weight", Retract: true})
	item := w.Replace("length", "", "It is 3 m long.", memorytest.Team).ReviewID
	basis := memorytest.Must(w, w.Review.Item, w.Reviewer, memory.IDQuery{ID: item}).Basis
	memorytest.Must(w, w.Review.Decide, w.Reviewer, review.Decision{ID: item, Basis: basis, Decision: review.Approve})
	undo := review.Undo{Revision: w.Counts().Revision}

	_, err := w.Nodes.Reinstate(t.Context(), w.Reviewer, nodes.Reinstatement{ID: "weight"})
	require.ErrorContains(t, err, "weight is suspect in recall "+started)
	_, err = w.Review.Undo(t.Context(), w.Reviewer, undo)
	require.ErrorContains(t, err, "length is suspect in recall "+started)

	memorytest.Must(w, w.Recalls.Cancel, w.Reviewer, recall.Ending{ID: started})
	memorytest.Must(w, w.Nodes.Reinstate, w.Reviewer, nodes.Reinstatement{ID: "weight"})
}

func TestAnEqualCallWaitsForARecallOfTheFirst(t *testing.T) {
	t.Parallel()
	w := memorytest.New(t)
	started := w.Dairy()
	memorytest.ProposeWire(w, w.Agent, "first", "Pay for it.", "pass-b1")
	memorytest.ProposeWire(w, w.Agent, "second", "Pay for it.", w.Fact("due", "The invoice is due.", memorytest.Team).ID)
	memorytest.Must(
		w, w.Recalls.Start, w.Reviewer,
		recall.Request{Pack: started.Pack, Reason: "It is sour.", Scope: recall.Scope{ThingID: "milk"}},
	)
	_, err := w.Firewall.Execute(t.Context(), w.Agent, firewall.Execution{ID: "second"})
	require.ErrorContains(t, err, "second is blocked (repeat)")
}

// overtakenLedger lets something else happen just before each write takes the head's lock.
type overtakenLedger struct {
	services.Store

	before func()
}

func (l overtakenLedger) Append(
	ctx context.Context, workspace string,
	decide func(context.Context, memory.Head, memory.Settings) ([]ledger.Entry, error),
) error {
	l.before()
	return l.Store.Append(ctx, workspace, decide)
}

func TestAClaimWaitsForWhatOvertookIt(t *testing.T) {
	t.Parallel()
	stores := memorytest.NewStores(t)
	wire := nodes.Batch{Nodes: []nodes.NewNode{{
		Statement: nodes.Statement{ID: "late", Kind: graph.Fact, Content: "It weighs 3 kg.", SourceID: "scale"},
	}, {
		Statement: nodes.Statement{ID: "wire", Kind: graph.Action, Content: "Wire it.", DependsOn: []string{"late"}},
		Payload:   []byte(`{"tool":"wire","input":{"usd":9000}}`),
	}}}
	recalled := func(t *testing.T) *memorytest.World {
		t.Helper()
		w := stores.World(t, stores.Service(t, services.Options{}))
		w.Judged(
			memorytest.Must(
				w, w.Recalls.Start, w.Reviewer,
				recall.Request{
					Pack:   "food",
					Reason: "It sticks.",
					Scope:  recall.Scope{SourceID: w.Source("scale", memory.Trusted).ID},
				},
			),
		)
		return w
	}
	overtakenBy := func(t *testing.T, write func()) *services.Services {
		t.Helper()
		server := services.New(overtakenLedger{stores.Ledger, sync.OnceFunc(write)}, stores.Graphs, services.Options{})
		t.Cleanup(server.Close)
		return server
	}

	t.Run("its proposal", func(t *testing.T) {
		w := recalled(t)
		_, err := overtakenBy(t, func() {
			_, err := w.Nodes.AddBatch(t.Context(), w.Agent, wire)
			assert.NoError(t, err)
		}).Firewall.Guard(t.Context(), w.Agent, memorytest.WireCall)
		require.ErrorContains(t, err, "blocked (disputed)")
	})

	t.Run("a recall", func(t *testing.T) {
		w := recalled(t)
		w.Dairy()
		memorytest.ProposeWire(w, w.Agent, "wire", "Wire it.", "pass-b1")
		_, err := overtakenBy(t, func() {
			_, err := w.Recalls.Start(
				t.Context(), w.Reviewer,
				recall.Request{Pack: "food", Reason: "It is sour.", Scope: recall.Scope{ThingID: "milk"}},
			)
			assert.NoError(t, err)
		}).Firewall.Execute(t.Context(), w.Agent, firewall.Execution{ID: "wire"})
		require.ErrorContains(t, err, "wire is blocked (held)")
	})
}
