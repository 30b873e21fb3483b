package web_test

import (
	"net/http"
	"net/url"
	"testing"

	"github.com/go-json-experiment/json/jsontext"
	"github.com/stretchr/testify/assert"

	"stale/handlers/handlertest"
	"stale/memory"
	"stale/memory/firewall"
	"stale/memory/memorytest"
	"stale/memory/nodes"
	"stale/memory/trust"
)

// ticketServer has two refunds, small and large, blocked on a ticket.
func ticketServer(t *testing.T) *handlertest.Server {
	t.Helper()
	t.Parallel()
	s := handlertest.New(t)
	memorytest.Must(
		s.World, s.Trust.RegisterSource, s.Agent, trust.NewSource{ID: "ticket", Name: "Ticket 1", Type: "ticket"},
	)
	s.Fact("torn", "The bag was torn", "ticket")
	for id, usd := range map[string]string{"small": "19.5", "large": "500"} {
		memorytest.Must(s.World, s.Nodes.Propose, s.Agent, nodes.NewAction{
			ID:        id,
			Content:   "Make the " + id + " refund",
			DependsOn: []string{"torn"},
			Payload:   jsontext.Value(`{"tool":"refund","usd":` + usd + `}`),
		})
	}
	return s
}

func TestAStandingApprovalIsReplayedSignedUsedAndRevoked(t *testing.T) {
	s := ticketServer(t)
	b := s.Browser(handlertest.Email)
	b.Go(handlertest.Path("/standing-approvals"))
	b.Press("n")
	for _, field := range [][2]string{
		{"Name", "Small refunds"}, {"Type of source", "ticket"}, {"Tool", "refund"}, {"Amount in the payload", "usd"},
		{"Largest amount", "50"}, {"Actions in 24 hours", "10"}, {"Sum in 24 hours", "2000"},
	} {
		b.Fill(field[0], field[1])
	}
	b.Eval(`document.querySelector("#field-agent").value = "agent:billing"`)
	b.Press("Enter")
	b.WaitText("It would have covered 1 of 2 tainted actions")
	b.Axe()
	assert.False(t, s.Verdict("small").Allowed, "Enter replays, and does not sign")
	b.Click("button[name=sign]")
	b.Click("[data-confirm-accept]")
	b.WaitText("In force")

	memorytest.Must(s.World, s.Firewall.Execute, s.Agent, firewall.Execution{ID: "small"})
	b.Go(b.URL())
	assert.Contains(t, b.Text("#runs"), "Make the small refund")
	assert.Contains(t, b.Text("#usage"), "19.50 of 2,000")
	b.Axe()
	b.Press("v")
	b.Click("[data-confirm-accept]")
	b.WaitText("Nothing more can run under it")
}

func TestPagesNameAStandingApprovalAndKeepToRoles(t *testing.T) {
	s := ticketServer(t)
	s.AddPerson("bo@example.com", memory.Member)
	s.AddPerson("vi@example.com", memory.Viewer)
	ana, bo, vi := s.SignIn(handlertest.Email), s.SignIn("bo@example.com"), s.SignIn("vi@example.com")
	list, signing := handlertest.Path("/standing-approvals"), handlertest.Path("/standing-approvals/new")
	form := url.Values{
		"name": {
			"<b>Refunds</b>",
		},
		"agent":       {s.Agent.Source},
		"source_type": {"ticket"},
		"condition":   {"payload.usd <"},
		"daily_count": {"1"},
		"days":        {"7"},
	}
	const name = "&lt;b&gt;Refunds&lt;/b&gt;"
	refused := ana.Post(signing, form).Expect(http.StatusBadRequest).Body
	assert.Contains(t, refused, "mistake at line 1")
	assert.Contains(t, refused, name)

	form.Set("condition", "payload.usd < 1000")
	form.Set("sign", "the basis of other terms")
	assert.Contains(t, ana.Post(signing, form).Expect(http.StatusConflict).Body, "Signing releases 2 blocked actions")
	form.Set(
		"sign",
		memory.StandingTerms{
			Agent:      s.Agent.Source,
			SourceType: "ticket",
			Condition:  "payload.usd < 1000",
			DailyCount: 1,
		}.Basis(),
	)
	bo.Post(signing, form).Expect(http.StatusForbidden)
	assert.NotContains(t, bo.Get(list).Expect(http.StatusOK).Body, signing)
	ana.Post(signing, form).Expect(http.StatusOK)

	id := s.Verdict("small").Standing.ID
	record := list + "/" + id
	names := func(pages ...string) {
		for _, page := range pages {
			body := vi.Get(handlertest.Path(page)).Expect(http.StatusOK).Body
			assert.Contains(t, body, name, page)
			assert.Contains(t, body, `href="`+record+`"`, page)
		}
	}
	names("/standing-approvals", "/actions/small", "/actions/small/dossier")
	memorytest.Must(s.World, s.Firewall.Execute, s.Agent, firewall.Execution{ID: "small"})
	names("/actions/small", "/actions/small/dossier", "/activity")
	assert.Contains(t, vi.Get(handlertest.Path("/activity")).Body, "under the standing approval")
	assert.Contains(
		t, vi.Get(handlertest.Path("/activity.csv")).Body, "action.executed,small@1,Make the small refund,1,,"+id,
	)
	assert.Contains(t, vi.Get(handlertest.Path("/actions/large")).Body, "too little left under its daily caps")

	assert.NotContains(t, vi.Get(record).Expect(http.StatusOK).Body, "/revoke")
	vi.Post(record+"/revoke", nil).Expect(http.StatusForbidden)
	bo.Post(record+"/revoke", url.Values{"note": {"Too wide"}}).Expect(http.StatusOK)
	assert.Contains(t, bo.Post(record+"/revoke", nil).Expect(http.StatusConflict).Body, "Too wide")
	vi.Get(list + "/unknown").Expect(http.StatusNotFound)
}
