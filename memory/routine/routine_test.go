package routine_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"stale/memory"
	"stale/memory/firewall"
	"stale/memory/graph"
	"stale/memory/memorytest"
	"stale/memory/routine"
)

// unsigned returns a workspace in which every payment waits.
func unsigned(t *testing.T) *memorytest.World {
	t.Helper()
	t.Parallel()
	w := memorytest.New(t)
	memorytest.Must(w, w.Firewall.RevokeStanding, w.Reviewer, firewall.StandingRevocation{ID: w.Payables().ID})
	return w
}

func TestADraftCoversCallsLikeItsExampleAndNoOthers(t *testing.T) {
	w := unsigned(t)
	honest := w.PayHonest(12)
	fraud := w.Pay(memorytest.Fraud)
	draft := memorytest.Must(w, w.Routine.Draft, w.Reviewer, memory.IDQuery{ID: honest[1]})
	require.Equal(t, memory.StandingTerms{
		Agent: w.Agent.Source, SourceType: "*", Tool: memorytest.Pay,
		TrustedArguments: [][]string{{"input.vendor", "input.account"}},
		Condition:        `payload.input.all(key, key in ["account", "amount", "invoice", "vendor"])`,
		AmountField:      "input.amount", MaxAmount: "5000", DailyCount: 20, DailySum: "100000",
	}, draft.StandingTerms)
	require.Len(t, draft.Unchecked, 1)
	assert.Equal(t, "input.invoice", draft.Unchecked[0].Path)

	w.Sign(draft.StandingTerms)
	for _, id := range honest {
		assert.Equal(t, graph.StateCovered, w.Verdict(id).State)
	}
	assert.Equal(t, graph.StateBlocked, w.Verdict(fraud).State)

	memorytest.Refused(w, memory.Conflict, w.Routine.Draft, w.Reviewer, memory.IDQuery{ID: fraud})
	memorytest.Refused(w, memory.Forbidden, w.Routine.Draft, w.Agent, memory.IDQuery{ID: honest[1]})
}

func TestADraftSaysWhenNothingVouchesForTheAccount(t *testing.T) {
	w := unsigned(t)
	invoice := memorytest.HonestInvoice(0)
	invoice.OnRecord = ""
	draft := memorytest.Must(w, w.Routine.Draft, w.Reviewer, memory.IDQuery{ID: w.Pay(invoice)})
	assert.Empty(t, draft.TrustedArguments)
	assert.Equal(t, "email", draft.SourceType)
	assert.True(t, draft.Unchecked[1].IsDestination)
}

func TestAStandingApprovalIsSuggestedUntilOneIsSigned(t *testing.T) {
	w := unsigned(t)
	suggested := func(to memory.Caller) []routine.Suggestion {
		return memorytest.Must(w, w.Routine.Suggestions, to, struct{}{})
	}
	ids := w.PayHonest(8)
	for _, id := range ids[:5] {
		assert.Empty(t, suggested(w.Reviewer))
		w.ApproveNow(id)
	}
	want := routine.Suggestion{Agent: w.Agent.Source, Tool: memorytest.Pay, Approved: 5, Example: ids[4] + "@1"}
	assert.Equal(t, []routine.Suggestion{want}, suggested(w.Reviewer))
	assert.Empty(t, suggested(w.As(memory.Person("ben", "ben@example.com", memory.Member))))

	signed := w.Sign(memorytest.Must(w, w.Routine.Draft, w.Reviewer, memory.IDQuery{ID: want.Example}).StandingTerms)
	assert.Empty(t, suggested(w.Reviewer))
	memorytest.Must(w, w.Firewall.RevokeStanding, w.Reviewer, firewall.StandingRevocation{ID: signed.ID})
	assert.Len(t, suggested(w.Reviewer), 1)

	w.Stores.Advance(31 * 24 * time.Hour)
	assert.Empty(t, suggested(w.Reviewer), "old approvals do not count")
	w.Stores.Advance(-31 * 24 * time.Hour)
	memorytest.Must(w, w.Firewall.RejectMany, w.Reviewer, firewall.Rejections{Refs: ids[6:], Note: "Not ours."})
	assert.Empty(t, suggested(w.Reviewer), "people reject too many")
}
