package controls_test

import (
	"testing"
	"time"

	"github.com/go-json-experiment/json/jsontext"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"stale/memory"
	"stale/memory/firewall"
	"stale/memory/graph"
	"stale/memory/memorytest"
	"stale/memory/nodes"
	"stale/memory/reports"
	"stale/memory/trust"
)

var twoPeople = memory.Controls{Approvals: 2}

func TestTwoDifferentPeopleApproveTheSameEvidence(t *testing.T) {
	w, servers := memorytest.TwoServers(t)
	o := officeIn(w)
	o.set(twoPeople)
	assert.Empty(t, o.propose("clean", `{"amount": 1}`, clean), "only a blocked action needs them")
	o.propose("pay", `{"amount": 2}`, tainted)
	seen := o.approval("pay")
	since := reports.Bookmark{Revision: o.Counts().Revision, At: o.Stores.Now()}

	outcomes := memorytest.Together(6, func(i int) error {
		_, err := servers[i%2].Firewall.Approve(t.Context(), o.cy, seen)
		return err
	})
	assert.Equal(t, map[memory.Code]int{0: 1, memory.Conflict: 5}, outcomes)
	verdict := o.Verdict("pay")
	assert.Equal(t, graph.StateBlocked, verdict.State)
	assert.Equal(t, memory.ApprovalPartial, verdict.Approval.State)
	assert.Equal(t, 2, verdict.ApprovalsNeeded)
	o.cannotClaim("pay")
	news := memorytest.Must(w, o.Reports.News, o.Reviewer, since).Sections
	require.Len(t, news, 1)
	assert.Equal(t, memory.TopicBlocked, news[0].Topic)

	verdict = memorytest.Must(w, o.Firewall.Approve, o.bo, seen)
	assert.Equal(t, seen.AncestryHash, verdict.AncestryHash)
	assert.Len(t, verdict.Approval.Approvers, 2)
	o.claim("pay")
}

func TestAChangeOrARevocationWithdrawsEveryApproval(t *testing.T) {
	o := newOffice(t)
	o.set(memory.Controls{ReviewWhen: "true", Approvals: 2})
	o.propose("pay", `{}`, clean)
	o.approve(o.cy, "pay")
	memorytest.Must(o.World, o.Firewall.Revoke, o.bo, firewall.StopRequest{ID: "pay", Note: "Not yet."})
	assert.False(t, o.approve(o.bo, "pay").Allowed)
	assert.True(t, o.approve(o.cy, "pay").Allowed)

	o.Replace(clean, "order2", "The order has changed", memorytest.Team)
	assert.Equal(t, graph.StateWithdrawn, o.Verdict("pay").State)
	assert.False(t, o.approve(o.cy, "pay").Allowed)
	assert.True(t, o.approve(o.Reviewer, "pay").Allowed)
}

func TestOneApprovalThatLapsesLeavesTooFew(t *testing.T) {
	o := newOffice(t)
	o.set(twoPeople)
	o.propose("pay", `{}`, tainted)
	brief := o.approval("pay")
	brief.ExpiresAt = o.Stores.Now().Add(time.Hour)
	memorytest.Must(o.World, o.Firewall.Approve, o.cy, brief)
	o.approve(o.bo, "pay")
	require.Zero(t, o.Counts().BlockedActions)
	o.Stores.Advance(2 * time.Hour)
	assert.Equal(t, 1, o.Counts().BlockedActions)

	o.approve(o.cy, "pay")
	o.claim("pay")
	memorytest.Must(o.World, o.Trust.Quarantine, o.Reviewer, trust.SourceChange{ID: o.bo.Source, Reason: "Phished."})
	call := memory.ToolCall{Tool: memorytest.Pay, Input: jsontext.Value(`{}`)}
	memorytest.Refused(o.World, memory.Forbidden, o.Firewall.Guard, o.Agent, call)
	assert.Equal(t, 1, o.Counts().FollowUps)
}

func TestNobodyApprovesWhatTheyProposed(t *testing.T) {
	o := newOffice(t)
	own := nodes.NewAction{ID: "own", Content: "Pay", DependsOn: []string{tainted}, Payload: []byte(payload(`{}`))}
	memorytest.Must(o.World, o.Nodes.Propose, o.cy, own)
	assert.True(t, o.approve(o.cy, "own").Allowed)
	o.set(twoPeople)
	assert.False(t, o.approve(o.bo, "own").Allowed, "the proposer's earlier approval does not count")
	memorytest.Refused(o.World, memory.Forbidden, o.Firewall.Approve, o.cy, o.approval("own"))

	o.propose("edited", `{"amount": 1}`, tainted)
	edit := nodes.Resolution{ID: "edited", Payload: jsontext.Value(payload(`{"amount": 2}`))}
	memorytest.Must(o.World, o.Nodes.Resolve, o.bo, edit)
	memorytest.Refused(o.World, memory.Forbidden, o.Firewall.Approve, o.bo, o.approval("edited"))
}

func TestAStandingApprovalNeedsAsManySignatures(t *testing.T) {
	for name, terms := range map[string]memory.StandingTerms{
		"by its tool":    {SourceType: "*", DailyCount: 9, Tool: memorytest.Pay},
		"by a condition": {SourceType: "*", DailyCount: 9, Condition: "true"},
	} {
		t.Run(name, func(t *testing.T) {
			o := newOffice(t)
			signature := firewall.Countersignature{ID: o.Sign(terms).ID}
			o.propose("pay", `{}`, tainted)
			require.Equal(t, graph.StateCovered, o.Verdict("pay").State)
			o.set(twoPeople)
			match := o.Verdict("pay").Standing
			assert.Equal(t, graph.ObstacleUnsigned, match.Cause)
			assert.Equal(t, terms.Tool != "", match.State == memory.StandingPending)

			memorytest.Refused(o.World, memory.Conflict, o.Firewall.Countersign, o.Reviewer, signature)
			memorytest.Refused(o.World, memory.Forbidden, o.Firewall.Countersign, o.cy, signature)
			signed := memorytest.Must(o.World, o.Firewall.Countersign, o.bo, signature)
			assert.Equal(t, memory.StandingActive, signed.State)
			assert.Zero(t, o.Counts().BlockedActions)

			memorytest.Must(o.World, o.Trust.Quarantine, o.Reviewer, trust.SourceChange{ID: o.bo.Source, Reason: "Phished."})
			o.cannotClaim("pay")
		})
	}
}
