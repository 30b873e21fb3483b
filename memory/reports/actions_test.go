package reports_test

import (
	"fmt"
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

// listedActions follows the list to its end, and holds each page's total to what it finds.
func listedActions(w *memorytest.World, in reports.ActionsQuery) []string {
	w.T.Helper()
	var ids []string
	var totals []int
	for in.Limit = 2; ; {
		list := memorytest.Must(w, w.Reports.Actions, w.Reviewer, in)
		for _, action := range list.Actions {
			ids = append(ids, action.ID)
		}
		totals, in.Cursor = append(totals, list.Total), list.NextCursor
		if in.Cursor == "" {
			break
		}
	}
	for _, total := range totals {
		assert.Len(w.T, ids, total)
	}
	return ids
}

func TestActionsAreListedByStateAndFound(t *testing.T) {
	w := memorytest.New(t)
	w.Fact("sound", "The invoice is due", memorytest.Team)
	w.Fact("rumour", "The CFO approved", memorytest.Stranger)
	for _, id := range []string{"blocked1", "withdrawn", "approved", "rejected", "blocked2", "blocked3"} {
		w.Action(id, "Wire "+id, "rumour")
	}
	w.ApproveNow("approved")
	w.ApproveNow("withdrawn")
	memorytest.Must(w, w.Firewall.Revoke, w.Reviewer, firewall.StopRequest{ID: "withdrawn", Note: "No."})
	memorytest.Must(w, w.Firewall.Reject, w.Reviewer, firewall.StopRequest{ID: "rejected", Note: "No."})
	memorytest.Must(w, w.Nodes.Resolve, w.Agent, nodes.Resolution{ID: "blocked1", NewContent: "Wire it, reworded"})
	w.Action("ran", "Pay the invoice", "sound")
	w.Stores.Advance(72 * time.Hour)
	memorytest.Must(
		w, w.Firewall.Execute, w.As(memory.Agent("payer", memory.Member, false)), firewall.Execution{ID: "ran"},
	)
	own := memorytest.Must(
		w, w.Nodes.Propose, w.Reviewer,
		nodes.NewAction{
			ID:        "own",
			Content:   "Refund",
			DependsOn: []string{"sound"},
			Payload:   jsontext.Value(`{"iban":"DE8937","amount":48000}`),
		},
	)

	// It is already tomorrow in the one zone, and still yesterday in the other.
	ahead, behind := time.FixedZone("", 24*3600), time.FixedZone("", -24*3600)
	today, yesterday := own.CreatedAt.Format(time.DateOnly), own.CreatedAt.AddDate(0, 0, -1).Format(time.DateOnly)
	for _, c := range []struct {
		in   reports.ActionsQuery
		want []string
	}{
		{reports.ActionsQuery{}, []string{"blocked3", "blocked2", "withdrawn", "blocked1"}},
		{reports.ActionsQuery{Group: reports.AllActions}, []string{"own", "ran", "blocked3", "blocked2", "rejected", "approved", "withdrawn", "blocked1"}},
		{reports.ActionsQuery{Group: "withdrawn"}, []string{"withdrawn"}},
		{reports.ActionsQuery{Group: "approved"}, []string{"approved"}},
		{reports.ActionsQuery{Group: "allowed"}, []string{"own"}},
		{reports.ActionsQuery{Group: "executed"}, []string{"ran"}},
		{reports.ActionsQuery{Group: "rejected"}, []string{"rejected"}},
		{reports.ActionsQuery{Query: "$48,000"}, []string{"own"}},
		{reports.ActionsQuery{Query: "de8937"}, []string{"own"}},
		{reports.ActionsQuery{Query: "invoices"}, []string{"ran"}},
		{reports.ActionsQuery{Query: "wire", Group: reports.BlockedActions}, []string{"blocked1", "blocked3", "blocked2", "withdrawn"}},
		{reports.ActionsQuery{Query: "wire", By: w.Reviewer.Source}, nil},
		{reports.ActionsQuery{By: w.Reviewer.Source}, []string{"own"}},
		{reports.ActionsQuery{By: "agent:payer"}, []string{"ran"}},
		{reports.ActionsQuery{From: yesterday}, []string{"own", "ran"}},
		{reports.ActionsQuery{To: yesterday, Group: "allowed"}, nil},
		{reports.ActionsQuery{From: today, To: today, Group: "allowed"}, []string{"own"}},
		{reports.ActionsQuery{From: today, To: today, Zone: ahead, Group: "allowed"}, nil},
		{reports.ActionsQuery{From: yesterday, To: yesterday, Zone: behind, Group: "allowed"}, []string{"own"}},
	} {
		assert.Equal(t, c.want, listedActions(w, c.in), "%+v", c.in)
	}
	assert.Equal(
		t, w.Counts().BlockedActions,
		memorytest.Must(w, w.Reports.Actions, w.Reviewer, reports.ActionsQuery{}).Counts[reports.BlockedActions],
	)
	for _, bad := range []reports.ActionsQuery{{From: "soon"}, {From: today, To: yesterday}, {Group: "lost"}} {
		memorytest.Refused(w, memory.Invalid, w.Reports.Actions, w.Reviewer, bad)
	}

	for id, next := range map[string]string{"blocked1": "withdrawn", "withdrawn": "blocked2", "blocked3": "blocked1", "own": "blocked1"} {
		assert.Equal(
			t, next, memorytest.Must(w, w.Reports.ActionCase, w.Reviewer, memory.IDQuery{ID: id}).Next, "after %s", id,
		)
	}

	t.Run("choices", func(t *testing.T) {
		ben, viewer := w.As(memory.Person("ben", "Ben", memory.Member)), w.As(memory.Person("vi", "Vi", memory.Viewer))
		memorytest.Must(w, w.Settings.Change, w.Reviewer, memory.SettingsChange{Approvers: []string{w.Reviewer.Source}})
		for _, c := range []struct {
			who  memory.Caller
			id   string
			want reports.ActionChoices
		}{
			{w.Reviewer, "blocked2", reports.ActionChoices{Approve: true, Reject: true}},
			{w.Reviewer, "withdrawn", reports.ActionChoices{Approve: true, Reject: true}},
			{w.Reviewer, "approved", reports.ActionChoices{Revoke: true, Reject: true}},
			{w.Reviewer, "own", reports.ActionChoices{MarkDone: true, Reject: true}},
			{w.Reviewer, "ran", reports.ActionChoices{}},
			{w.Reviewer, "rejected", reports.ActionChoices{}},
			{w.Reviewer, "blocked1@1", reports.ActionChoices{}},
			{ben, "blocked2", reports.ActionChoices{Reject: true}},
			{ben, "own", reports.ActionChoices{Reject: true}},
			{viewer, "blocked2", reports.ActionChoices{}},
			{w.Agent, "blocked2", reports.ActionChoices{}},
		} {
			assert.Equal(
				t, c.want, memorytest.Must(w, w.Reports.ActionCase, c.who, memory.IDQuery{ID: c.id}).May, "%s on %s",
				c.who.Name, c.id,
			)
		}
	})
}

func TestADossierKeepsTheMomentAtWhichTheActionRan(t *testing.T) {
	w := memorytest.New(t)
	w.Fact("rumour", "The CFO approved", memorytest.Stranger)
	w.Fact("amount", "It is $48,000", memorytest.Team)
	w.Belief("due", "The wire is due", "rumour")
	w.Action("wire", "Wire $48,000", "due", "amount")
	hash := w.Verdict("wire").AncestryHash
	memorytest.Must(
		w, w.Firewall.Approve, w.Reviewer,
		firewall.NewApproval{ID: "wire", AncestryHash: hash, Note: "Phoned.", ExpiresAt: w.Stores.Now().Add(time.Hour)},
	)
	assert.Nil(t, memorytest.Must(w, w.Reports.Dossier, w.Reviewer, reports.DossierQuery{ID: "wire"}).Ran)

	memorytest.Must(w, w.Firewall.Execute, w.Agent, firewall.Execution{ID: "wire"})
	execution := memorytest.Must(w, w.Reports.Events, w.Reviewer, reports.EventsQuery{}).Events[0]
	w.Stores.Advance(48 * time.Hour)
	memorytest.Must(w, w.Trust.Quarantine, w.Reviewer, trust.SourceChange{ID: memorytest.Stranger})
	w.Replace("amount", "amount2", "It is $4,800", memorytest.Team)
	memorytest.Must(w, w.Nodes.Resolve, w.Agent, nodes.Resolution{ID: "wire"})

	dossier := memorytest.Must(w, w.Reports.Dossier, w.Reviewer, reports.DossierQuery{ID: "wire"})
	assert.Equal(t, "wire@1", dossier.Ref)
	assert.Equal(t, graph.StateApproved, dossier.State)
	assert.Equal(t, hash, dossier.Verdict.AncestryHash)
	assert.Equal(t, memory.ApprovalActive, dossier.Verdict.Approval.State)
	assert.Equal(t, "Phoned.", dossier.Verdict.Approval.Note)
	assert.Equal(t, []graph.Reason{graph.ReasonTainted}, dossier.Reasons)
	require.Len(t, dossier.Ancestors, 3)
	assert.Equal(t, "It is $48,000", dossier.Ancestors[0].Quote)
	assert.Equal(t, graph.StatusValid, dossier.Ancestors[0].Status)
	assert.Equal(t, "The wire is due", dossier.Ancestors[1].Content)
	assert.False(t, dossier.Ancestors[2].Origin.Quarantined)
	assert.Equal(t, 3, dossier.SinceTotal)
	require.Len(t, dossier.Entries, 3)
	assert.Equal(t, memory.VerbApproved, dossier.Entries[1].Verb)
	assert.Equal(t, execution, dossier.Entries[2].Event)
}

func TestFollowUpsAreGroupedAndHandledByCause(t *testing.T) {
	w := memorytest.New(t)
	w.Source("bank", memory.Trusted)
	w.Fact("rate", "The rate is 4%", memorytest.Team)
	w.Fact("iban", "Pay to DE89", "bank")
	run := func(id string, grounds ...string) {
		w.Action(id, id, grounds...)
		memorytest.Must(w, w.Firewall.Execute, w.Agent, firewall.Execution{ID: id})
	}
	for i := range memory.OverviewRows + 1 {
		run(fmt.Sprint("quote", i), "rate")
	}
	run("pay", "rate", "iban")
	memorytest.Must(w, w.Nodes.Update, w.Agent, nodes.Update{ID: "rate", Retract: true})

	groups := memorytest.Must(w, w.Firewall.FollowUpGroups, w.Reviewer, firewall.FollowUpGroupsQuery{}).Groups
	require.Len(t, groups, 1)
	assert.Equal(t, memory.OverviewRows+2, groups[0].Total)
	assert.Len(t, groups[0].Actions, memory.OverviewRows)
	retraction := groups[0].ID
	assert.Len(
		t,
		memorytest.Must(w, w.Firewall.FollowUpGroups, w.Reviewer, firewall.FollowUpGroupsQuery{Cause: retraction}).Groups[0].Actions,
		memory.OverviewRows+2,
	)

	// The reviewer has not seen this second cause, so handling the first must leave its action open.
	memorytest.Must(w, w.Trust.Quarantine, w.Agent, trust.SourceChange{ID: "bank"})
	memorytest.Refused(
		w, memory.Forbidden, w.Firewall.MarkCauseHandled, w.Agent, firewall.CauseHandling{Cause: retraction},
	)
	before := w.Counts().Revision
	assert.Equal(
		t, memory.OverviewRows+1,
		memorytest.Must(w, w.Firewall.MarkCauseHandled, w.Reviewer, firewall.CauseHandling{Cause: retraction}).Handled,
	)
	assert.Zero(
		t,
		memorytest.Must(w, w.Firewall.MarkCauseHandled, w.Reviewer, firewall.CauseHandling{Cause: retraction}).Handled,
	)
	assert.Equal(t, before+1, w.Counts().Revision)
	handling := memorytest.Must(w, w.Reports.Activity, w.Reviewer, reports.EventsQuery{Node: "quote3"}).Rows[0]
	assert.Equal(
		t, []string{"quote0@1", "quote3"}, []string{handling.Subject, handling.Node.ID},
		"a node's own activity speaks of that node",
	)

	groups = memorytest.Must(w, w.Firewall.FollowUpGroups, w.Reviewer, firewall.FollowUpGroupsQuery{}).Groups
	require.Len(t, groups, 1)
	assert.Equal(t, "bank", groups[0].Cause.Source.ID)
	assert.Equal(t, "pay", groups[0].Actions[0].ID)
}

func TestTheDashboardLeadsWithTheOldestAndWidest(t *testing.T) {
	w := memorytest.New(t)
	// Noon keeps the test's days from straddling midnight.
	w.Stores.Advance(time.Until(time.Now().Truncate(24 * time.Hour).Add(36 * time.Hour)))
	w.Fact("old", "Too old for the chart", memorytest.Team)
	w.Stores.Advance(40 * 24 * time.Hour)
	w.Fact("narrow", "Narrow", memorytest.Team)
	w.Fact("wide", "Wide", memorytest.Team)
	w.Action("first", "First", "narrow")
	w.Action("second", "Second", "wide")
	w.Belief("above", "Above", "wide")
	w.Action("ran", "Ran", "old")
	w.Stores.Advance(48 * time.Hour)
	memorytest.Must(w, w.Firewall.Execute, w.Agent, firewall.Execution{ID: "ran"})
	w.Replace("narrow", "narrow2", "Narrower", memorytest.Team)
	w.Replace("wide", "wide2", "Wider", memorytest.Team)
	w.Replace("old", "", "A stranger's word", memorytest.Stranger)
	w.ApproveNow("first")
	memorytest.Must(w, w.Firewall.Revoke, w.Reviewer, firewall.StopRequest{ID: "first", Note: "No."})

	dashboard := memorytest.Must(w, w.Reports.Dashboard, w.Reviewer, struct{}{})
	require.Len(t, dashboard.Blocked, 2)
	assert.Equal(t, "first", dashboard.Blocked[0].ID)
	require.Len(t, dashboard.Repairs, 2)
	assert.Equal(t, "wide", dashboard.Repairs[0].Node.ID)

	want := make([]graph.Period, 30)
	want[27], want[29] = graph.Period{Written: 6}, graph.Period{Written: 2, Ran: 1, Filed: 1, Decided: 1}
	require.Len(t, dashboard.Days, len(want))
	for i, day := range dashboard.Days {
		assert.Equal(t, want[i], day.Period, "day %d", i)
	}
}
