package web_test

import (
	"fmt"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"stale/handlers/handlertest"
	"stale/handlers/web/webtest"
	"stale/memory/firewall"
	"stale/memory/graph"
	"stale/memory/memorytest"
)

const fraudsReason = "The account is not the one on record: erp__get_vendor has NO93…947 for this vendor."

// sixtyAndAFraud has the agent pay 60 honest invoices, with a fraud among them that is neither the oldest nor on the
// first page of the newest. It returns the ids of the honest actions, and of the fraud.
func sixtyAndAFraud(s *handlertest.Server) (honest []string, fraud string) {
	for i := range 60 {
		if i == 8 {
			fraud = s.Pay(memorytest.Fraud)
		}
		honest = append(honest, s.Pay(memorytest.HonestInvoice(i)))
	}
	return honest, fraud
}

// checkPage checks a page at a phone's width and a desk's. If STALE_SCREENSHOTS is set, it takes its pictures too.
func checkPage(b *webtest.Browser, name string) {
	for _, width := range []int{390, 1440} {
		b.SetViewport(width, 900)
		b.Axe()
		if dir := os.Getenv("STALE_SCREENSHOTS"); dir != "" {
			for _, dark := range []bool{true, false} {
				b.SetDark(dark)
				b.Screenshot(filepath.Join(dir, fmt.Sprintf("%s-%d-dark-%t.png", name, width, dark)), true)
			}
		}
	}
}

func requireFraudFirst(t *testing.T, b *webtest.Browser, fraud string) {
	t.Helper()
	for _, list := range []struct{ page, rows string }{{"", "#blocked"}, {"/actions", "#actions"}} {
		b.Go(handlertest.Path(list.page))
		require.Contains(t, b.Text(list.rows+" .row:first-child#action-"+fraud+" .row-finding"), fraudsReason)
		require.Equal(t, 1, b.Count(list.rows+" .row-finding"), "no honest invoice is called odd")
	}
}

func TestTheFraudIsFirstWhenAStandingApprovalCoversTheRest(t *testing.T) {
	s := handlertest.New(t)
	s.Payables()
	_, fraud := sixtyAndAFraud(s)
	b := s.Browser(handlertest.Email)
	requireFraudFirst(t, b, fraud)
	assert.Equal(t, 1, b.Count("#actions .row"))

	b.Press("j", "Enter")
	b.WaitText("Is this one odd?")
	assert.Contains(t, b.Text("#oddity .side-odd"), memorytest.FraudAccount)
	for _, want := range []string{memorytest.HonestAccount, "the last 10 calls for this vendor", "billing@nordic-timber.example"} {
		assert.Contains(t, b.Text("#oddity"), want)
	}
	for _, want := range []string{"Please remit to", "In 10 of 60 earlier calls", "Never used with this tool before", "median"} {
		assert.Contains(t, b.Text("#origins"), want)
	}
	assert.NotContains(t, b.Text("#case"), "Allow calls like this")
	checkPage(b, "fraud")
	b.Click(".origin-odd a[href*='/observations/']")
	b.WaitText("Kind regards")

	b.Go(handlertest.Path("/agents"))
	checkPage(b, "agents")
	b.Click("billing")
	b.WaitText("What let its actions run")
	assert.Contains(t, b.Text("#agent"), "60 of 60")
	assert.Contains(t, b.Text("#blocked"), fraudsReason)
	checkPage(b, "agent")
	b.Click("Pause agent")
	b.Click("Pause now")
	b.WaitText("The agent billing is paused")
	assert.False(t, s.Verdict(s.Pay(memorytest.HonestInvoice(60))).Allowed)
}

func TestTheFraudIsFirstWhenAllWaitAndTheRestLeaveTheQueue(t *testing.T) {
	s := handlertest.New(t)
	memorytest.Must(s.World, s.Firewall.RevokeStanding, s.Reviewer, firewall.StandingRevocation{ID: s.Payables().ID})
	honest, fraud := sixtyAndAFraud(s)
	b := s.Browser(handlertest.Email)
	requireFraudFirst(t, b, fraud)
	b.WaitText("50 of 61 actions")
	checkPage(b, "list")

	b.Click("Group by cause")
	assert.Contains(t, b.Text("#causes form:first-child"), memorytest.Fraud.From)
	checkPage(b, "causes")
	b.Fill("#causes form:last-of-type [name=note]", "We have left this vendor.")
	b.Click("#causes form:last-of-type button")
	b.Click("[data-confirm-accept]")
	b.WaitText("Rejected 10 actions.")
	assert.Equal(t, graph.StateRejected, s.Verdict(honest[5]).State)
	assert.Equal(t, 51, s.Counts().BlockedActions)

	b.Go(handlertest.Path("/actions/" + honest[1]))
	b.WaitText("One trusted record holds its vendor and account.")
	checkPage(b, "honest")
	b.Click("Allow calls like this")
	b.WaitText("Signing releases 50 blocked actions")
	checkPage(b, "draft")
	b.Click("Sign")
	b.Click("[data-confirm-accept]")
	b.WaitText("Signed. It is in force now.")
	assert.Equal(t, 1, s.Counts().BlockedActions)
	assert.Equal(t, graph.StateBlocked, s.Verdict(fraud).State)
}

func TestTheOverviewSuggestsAStandingApproval(t *testing.T) {
	s := handlertest.New(t)
	memorytest.Must(s.World, s.Firewall.RevokeStanding, s.Reviewer, firewall.StandingRevocation{ID: s.Payables().ID})
	for _, id := range s.PayHonest(8)[:6] {
		s.ApproveNow(id)
	}
	s.Pay(memorytest.Fraud)
	b := s.Browser(handlertest.Email)
	b.WaitText("People approved 6 calls of bank__pay by billing in the last 30 days, and rejected none.")
	checkPage(b, "overview")
	b.Click("Draft a standing approval")
	b.WaitText("These terms are a draft.")
	assert.Equal(t, memorytest.Pay, b.Value("Tool"))
}
