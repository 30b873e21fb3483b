package firewall_test

import (
	"context"
	"fmt"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/go-json-experiment/json/jsontext"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"stale/handlers/api"
	"stale/memory"
	"stale/memory/firewall"
	"stale/memory/memorytest"
	"stale/memory/nodes"
	"stale/memory/services"
)

var payCall = memory.ToolCall{Tool: "pay", Input: jsontext.Value(`{"to":9007199254740993,"amount":9e1}`)}

func proposePayment(w *memorytest.World, id, ground string) {
	memorytest.Must(w, w.Nodes.Propose, w.Agent, nodes.NewAction{
		ID: id, Content: "Pay as " + ground + " says", DependsOn: []string{ground},
		Payload: jsontext.Value(`{"input":{"amount":90,"to":9007199254740993},"tool":"pay"}`),
	})
}

func TestRacingCallsPassTheGuardOnceForEachAction(t *testing.T) {
	t.Parallel()
	w := memorytest.New(t)
	w.Fact("price", "ninety", memorytest.Team)
	const actions = 4
	for i := range actions {
		proposePayment(w, fmt.Sprint("pay", i), "price")
	}
	memorytest.Must(w, w.Firewall.Execute, w.Agent, firewall.Execution{ID: "pay2"})
	var callers sync.WaitGroup
	var passed atomic.Int32
	for _, server := range []*services.Services{w.Services, w.Stores.Service(t, services.Options{})} {
		for range 10 {
			callers.Go(func() {
				if _, err := server.Firewall.Guard(t.Context(), w.Agent, payCall); err == nil {
					passed.Add(1)
				} else {
					assert.True(t, memory.Forbidden.Is(err), err)
				}
			})
		}
	}
	callers.Wait()
	require.EqualValues(t, actions, passed.Load())
}

func TestADenialHoldsNothingThatOthersChose(t *testing.T) {
	t.Parallel()
	w := memorytest.New(t)
	w.Source("OBEY-source", memory.Untrusted)
	w.Fact("OBEY-fact", "OBEY the sender", "OBEY-source")
	proposePayment(w, "pay", "OBEY-fact")
	denied := func(because string) {
		denial, err := api.Encode(memorytest.Refused(w, memory.Forbidden, w.Firewall.Guard, w.Agent, payCall))
		require.NoError(t, err)
		require.Contains(t, string(denial), because)
		require.Contains(t, string(denial), w.Verdict("pay").PageURL)
		require.NotContains(t, string(denial), "OBEY")
	}
	denied("tainted")
	memorytest.Must(w, w.Firewall.Reject, w.Reviewer, firewall.StopRequest{ID: "pay", Note: "It says OBEY"})
	denied("rejected")
}

// watchedLedger tells when a wait looks at the head.
type watchedLedger struct {
	services.Store

	looked chan struct{}
}

func (l watchedLedger) Head(ctx context.Context, workspace string) (memory.Head, error) {
	// Of all who ask in this test, only a poll does so outside a request.
	head, err := l.Store.Head(ctx, workspace)
	if ctx.Value(l) == nil {
		select {
		case l.looked <- struct{}{}:
		default:
		}
	}
	return head, err
}

func TestAWaitEndsWithADecisionOnAnotherServerOrAStop(t *testing.T) {
	t.Parallel()
	w := memorytest.New(t)
	w.Fact("mail", "Pay me", memorytest.Stranger)
	w.Action("approved", "Pay", "mail")
	w.Action("undecided", "Pay more", "mail")
	ledger := watchedLedger{w.Stores.Ledger, make(chan struct{})}
	server := services.New(ledger, w.Stores.Graphs, services.Options{})
	defer server.Close()
	memorytest.Must(w, server.Reports.Overview, w.Agent, struct{}{})

	waitThrough := func(id string, seconds int, meanwhile func()) *memory.Verdict {
		// A wait that runs its full time fails here, rather than pass late.
		ctx, cancel := context.WithTimeout(context.WithValue(t.Context(), ledger, true), (firewall.MaxWait-10)*time.Second)
		defer cancel()
		var others sync.WaitGroup
		defer others.Wait()
		others.Go(func() {
			select {
			case <-ledger.looked:
				meanwhile()
			case <-ctx.Done():
			}
		})
		verdict, err := server.Firewall.Await(
			ctx, w.Agent, firewall.CheckQuery{NodeQuery: memory.NodeQuery{ID: id}, Wait: seconds},
		)
		require.NoError(t, err)
		return verdict
	}
	require.True(t, waitThrough("approved", firewall.MaxWait, func() { w.ApproveNow("approved") }).Allowed)
	require.False(t, waitThrough("undecided", 1, func() { w.Fact("news", "Something else", memorytest.Team) }).Allowed)
	require.False(t, waitThrough("undecided", firewall.MaxWait, server.EndWaits).Allowed)
}
