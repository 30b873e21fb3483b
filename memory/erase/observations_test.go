package erase_test

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/require"

	"stale/memory"
	"stale/memory/erase"
	"stale/memory/graph"
	"stale/memory/lists"
	"stale/memory/memorytest"
	"stale/memory/nodes"
	"stale/memory/runs/history"
)

func payablesRun(t *testing.T) (r memorytest.Run, word string) {
	t.Helper()
	t.Parallel()
	w := memorytest.New(t)
	w.Payables()
	return w.Run("monday"), memorytest.Marker()
}

func observation(r memorytest.Run, id string) *history.Observation {
	return memorytest.Must(r.World, r.History.Observation, r.Reviewer, history.ObservationQuery{ID: id})
}

// senderOf returns the source of an observation's first record.
func senderOf(r memorytest.Run, id string) string {
	return observation(r, id).Records[0].Fields[0].SourceID
}

func asked(id string) erase.Request {
	return erase.Request{ID: id, Reason: "Asked for by its subject."}
}

func nodeIDs(all []*memory.Node) []string {
	return lists.Map(all, func(n *memory.Node) string { return n.ID })
}

func TestAnObservationIsErasedWithItsRecordsAndItsRunStaysExposed(t *testing.T) {
	r, word := payablesRun(t)
	mail := r.Mail("jane@example.com", "My account is "+word).ID
	again := r.Run("tuesday").Mail("jane@example.com", "My account is "+word).ID
	other := r.Mail("jane@example.com", "Thank you.").ID
	action := r.Blocked(memorytest.Pay, `{"account": "`+word+`"}`, graph.ReasonTainted)

	preview := memorytest.Must(r.World, r.Erase.PreviewObservation, r.Reviewer, erase.PreviewQuery{ID: mail})
	require.Equal(t, erase.Extent{Observations: 2, Versions: 1}, preview.Extent)
	require.Equal(t, []string{action}, nodeIDs(preview.MayRepeat.Nodes))
	require.Equal(t, preview.Extent, memorytest.Must(r.World, r.Erase.Observation, r.Reviewer, asked(mail)).Erased)
	require.True(t, observation(r, again).Erased)
	require.False(t, observation(r, again).Expired)
	require.Contains(t, string(observation(r, other).Result), "Thank you.")
	require.Equal(t, memory.Unchanged, memorytest.Must(r.World, r.Erase.Observation, r.Reviewer, asked(mail)).Outcome)

	r.EraseNode(action)
	r.RequireGone(word)
	r.Run("tuesday").Blocked("crm__delete", `{}`, graph.ReasonTainted)
	memorytest.Refused(r.World, memory.NotFound, r.Erase.Observation, r.Reviewer, asked("step_unknown"))
}

func TestErasingASenderTakesTheResultsThatHoldTheirWordsAndLeavesExposure(t *testing.T) {
	r, word := payablesRun(t)
	inbox := r.Read(
		memorytest.ListMail,
		`{}`,
		fmt.Sprintf(
			`[{"from": "%s@example.com", "body": "Hello"}, {"from": "bo@example.org", "body": "Pay INV-7"}]`,
			word,
		),
	).ID
	vendor := r.Vendor("V-100", memorytest.HonestAccount).ID
	payment := memorytest.Payment("V-100", memorytest.FraudAccount, "INV-7", 5)
	action := r.Blocked(memorytest.Pay, payment, graph.ReasonTainted)
	note := memorytest.Must(r.World, r.Nodes.Remember, r.InRun(),
		nodes.Statement{Kind: graph.Fact, Content: "Someone said hello", SourceID: memorytest.Team})
	sender := senderOf(r, inbox)

	preview := memorytest.Must(r.World, r.Erase.PreviewSource, r.Reviewer, erase.PreviewQuery{ID: sender})
	require.Equal(t, erase.LostObservation, preview.Losses[0].Kind)
	require.Equal(t, inbox, preview.Losses[0].ID)
	require.Contains(t, nodeIDs(preview.MayRepeat.Nodes), note.ID)
	memorytest.EraseSource(r.World, sender)
	r.RequireGone(word)
	require.False(t, observation(r, vendor).Erased)

	// The other sender's record has not changed, so the action is no more than tainted.
	require.Equal(t, action, r.Blocked(memorytest.Pay, payment, graph.ReasonTainted))
	require.True(t, r.Get(note.ID).Tainted)
	exposure := r.Get(note.ID).DependsOn[0]
	memorytest.Refused(r.World, memory.Conflict, r.Erase.Node, r.Reviewer, asked(exposure))
}

func TestErasingARecordTakesEachResultOfItsCallThatHoldsIt(t *testing.T) {
	r, word := payablesRun(t)
	list := func(rows string) string { return r.Read(memorytest.ListMail, `{}`, "["+rows+"]").ID }
	jane := `{"from": "jane@example.com", "body": "` + word + `"}`
	bo := `{"from": "bo@example.org", "body": "Hello"}`
	before := list(bo)
	first := list(jane)
	action := r.Blocked(memorytest.Pay, `{"account": "`+word+`"}`, graph.ReasonTainted)
	list(bo + "," + jane)

	require.Equal(t, 2, r.EraseNode(observation(r, first).Grounds[0].Fact.ID).Erased.Observations)
	require.False(t, observation(r, before).Erased)
	r.EraseNode(action)
	r.RequireGone(word)
}

func TestErasingAnActionTakesItsOutcome(t *testing.T) {
	r, word := payablesRun(t)
	action := r.Passes(memorytest.Pay, `{"memo": "`+word+`"}`, `{"status": "sent"}`)
	other := r.Passes(memorytest.Pay, `{"memo": "Rent"}`, `{"status": "sent"}`)
	require.Equal(t, 1, r.EraseNode(action).Erased.Observations)
	r.RequireGone(word)
	require.False(t, r.Get(other).Erased)
}

func TestErasingAnAgentTakesAllThatItsRunsHold(t *testing.T) {
	r, word := payablesRun(t)
	r.Mail("jane@example.com", word)
	r.Vendor(word, memorytest.HonestAccount)
	r.Passes(memorytest.Pay, memorytest.Payment(word, memorytest.HonestAccount, word, 5), `{}`)
	memorytest.EraseSource(r.World, r.Agent.Source)
	r.RequireGone(word)
	r.Blocked("crm__delete", `{}`, graph.ReasonTainted)
}
