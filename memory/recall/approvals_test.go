package recall_test

import (
	"testing"

	"github.com/stretchr/testify/require"

	"stale/memory"
	"stale/memory/firewall"
	"stale/memory/graph"
	"stale/memory/memorytest"
	"stale/memory/nodes"
	"stale/memory/recall"
)

func TestAnApprovalDoesNotReturnWhenAHoldIsLifted(t *testing.T) {
	t.Parallel()
	b := newBakery(t, memorytest.NewStores(t))
	b.Fact("mail", "Send it today.", memorytest.Stranger)
	for _, shipment := range []string{"s1", "s4"} {
		action := nodes.NewAction{
			ID:        "ship-" + shipment,
			Content:   "Ship " + shipment,
			DependsOn: []string{"mail"},
			About:     []string{shipment},
		}
		memorytest.Must(b.World, b.Nodes.Propose, b.Agent, action)
		b.ApproveNow(action.ID)
	}
	shown := b.Verdict("ship-s1").AncestryHash
	b.start(drift())
	memorytest.Must(
		b.World, b.Recalls.LiftHolds, b.Reviewer, recall.Lift{ID: b.id, ThingIDs: []string{"s1"}, Note: "Retested."},
	)

	verdict := b.Verdict("ship-s1")
	require.Equal(t, graph.StateWithdrawn, verdict.State)
	require.Equal(t, graph.Held, verdict.Approval.Moved[0].What)
	require.Equal(t, "s1", verdict.Approval.Moved[0].ThingID)
	require.Equal(t, graph.StateApproved, b.Verdict("ship-s4").State, "a hold elsewhere leaves an approval alone")
	memorytest.Refused(
		b.World, memory.Conflict, b.Firewall.Approve, b.Reviewer,
		firewall.NewApproval{ID: "ship-s1", AncestryHash: shown, Note: "Go."},
	)
	require.True(t, b.ApproveNow("ship-s1").Allowed)
}

func TestOnlyAnApproverLoosensARecallThatStopsAnAction(t *testing.T) {
	t.Parallel()
	b := newBakery(t, memorytest.NewStores(t))
	memorytest.Must(b.World, b.Settings.Change, b.Reviewer, memory.SettingsChange{Approvers: []string{b.Reviewer.Source}})
	member := b.As(memory.Person("bo", "bo@example.com", memory.Member))
	b.id = memorytest.Must(b.World, b.Recalls.Start, member, drift()).ID
	b.report()
	require.Equal(t, graph.StateHeld, b.ship("truck", "s3"))
	b.report()

	lift := recall.Lift{ID: b.id, ThingIDs: []string{"s3"}, Note: "Retested."}
	answer := recall.Answer{ID: b.id, Question: "evidence:lab3", Sound: new(true), Note: "Checked."}
	memorytest.Refused(b.World, memory.Forbidden, b.Recalls.LiftHolds, member, lift)
	memorytest.Refused(b.World, memory.Forbidden, b.Recalls.Answer, member, answer)
	memorytest.Refused(b.World, memory.Forbidden, b.Recalls.Amend, member, recall.Amendment{ID: b.id})
	memorytest.Refused(b.World, memory.Forbidden, b.Recalls.Cancel, member, recall.Ending{ID: b.id})
	memorytest.Must(
		b.World, b.Recalls.LiftHolds, member,
		recall.Lift{ID: b.id, ThingIDs: []string{"s1"}, Note: "Nothing waits on it."},
	)

	memorytest.Must(b.World, b.Recalls.Answer, b.Reviewer, answer)
	b.report()
	require.True(t, b.Verdict("truck").Allowed, "the steps of a member's recall carry out an approver's answer")
}
