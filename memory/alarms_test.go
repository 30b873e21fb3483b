package memory_test

import (
	"testing"

	"github.com/go-json-experiment/json/jsontext"
	"github.com/stretchr/testify/require"

	"stale/memory"
	"stale/memory/graph"
	"stale/memory/memorytest"
)

var wireCall = memory.ToolCall{Tool: "wire", Input: jsontext.Value(`{"usd":9000}`)}

func proposeWire(w *memorytest.World, agent memory.Caller, id, content, grounds string) {
	w.T.Helper()
	memorytest.Must(w, w.Propose, agent, memory.NewAction{ID: id, Content: content, DependsOn: []string{grounds}, Payload: jsontext.Value(`{"tool":"wire","input":{"usd":9000}}`)})
}

func TestOnlyARunOfTheSamePayloadEndsARepeat(t *testing.T) {
	w := memorytest.New(t)
	w.Fact("due", "The invoice is due.", memorytest.Team)
	proposeWire(w, w.Agent, "first", "Wire it.", "due")
	memorytest.Must(w, w.Reject, w.Reviewer, memory.Veto{ID: "first", Note: "No."})

	w.Action("plan", "Settle the invoice.", "due")
	memorytest.Must(w, w.Execute, w.Agent, memory.Execution{ID: "plan"})
	proposeWire(w, w.Agent, "second", "Settle the invoice.", "due")
	require.Equal(t, graph.StateBlocked, w.Verdict("second").State, "an action with no payload has not made the rejected call")
	memorytest.Refused(w, memory.Forbidden, w.Guard, w.Agent, wireCall)

	w.ApproveNow("second")
	memorytest.Must(w, w.Guard, w.Agent, wireCall)
	proposeWire(w, w.Agent, "third", "Wire it.", "due")
	require.True(t, w.Verdict("third").Allowed)
}

func TestARepeatStaysBlockedWhenOnlyItsOldVersionIsErased(t *testing.T) {
	w := memorytest.New(t)
	intern := w.As(memory.Agent("intern", memory.Member, true))
	w.Fact("due", "The invoice is due.", memorytest.Team)
	proposeWire(w, intern, "first", "Wire it.", "due")
	memorytest.Must(w, w.Reject, w.Reviewer, memory.Veto{ID: "first", Note: "No."})
	proposeWire(w, intern, "second", "Wire it.", "due")
	w.Replace("due", "", "The invoice is overdue.", memorytest.Team)
	memorytest.Must(w, w.Resolve, w.Reviewer, memory.Resolution{ID: "second"})
	require.Equal(t, graph.StateBlocked, w.Verdict("second").State)

	memorytest.Must(w, w.EraseSource, w.Reviewer, memory.Erase{ID: intern.Source, Reason: "Retired."})
	require.Equal(t, graph.StateRejected, w.Verdict("second").State)
}

func TestAQuarantinedAgentCannotPassTheGuardWithAnothersAction(t *testing.T) {
	w := memorytest.New(t)
	runner := w.As(memory.Agent("runner", memory.Member, false))
	proposeWire(w, w.Agent, "wire", "Wire it.", w.Fact("due", "The invoice is due.", memorytest.Team).ID)
	memorytest.Must(w, w.Execute, runner, memory.Execution{ID: "wire"})
	memorytest.Must(w, w.Quarantine, w.Reviewer, memory.SourceChange{ID: runner.Source})
	require.Contains(t, memorytest.Refused(w, memory.Forbidden, w.Guard, runner, wireCall).Message, "You are quarantined")

	memorytest.Must(w, w.Restore, w.Reviewer, memory.SourceChange{ID: runner.Source})
	memorytest.Must(w, w.Guard, runner, wireCall)
}

func TestWhyWaitsForARecallAsACheckDoes(t *testing.T) {
	w := memorytest.New(t)
	recall := w.Dairy()
	memorytest.Must(w, w.Propose, w.Agent, memory.NewAction{ID: "ship", Content: "Ship it.", DependsOn: []string{w.Fact("order", "It is ordered.", memorytest.Team).ID}, About: []string{"b1"}})
	memorytest.Must(w, w.StartRecall, w.Reviewer, recall)
	require.Equal(t, graph.StateHeld, memorytest.Must(w, w.Why, w.Agent, memory.LineageQuery{NodeQuery: memory.NodeQuery{ID: "ship"}}).Verdict.State)
}

func TestRunningACoveredRewordingDoesNotFreeTheFirstCall(t *testing.T) {
	t.Parallel()
	h := newHelpdesk(memorytest.New(t))
	h.sign(h.terms(9, "60"))
	proposeWire(h.World, h.Agent, "first", "Wire it.", "torn")
	proposeWire(h.World, h.Agent, "second", "Wire it.", h.Fact("due", "The invoice is due.", memorytest.Team).ID)
	memorytest.Must(h.World, h.Resolve, h.Agent, memory.Resolution{ID: "first", Payload: jsontext.Value(`{"tool":"refund","input":{"usd":1}}`)})
	h.run("first")
	require.Equal(t, graph.StateBlocked, h.Verdict("second").State)

	h.ApproveNow("second")
	h.run("second")
	proposeWire(h.World, h.Agent, "third", "Wire it.", "due")
	require.True(t, h.Verdict("third").Allowed)
}

func TestAQuarantineEndsACoveredClaimThatAPersonWrote(t *testing.T) {
	t.Parallel()
	h := newHelpdesk(memorytest.New(t))
	h.sign(h.terms(9, "60"))
	memorytest.Must(h.World, h.Remember, h.As(memory.Agent("clerk", memory.Member, true)), memory.Statement{ID: "late", Kind: graph.Fact, Content: "It is late.", SourceID: "torn"})
	refund := h.refund("30", "late")
	memorytest.Must(h.World, h.Resolve, h.Reviewer, memory.Resolution{ID: refund, NewContent: "Refund the late order."})
	h.run(refund)
	memorytest.Must(h.World, h.Quarantine, h.Reviewer, memory.SourceChange{ID: h.Agent.Source})
	memorytest.Refused(h.World, memory.Forbidden, h.Guard, h.Agent, memory.ToolCall{Tool: "refund", Input: jsontext.Value(`{"order":1,"usd":30}`)})
}
