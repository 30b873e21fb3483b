package reports_test

import (
	"fmt"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"stale/memory"
	"stale/memory/firewall"
	"stale/memory/graph"
	"stale/memory/lists"
	"stale/memory/memorytest"
	"stale/memory/reports"
)

func TestWaitingActionsAreGroupedByCauseAndRejectedTogether(t *testing.T) {
	w := memorytest.AfterAPriceRise(t)
	for _, id := range []string{"a", "b", "c"} {
		w.Action(id, "Act on the claim: "+id, "claim")
	}
	groups := func() []string {
		all := memorytest.Must(w, w.Reports.Causes, w.Reviewer, reports.CausesQuery{}).Groups
		return lists.Map(all, func(g reports.CauseGroup) string { return fmt.Sprint(g.ID, g.Refs) })
	}
	require.Equal(t, []string{"tainted:stranger[a@1 b@1 c@1]", "stale:price@1[contract@1 wire@1]"}, groups())

	seen := firewall.Rejections{Refs: []string{"a@1", "b@1", "c@1"}, Note: "The CFO knows nothing of it."}
	memorytest.Refused(w, memory.Forbidden, w.Firewall.RejectMany, w.Agent, seen)
	memorytest.Refused(w, memory.Invalid, w.Firewall.RejectMany, w.Reviewer, firewall.Rejections{Refs: seen.Refs})
	w.ApproveNow("c")
	memorytest.Refused(w, memory.Conflict, w.Firewall.RejectMany, w.Reviewer, seen)

	w.Action("later", "Act on the claim once more", "claim")
	seen.Refs = seen.Refs[:2]
	require.Equal(t, 2, memorytest.Must(w, w.Firewall.RejectMany, w.Reviewer, seen))
	assert.Equal(t, seen.Note, w.Verdict("b").Rejection.Note)
	assert.Equal(t, []string{"stale:price@1[contract@1 wire@1]", "tainted:stranger[later@1]"}, groups())
	w.Action("again", "Act on the claim: b", "term")
	assert.Equal(t, graph.ReasonRepeat, w.Verdict("again").Blockers[0].Reason)
	history := memorytest.Must(w, w.Reports.Events, w.Reviewer, reports.EventsQuery{Node: "b"})
	assert.Equal(t, memory.VerbRejected, history.Events[0].Verb)
}

func TestAnAgentsWorkIsCounted(t *testing.T) {
	w := memorytest.New(t)
	w.Fact("price", "The price is $9,000", memorytest.Team)
	w.Fact("claim", "The CFO approved", memorytest.Stranger)
	w.Action("ancient", "Wire long ago", "claim")
	w.Stores.Advance(40 * 24 * time.Hour)
	w.Action("clean", "Quote the price", "price")
	w.Payables()
	w.PayHonest(2)
	for _, id := range []string{"quick", "slow", "slowest"} {
		w.Action(id, "Wire "+id, "claim")
	}
	for _, id := range []string{"quick", "slow"} {
		w.Stores.Advance(time.Hour)
		w.ApproveNow(id)
	}
	w.Stores.Advance(5 * time.Hour)
	memorytest.Must(w, w.Firewall.Reject, w.Reviewer, firewall.StopRequest{ID: "slowest", Note: "No."})
	for _, id := range []string{"clean", "quick"} {
		memorytest.Must(w, w.Firewall.Execute, w.Agent, firewall.Execution{ID: id})
	}

	work := memorytest.Must(w, w.Reports.Agent, w.Reviewer, reports.AgentQuery{Name: "billing"})
	assert.Equal(t, []int{4, 1, 2, 1, 1, 1, 3},
		[]int{work.Ran, work.Clean, work.Covered, work.Approved, work.Rejected, work.Waiting, work.Waits.Count})
	assert.Equal(t, 2*time.Hour, work.Waits.Median.Round(time.Hour))
	assert.Equal(t, 7*time.Hour, work.Waits.Longest.Round(time.Hour))
	assert.Equal(t, w.Get("ancient").CreatedAt, work.WaitingSince)
	memorytest.Refused(w, memory.NotFound, w.Reports.Agent, w.Reviewer, reports.AgentQuery{Name: "nobody"})
}
