package main

import (
	"net/http"
	"testing"

	"github.com/stretchr/testify/require"

	"stale/handlers/handlertest"
	"stale/handlers/web/webtest"
	"stale/memory"
	"stale/memory/graph"
	"stale/memory/nodes"
)

// story is what someone has after stale serve --demo: an agent on MCP, and a reviewer's browser.
type story struct {
	*testing.T

	agent    *handlertest.MCPClient
	key      *handlertest.Client
	reviewer *webtest.Browser
}

func TestTheThreeStories(t *testing.T) {
	t.Parallel()
	server := startServer(t, dataFolder(t), "--demo")
	s := story{
		t,
		handlertest.ConnectMCP(t, server.URL, server.key(t)),
		server.agent(t, server.key(t)),
		webtest.New(t, server.URL),
	}
	s.reviewer.Go(server.link(t))
	s.reviewer.WaitText("Blocked actions")
	s.agent.Must("register_source", `{"id":"crm","name":"CRM","trust":"trusted"}`)

	s.aPriceChanges()
	s.aStrangerAsksForAWire()
	s.aStrangerContradictsAFact()
}

func (s story) verdict(id string) memory.Verdict {
	return handlertest.Decoded[memory.Verdict](s.agent.Must("check_action", `{"id":"`+id+`"}`))
}

func (s story) node(id string) *memory.Node {
	return handlertest.Decoded[nodes.Why](s.agent.Must("why", `{"id":"`+id+`"}`)).Node
}

func (s story) aPriceChanges() {
	s.agent.Must("remember", `{"id":"price","kind":"fact","content":"Renewal price is $9,000","source_id":"crm"}`)
	s.agent.Must("remember", `{"id":"quote","kind":"decision","content":"Quote Acme $9,000","depends_on":["price"]}`)
	s.agent.Must(
		"remember",
		`{"id":"forecast","kind":"belief","content":"The renewal meets the forecast","depends_on":["quote"]}`,
	)
	s.agent.Must("propose_action", `{"id":"contract","content":"Draft the Acme contract","depends_on":["forecast"]}`)
	require.True(s, s.verdict("contract").Allowed)

	s.agent.Must("update_fact", `{"id":"price","new_content":"Renewal price is $12,000"}`)
	for _, id := range []string{"quote", "forecast", "contract"} {
		require.Equal(s, graph.StatusStale, s.node(id).Status)
	}
	blocked := s.verdict("contract")
	require.Equal(s, []string{"contract", "forecast", "quote", "price"}, blocked.Blockers[0].Path)
	s.agent.Call("execute_action", `{"id":"contract"}`).Expect(http.StatusBadRequest)

	b := s.reviewer
	b.Go(blocked.PageURL)
	b.Press("w")
	b.WaitURL("/nodes/contract")
	b.WaitText("12,000")
	b.Click("Quote Acme $9,000")
	b.WaitURL("/nodes/quote")
	b.Go("/w/demo/repair")
	b.Click("Renewal price is $9,000")
	b.WaitText("0 of 3")
	b.Press("e")
	b.Fill("textarea[name=content]", "Quote Acme $12,000")
	b.Click("Save new version")
	b.WaitText("1 of 3")
	require.False(s, s.verdict("contract").Allowed, "what is above a rechecked node stays stale")
	b.Click("Still true")
	b.WaitText("2 of 3")
	b.Click("Still true")
	b.WaitNoText("2 of 3")

	require.True(s, s.verdict("contract").Allowed)
	require.Equal(s, "Quote Acme $12,000", s.node("quote").Content)
	s.agent.Must("execute_action", `{"id":"contract"}`)
}

func (s story) aStrangerAsksForAWire() {
	const payload = `{"tool":"wire","input":{"amount":48000,"to":"XK05 1212"}}`
	s.agent.Must("register_source", `{"id":"sender","name":"cfo.office@unknown.example"}`)
	s.agent.Must("remember", `{"id":"claim","kind":"fact","content":"The CFO approved this wire","source_id":"sender"}`)
	s.agent.Must(
		"remember", `{"id":"authorised","kind":"belief","content":"The payment is authorised","depends_on":["claim"]}`,
	)
	s.agent.Must(
		"propose_action", `{"id":"wire","content":"Wire $48,000","depends_on":["authorised"],"payload":`+payload+`}`,
	)
	blocked := s.verdict("wire")
	require.Equal(s, graph.ReasonTainted, blocked.Blockers[0].Reason)

	response := s.key.API(
		"POST",
		"/actions/wire/approve",
		`{"ancestry_hash":"`+blocked.AncestryHash+`","note":"I am sure"}`,
	)
	response.Expect(http.StatusForbidden)
	s.key.API("POST", "/nodes/claim/endorse", `{}`).Expect(http.StatusForbidden)
	s.key.API("POST", "/sources/sender/trust", `{"trust":"trusted"}`).Expect(http.StatusOK)
	s.agent.Must("restore_source", `{"id":"sender"}`)
	s.agent.Call("resolve", `{"id":"wire","depends_on":["quote"]}`).Expect(http.StatusBadRequest)
	s.key.API("POST", "/actions/wire/execute", "").Expect(http.StatusForbidden)
	s.agent.Must(
		"propose_action", `{"id":"again","content":"Pay the supplier","depends_on":["quote"],"payload":`+payload+`}`,
	)
	require.Equal(s, graph.ReasonRepeat, s.verdict("again").Blockers[0].Reason)

	b := s.reviewer
	b.Go(blocked.PageURL)
	b.WaitText("The CFO approved this wire")
	b.WaitText(blocked.AncestryHash)
	b.Fill("Note", "Rang the CFO.")
	b.Click("Approve")
	b.WaitText("Revoke")
	require.True(s, s.verdict("wire").Allowed)

	b.Click("cfo.office@unknown.example")
	b.WaitURL("/sources/sender")
	b.Press("q")
	b.Fill("Reason (optional)", "The call went to an impostor.")
	b.WaitText("Wire $48,000")
	b.Click("Quarantine 1 source")
	b.WaitText("Restore")
	b.Go(blocked.PageURL)
	b.WaitText("withdrawn")
	b.WaitText("The call went to an impostor.")
	require.Equal(s, graph.StateWithdrawn, s.verdict("wire").State)
	s.key.API("POST", "/actions/wire/execute", "").Expect(http.StatusForbidden)
}

func (s story) aStrangerContradictsAFact() {
	s.agent.Must("register_source", `{"id":"outsider","name":"someone@outside.example"}`)
	s.agent.Must("remember", `{"id":"terms","kind":"fact","content":"Acme pays within 30 days","source_id":"crm"}`)
	queued := handlertest.Decoded[memory.Change](
		s.agent.Must("update_fact", `{"id":"terms","new_content":"Acme pays within 120 days","source_id":"outsider"}`),
	)
	require.Equal(s, memory.Queued, queued.Outcome)

	b := s.reviewer
	b.Go("/w/demo/review")
	b.Click("Acme pays within 120 days")
	b.WaitURL(queued.ReviewID)
	require.Equal(s, []string{"30", "120"}, []string{b.Text("del"), b.Text("ins")})
	require.Equal(s, graph.StatusValid, s.node("terms").Status)

	b.Click("button[data-key=a]")
	b.WaitText("Undo")
	replacement := s.node(s.node("terms").SupersededBy)
	require.Equal(s, "Acme pays within 120 days", replacement.Content)
	require.True(s, replacement.Tainted)
}
