package web_test

import (
	"html"
	"net/http"
	"net/url"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"stale/handlers/handlertest"
	"stale/memory"
	"stale/memory/firewall"
	"stale/memory/memorytest"
	"stale/memory/nodes"
	"stale/memory/reports"
	"stale/memory/trust"
)

func TestTheFirstStepsTickOffAsTheyHappen(t *testing.T) {
	s := handlertest.NewEmpty(t)
	ana := s.SignIn(handlertest.Email)
	ticked := func() int {
		return strings.Count(ana.Get(handlertest.Path("/")).Expect(http.StatusOK).Body, "data-done")
	}
	assert.Zero(t, ticked())
	assert.Contains(t, ana.Get(handlertest.Path("")).Body, `href="`+handlertest.Path("/settings/agents"))
	ana.Get(handlertest.Path("/settings/agents")).Expect(http.StatusOK)

	key, err := s.Access.CreateKey(t.Context(), handlertest.Slug, "billing", memory.Member, true)
	require.NoError(t, err)
	assert.Equal(t, 1, ticked())
	s.Source("mail", memory.Untrusted)
	assert.Equal(t, 2, ticked(), "a person's source says nothing of the agent")
	s.Agent = key.Caller
	s.AddSources()
	assert.Equal(t, 3, ticked())
	s.Fact("price", "The price is $9,000", memorytest.Team)
	done := ana.Get(handlertest.Path("")).Body
	assert.NotContains(t, done, `id="setup"`)
	assert.Contains(t, done, "Nothing needs you now")
}

var listRow = regexp.MustCompile(`<li [^>]*data-row`)

var countTile = regexp.MustCompile(`(?s)<a class="stat [^"]*" href="([^"]+)">.*?tabular-nums">(\d+)<`)

func TestEachCountLeadsToThatManyRows(t *testing.T) {
	s := handlertest.NewDemo(t)
	ana := s.SignIn(handlertest.Email)
	tiles := countTile.FindAllStringSubmatch(ana.Get(handlertest.Path("")).Body, -1)
	require.Len(t, tiles, 6)
	for _, tile := range tiles {
		list := ana.Get(html.UnescapeString(tile[1])).Expect(http.StatusOK).Body
		assert.NotEqual(t, "0", tile[2], tile[1])
		assert.Equal(t, tile[2], strconv.Itoa(len(listRow.FindAllString(list, -1))), tile[1])
	}
}

// followUpServer holds three actions that ran on a rate that was then retracted.
func followUpServer(t *testing.T) *handlertest.Server {
	t.Helper()
	s := handlertest.New(t)
	s.Fact("rate", "The rate is 4%", memorytest.Team)
	for _, id := range []string{"one", "two", "three"} {
		s.Action(id, "Send quote "+id, "rate")
		memorytest.Must(s.World, s.Firewall.Execute, s.Agent, firewall.Execution{ID: id})
	}
	memorytest.Must(s.World, s.Nodes.Update, s.Agent, nodes.Update{ID: "rate", Retract: true})
	return s
}

func TestFollowUpsAreHandledOneByOneOrTogether(t *testing.T) {
	s := followUpServer(t)
	b := s.Browser(handlertest.Email)
	b.WaitText("Send quote three")
	b.Axe()
	b.Fill("input[name=note]", "Told the customer.")
	b.Press("Enter", "Escape", "j", "j", "h")
	b.WaitText("Marked 1 follow-up as handled.")
	handled := memorytest.Must(s.World, s.Reports.Events, s.Reviewer, reports.EventsQuery{}).Events[0]
	assert.Equal(t, []string{"two@1", "Told the customer."}, []string{handled.Subject, handled.Note})

	b.Click("Mark both handled")
	b.Click("[data-confirm-accept]")
	b.WaitText("Nothing needs you now")
	assert.Zero(t, s.Counts().FollowUps)

	b.Press("g", "l")
	b.WaitText("handled the follow-up on Send quote one and 1 more")
	b.Axe()
	b.Fill("Person or agent", "billing (agent)")
	b.WaitURL("actor=agent")
	b.WaitNoText("handled the follow-up")
}

func TestAFollowUpWithANewerCauseIsNotHandledUnseen(t *testing.T) {
	s := followUpServer(t)
	ana := s.SignIn(handlertest.Email)
	form := carried(t, ana.Get(handlertest.Path("/follow-ups")), "group", "revision")
	form.Set("note", "Kept words")
	memorytest.Must(s.World, s.Trust.Quarantine, s.Agent, trust.SourceChange{ID: memorytest.Team})

	unmarked := ana.Post(handlertest.Path("/follow-ups"), form).Expect(http.StatusConflict).Body
	assert.Contains(t, unmarked, "Nothing was marked")
	form.Set("handle", "one")
	refused := ana.Post(handlertest.Path(""), form).Expect(http.StatusConflict).Body
	assert.Contains(t, refused, "quarantined")
	assert.Contains(t, refused, "Kept words")

	s.AddPerson("vi@example.com", memory.Viewer)
	viewer := s.SignIn("vi@example.com")
	assert.NotContains(t, viewer.Get(handlertest.Path("")).Body, "Mark handled")
	viewer.Post(handlertest.Path(""), url.Values{"handle": {"one"}}).Expect(http.StatusForbidden)
	assert.Equal(t, 3, s.Counts().FollowUps)
}
