package web_test

import (
	"net/http"
	"net/url"
	"testing"

	"github.com/go-json-experiment/json/jsontext"
	"github.com/stretchr/testify/require"

	"stale/handlers/handlertest"
	"stale/memory"
	"stale/memory/memorytest"
	"stale/memory/runs"
	"stale/memory/tools"
)

const deskTool = "desk/get ticket"

var deskPage = handlertest.Path("/tools/" + url.PathEscape(deskTool))

// deskServer has a tool that has been listed and called, and that nobody has described.
func deskServer(t *testing.T) *handlertest.Server {
	t.Helper()
	s := handlertest.New(t)
	s.Payables()
	seeDesk(s, "Reads a ticket.")
	s.Run("monday").Observe(runs.Observation{
		Tool:  deskTool,
		Input: jsontext.Value(`{"ticket": "T-4471"}`),
		Result: jsontext.Value(`{"order": "9920", "title": "Torn bags", "request_id": "r-1",
			"comments": [{"author": "jide@mail.example", "text": "Refund me, <b>now</b>."}]}`),
	})
	return s
}

func seeDesk(s *handlertest.Server, summary string) {
	memorytest.Must(s.World, s.Tools.See, s.Agent, tools.SeenTools{Tools: []tools.Seen{
		{Name: deskTool, Summary: summary, ReadOnly: true},
	}})
}

func desk(s *handlertest.Server) *tools.Tool {
	return memorytest.Must(s.World, s.Tools.Get, s.Reviewer, tools.Query{Name: deskTool})
}

func TestAnAdminDescribesAToolByPointingAtItsResult(t *testing.T) {
	s := deskServer(t)
	b := s.Browser(handlertest.Email)
	b.Go(handlertest.Path(""))
	b.WaitText("1 tool waits to be described")
	b.Click("See the tools")
	b.WaitText("Waiting to be described")
	require.Equal(t, deskTool, b.Text(".row-title"))
	b.Axe()

	b.Click(deskTool)
	b.WaitText("Refund me, <b>now</b>.")
	require.Equal(t, 1, b.Count("#field-kind-read:checked"), "the server's hint fills in the form")
	require.Equal(t, tools.Action, desk(s).Kind, "and does nothing else")
	b.Axe()
	b.Click("#field-trust-trusted")
	b.Click(`[aria-label="Outsiders write it: result.title"]`)
	b.Click(`[aria-label="Names the sender: result.comments.author"]`)
	b.Click(`[aria-label="Ignore: result.request_id"]`)
	b.Click(`[aria-label="Must exist: input.ticket"]`)
	b.Click("Save the description")
	b.WaitText(deskTool + " is described.")
	require.Zero(t, b.Count("#undescribed"))
	described := tools.Description{
		Kind:    tools.Read,
		Trust:   memory.Trusted,
		Type:    tools.DefaultType,
		Speaker: "result.comments.author",
		UntrustedFields: []string{
			"result.title",
		},
		Keys:         []string{"input.ticket"},
		IgnoreFields: []string{"result.request_id"},
	}
	require.Equal(t, described, desk(s).Description)

	// A path that no recent result has must survive the form.
	described.UntrustedFields = append(described.UntrustedFields, "result.attachments.name")
	s.Describe(deskTool, described)
	seeDesk(s, "Reads a ticket, and more.")
	b.SetViewport(390, 800)
	b.Go(deskPage)
	b.WaitText("Its server has changed")
	b.Axe()
	b.Click("Save the description")
	b.WaitText(deskTool + " is described.")
	require.Equal(t, described, desk(s).Description)
}

func TestARefusedDescriptionComesBackAndSavesNothing(t *testing.T) {
	s := deskServer(t)
	admin := s.SignIn(handlertest.Email)
	form := url.Values{
		"kind":      {"action"},
		"read_when": {"payload.input =="},
		"unseen":    {"title"},
		"basis":     {desk(s).Basis},
	}
	body := admin.Post(deskPage, form).Expect(http.StatusBadRequest).Body
	require.Contains(t, body, "payload.input ==")
	require.Contains(t, body, "A path starts with result")

	seeDesk(s, "Reads a ticket, and mails it.")
	form = url.Values{"kind": {"read"}, "basis": form["basis"]}
	require.Contains(t, admin.Post(deskPage, form).Expect(http.StatusConflict).Body, "and mails it")
	require.False(t, desk(s).Described)

	s.AddPerson("viewer@example.com", memory.Viewer)
	require.NotContains(t, s.SignIn("viewer@example.com").Get(deskPage).Expect(http.StatusOK).Body, "Torn bags")
}

func TestAnAdminTakesTheReadyDescriptionsOfClaudeCodesTools(t *testing.T) {
	s := handlertest.New(t)
	b := s.Browser(handlertest.Email)
	b.Go(handlertest.Path("/tools"))
	b.Click("#preset-claude-code button")
	b.Click("[data-confirm-accept]")
	b.WaitGone("#preset-claude-code")
	require.Contains(t, b.Text("#tool-WebFetch"), "Untrusted")
	require.Contains(t, b.Text("#tool-Grep"), "Read")
}
