package web_test

import (
	"fmt"
	"net/http"
	"net/url"
	"testing"

	"github.com/stretchr/testify/assert"

	"stale/handlers/handlertest"
	"stale/memory/firewall"
	"stale/memory/graph"
	"stale/memory/memorytest"
	"stale/memory/repair"
)

func TestRepairByKeyboard(t *testing.T) {
	s := renewalServer(t)
	raiseThePrice(s)
	b := s.Browser(handlertest.Email)
	b.Go(handlertest.Path("/repair"))
	assert.Contains(t, b.Text("#step-quote"), "$12,000")
	assert.Contains(t, b.Text("#predicted-verdicts"), "Draft the contract")
	b.Axe()

	b.Press("t")
	b.WaitText("1 of 3")
	b.Press("e")
	b.Fill("What you believe", "Revenue rises")
	b.Click("Save new version")
	b.WaitText("2 of 3")
	b.Press("a")
	b.Fill("Why is it all still true?", "It names no price.")
	b.Click("Recheck 1 node")
	b.WaitText("Nothing is stale")
	assert.True(t, s.Verdict("contract").Allowed)
	assert.Equal(t, "Revenue rises", s.Get("forecast").Content)
}

func TestARecheckOnAnOutdatedPageAppliesNothing(t *testing.T) {
	s := renewalServer(t)
	raiseThePrice(s)
	ana := s.SignIn(handlertest.Email)
	one := url.Values{"node": {"quote@1"}, "basis": {s.Get("quote").Basis}, "cause": {"price@1"}}
	preview := memorytest.Must(s.World, s.Repair.PreviewMany, s.Reviewer, repair.BulkScope{LayerOf: "price@1"})
	many := url.Values{"layer_of": {"price@1"}, "basis": {preview.Basis}, "reason": {"Twelve is fine"}}
	s.Replace("price2", "price3", "Renewal price is $90,000", memorytest.Team)

	assert.Contains(t, ana.Post(handlertest.Path("/repair/confirm"), one).Expect(http.StatusConflict).Body, "90,000</ins>")
	refused := ana.Post(handlertest.Path("/repair/recheck"), many).Expect(http.StatusConflict).Body
	assert.Contains(t, refused, "90,000</ins>")
	assert.Contains(t, refused, "Twelve is fine")
	assert.Equal(t, 3, s.Counts().Stale)
}

// quotesServer holds four beliefs that went stale side by side, named quote0 and so on.
func quotesServer(t *testing.T) *handlertest.Server {
	t.Helper()
	s := handlertest.New(t)
	s.Fact("price", "Renewal price is $9,000", memorytest.Team)
	for i := range 4 {
		s.Belief(fmt.Sprint("quote", i), fmt.Sprint("Quote customer ", i), "price")
	}
	raiseThePrice(s)
	return s
}

func TestRepairNeverReturnsToACardThatWasSkipped(t *testing.T) {
	s := quotesServer(t)
	b := s.Browser(handlertest.Email)
	b.SetViewport(1280, 600)
	b.Go(handlertest.Path("/repair"))
	b.Press("j", "t")
	b.WaitText("1 of 4")
	b.WaitFor(inView("#step-quote2"))
	b.Press("e")
	b.Fill("What you believe", "Quote them twelve")
	b.Click("Save new version")
	b.WaitText("2 of 4")
	b.Press("t", "t")
	b.WaitText("3 of 4")
	assert.Equal(t, graph.StatusStale, s.Get("quote0").Status)
	assert.Equal(t, "Quote them twelve", s.Get("quote2").Content)

	b.Press("j", "t")
	b.WaitText("Nothing is stale")
}

func TestARecheckIsUndoneUntilItsActionRuns(t *testing.T) {
	s := renewalServer(t)
	raiseThePrice(s)
	b := s.Browser(handlertest.Email)
	b.Go(handlertest.Path("/repair"))
	b.Press("A")
	b.Fill("Why is it all still true?", "It names no price.")
	b.Click("Recheck 3 nodes")
	b.WaitText("Nothing is stale")
	b.Press("z")
	b.WaitText("Undone: 3 nodes stale again.")
	assert.False(t, s.Verdict("contract").Allowed)

	b.Press("t", "t", "t")
	b.WaitText("The action is allowed.")
	b.Press("z")
	b.WaitText("Undone: 1 node stale again.")
	assert.False(t, s.Verdict("contract").Allowed)

	b.Press("t")
	b.WaitText("The action is allowed.")
	memorytest.Must(s.World, s.Firewall.Execute, s.Agent, firewall.Execution{ID: "contract"})
	b.Press("z")
	requireInterrupted(t, b, "contract has run since this recheck")
}
