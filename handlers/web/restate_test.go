package web_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"stale/handlers/handlertest"
	"stale/memory/graph"
	"stale/memory/memorytest"
	"stale/memory/nodes"
)

func TestTheFormWarnsOfARestatementAndRepairOffersTheNewValue(t *testing.T) {
	t.Parallel()
	s := handlertest.New(t)
	s.Fact("price", "The unit price is $90", memorytest.Team)
	memorytest.Must(s.World, s.Nodes.Propose, s.Agent, nodes.NewAction{
		ID:        "pay",
		Content:   "Pay Acme $90",
		DependsOn: []string{"price"},
		Payload:   []byte(`{"tool":"pay","input":{"usd":90}}`),
	})
	b := s.Browser("ana@example.com")
	b.Go(handlertest.Path("/memory/new"))
	b.Fill("What is true", "The unit price is $120")
	b.Click("Save fact")
	b.WaitText("this changes a fact")
	b.Axe()
	require.True(t, s.Verdict("pay").Allowed)
	b.Click("Replace it")
	b.WaitText("The fact is replaced")

	b.Go(handlertest.Path("/repair"))
	b.WaitText("It still holds the old value")
	b.Axe()
	b.Press("y")
	b.WaitText("The action is allowed")
	require.Equal(t, "Pay Acme $120", s.Get("pay").Content)
	require.JSONEq(t, `{"tool":"pay","input":{"usd":120}}`, string(s.Get("pay").Payload))

	b.Go(handlertest.Path("/memory/new"))
	b.Fill("What is true", "The unit price is $125")
	b.Click("Save fact")
	b.Click("Keep both")
	b.WaitText("The fact is saved")
	require.True(t, s.Verdict("pay").Allowed)

	memorytest.Must(s.World, s.Nodes.Update, s.Reviewer, nodes.Update{ID: s.Get("price").SupersededBy, Retract: true})
	b.Go(handlertest.Path("/repair"))
	b.WaitText("Rest it on this fact instead")
	b.Press("y")
	b.WaitText("The action is allowed")
	require.Equal(t, "Pay Acme $125", s.Get("pay").Content)
}

func TestAPersonSetsALifetimeSeesWhatExpiresAndRenewsIt(t *testing.T) {
	t.Parallel()
	s := handlertest.New(t)
	s.Fact("rate", "The euro is at 1.10", memorytest.Team)
	s.Action("pay", "Pay the Berlin invoice", "rate")
	b := s.Browser("ana@example.com")
	b.AllowErrors("400")
	b.Go(handlertest.Path("/sources/team"))
	b.Fill("Its facts hold for", "a while")
	b.Click("Save lifetime")
	b.WaitText("such as 30 days")
	b.Fill("Its facts hold for", "10 minutes")
	b.Click("Save lifetime")
	b.WaitText("The lifetime is saved")
	b.Go(handlertest.Path("/"))
	b.WaitText("About to expire")
	b.Axe()

	s.Stores.Advance(11 * time.Minute)
	b.WaitText("Expired: The euro")
	for page, text := range map[string]string{
		"/repair": "This fact expired", "/actions/pay": "has expired", "/activity": "noted the expiry of",
	} {
		b.Go(handlertest.Path(page))
		b.WaitText(text)
	}
	b.Go(handlertest.Path("/nodes/rate"))
	b.Click("renew it")
	b.WaitText("1 action would be allowed to run")
	b.Axe()
	b.Click("#edit button.btn-primary")
	b.WaitText("Renewed.")
	require.Equal(t, graph.StateAllowed, s.Verdict("pay").State)
}
