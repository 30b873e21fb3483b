package web_test

import (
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
	"stale/memory/importer"
	"stale/memory/memorytest"
	"stale/memory/nodes"
)

// newOwnSheetsDesk is at an open recall of the bakery's own sheets.
func newOwnSheetsDesk(t *testing.T) recallDesk {
	t.Helper()
	s := handlertest.New(t)
	id := s.Judged(memorytest.Must(s.World, s.Recalls.Start, s.Reviewer, s.Bakery()))
	return recallDesk{s, s.SignIn(handlertest.Email), id}
}

var workspaceLink = regexp.MustCompile(`href="(/w/[^"#]*)`)

func TestCodesAsWrittenBreakNoLink(t *testing.T) {
	t.Parallel()
	d := newOwnSheetsDesk(t)
	const odd = "50% <b>&?+ a%2Fb"
	memorytest.Must(d.World, d.Importer.Import, d.Reviewer, importer.Import{
		Things:    []importer.ThingRow{{ID: odd, Type: "batch"}, {ID: "Müller/Süd", Type: "customer"}},
		Flows:     []importer.FlowRow{{From: odd, To: "Müller/Süd"}, {From: "B-101", To: odd}},
		Evidence:  []importer.EvidenceRow{{ID: odd, Source: odd, Content: "Dry", About: odd}},
		Decisions: []importer.DecisionRow{{ID: "go " + odd, Content: "Release", About: odd, Evidence: odd}},
	})
	action := nodes.NewAction{ID: "load", Content: "Load it", DependsOn: []string{"go " + odd}, About: []string{"DN#4471"}}
	memorytest.Must(d.World, d.Nodes.Propose, d.Agent, action)
	d.finish()

	linkedFrom := map[string]string{}
	queue := []string{handlertest.Path("/things"), d.path("")}
	for ; len(queue) > 0; queue = queue[1:] {
		page := d.client.Get(queue[0])
		require.Equal(t, http.StatusOK, page.Status, queue[0])
		for _, link := range workspaceLink.FindAllStringSubmatch(page.Body, -1) {
			address := html.UnescapeString(link[1])
			path, _, _ := strings.Cut(address, "?")
			if linkedFrom[path] == "" && !strings.Contains(path, "/settings") {
				linkedFrom[path] = queue[0]
				queue = append(queue, address)
			}
		}
	}
	for _, page := range []string{"/things/", "/nodes/", "/sources/", "/recalls/" + d.id + "/things/"} {
		assert.Contains(t, linkedFrom, handlertest.Path(page+url.PathEscape(odd)))
	}
	assert.Contains(t, linkedFrom, d.path("/notices/"+url.PathEscape("Müller/Süd")))
	assertSays(t, d.client.API("GET", "/things/"+url.PathEscape("L 2026/114"), "").Expect(200).Body, "Wheat flour")
}

func TestAThingIsFoundAndPutRightOnItsPage(t *testing.T) {
	t.Parallel()
	d := newOwnSheetsDesk(t)
	assertSays(t, d.elsewhere("/memory?query=müller"), "Things", "Café Müller")
	assertSays(t, d.elsewhere("/things?query=white&held=true"), "White loaves B-101 Held", "1 thing")
	assertSays(
		t, d.elsewhere("/things/B-101"), "It is held.", "Wheat flour L 2026/114", "Café Müller through DN#4471",
		"Moisture (%): 37.9", "Release of B-101", "Start a recall…",
	)
	assertSays(t, d.elsewhere("/recalls/suspects?by=facts&find=B-103"), "B-103 · 24 Mar 2026")

	page := handlertest.Path("/things/" + url.PathEscape("DN#4471"))
	post := func(address string, status int, form url.Values) string {
		return prose(d.client.Post(address, form).Expect(status))
	}
	edit := url.Values{"basis": {fieldValue(t, d.client.Get(page), "basis")}, "name": {"Morning van"}}
	assertSays(t, post(page+"/edit", http.StatusOK, edit), "Morning van", "Corrections Edited")
	assertSays(t, post(page+"/edit", http.StatusConflict, edit), "Someone edited this")
	flow := url.Values{"from": {"DN#4471"}, "to": {"Oak Skool"}}
	assertSays(t, post(page+"/add-flow", http.StatusBadRequest, flow), `There is no thing "Oak Skool"`)
	flow.Set("to", "Oak School")
	post(page+"/add-flow", http.StatusOK, flow)
	flow.Set("to", "Café Müller")
	assertSays(t, post(page+"/remove-flow", http.StatusOK, flow), "The flow from DN#4471 to Café Müller was removed")
	assert.Equal(t, map[string][]string{"Oak School": {"B-101"}}, d.Told(d.id))

	reading := handlertest.Path("/nodes/" + url.PathEscape(d.Get(d.Get("Release of B-103").Supports[0]).ID) + "/correct")
	correction := url.Values{
		"content": {"37.9"}, "source": {"Analyser 2"}, "measures": {"moisture"}, "about": {"B-130"}, "verified": {"true"},
		"day": {"2026-03-17"}, "clock": {"06:05"},
	}
	assertSays(t, post(reading, http.StatusNotFound, correction), "B-130")
	correction.Set("about", "B-103")
	assertSays(t, post(reading, http.StatusOK, correction), "Corrected the reading.", "17 Mar 2026")
	assert.Contains(t, d.Told(d.id), "Smith, Jones & Co")

	d.AddPerson("vic@example.com", memory.Viewer)
	assert.NotContains(t, d.SignIn("vic@example.com").Get(page).Expect(http.StatusOK).Body, "/remove-flow")
}
