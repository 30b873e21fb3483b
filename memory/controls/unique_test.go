package controls_test

import (
	"fmt"
	"testing"

	"github.com/go-json-experiment/json/jsontext"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"stale/memory"
	"stale/memory/erase"
	"stale/memory/firewall"
	"stale/memory/graph"
	"stale/memory/memorytest"
	"stale/memory/nodes"
	"stale/memory/services"
)

const firstBill = `{"vendor": 100, "invoice": "INV-0042"}`

func TestADeedIsDoneOnceHoweverItIsSpelled(t *testing.T) {
	o := newOffice(t)
	o.propose("first", firstBill, clean)
	o.claim("first")
	memorytest.Must(o.World, o.Firewall.ReportOutcome, o.Agent, firewall.Report{ID: "first", Outcome: memory.Failed})
	o.set(oncePerBill)

	for i, input := range []string{
		firstBill,
		`{"invoice": "inv 42", "vendor": "100", "amount": 7}`,
		`{"vendor": 1e2, "invoice": "\u0399NV\u200b-0042"}`,
		`{"vendor": 100.0, "invoice": ["INV-7", "INV-0042"]}`,
		`{"vendor": 100, "invoice": "INV-0042", "invoice.copy": "2"}`,
	} {
		id := fmt.Sprint("again", i)
		require.Equal(t, duplicate, o.propose(id, input, clean), input)
		assert.Equal(t, []string{id, "first"}, o.Verdict(id).Blockers[0].Path)
	}
	for i, input := range []string{
		`{"vendor": 100}`,
		`{"vendor": 100, "invoice": null}`,
		`{"vendor": 100, "invoice": " "}`,
		`{"vendor": 100, "invoice": []}`,
		`{"vendor": 100, "invoice": {"id": "INV-0042"}}`,
		`{"vendor": 100, "invoice": "INV-9", "Invoice": "INV-0042"}`,
		`{"vendor": 100, "invoice": ["INV-9", "inv9"]}`,
	} {
		assert.Equal(t, duplicate, o.propose(fmt.Sprint("unclear", i), input, clean), input)
	}
	assert.Empty(t, o.propose("other-bill", `{"vendor": 100, "invoice": "INV-0043"}`, clean))
	assert.Empty(t, o.propose("other-vendor", `{"vendor": 101, "invoice": "INV-0042"}`, clean))
}

func TestTheOverviewCountsAnActionOnceAnotherHasDoneItsDeed(t *testing.T) {
	o := newOffice(t)
	o.set(oncePerBill)
	o.propose("first", firstBill, clean)
	o.propose("second", `{"vendor": 100, "invoice": "inv42"}`, clean)
	require.Zero(t, o.Counts().BlockedActions)
	o.claim("first")
	assert.Equal(t, 1, o.Counts().BlockedActions)
}

func TestAClaimedActionIsNoDuplicateOfItselfAtTheGuard(t *testing.T) {
	o := newOffice(t)
	o.set(oncePerBill)
	o.propose("first", firstBill, clean)
	o.claim("first")
	o.propose("second", `{"vendor": 100, "invoice": "inv42"}`, clean)
	o.approve(o.cy, "second")
	o.claim("second")
	call := memory.ToolCall{Tool: memorytest.Pay, Input: jsontext.Value(firstBill)}
	assert.Equal(t, "first", memorytest.Must(o.World, o.Firewall.Guard, o.Agent, call).ID)
}

func TestAnApprovalCoversOnlyTheClaimsThatItsGiverCouldSee(t *testing.T) {
	o := newOffice(t)
	o.set(oncePerBill)
	for i, id := range []string{"first", "second", "third"} {
		o.propose(id, fmt.Sprintf(`{"vendor": 100, "invoice": "INV-1", "amount": %d}`, i), tainted)
	}
	o.approve(o.cy, "first")
	o.approve(o.cy, "second")
	seenBefore := o.approval("third")
	o.claim("first")

	o.cannotClaim("second")
	assert.Equal(t, graph.WithdrawnDuplicated, o.Verdict("second").Approval.Cause)
	refusal := memorytest.Refused(o.World, memory.Conflict, o.Firewall.Approve, o.cy, seenBefore)
	require.Len(t, refusal.Details.Moved, 1)
	assert.Equal(t, "first", refusal.Details.Moved[0].Node.ID)

	o.approve(o.cy, "second")
	o.approve(o.cy, "third")
	o.claim("second")
	o.cannotClaim("third")
}

func TestADeedOutlastsErasureNewControlsAndARebuild(t *testing.T) {
	o := newOffice(t)
	o.set(oncePerBill)
	o.propose("first", firstBill, clean)
	o.claim("first")
	memorytest.Must(o.World, o.Erase.Node, o.Reviewer, erase.Request{ID: "first", Reason: "Asked for."})
	o.set(memory.Controls{})
	o.set(memory.Controls{UniqueBy: []string{"input.invoice", "input.vendor"}, Approvals: 2})
	_, err := o.Rebuild(t.Context(), o.Agent.WorkspaceID)
	require.NoError(t, err)

	o.Services = o.Stores.Service(t, services.Options{})
	assert.Equal(t, duplicate, o.propose("again", firstBill, clean))
	_, err = o.Verify(t.Context(), o.Agent.WorkspaceID)
	require.NoError(t, err)
}

func TestOfManyClaimsOfOneDeedOnTwoServersOneSucceeds(t *testing.T) {
	w, servers := memorytest.TwoServers(t)
	o := officeIn(w)
	o.set(oncePerBill)
	const racers = 12
	for round := range 5 {
		id := func(i int) string { return fmt.Sprint("pay", round, "-", i) }
		for i := range racers {
			o.propose(id(i), fmt.Sprintf(`{"vendor": 1, "invoice": %d, "amount": %d}`, round, i), clean)
		}
		outcomes := memorytest.Together(racers, func(i int) error {
			_, err := servers[i%2].Firewall.Execute(t.Context(), o.Agent, firewall.Execution{ID: id(i)})
			return err
		})
		require.Equal(t, map[memory.Code]int{0: 1, memory.Forbidden: racers - 1}, outcomes)
	}
}

func TestNothingIsClaimedAfterTheControlThatStopsIt(t *testing.T) {
	w, servers := memorytest.TwoServers(t)
	o := officeIn(w)
	const racers = 16
	id := func(i int) string { return fmt.Sprint("pay", i) }
	outcomes := memorytest.Together(racers, func(i int) error {
		if i == 0 {
			_, err := servers[0].Controls.Set(t.Context(), o.Reviewer, newControls(largePayments))
			return err
		}
		action := nodes.NewAction{ID: id(i), Content: id(i), DependsOn: []string{clean}}
		action.Payload = jsontext.Value(payload(fmt.Sprintf(`{"amount": %d}`, 20000+i)))
		_, err := servers[i%2].Nodes.Propose(t.Context(), o.Agent, action)
		return err
	})
	require.Equal(t, map[memory.Code]int{0: racers}, outcomes)
	outcomes = memorytest.Together(racers-1, func(i int) error {
		_, err := servers[i%2].Firewall.Execute(t.Context(), o.Agent, firewall.Execution{ID: id(i + 1)})
		return err
	})
	assert.Equal(t, map[memory.Code]int{memory.Forbidden: racers - 1}, outcomes)
}
