package web_test

import (
	"net/http"
	"testing"

	"github.com/stretchr/testify/assert"

	"stale/handlers/handlertest"
	"stale/memory/firewall"
	"stale/memory/memorytest"
	"stale/memory/trust"
)

func TestQuarantiningSeveralSourcesShowsTheEffectFirst(t *testing.T) {
	s := newQueueServer(t, 1)
	s.Action("send", "Send the contract", "price0")
	s.Action("paid", "Pay the deposit", "price0")
	memorytest.Must(s.World, s.Firewall.Execute, s.Agent, firewall.Execution{ID: "paid"})
	b := s.Browser(handlertest.Email)
	b.Go(handlertest.Path("/sources"))
	b.Click("#select-ids-team")
	b.Click("#select-ids-stranger")
	b.Axe()
	b.Press("q")
	b.WaitText("Quarantine 2 sources?")
	assert.Regexp(
		t, `(?s)1 action would be blocked\s+Send the contract.*1 action already ran on it\s+Pay the deposit`,
		b.Text("[data-forecast]"),
	)
	assert.True(t, s.Verdict("send").Allowed)

	b.Fill("Reason (optional)", "Shared password leaked")
	b.Click("Quarantine 2 sources")
	b.WaitText("Quarantined 2 sources.")
	assert.False(t, s.Verdict("send").Allowed)

	b.Click("#source-team .row-link")
	b.WaitText("Shared password leaked")
	b.Axe()
	b.Press("o")
	b.WaitText("1 action would be allowed to run")
	b.Press("y")
	b.WaitText("lifted its quarantine")
	assert.True(t, s.Verdict("send").Allowed)
}

func TestAChangeToASourceThatMovedIsRefused(t *testing.T) {
	s := newQueueServer(t, 0)
	ana, change := s.SignIn(handlertest.Email), handlertest.Path("/sources/-/change")
	form := carried(t, ana.Get(change+"?grade=trust&ids=stranger"), "grade", "ids", "basis")
	form.Set("reason", "Met them")
	memorytest.Must(s.World, s.Trust.Quarantine, s.Agent, trust.SourceChange{ID: memorytest.Stranger, Reason: "Phishing"})
	body := ana.Post(change, form).Expect(http.StatusConflict).Body
	assert.Contains(t, body, "Phishing")
	assert.Contains(t, body, "Met them")
}

func TestSourcesCanBeFoundAndOpened(t *testing.T) {
	s := newQueueServer(t, 1)
	ana := s.SignIn(handlertest.Email)
	memorytest.Must(s.World, s.Trust.RegisterSource, s.Reviewer, trust.NewSource{Name: "Handbook"})
	found := ana.Get(handlertest.Path("/sources?query=STRAN")).Body
	assert.Contains(t, found, "source-stranger")
	assert.NotContains(t, found, "source-team")
	for page, text := range map[string]string{
		"/sources?standing=quarantined": "Nothing matches", "/sources/agent:billing?show=own": "Plan 0 costs $9,000",
		"/sources/stranger": "1 change waiting for review", "/sources/" + s.Reviewer.Source: handlertest.Email,
		"/sources/-/change?grade=restore&ids=team": "Nothing to change",
	} {
		assert.Contains(t, ana.Get(handlertest.Path(page)).Expect(http.StatusOK).Body, text, page)
	}
	for page, status := range map[string]int{"/sources/missing": 404, "/sources/team?show=x": 400, "/sources/-/change?grade=trust": 400, "/sources/-/change?ids=team": 400} {
		ana.Get(handlertest.Path(page)).Expect(status)
	}
}
