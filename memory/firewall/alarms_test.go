package firewall_test

import (
	"testing"

	"github.com/go-json-experiment/json/jsontext"
	"github.com/stretchr/testify/require"

	"stale/memory"
	"stale/memory/erase"
	"stale/memory/firewall"
	"stale/memory/graph"
	"stale/memory/memorytest"
	"stale/memory/nodes"
	"stale/memory/trust"
)

func TestOnlyARunOfTheSamePayloadEndsARepeat(t *testing.T) {
	w := memorytest.New(t)
	w.Fact("due", "The invoice is due.", memorytest.Team)
	memorytest.ProposeWire(w, w.Agent, "first", "Wire it.", "due")
	memorytest.Must(w, w.Firewall.Reject, w.Reviewer, firewall.StopRequest{ID: "first", Note: "No."})

	w.Action("plan", "Settle the invoice.", "due")
	memorytest.Must(w, w.Firewall.Execute, w.Agent, firewall.Execution{ID: "plan"})
	memorytest.ProposeWire(w, w.Agent, "second", "Settle the invoice.", "due")
	require.Equal(
		t, graph.StateBlocked, w.Verdict("second").State, "an action with no payload has not made the rejected call",
	)
	memorytest.Refused(w, memory.Forbidden, w.Firewall.Guard, w.Agent, memorytest.WireCall)

	w.ApproveNow("second")
	memorytest.Must(w, w.Firewall.Guard, w.Agent, memorytest.WireCall)
	memorytest.ProposeWire(w, w.Agent, "third", "Wire it.", "due")
	require.True(t, w.Verdict("third").Allowed)
}

func TestARepeatStaysBlockedWhenOnlyItsOldVersionIsErased(t *testing.T) {
	w := memorytest.New(t)
	intern := w.As(memory.Agent("intern", memory.Member, true))
	w.Fact("due", "The invoice is due.", memorytest.Team)
	memorytest.ProposeWire(w, intern, "first", "Wire it.", "due")
	memorytest.Must(w, w.Firewall.Reject, w.Reviewer, firewall.StopRequest{ID: "first", Note: "No."})
	memorytest.ProposeWire(w, intern, "second", "Wire it.", "due")
	w.Replace("due", "", "The invoice is overdue.", memorytest.Team)
	memorytest.Must(w, w.Nodes.Resolve, w.Reviewer, nodes.Resolution{ID: "second"})
	require.Equal(t, graph.StateBlocked, w.Verdict("second").State)

	memorytest.Must(w, w.Erase.Source, w.Reviewer, erase.Request{ID: intern.Source, Reason: "Retired."})
	require.Equal(t, graph.StateRejected, w.Verdict("second").State)
}

func TestAQuarantinedAgentCannotPassTheGuardWithAnothersAction(t *testing.T) {
	w := memorytest.New(t)
	runner := w.As(memory.Agent("runner", memory.Member, false))
	memorytest.ProposeWire(w, w.Agent, "wire", "Wire it.", w.Fact("due", "The invoice is due.", memorytest.Team).ID)
	memorytest.Must(w, w.Firewall.Execute, runner, firewall.Execution{ID: "wire"})
	memorytest.Must(w, w.Trust.Quarantine, w.Reviewer, trust.SourceChange{ID: runner.Source})
	require.Contains(
		t, memorytest.Refused(w, memory.Forbidden, w.Firewall.Guard, runner, memorytest.WireCall).Message,
		"You are quarantined",
	)

	memorytest.Must(w, w.Trust.Restore, w.Reviewer, trust.SourceChange{ID: runner.Source})
	memorytest.Must(w, w.Firewall.Guard, runner, memorytest.WireCall)
}

func TestWhyWaitsForARecallAsACheckDoes(t *testing.T) {
	w := memorytest.New(t)
	recall := w.Dairy()
	memorytest.Must(
		w, w.Nodes.Propose, w.Agent,
		nodes.NewAction{
			ID:        "ship",
			Content:   "Ship it.",
			DependsOn: []string{w.Fact("order", "It is ordered.", memorytest.Team).ID},
			About:     []string{"b1"},
		},
	)
	memorytest.Must(w, w.Recalls.Start, w.Reviewer, recall)
	require.Equal(
		t, graph.StateHeld,
		memorytest.Must(w, w.Nodes.Why, w.Agent, nodes.LineageQuery{NodeQuery: memory.NodeQuery{ID: "ship"}}).Verdict.State,
	)
}

func TestRunningACoveredRewordingDoesNotFreeTheFirstCall(t *testing.T) {
	t.Parallel()
	h := newHelpdesk(memorytest.New(t))
	h.sign(h.terms(9, "60"))
	memorytest.ProposeWire(h.World, h.Agent, "first", "Wire it.", "torn")
	memorytest.ProposeWire(
		h.World, h.Agent, "second", "Wire it.", h.Fact("due", "The invoice is due.", memorytest.Team).ID,
	)
	memorytest.Must(
		h.World, h.Nodes.Resolve, h.Agent,
		nodes.Resolution{ID: "first", Payload: jsontext.Value(`{"tool":"refund","input":{"usd":1}}`)},
	)
	h.run("first")
	require.Equal(t, graph.StateBlocked, h.Verdict("second").State)

	h.ApproveNow("second")
	h.run("second")
	memorytest.ProposeWire(h.World, h.Agent, "third", "Wire it.", "due")
	require.True(t, h.Verdict("third").Allowed)
}

func TestAQuarantineEndsACoveredExecutionThatAPersonWrote(t *testing.T) {
	t.Parallel()
	h := newHelpdesk(memorytest.New(t))
	h.sign(h.terms(9, "60"))
	memorytest.Must(
		h.World, h.Nodes.Remember, h.As(memory.Agent("clerk", memory.Member, true)),
		nodes.Statement{ID: "late", Kind: graph.Fact, Content: "It is late.", SourceID: "torn"},
	)
	refund := h.refund("30", "late")
	memorytest.Must(
		h.World, h.Nodes.Resolve, h.Reviewer, nodes.Resolution{ID: refund, NewContent: "Refund the late order."},
	)
	h.run(refund)
	memorytest.Must(h.World, h.Trust.Quarantine, h.Reviewer, trust.SourceChange{ID: h.Agent.Source})
	memorytest.Refused(
		h.World, memory.Forbidden, h.Firewall.Guard, h.Agent,
		memory.ToolCall{Tool: "refund", Input: jsontext.Value(`{"order":1,"usd":30}`)},
	)
}
