package web_test

import (
	"net/http"
	"net/url"
	"testing"

	"github.com/stretchr/testify/assert"

	"stale/handlers/handlertest"
	"stale/memory"
	"stale/memory/memorytest"
)

func TestAPausedAgentStopsWithinOneCall(t *testing.T) {
	t.Parallel()
	s := handlertest.New(t)
	s.AddPerson("bo@example.com", memory.Member)
	s.Payables()
	host := s.WithKey(s.Key)
	s.Run("monday").Vendor("V-100", memorytest.HonestAccount)
	pay := func(invoice string) handlertest.Response {
		input := memorytest.Payment("V-100", memorytest.HonestAccount, invoice, 90)
		return host.API(http.MethodPost, "/guard", `{"run": "monday", "tool": "bank__pay", "input": `+input+`}`)
	}
	pay("INV-1").Expect(http.StatusOK)
	ana := s.Browser(handlertest.Email)

	bo := s.Browser("bo@example.com")
	bo.Go(handlertest.Path("/pause?agent=agent:billing&back=" + handlertest.Path("/activity")))
	bo.Axe()
	bo.Fill("Reason (optional)", "It pays <b>twice</b>")
	bo.Press("Enter")
	bo.WaitText("paused the agent")
	assert.Contains(t, pay("INV-2").Expect(http.StatusForbidden).Body, `"reasons":["paused"]`)
	assert.Contains(t, bo.Text("#pauses"), "Only an admin can resume.")

	ana.WaitText("The agent billing is paused")
	assert.Contains(t, ana.Text("#pauses"), "It pays <b>twice</b>")
	ana.Axe()
	ana.Click("Resume billing")
	ana.Click("[data-confirm-accept]")
	ana.WaitText("Resumed.")
	pay("INV-2").Expect(http.StatusOK)

	ana.Click("Pause all actions")
	ana.Click("Pause now")
	ana.WaitText("This workspace is paused")
	pay("INV-3").Expect(http.StatusForbidden)
}

func TestPausingReturnsOnlyToAPageOfTheWorkspace(t *testing.T) {
	t.Parallel()
	s := handlertest.New(t)
	ana := s.SignIn(handlertest.Email)
	for _, back := range []string{"", "/account", handlertest.Path("/../../account")} {
		assert.Equal(t, handlertest.Path(""), ana.Post(handlertest.Path("/pause"), url.Values{"back": {back}}).Path)
	}
	refused := ana.Post(handlertest.Path("/pause"), url.Values{"agent": {"nobody"}, "reason": {"Typed words"}})
	assert.Contains(t, refused.Expect(http.StatusNotFound).Body, "Typed words")
}
