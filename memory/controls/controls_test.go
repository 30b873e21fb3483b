package controls_test

import (
	"fmt"
	"testing"
	"time"

	"github.com/go-json-experiment/json/jsontext"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"stale/memory"
	"stale/memory/controls"
	"stale/memory/firewall"
	"stale/memory/graph"
	"stale/memory/memorytest"
	"stale/memory/nodes"
	"stale/memory/reports"
	"stale/memory/tools"
)

func TestReviewWhenHoldsForWaitingAndNewActionsHoweverClean(t *testing.T) {
	o := newOffice(t)
	o.propose("earlier", `{"amount": 9000000}`, clean)
	o.propose("claimed", `{"amount": 8000000}`, clean)
	o.claim("claimed")
	o.set(largePayments)

	assert.Equal(t, policy, o.reasons("earlier"))
	o.cannotClaim("earlier")
	call := memory.ToolCall{Tool: memorytest.Pay, Input: jsontext.Value(`{"amount": 8000000}`)}
	assert.Equal(t, policy, memorytest.Refused(o.World, memory.Forbidden, o.Firewall.Guard, o.Agent, call).Details.Reasons)
	assert.Empty(t, o.propose("small", `{"amount": 10000}`, clean))
	for i, unreadable := range []string{`{}`, `{"amount": "9"}`, `{"amount": 9, "Amount": 9000000}`} {
		assert.Equal(t, policy, o.propose(fmt.Sprint("unreadable", i), unreadable, clean), unreadable)
	}
	memorytest.ProposeCall(o.World, "other", `{"tool": "mail", "input": {"amount": 9000000}}`, clean)
	assert.True(t, o.Verdict("other").Allowed)

	o.approve(o.cy, "earlier")
	o.claim("earlier")
	o.set(memory.Controls{})
	assert.True(t, o.Verdict("unreadable0").Allowed)
}

func TestANewVersionIsJudgedByTheControlsToo(t *testing.T) {
	o := newOffice(t)
	o.set(largePayments)
	o.propose("large", `{"amount": 20000}`, clean)
	o.propose("small", `{"amount": 20}`, clean)
	o.Replace(clean, "order2", "The order is still real", memorytest.Team)

	memorytest.Must(o.World, o.Nodes.Resolve, o.Agent, nodes.Resolution{ID: "large"})
	assert.Equal(t, policy, o.reasons("large"))
	raised := nodes.Resolution{ID: "small", Payload: jsontext.Value(payload(`{"amount": 30000}`))}
	memorytest.Must(o.World, o.Nodes.Resolve, o.Agent, raised)
	assert.Equal(t, policy, o.reasons("small"))
}

func TestInARunNoStandingApprovalPassesAControl(t *testing.T) {
	o := newOffice(t)
	o.Payables()
	o.set(memory.Controls{ReviewWhen: largePayments.ReviewWhen, UniqueBy: oncePerBill.UniqueBy})
	run := o.Run("monday")
	run.Mail("billing@vendor.example", "Please pay INV-1 and INV-2")
	run.Vendor("V-100", memorytest.HonestAccount)
	pay := func(invoice string, amount int) string {
		return memorytest.Payment("V-100", memorytest.HonestAccount, invoice, amount)
	}
	run.Passes(memorytest.Pay, pay("INV-1", 90), `{}`)
	run.Blocked(memorytest.Pay, pay("INV-1", 90), graph.ReasonTainted, graph.ReasonDuplicate)
	large := run.Blocked(memorytest.Pay, pay("INV-2", 90000), graph.ReasonTainted, graph.ReasonPolicy)
	assert.Equal(t, graph.ObstacleBlocked, o.Verdict(large).Standing.Cause)
	o.approve(o.cy, large)
	assert.Equal(t, large, run.Passes(memorytest.Pay, pay("INV-2", 90000), `{}`))
}

func TestOnlyTheNamedAgentsRunATool(t *testing.T) {
	o := newOffice(t)
	support := o.As(memory.Agent("support", memory.Member, true))
	theirs := nodes.NewAction{ID: "theirs", Content: "Pay", DependsOn: []string{clean}, Payload: []byte(payload(`{}`))}
	memorytest.Must(o.World, o.Nodes.Propose, support, theirs)
	assert.Equal(t, []string{o.Agent.Source}, o.set(memory.Controls{Agents: []string{"billing"}}).Agents)

	assert.Equal(t, graph.StateRestricted, o.Verdict("theirs").State)
	memorytest.Refused(o.World, memory.Conflict, o.Firewall.Approve, o.Reviewer, o.approval("theirs"))
	assert.Empty(t, o.propose("own", `{"amount": 1}`, clean))
	memorytest.Refused(o.World, memory.Forbidden, o.Firewall.Execute, support, firewall.Execution{ID: "own"})
	o.claim("own")
}

func TestControlsAndADescriptionAreKeptApartAndLogged(t *testing.T) {
	o := newOffice(t)
	before := o.set(oncePerBill)
	assert.False(t, before.Described)
	described := o.Describe(memorytest.Pay, tools.Description{Type: "bank", IgnoreFields: []string{"input.token"}})
	assert.Equal(t, oncePerBill.UniqueBy, described.UniqueBy)
	assert.Equal(t, "bank", o.set(largePayments).Type)

	events := memorytest.Must(o.World, o.Reports.Events, o.Reviewer, reports.EventsQuery{}).Events
	assert.Equal(t, controls.VerbChanged, events[0].Verb)
	assert.Equal(t,
		"review_when: never → payload.input.amount > 10000; unique_by: input.vendor, input.invoice → none", events[0].Note)
	o.set(largePayments)
	assert.Equal(t, events[0].Revision, o.Counts().Revision, "saving the same controls changes nothing")

	outdated := newControls(oncePerBill)
	outdated.Basis = described.Basis
	memorytest.Refused(o.World, memory.Conflict, o.Controls.Set, o.Reviewer, outdated)
	memorytest.Refused(o.World, memory.Forbidden, o.Controls.Set, o.cy, newControls(oncePerBill))
	for field, bad := range map[string]memory.Controls{
		"review_when": {ReviewWhen: "payload.amount >"},
		"unique_by":   {UniqueBy: []string{"input.token"}},
		"approvals":   {Approvals: 11},
		"agents":      {Agents: []string{"person:ana"}},
	} {
		refusal := memorytest.Refused(o.World, memory.Invalid, o.Controls.Set, o.Reviewer, newControls(bad))
		assert.Equal(t, field, refusal.Details.Field)
	}

	whole := controls.Definition{NewDescription: tools.NewDescription{Name: memorytest.Pay}}
	assert.True(t, memorytest.Must(o.World, o.Controls.Define, o.Reviewer, whole).IsNone())
}

func TestAThresholdReadsAmountsAsToolsSendThem(t *testing.T) {
	o := newOffice(t)
	threshold := controls.Threshold{Field: "input.amount", Above: "10000.5"}
	condition, err := threshold.Condition()
	require.NoError(t, err)
	readBack, ok := controls.ThresholdIn(condition)
	require.True(t, ok)
	assert.Equal(t, threshold, readBack)

	o.set(memory.Controls{ReviewWhen: condition})
	for i, amount := range []string{`10000.5`, `"99"`} {
		assert.Empty(t, o.propose(fmt.Sprint("small", i), `{"amount": `+amount+`}`, clean), amount)
	}
	for i, amount := range []string{`10000.51`, `"9e6"`, `"NaN"`, `"9,000,000"`, `null`, `[1]`, `9007199254740993`} {
		assert.Equal(t, policy, o.propose(fmt.Sprint("large", i), `{"amount": `+amount+`}`, clean), amount)
	}
}

func TestAReplayCountsWhatSavingThenBlocks(t *testing.T) {
	o := newOffice(t)
	bill := func(invoice string, amount int) string { return memorytest.Payment("V-1", "NO93", invoice, amount) }
	o.propose("old", bill("A", 50000), clean)
	o.claim("old")
	o.Stores.Advance(40 * 24 * time.Hour)
	for id, input := range map[string]string{"again": bill("a", 5), "large": bill("B", 50000), "fine": bill("C", 5)} {
		o.propose(id, input, clean)
		o.claim(id)
	}
	o.propose("waiting", bill("C", 6), clean)
	o.propose("bare", `{}`, clean)
	o.propose("allowed", bill("D", 6), clean)
	o.Stores.Advance(2 * time.Hour)

	in := newControls(memory.Controls{ReviewWhen: largePayments.ReviewWhen, UniqueBy: oncePerBill.UniqueBy})
	replay := memorytest.Must(o.World, o.Controls.Replay, o.Reviewer, in.Proposal)
	assert.Equal(t, []int{6, 4, 2}, []int{replay.Actions, replay.Stopped, replay.Waiting})
	assert.Equal(t, []string{"large@1"}, memorytest.RefsOf(replay.Reviewed.Examples))
	assert.Equal(t, []string{"waiting@1", "again@1"}, memorytest.RefsOf(replay.Duplicates.Examples))
	assert.Equal(t, []int{1, 1, 2}, []int{replay.Unreadable.Total, replay.Unidentified.Total, replay.Unattended.Total})

	in.Replayed = "that of other controls"
	memorytest.Refused(o.World, memory.Conflict, o.Controls.Set, o.Reviewer, in)
	in.Replayed = replay.Basis
	memorytest.Must(o.World, o.Controls.Set, o.Reviewer, in)
	assert.Equal(t, replay.Waiting, o.Counts().BlockedActions)
}

func TestEachValueOfAFieldHasCapsOfItsOwn(t *testing.T) {
	o := newOffice(t)
	terms := memory.StandingTerms{
		Agent: o.Agent.Source, SourceType: "*", Tool: memorytest.Pay, DailyCount: 100, AmountField: "input.amount",
		DailySum: "10000", PerField: "input.payee", PerDailyCount: 3, PerDailySum: "100",
	}
	approval := o.Sign(terms)
	paid := 0
	pays := func(payee string, amount int) bool {
		paid++
		id := fmt.Sprint("pay", paid)
		o.propose(id, fmt.Sprintf(`{"payee": %s, "amount": %d, "n": %d}`, payee, amount, paid), tainted)
		_, err := o.Firewall.Execute(t.Context(), o.Agent, firewall.Execution{ID: id})
		return err == nil
	}
	assert.True(t, pays(`"Acme Ltd"`, 60))
	assert.False(t, pays(`"ACME LTD."`, 41))
	assert.Equal(t, graph.ObstacleCap, o.Verdict("pay2").Standing.Cause)
	assert.True(t, pays(`"Birch"`, 41))
	assert.Equal(t, []bool{true, true, false}, []bool{pays(`"Birch"`, 1), pays(`"Birch"`, 1), pays(`"Birch"`, 1)})
	assert.False(t, pays(`null`, 1))
	assert.False(t, pays(`["Cedar", "Dahl"]`, 1))

	replay := memorytest.Must(o.World, o.Firewall.ReplayStanding, o.Reviewer, firewall.ProposedTerms{StandingTerms: terms})
	assert.Equal(t, []int{4, 2, 2}, []int{replay.Covered.Total, replay.OverCap.Total, replay.Unreadable.Total})
	o.Stores.Advance(25 * time.Hour)
	assert.Equal(t, approval.ID, o.Verdict("pay2").Standing.ID)
	o.claim("pay2")

	terms.PerField = ""
	memorytest.Refused(
		o.World, memory.Invalid, o.Firewall.ReplayStanding, o.Reviewer, firewall.ProposedTerms{StandingTerms: terms},
	)
}
