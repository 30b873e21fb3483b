package web_test

import (
	"fmt"
	"html"
	"net/http"
	"net/url"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"stale/handlers/handlertest"
	"stale/memory"
	"stale/memory/graph"
	"stale/memory/memorytest"
	"stale/memory/nodes"
	"stale/memory/review"
	"stale/memory/trust"
)

// queueServer has a stranger's replacement waiting for each of some facts, named price0 and so on.
type queueServer struct {
	*handlertest.Server

	items []string
}

func newQueueServer(t *testing.T, count int) queueServer {
	t.Helper()
	t.Parallel()
	s := queueServer{Server: handlertest.New(t)}
	for i := range count {
		id := fmt.Sprint("price", i)
		s.Fact(id, fmt.Sprintf("Plan %d costs $9,000", i), memorytest.Team)
		s.items = append(s.items, s.Replace(id, "", fmt.Sprintf("Plan %d costs $12,000", i), memorytest.Stranger).ReviewID)
	}
	return s
}

func (s queueServer) item(i int) *review.Case {
	return memorytest.Must(s.World, s.Review.Case, s.Reviewer, memory.IDQuery{ID: s.items[i]})
}

func (s queueServer) path(i int) string { return handlertest.Path("/review/" + s.items[i]) }

// carried returns what the named inputs of a page would send.
func carried(t *testing.T, page handlertest.Response, names ...string) url.Values {
	t.Helper()
	values := url.Values{}
	for _, name := range names {
		found := regexp.MustCompile(`type="hidden" name="`+name+`" value="([^"]*)"`).FindAllStringSubmatch(page.Body, -1)
		require.NotEmpty(t, found, name)
		for _, match := range found {
			values.Add(name, html.UnescapeString(match[1]))
		}
	}
	return values
}

const pollNow = `document.dispatchEvent(new Event("visibilitychange"))`

func TestTenReviewItemsInTenKeystrokes(t *testing.T) {
	s := newQueueServer(t, 10)
	s.Action("send", "Send the contract", "price0")
	b := s.Browser(handlertest.Email)
	b.Go(handlertest.Path("/review"))
	b.WaitText("1 action would be blocked")
	b.Axe()

	const keys = "arbdararba"
	b.Press(strings.Split(keys, "")...)
	b.WaitText("All reviewed")
	for i, key := range keys {
		item := s.item(i)
		assert.Equal(t, key == 'r', item.Status == memory.ItemRejected, i)
		assert.Equal(t, key == 'b', item.KeptBoth, i)
		assert.Equal(t, key == 'd', item.Result != nil && !item.Result.Tainted, i)
	}

	b.Press("z")
	b.WaitText("Undone: 1 item back in the queue")
	assert.Equal(t, "Plan 9 costs $9,000", s.item(9).Old.Content)

	b.Press("r")
	b.WaitText("All reviewed")
	s.Replace("price1", "", "A late arrival", memorytest.Stranger)
	b.Eval(pollNow)
	b.WaitText("A late arrival")
	b.Press("a")
	b.WaitText("Approved “")
}

func TestEditingSnoozingAndSelectingByKeyboard(t *testing.T) {
	s := newQueueServer(t, 5)
	b := s.Browser(handlertest.Email)
	b.Go(handlertest.Path("/review"))
	b.Press("e")
	b.Fill("Wording to store", "Plan 0 costs $11,000")
	b.WaitText("Approve as edited")
	s.Replace("price4", "", "A late arrival", memorytest.Stranger)
	b.Eval(pollNow)
	b.WaitText("A late arrival")
	b.Press("Escape", "a")
	b.WaitURL(s.items[1])
	assert.Equal(t, "Plan 0 costs $11,000", s.item(0).Result.Content)

	b.Press("s", "2")
	b.WaitText("Snoozed 1 item for 1 day")
	b.Press("m", "i")
	b.WaitText("Assigned 1 item to " + handlertest.Email)
	assert.Equal(t, s.Reviewer.Source, s.item(2).Assignee.ID)

	b.Press("j")
	b.WaitURL(s.items[3])
	b.Press("x", "j", "x")
	b.WaitText("2 selected")
	b.Press("r")
	b.WaitText("Reject the 2 selected?")
	b.Click("[data-confirm-accept]")
	b.WaitText("Rejected 2 items.")
	assert.Equal(
		t, []memory.ItemStatus{memory.ItemPending, memory.ItemRejected, memory.ItemRejected},
		[]memory.ItemStatus{s.item(2).Status, s.item(3).Status, s.item(4).Status},
	)

	b.Press("q")
	b.WaitText("Quarantine 1 source?")
	b.Axe()
	b.Press("y")
	b.WaitText("It comes from a quarantined source.")
	assert.Contains(t, b.URL(), s.items[2])
}

func TestAnOutdatedDecisionShowsWhyAndKeepsWhatWasTyped(t *testing.T) {
	s := newQueueServer(t, 1)
	ana := s.SignIn(handlertest.Email)
	form := carried(t, ana.Get(s.path(0)), "basis")
	form.Set("decision", "approved")
	form.Set("note", "Rang them twice")
	form.Set("content", "My own wording")

	s.Replace("price0", "newer", "Plan 0 costs $10,000", memorytest.Team)
	page := ana.Post(s.path(0), form).Expect(http.StatusConflict)
	for _, text := range []string{"Nothing was applied", "10,000", "Rang them twice", "My own wording"} {
		assert.Contains(t, page.Body, text)
	}

	form["basis"] = carried(t, page, "basis")["basis"]
	ben := s.AddPerson("ben@example.com", memory.Member)
	memorytest.Must(
		s.World, s.Review.Decide, ben,
		review.Decision{ID: s.items[0], Decision: review.Reject, Basis: form.Get("basis")},
	)
	page = ana.Post(s.path(0), form).Expect(http.StatusConflict)
	for _, text := range []string{"already been rejected", "ben@example.com", "Rang them twice", "My own wording"} {
		assert.Contains(t, page.Body, text)
	}
	assert.Equal(t, graph.StatusValid, s.Get("newer").Status)
}

func TestColleaguesShareTheQueue(t *testing.T) {
	s := newQueueServer(t, 4)
	colleague, viewer := s.AddPerson("ben@example.com", memory.Member), s.AddPerson("vi@example.com", memory.Viewer)
	ana, ben := s.SignIn(handlertest.Email), s.SignIn("ben@example.com")
	ben.Post(s.path(1)+"/open", nil).Expect(http.StatusNoContent)

	page := ana.Post(s.path(0)+"?decision=rejected&by_source=true", carried(t, ana.Get(s.path(0)), "basis"))
	assert.Equal(t, s.path(2)+"?by_source=true", page.Path)
	assert.Contains(t, page.Body, "Open by ben@example.com")

	assign := func(to memory.Caller) handlertest.Response {
		return ana.Post(
			handlertest.Path("/review/assign"),
			url.Values{"picks": {s.items[2]}, "item": {s.items[2]}, "to": {to.Source}},
		)
	}
	assign(viewer).Expect(http.StatusBadRequest)
	assert.Equal(t, s.path(3), assign(colleague).Path)
	assert.Contains(t, ben.Get(handlertest.Path("/review?tray=mine")).Body, "item-"+s.items[2])
}

func TestDecidingAllThatMatchAndUndoingIt(t *testing.T) {
	s := newQueueServer(t, 3)
	ana, all := s.SignIn(handlertest.Email), handlertest.Path("/review/all?source=stranger")
	page := ana.Get(all).Expect(http.StatusOK)
	assert.Contains(t, page.Body, "Approve 3 items")
	page = ana.Post(all+"&decision=approved", carried(t, page, "basis"))
	assert.Contains(t, page.Body, "All reviewed")

	undo := carried(t, page, "revision", "item")
	assert.Contains(t, ana.Post(handlertest.Path("/review/undo"), undo).Body, "3 items back in the queue")
	assert.Contains(
		t, ana.Post(handlertest.Path("/review/undo"), undo).Expect(http.StatusConflict).Body, "already been undone",
	)
	assert.Equal(t, 3, s.Counts().PendingReviews)
}

func TestTheQueueTellsItsEmptyStatesApartAndRefusesBadInput(t *testing.T) {
	s := newQueueServer(t, 0)
	ana := s.SignIn(handlertest.Email)
	for page, text := range map[string]string{
		"/review": "Nothing has needed review yet", "/review?query=x": "Nothing matches", "/review?tray=snoozed": "Nothing is snoozed",
		"/review?tray=decided": "Nothing has been decided yet", "/review/all": "Nothing matches",
	} {
		assert.Contains(t, ana.Get(handlertest.Path(page)).Expect(http.StatusOK).Body, text)
	}
	for page, status := range map[string]int{"/review/missing": 404, "/review?tray=x": 400, "/review?cursor=x": 400, "/review?query=%00": 400, "/review/%00": 400} {
		ana.Get(handlertest.Path(page)).Expect(status)
	}
	for _, page := range []string{"/review/decide?decision=approved", "/review/snooze", "/review/assign", "/review/all?decision=approved"} {
		ana.Post(handlertest.Path(page), nil).Expect(http.StatusBadRequest)
	}
}

func TestAStrangersWordsStayTextInTheQueue(t *testing.T) {
	s := newQueueServer(t, 0)
	const markup = `"><img src=x>`
	memorytest.Must(
		s.World, s.Trust.RegisterSource, s.Agent,
		trust.NewSource{ID: "odd", Name: markup, Type: markup, URL: "javascript:alert(1)"},
	)
	s.Fact("fact", markup, "odd")
	said := nodes.Attribution{Quote: "Before " + markup + "! After", Author: markup, URL: "javascript:alert(1)"}
	memorytest.Must(
		s.World, s.Nodes.Update, s.Agent,
		nodes.Update{ID: "fact", NewContent: markup + "!", SourceID: "odd", Reason: markup, Attribution: said},
	)
	ana := s.SignIn(handlertest.Email)
	for _, page := range []string{"/review?by_source=true", "/sources", "/sources/odd", "/sources/-/change?grade=trust&ids=odd"} {
		body := ana.Get(handlertest.Path(page)).Expect(http.StatusOK).Body
		assert.Contains(t, body, html.EscapeString(markup), page)
		assert.NotContains(t, body, "<img src=x", page)
		assert.NotContains(t, body, `href="javascript`, page)
	}
	body := ana.Get(handlertest.Path("/review?content=planted")).Body
	assert.Contains(t, body, "Before <mark>"+html.EscapeString(markup)+"!</mark> After")
	assert.NotContains(t, body, "planted")
}

func TestALongFactShowsItsChangeFirstAndTheRestOnRequest(t *testing.T) {
	s := newQueueServer(t, 0)
	terms := strings.Repeat("Clause upon clause. ", 250)
	s.Fact("terms", terms+"Pay in 30 days", memorytest.Team)
	s.Replace("terms", "", terms+"Pay in 90 days", memorytest.Stranger)
	brief, whole, _ := strings.Cut(s.SignIn(handlertest.Email).Get(handlertest.Path("/review")).Body, `id="whole"`)
	assert.Contains(t, brief, "<ins>90</ins>")
	assert.NotContains(t, brief, terms)
	assert.Contains(t, whole, terms+"Pay in <ins>90</ins>")
}

func TestAViewerSeesTheQueueAndSourcesWithoutButtons(t *testing.T) {
	s := newQueueServer(t, 1)
	s.AddPerson("vi@example.com", memory.Viewer)
	viewer := s.SignIn("vi@example.com")
	for _, page := range []string{"/review", "/sources", "/sources/stranger"} {
		body := viewer.Get(handlertest.Path(page)).Expect(http.StatusOK).Body
		assert.Contains(t, body, "stranger", page)
		assert.NotContains(t, body, "data-key=", page)
		assert.NotContains(t, body, "data-select", page)
	}
	viewer.Post(s.path(0), url.Values{"decision": {"approved"}, "basis": {s.item(0).Basis}}).Expect(http.StatusForbidden)
	assert.Empty(t, s.item(0).OpenBy, "a viewer holds no item back from others")
}
