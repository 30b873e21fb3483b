package services_test

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/require"

	"stale/memory"
	"stale/memory/controls"
	"stale/memory/firewall"
	"stale/memory/memorytest"
	"stale/memory/nodes"
)

func TestNoClaimSlipsPastControlsThatAreHalfSaved(t *testing.T) {
	t.Parallel()
	const bills = 12
	w := memorytest.New(t)
	w.Fact("order", "The order is real", memorytest.Team)
	payment := func(invoice, amount int) string {
		return fmt.Sprintf(`{"tool":%q,"input":{"invoice":%d,"amount":%d}}`, memorytest.Pay, invoice, amount)
	}
	for i := range bills {
		memorytest.ProposeCall(w, fmt.Sprint("paid", i), payment(i, 5), "order")
		memorytest.Must(w, w.Firewall.Execute, w.Agent, firewall.Execution{ID: fmt.Sprint("paid", i)})
		memorytest.ProposeCall(w, fmt.Sprint("large", i), payment(bills+i, 50_000), "order")
	}
	rules := memory.Controls{ReviewWhen: "payload.input.amount > 10000", UniqueBy: []string{"input.invoice"}}
	stuck := inParts(w, neverFinishing)
	saved := controls.NewControls{Proposal: controls.Proposal{Name: memorytest.Pay, Controls: rules}}
	_, err := stuck.Controls.Set(t.Context(), w.Reviewer, saved)
	require.ErrorIs(t, err, errStopped)

	for i := range bills {
		_, err = stuck.Firewall.Execute(t.Context(), w.Agent, firewall.Execution{ID: fmt.Sprint("large", i)})
		require.Error(t, err, "large payment %d", i)

		again := nodes.NewAction{
			ID: fmt.Sprint("again", i), Content: "Pay", Payload: []byte(payment(i, 6)), DependsOn: []string{"order"},
		}
		if _, err = stuck.Nodes.Propose(t.Context(), w.Agent, again); err == nil {
			_, err = stuck.Firewall.Execute(t.Context(), w.Agent, firewall.Execution{ID: again.ID})
		}
		require.Error(t, err, "second payment %d", i)
	}

	// Any other server finishes the write.
	require.GreaterOrEqual(t, w.Counts().BlockedActions, bills)
	for i := range bills {
		require.False(t, w.Verdict(fmt.Sprint("large", i)).Allowed)
	}
	_, err = w.Verify(t.Context(), w.Reviewer.WorkspaceID)
	require.NoError(t, err)
}
