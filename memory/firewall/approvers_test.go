package firewall_test

import (
	"testing"
	"time"

	"github.com/go-json-experiment/json/jsontext"
	"github.com/stretchr/testify/require"

	"stale/memory"
	"stale/memory/erase"
	"stale/memory/firewall"
	"stale/memory/graph"
	"stale/memory/ingest"
	"stale/memory/memorytest"
	"stale/memory/nodes"
	"stale/memory/trust"
)

// nonApprover makes the reviewer the only approver, and returns an admin who is none.
func nonApprover(w *memorytest.World) memory.Caller {
	w.T.Helper()
	memorytest.Must(w, w.Settings.Change, w.Reviewer, memory.SettingsChange{Approvers: []string{w.Reviewer.Source}})
	return w.As(memory.Person("bo", "bo@example.com", memory.Admin))
}

func TestAForecastIsRefusedAsTheEditWouldBe(t *testing.T) {
	t.Parallel()
	w := memorytest.AfterAPriceRise(t)
	memorytest.ProposeCall(w, "pay", `{"amount":12000}`, "price2")
	memorytest.ProposeCall(w, "refund", `{"amount":1}`, "claim")
	w.Replace("price2", "price3", "The price is $15,000", memorytest.Team)
	member := nonApprover(w)

	for code, edit := range map[memory.Code]nodes.ActionEdit{
		memory.Conflict:  {Do: nodes.EditConfirm, Resolution: nodes.Resolution{ID: "pay"}},
		memory.Forbidden: {Do: nodes.EditRewire, Resolution: nodes.Resolution{ID: "refund", DependsOn: []string{"term"}}},
	} {
		memorytest.Refused(w, code, w.Nodes.ForecastActionEdit, member, edit)
		memorytest.Refused(w, code, w.Nodes.Resolve, member, edit.Resolution)
		forecast := memorytest.Must(w, w.Nodes.ForecastActionEdit, w.Reviewer, edit)
		require.Equal(t, []string{edit.ID}, memorytest.Sampled(forecast.Unblocked))
	}
}

func TestARejectionsForecastNamesTheApprovedTwin(t *testing.T) {
	t.Parallel()
	w := memorytest.AfterAPriceRise(t)
	memorytest.ProposeCall(w, "pay", `{"amount":1}`, "claim")
	memorytest.ProposeCall(w, "twin", `{"amount":1}`, "claim")
	w.ApproveNow("twin")

	rejection := nodes.ActionEdit{Do: nodes.EditReject, Resolution: nodes.Resolution{ID: "pay"}}
	require.Equal(
		t, []string{"twin"},
		memorytest.Sampled(memorytest.Must(w, w.Nodes.ForecastActionEdit, w.Reviewer, rejection).Blocked),
	)
}

func TestAQuarantinesForecastNamesWhatRunsOnThePersonsWord(t *testing.T) {
	t.Parallel()
	w := memorytest.New(t)
	memorytest.Must(w, w.Trust.RegisterSource, w.Agent, trust.NewSource{ID: "ticket", Name: "Ticket", Type: "ticket"})
	w.Fact("torn", "It came torn", "ticket")
	w.Fact("claim", "The CFO approved", memorytest.Stranger)
	w.Fact("mail", "Send it today", memorytest.Stranger)
	memorytest.Must(w, w.Firewall.SignStanding, w.Reviewer, firewall.NewStandingApproval{
		Name: "Refunds", ExpiresAt: time.Now().Add(time.Hour),
		StandingTerms: memory.StandingTerms{Agent: w.Agent.Source, SourceType: "ticket", Tool: "refund", DailyCount: 5},
	})
	memorytest.ProposeCall(w, "covered", `{"tool":"refund","input":{"order":1}}`, "torn")
	memorytest.ProposeCall(w, "refunded", `{"tool":"refund","input":{"order":2}}`, "torn")
	for _, id := range []string{"approved", "paid", "unapproved"} {
		w.Action(id, id, "claim")
	}
	w.Action("endorsed", "Send it", "mail")
	memorytest.Must(w, w.Nodes.Endorse, w.Reviewer, nodes.Endorsement{ID: "mail"})
	w.ApproveNow("approved")
	w.ApproveNow("paid")
	ran := []string{"paid", "refunded"}
	for _, id := range ran {
		memorytest.Must(w, w.Firewall.Execute, w.Agent, firewall.Execution{ID: id})
	}

	regrading := trust.Selection{Step: trust.StepQuarantine, IDs: []string{w.Reviewer.Source}}
	forecast := memorytest.Must(w, w.Trust.PreviewMany, w.Reviewer, regrading).Forecast
	blocked := []string{"covered", "approved", "endorsed"}
	require.ElementsMatch(t, blocked, memorytest.Sampled(forecast.Blocked))
	require.ElementsMatch(t, ran, memorytest.Sampled(forecast.Ran))
	require.Zero(t, forecast.StillBlocked.Total)

	change := memorytest.Must(w, w.Trust.Quarantine, w.Agent, trust.SourceChange{ID: w.Reviewer.Source})
	require.ElementsMatch(t, ran, change.AlreadyExecuted)
	for _, id := range blocked {
		require.False(t, w.Verdict(id).Allowed, id)
	}
}

func TestUndoingARecheckTakesBackTheWordThatAnOldValueIsRight(t *testing.T) {
	t.Parallel()
	w := memorytest.AfterAPriceRise(t)
	memorytest.ProposeCall(w, "pay", `{"amount":12000}`, "price2")
	w.Replace("price2", "price3", "The price is $15,000", memorytest.Team)
	member := nonApprover(w)
	undo := memorytest.RecheckAsReviewer(w, nodes.Resolution{ID: "pay"})
	require.True(t, w.Verdict("pay").Allowed)

	memorytest.Must(w, w.Repair.UndoRecheck, member, undo)
	memorytest.Refused(w, memory.Conflict, w.Nodes.Resolve, w.Agent, nodes.Resolution{ID: "pay"})
	memorytest.Must(w, w.Nodes.Resolve, w.Agent, nodes.Resolution{ID: "pay", Payload: jsontext.Value(`{"amount":15000}`)})
	require.True(t, w.Verdict("pay").Allowed)
}

func TestAFactThatOutlivesItsErasedSourceNeedsOnlyARecheck(t *testing.T) {
	t.Parallel()
	w := memorytest.New(t)
	w.Source("jane", memory.Trusted)
	const price = "The Pro plan costs $9,000 a year."
	fact := memorytest.SendMessage(w, ingest.Message{SourceID: "jane", Text: price, SentAt: memorytest.March(1)}).Claims[0].NodeID
	memorytest.SendMessage(w, ingest.Message{SourceID: memorytest.Team, Text: price, SentAt: memorytest.March(2)})
	memorytest.ProposeCall(w, "pay", `{"amount":9000}`, fact)
	memorytest.Must(w, w.Trust.Quarantine, w.Agent, trust.SourceChange{ID: "jane"})

	// The other source's words would clear the quarantine's taint.
	memorytest.Refused(w, memory.Forbidden, w.Erase.Source, nonApprover(w), erase.Request{ID: "jane", Reason: "Asked."})
	memorytest.EraseSource(w, "jane")
	require.Equal(t, graph.StateBlocked, w.Verdict("pay").State)
	memorytest.Must(w, w.Nodes.Resolve, w.Agent, nodes.Resolution{ID: "pay"})
	require.True(t, w.Verdict("pay").Allowed)
}
