package erase_test

import (
	"fmt"
	"math/rand/v2"
	"testing"

	"github.com/go-json-experiment/json/jsontext"
	"github.com/stretchr/testify/require"

	"stale/memory"
	"stale/memory/firewall"
	"stale/memory/graph"
	"stale/memory/memorytest"
	"stale/memory/services"
)

// decideAtRandom executes, approves or rejects an action, as far as its state allows.
func decideAtRandom(w *memorytest.World, random *rand.Rand, action string) {
	switch state := w.Verdict(action).State; {
	case state == graph.StateExecuted || state == graph.StateRejected:
	case random.IntN(4) == 0:
		memorytest.Must(w, w.Firewall.Reject, w.Reviewer, firewall.StopRequest{ID: action, Note: "Fraud."})
	case state.Allowed():
		memorytest.Must(w, w.Firewall.Execute, w.Agent, firewall.Execution{ID: action})
	default:
		w.ApproveNow(action)
	}
}

func TestErasingAnActionNeverLetsItsCallThroughTheGuard(t *testing.T) {
	t.Parallel()
	stores := memorytest.NewStores(t)
	service := stores.Service(t, services.Options{})
	call := memory.ToolCall{Tool: "pay", Input: jsontext.Value(`{}`)}
	var metStoppedClaim bool
	for seed := range uint64(10) {
		w := stores.World(t, service)
		random := rand.New(rand.NewPCG(seed, 7))
		grounds := []string{w.Fact("", "A fact", memorytest.Team).ID, w.Fact("", "A claim", memorytest.Stranger).ID}
		actions := make([]string, 4)
		for i := range actions {
			actions[i] = fmt.Sprint("pay", i)
			memorytest.ProposeCall(w, actions[i], `{"tool":"pay","input":{}}`, grounds[random.IntN(2)])
		}
		for range 6 {
			decideAtRandom(w, random, actions[random.IntN(len(actions))])
		}
		// Whatever may pass is used up, so any later pass is the erasure's doing.
		for range actions {
			if _, err := w.Firewall.Guard(t.Context(), w.Agent, call); err != nil {
				require.True(t, memory.Forbidden.Is(err), err)
			}
		}
		for _, action := range actions {
			claimed := w.Verdict(action).State == graph.StateExecuted
			metStoppedClaim = metStoppedClaim || claimed && w.Get(action).GuardedAt == nil
		}
		for _, at := range random.Perm(len(actions))[1:] {
			w.EraseNode(actions[at])
			_, err := w.Firewall.Guard(t.Context(), w.Agent, call)
			require.True(t, memory.Forbidden.Is(err), "seed %d, after erasing %s: %v", seed, actions[at], err)
		}
	}
	require.True(t, metStoppedClaim, "no claimed action was stopped at the guard")
}
