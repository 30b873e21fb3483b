package memory_test

import (
	"testing"
	"time"

	"github.com/go-json-experiment/json/jsontext"
	"github.com/stretchr/testify/require"

	"stale/memory"
	"stale/memory/graph"
	"stale/memory/ingest"
	"stale/memory/memorytest"
)

// nonApprover makes the reviewer the only approver, and returns an admin who is none.
func nonApprover(w *memorytest.World) memory.Caller {
	w.T.Helper()
	memorytest.Must(w, w.ChangeSettings, w.Reviewer, memory.SettingsChange{Approvers: []string{w.Reviewer.Source}})
	return w.As(memory.Person("bo", "bo@example.com", memory.Admin))
}

func proposeCall(w *memorytest.World, id, payload, ground string) {
	w.T.Helper()
	action := memory.NewAction{ID: id, Content: id, Payload: jsontext.Value(payload), DependsOn: []string{ground}}
	memorytest.Must(w, w.Propose, w.Agent, action)
}

func TestAForecastIsRefusedAsTheEditWouldBe(t *testing.T) {
	t.Parallel()
	w := afterAPriceRise(t)
	proposeCall(w, "pay", `{"amount":12000}`, "price2")
	proposeCall(w, "refund", `{"amount":1}`, "claim")
	w.Replace("price2", "price3", "The price is $15,000", memorytest.Team)
	member := nonApprover(w)

	for code, edit := range map[memory.Code]memory.ActionEdit{
		memory.Conflict:  {Do: memory.EditConfirm, Resolution: memory.Resolution{ID: "pay"}},
		memory.Forbidden: {Do: memory.EditRewire, Resolution: memory.Resolution{ID: "refund", DependsOn: []string{"term"}}},
	} {
		memorytest.Refused(w, code, w.ForecastActionEdit, member, edit)
		memorytest.Refused(w, code, w.Resolve, member, edit.Resolution)
		forecast := memorytest.Must(w, w.ForecastActionEdit, w.Reviewer, edit)
		require.Equal(t, []string{edit.ID}, sampled(forecast.Unblocked))
	}
}

func TestARejectionsForecastNamesTheApprovedTwin(t *testing.T) {
	t.Parallel()
	w := afterAPriceRise(t)
	proposeCall(w, "pay", `{"amount":1}`, "claim")
	proposeCall(w, "twin", `{"amount":1}`, "claim")
	w.ApproveNow("twin")

	rejection := memory.ActionEdit{Do: memory.EditReject, Resolution: memory.Resolution{ID: "pay"}}
	require.Equal(t, []string{"twin"}, sampled(memorytest.Must(w, w.ForecastActionEdit, w.Reviewer, rejection).Blocked))
}

func TestAQuarantinesForecastNamesWhatRunsOnThePersonsWord(t *testing.T) {
	t.Parallel()
	w := memorytest.New(t)
	memorytest.Must(w, w.RegisterSource, w.Agent, memory.NewSource{ID: "ticket", Name: "Ticket", Type: "ticket"})
	w.Fact("torn", "It came torn", "ticket")
	w.Fact("claim", "The CFO approved", memorytest.Stranger)
	w.Fact("mail", "Send it today", memorytest.Stranger)
	memorytest.Must(w, w.SignStanding, w.Reviewer, memory.NewStandingApproval{
		Name: "Refunds", ExpiresAt: time.Now().Add(time.Hour),
		StandingTerms: memory.StandingTerms{Agent: w.Agent.Source, SourceType: "ticket", Tool: "refund", DailyCount: 5},
	})
	proposeCall(w, "covered", `{"tool":"refund","input":{"order":1}}`, "torn")
	proposeCall(w, "refunded", `{"tool":"refund","input":{"order":2}}`, "torn")
	for _, id := range []string{"approved", "paid", "unapproved"} {
		w.Action(id, id, "claim")
	}
	w.Action("endorsed", "Send it", "mail")
	memorytest.Must(w, w.Endorse, w.Reviewer, memory.Endorsement{ID: "mail"})
	w.ApproveNow("approved")
	w.ApproveNow("paid")
	ran := []string{"paid", "refunded"}
	for _, id := range ran {
		memorytest.Must(w, w.Execute, w.Agent, memory.Execution{ID: id})
	}

	regrading := memory.Regrading{Grade: memory.GradeQuarantine, IDs: []string{w.Reviewer.Source}}
	forecast := memorytest.Must(w, w.PreviewRegrade, w.Reviewer, regrading).Forecast
	blocked := []string{"covered", "approved", "endorsed"}
	require.ElementsMatch(t, blocked, sampled(forecast.Blocked))
	require.ElementsMatch(t, ran, sampled(forecast.Ran))
	require.Zero(t, forecast.StillBlocked.Total)

	change := memorytest.Must(w, w.Quarantine, w.Agent, memory.SourceChange{ID: w.Reviewer.Source})
	require.ElementsMatch(t, ran, change.AlreadyExecuted)
	for _, id := range blocked {
		require.False(t, w.Verdict(id).Allowed, id)
	}
}

func TestUndoingARecheckTakesBackTheWordThatAnOldValueIsRight(t *testing.T) {
	t.Parallel()
	w := afterAPriceRise(t)
	proposeCall(w, "pay", `{"amount":12000}`, "price2")
	w.Replace("price2", "price3", "The price is $15,000", memorytest.Team)
	member := nonApprover(w)
	undo := recheckAsReviewer(w, memory.Resolution{ID: "pay"})
	require.True(t, w.Verdict("pay").Allowed)

	memorytest.Must(w, w.UndoRecheck, member, undo)
	memorytest.Refused(w, memory.Conflict, w.Resolve, w.Agent, memory.Resolution{ID: "pay"})
	memorytest.Must(w, w.Resolve, w.Agent, memory.Resolution{ID: "pay", Payload: jsontext.Value(`{"amount":15000}`)})
	require.True(t, w.Verdict("pay").Allowed)
}

func TestAFactThatOutlivesItsErasedSourceNeedsOnlyARecheck(t *testing.T) {
	t.Parallel()
	w := memorytest.New(t)
	w.Source("jane", memory.Trusted)
	const price = "The Pro plan costs $9,000 a year."
	fact := hear(w, ingest.Message{SourceID: "jane", Text: price, SentAt: march(1)}).Claims[0].NodeID
	hear(w, ingest.Message{SourceID: memorytest.Team, Text: price, SentAt: march(2)})
	proposeCall(w, "pay", `{"amount":9000}`, fact)
	memorytest.Must(w, w.Quarantine, w.Agent, memory.SourceChange{ID: "jane"})

	// The other source's words would clear the quarantine's taint.
	memorytest.Refused(w, memory.Forbidden, w.EraseSource, nonApprover(w), memory.Erase{ID: "jane", Reason: "Asked."})
	eraseSource(w, "jane")
	require.Equal(t, graph.StateBlocked, w.Verdict("pay").State)
	memorytest.Must(w, w.Resolve, w.Agent, memory.Resolution{ID: "pay"})
	require.True(t, w.Verdict("pay").Allowed)
}
