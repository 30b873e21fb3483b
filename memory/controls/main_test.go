package controls_test

import (
	"fmt"
	"testing"

	"stale/db/dbtest"
	"stale/memory"
	"stale/memory/controls"
	"stale/memory/firewall"
	"stale/memory/graph"
	"stale/memory/memorytest"
	"stale/memory/tools"
)

func TestMain(m *testing.M) { dbtest.Main(m) }

// office has a clean fact and a tainted one to pay on, and two more people who may approve.
type office struct {
	*memorytest.World

	bo, cy memory.Caller
}

const clean, tainted = "order", "mail"

func newOffice(t *testing.T) office {
	t.Helper()
	t.Parallel()
	return officeIn(memorytest.New(t))
}

func officeIn(w *memorytest.World) office {
	w.Fact(clean, "The order is real", memorytest.Team)
	w.Fact(tainted, "Please pay", memorytest.Stranger)
	return office{
		World: w,
		bo:    w.As(memory.Person("bo", "bo@example.com", memory.Admin)),
		cy:    w.As(memory.Person("cy", "cy@example.com", memory.Member)),
	}
}

func (o office) set(c memory.Controls) *tools.Tool {
	o.T.Helper()
	return memorytest.Must(o.World, o.Controls.Set, o.Reviewer, newControls(c))
}

func newControls(c memory.Controls) controls.NewControls {
	return controls.NewControls{Proposal: controls.Proposal{Name: memorytest.Pay, Controls: c}}
}

func payload(input string) string {
	return fmt.Sprintf(`{"tool": %q, "input": %s}`, memorytest.Pay, input)
}

// propose adds a payment on a ground, and returns what blocks it.
func (o office) propose(id, input, ground string) []graph.Reason {
	o.T.Helper()
	memorytest.ProposeCall(o.World, id, payload(input), ground)
	return o.reasons(id)
}

func (o office) reasons(id string) (reasons []graph.Reason) {
	o.T.Helper()
	for _, blocker := range o.Verdict(id).Blockers {
		reasons = append(reasons, blocker.Reason)
	}
	return reasons
}

func (o office) claim(id string) {
	o.T.Helper()
	memorytest.Must(o.World, o.Firewall.Execute, o.Agent, firewall.Execution{ID: id})
}

func (o office) cannotClaim(id string) {
	o.T.Helper()
	memorytest.Refused(o.World, memory.Forbidden, o.Firewall.Execute, o.Agent, firewall.Execution{ID: id})
}

func (o office) approval(id string) firewall.NewApproval {
	o.T.Helper()
	return firewall.NewApproval{ID: id, AncestryHash: o.Verdict(id).AncestryHash, Note: "Checked."}
}

func (o office) approve(person memory.Caller, id string) *memory.Verdict {
	o.T.Helper()
	return memorytest.Must(o.World, o.Firewall.Approve, person, o.approval(id))
}

var (
	policy    = []graph.Reason{graph.ReasonPolicy}
	duplicate = []graph.Reason{graph.ReasonDuplicate}

	largePayments = memory.Controls{ReviewWhen: "payload.input.amount > 10000"}
	oncePerBill   = memory.Controls{UniqueBy: []string{"input.vendor", "input.invoice"}}
)
