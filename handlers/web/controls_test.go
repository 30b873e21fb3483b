package web_test

import (
	"net/http"
	"net/url"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"stale/handlers/handlertest"
	"stale/handlers/web/webtest"
	"stale/memory"
	"stale/memory/graph"
	"stale/memory/memorytest"
	"stale/memory/tools"
)

func cleanPayment(invoice string, amount int) string {
	return memorytest.Payment("V-100", memorytest.HonestAccount, invoice, amount)
}

// payingServer has a second admin, and a run that has paid a small and a huge invoice with nobody looking.
func payingServer(t *testing.T) (*handlertest.Server, memorytest.Run, *memory.StandingApproval) {
	t.Helper()
	t.Parallel()
	s := handlertest.New(t)
	s.AddPerson("bo@example.com", memory.Admin)
	standing := s.Payables()
	run := s.Run("monday")
	run.Vendor("V-100", memorytest.HonestAccount)
	run.Passes(memorytest.Pay, cleanPayment("INV-1", 90), `{"id": "p1"}`)
	run.Passes(memorytest.Pay, cleanPayment("INV-2", 9000000), `{"id": "p2"}`)
	return s, run, standing
}

func TestALargePaymentNeedsTwoPeople(t *testing.T) {
	s, run, standing := payingServer(t)
	ana := s.Browser(handlertest.Email)
	ana.Go(handlertest.Path("/tools/" + memorytest.Pay))
	ana.Click("#control-review-above")
	ana.Fill("#control-amount_field", "input.amount")
	ana.Fill("Limit", "10000")
	ana.Click(`#controls [name=unique_by][value="input.invoice"]`)
	ana.Eval(`document.querySelector("#control-approvals").value = "2"`)
	ana.Click("Replay the last 30 days")
	ana.WaitText("They would have stopped 1 of 2 actions")
	ana.Axe()
	ana.Click("Save the controls")
	ana.WaitText("The controls are saved")
	assert.Equal(t, "10000", ana.Value("Limit"))
	ana.Click("Save the description")
	ana.WaitText("is described")
	tool := memorytest.Must(s.World, s.Tools.Get, s.Agent, tools.Query{Name: memorytest.Pay})
	assert.Equal(t, []any{"bank", 2}, []any{tool.Type, tool.Approvals}, "neither form loses what the other saved")

	run.Passes(memorytest.Pay, cleanPayment("INV-3", 90), `{}`)
	large := cleanPayment("INV-4", 9000000)
	id := run.Blocked(memorytest.Pay, large, graph.ReasonPolicy)
	bo := s.Browser("bo@example.com")
	for _, b := range []*webtest.Browser{ana, bo} {
		b.Go(handlertest.Path("/actions/" + id))
	}
	assert.Contains(t, ana.Text("#control-box"), "is above 10,000")
	assert.Contains(t, ana.Text("#control-box"), "ana@example.com and bo@example.com")
	ana.Fill("Note", "Called the vendor.")
	ana.Click("button[formaction$=approve]")
	ana.WaitText("Your approval counts already")
	assert.Contains(t, ana.Text("#control-box"), "Still needed: bo@example.com")
	ana.Axe()
	run.Blocked(memorytest.Pay, large, graph.ReasonPolicy)

	// Bo's page is from before Ana approved, and shows the same evidence.
	bo.Fill("Note", "It matches the order.")
	bo.Click("button[formaction$=approve]")
	bo.WaitText("The action may run now")
	assert.Equal(t, id, run.Passes(memorytest.Pay, large, `{}`))

	bo.Go(handlertest.Path("/standing-approvals/" + standing.ID))
	bo.WaitText("Not in force yet")
	bo.Axe()
	bo.Click("Add my signature")
	bo.Click("[data-confirm-accept]")
	bo.WaitText("It is in force now")
}

func TestTheFormOfControlsNamesItsFaultsAndKeepsToRoles(t *testing.T) {
	s, _, _ := payingServer(t)
	s.AddPerson("vi@example.com", memory.Viewer)
	ana, vi := s.SignIn(handlertest.Email), s.SignIn("vi@example.com")
	page := handlertest.Path("/controls")
	form := url.Values{"tool": {"<b>refund</b>"}, "review": {"above"}, "above": {"10,000"}, "unlisted": {"order"}}
	refused := ana.Post(page, form).Expect(http.StatusBadRequest).Body
	for _, words := range []string{"no commas", "such as input.amount", "A path starts with input", "&lt;b&gt;refund"} {
		assert.Contains(t, refused, words)
	}

	form = url.Values{"tool": {"refund"}, "review": {"always"}, "unlisted": {"input.order, "}, "replayed": {"others"}}
	assert.Contains(t, ana.Post(page, form).Expect(http.StatusConflict).Body, "Save the controls")
	form.Set("replayed", memory.Controls{ReviewWhen: "true", UniqueBy: []string{"input.order"}}.Digest())
	vi.Post(page, form).Expect(http.StatusForbidden)
	assert.Equal(t, handlertest.Path("/tools/refund"), ana.Post(page, form).Expect(http.StatusOK).Path)
	assert.Contains(t, vi.Get(handlertest.Path("/tools/refund")).Body, "Only an admin can change the controls")
	assert.Contains(t, vi.Get(handlertest.Path("/activity")).Body, "changed the controls of")
}

func TestControlsAreMoreFieldsOfATool(t *testing.T) {
	s, run, _ := payingServer(t)
	ana := s.SignIn(handlertest.Email)
	const body = `{"trust": "trusted", "type": "bank", "review_when": "payload.input.amount > 100", ` +
		`"unique_by": ["input.invoice"], "approvals": 2, "agents": ["agent:billing"]}`
	ana.API(http.MethodPut, "/tools/"+memorytest.Pay, body).Expect(http.StatusOK)
	tool := handlertest.Decoded[tools.Tool](s.WithKey(s.Key).API(http.MethodGet, "/tools/"+memorytest.Pay, ""))
	require.Equal(t, memory.Controls{
		ReviewWhen: "payload.input.amount > 100", UniqueBy: []string{"input.invoice"}, Approvals: 2,
		Agents: []string{"agent:billing"},
	}, tool.Controls)

	id := run.Blocked(memorytest.Pay, cleanPayment("inv 1", 900), graph.ReasonDuplicate, graph.ReasonPolicy)
	for _, page := range []string{"/actions/" + id, "/actions/" + id + "/dossier", "/nodes/" + id} {
		assert.Contains(t, ana.Get(handlertest.Path(page)).Expect(http.StatusOK).Body, "has done the same deed", page)
	}
	assert.NotContains(t, ana.Get(handlertest.Path("/actions/"+id)).Body, "Nothing stands out")
}
