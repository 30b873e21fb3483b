package web_test

import (
	"net/http"
	"testing"

	"github.com/go-json-experiment/json/jsontext"
	"github.com/stretchr/testify/require"

	"stale/handlers/handlertest"
	"stale/memory"
	"stale/memory/firewall"
	"stale/memory/memorytest"
	"stale/memory/nodes"
)

func TestPagesShowWhatFailedOrWasNeverReported(t *testing.T) {
	t.Parallel()
	s := handlertest.New(t)
	s.Fact("price", "It costs $90", memorytest.Team)
	titles := []string{"Pay Acme", "Pay Bolt", "Pay Core", "Pay Dune"}
	for i, id := range []string{"paid", "bounced", "silent"} {
		s.Action(id, titles[i], "price")
		memorytest.Must(s.World, s.Firewall.Execute, s.Agent, firewall.Execution{ID: id})
	}
	memorytest.Must(
		s.World, s.Nodes.Propose, s.Reviewer,
		nodes.NewAction{ID: "by-hand", Content: titles[3], DependsOn: []string{"price"}},
	)
	memorytest.Must(s.World, s.Firewall.Execute, s.Reviewer, firewall.Execution{ID: "by-hand"})
	memorytest.Must(s.World, s.Firewall.ReportOutcome, s.Agent, firewall.Report{ID: "paid", Outcome: memory.Succeeded})
	memorytest.Must(
		s.World, s.Firewall.ReportOutcome, s.Agent,
		firewall.Report{ID: "bounced", Outcome: memory.Failed, ExternalRef: "<b>tx_9", Note: "The account is closed."},
	)

	person := s.SignIn(handlertest.Email)
	get := func(page string) string { return person.Get(handlertest.Path(page)).Expect(http.StatusOK).Body }
	for state, only := range map[string]string{"failed": "Pay Bolt", "unreported": "Pay Core"} {
		for _, filter := range []string{"", "&query=pay", "&by=agent:billing"} {
			list := get("/actions?state=" + state + filter)
			for _, title := range titles {
				if title == only {
					require.Contains(t, list, title)
				} else {
					require.NotContains(t, list, title)
				}
			}
		}
	}
	for _, page := range []string{"/actions/bounced", "/actions/bounced/dossier", "/activity"} {
		body := get(page)
		for _, want := range []string{"reported the failure of", "&lt;b&gt;tx_9", "The account is closed."} {
			require.Contains(t, body, want, page)
		}
	}
	require.Contains(t, get("/actions/silent"), "has not said how it ended")
	require.Contains(t, get("/actions/silent/dossier"), "has not said how it ended")
}

func TestTheToolReferenceIsReachedFromSettingsInABrowser(t *testing.T) {
	b := handlertest.New(t).Browser(handlertest.Email)
	b.Go(handlertest.Path("/settings/agents"))
	b.Click("API reference")
	b.WaitText("/api/v1/actions/ID/outcome")
	b.SetViewport(390, 800)
	b.Axe()
}

func TestAnApprovalCanBeRevokedBetweenTheClaimAndTheGuard(t *testing.T) {
	t.Parallel()
	s := handlertest.New(t)
	s.Fact("mail", "Pay me", memorytest.Stranger)
	memorytest.Must(s.World, s.Nodes.Propose, s.Agent, nodes.NewAction{
		ID: "wire", Content: "Wire it", DependsOn: []string{"mail"}, Payload: jsontext.Value(`{"tool":"wire","input":{}}`),
	})
	s.ApproveNow("wire")
	memorytest.Must(s.World, s.Firewall.Execute, s.Agent, firewall.Execution{ID: "wire"})

	person := s.SignIn(handlertest.Email)
	page := person.Get(wirePage)
	require.Contains(t, page.Body, "Revoke approval")
	page = person.Post(wirePage+"/revoke", decisionOn(t, page, "Wrong account.")).Expect(http.StatusOK)
	require.Contains(t, page.Body, "revoked after the claim")
	require.NotContains(t, page.Body, "Revoke approval")
	require.Contains(t, person.Get(wirePage+"/dossier").Body, "revoked the approval of")
	memorytest.Refused(
		s.World, memory.Forbidden, s.Firewall.Guard, s.Agent,
		memory.ToolCall{Tool: "wire", Input: jsontext.Value(`{}`)},
	)
}
