package reports_test

import (
	"testing"

	"github.com/stretchr/testify/require"

	"stale/memory"
	"stale/memory/firewall"
	"stale/memory/graph"
	"stale/memory/lists"
	"stale/memory/memorytest"
	"stale/memory/reports"
)

func TestANewConversationGetsWhatIsItsOwnAndNeedsIt(t *testing.T) {
	t.Parallel()
	w := memorytest.AfterAPriceRise(t)
	w.Action("refund", "Refund Kim", "claim")
	w.ApproveNow("refund")
	for _, id := range []string{"sent", "done", "ready"} {
		w.Action(id, "Mail "+id, "term")
	}
	memorytest.Must(w, w.Firewall.Execute, w.Agent, firewall.Execution{ID: "sent"})
	memorytest.Must(w, w.Firewall.Execute, w.Agent, firewall.Execution{ID: "done"})
	memorytest.Must(w, w.Firewall.ReportOutcome, w.Agent, firewall.Report{ID: "done", Outcome: memory.Succeeded})
	other := w.As(memory.Agent("support", memory.Member, false))
	memorytest.ProposeWire(w, other, "theirs", "Wire it", "claim")

	ids := func(work *reports.OpenWork) [][]string {
		all := []reports.WorkList{work.Approved, work.Allowed, work.Blocked, work.Unreported, work.Stale}
		return lists.Map(all, func(list reports.WorkList) []string {
			return lists.Map(list.Items, func(item *reports.WorkItem) string { return item.ID })
		})
	}
	work := memorytest.Must(w, w.Reports.OpenWork, w.Agent, reports.OpenWorkQuery{})
	require.Equal(t, [][]string{{"refund"}, {"ready"}, {"wire", "contract"}, {"sent"}, {"quote", "forecast"}}, ids(work))
	require.Equal(t, "Refund Kim", work.Approved.Items[0].Content)
	require.Equal(t, []graph.Reason{graph.ReasonStale, graph.ReasonTainted}, work.Blocked.Items[0].Reasons)
	theirs := memorytest.Must(w, w.Reports.OpenWork, other, reports.OpenWorkQuery{})
	require.Equal(t, [][]string{{}, {}, {"theirs"}, {}, {}}, ids(theirs))

	paged := reports.OpenWorkQuery{Page: memory.Page{Limit: 1}}
	paged.Cursor = memorytest.Must(w, w.Reports.OpenWork, w.Agent, paged).NextCursor
	second := memorytest.Must(w, w.Reports.OpenWork, w.Agent, paged)
	require.Equal(t, [][]string{{}, {}, {"contract"}, {}, {"forecast"}}, ids(second))
	require.Empty(t, second.NextCursor)

	inRun := w.Agent
	inRun.Run = "monday"
	approved := memorytest.Must(w, w.Reports.OpenWork, inRun, reports.OpenWorkQuery{}).Approved.Items[0]
	require.Empty(t, approved.Content, "starting afresh does not expose a run")

	memorytest.Must(w, w.Firewall.Pause, w.Reviewer, firewall.PauseRequest{Reason: "Odd payments"})
	paused := memorytest.Must(w, w.Reports.OpenWork, w.Agent, reports.OpenWorkQuery{})
	require.ElementsMatch(t, []string{"refund", "ready", "wire", "contract"}, ids(paused)[2], "a pause hides no work")
}
