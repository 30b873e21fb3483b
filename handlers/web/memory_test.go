package web_test

import (
	"net/http"
	"net/url"
	"regexp"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"stale/handlers/handlertest"
	"stale/memory/memorytest"
	"stale/memory/nodes"
	"stale/memory/trust"
)

var memoryRow = regexp.MustCompile(`id="node-([^@]+)@`)

func TestMemorySearchAndFilters(t *testing.T) {
	s := handlertest.New(t)
	ana := s.SignIn(handlertest.Email)
	assert.Contains(t, ana.Get(handlertest.Path("/memory")).Body, "Nothing is remembered yet")
	s.Fact("price", "The price is $9,000", memorytest.Team)
	s.Fact("larger", "The cap is $19,000", memorytest.Team)
	s.Fact("account", "The account is acme-corp", memorytest.Team)
	s.Fact("mail", "Write to a@b.com", memorytest.Stranger)
	s.Fact("chinese", "续约价格已确认", memorytest.Team)
	s.Fact("old", "Renewal is in May", memorytest.Team)
	s.Belief("plural", "Renewals are slow", "old")
	s.Replace("old", "new", "Renewal is in June", memorytest.Team)

	for query, want := range map[string][]string{
		"query=" + url.QueryEscape("$9,000"):  {"price"},
		"query=acme-corp":                     {"account"},
		"query=" + url.QueryEscape("a@b.com"): {"mail"},
		"query=renewal&match=all":             {"new", "plural"},
		"query=what+about+renewals":           {"plural", "new"},
		"query=" + url.QueryEscape("价格"):      {"chinese"},
		"query=" + url.QueryEscape("(price"):  {"price"},
		"query=renewal&kind=belief":           {"plural"},
		"query=renewal&status=superseded":     {"old"},
		"query=write&kind=&status=&tainted=":  {"mail"},
		"status=stale":                        {"plural"},
		"tainted=true":                        {"mail"},
		"query=write&tainted=false":           nil,
		"source=stranger":                     {"mail"},
	} {
		body := ana.Get(handlertest.Path("/memory?" + query)).Expect(http.StatusOK).Body
		var found []string
		for _, row := range memoryRow.FindAllStringSubmatch(body, -1) {
			found = append(found, row[1])
		}
		assert.Equal(t, want, found, query)
	}
	assert.Contains(t, ana.Get(handlertest.Path("/memory?query=may")).Body, "Nothing matches")
}

func TestProposingAnActionInABrowser(t *testing.T) {
	s := renewalServer(t)
	b := s.Browser(handlertest.Email)
	b.Go(handlertest.Path("/memory"))
	b.Axe()
	b.Press("p")
	b.Fill("What is to be done", "Call the customer")
	b.Click(`#choices [value="forecast@1"]`)
	b.Fill("#field-find", "thousand")
	b.WaitGone(`#choices [value="quote@1"]`)
	b.Click(`#choices [value="price@1"]`)
	b.Axe()
	b.Click("Propose action")
	b.WaitURL("/actions/")
	found := memorytest.Must(s.World, s.Nodes.Search, s.Agent, nodes.Search{Query: "customer"})
	require.Len(t, found.Nodes, 1)
	assert.Equal(t, []string{"forecast@1", "price@1"}, found.Nodes[0].DependsOn)
}

func TestAddingWithoutScript(t *testing.T) {
	s := renewalServer(t)
	ana, address := s.SignIn(handlertest.Email), handlertest.Path("/memory/new")

	belief := url.Values{
		"kind":       {"belief"},
		"content":    {"<b>Half typed"},
		"find":       {"revenue"},
		"depends_on": {"price@1"},
		"step":       {"find"},
	}
	again := ana.Post(address, belief).Expect(http.StatusOK).Body
	for _, kept := range []string{"&lt;b&gt;Half typed", `value="price@1" checked`, `value="forecast@1"`} {
		assert.Contains(t, again, kept)
	}
	belief.Del("step")
	raiseThePrice(s)
	assert.Contains(t, ana.Post(address, belief).Expect(http.StatusConflict).Body, "$12,000")

	fact := url.Values{
		"kind":    {"fact"},
		"content": {"The lease ends in May"},
		"find":    {"The landlord"},
		"step":    {"register"},
	}
	again = ana.Post(address, fact).Expect(http.StatusOK).Body
	landlord := memorytest.Must(s.World, s.Trust.Sources, s.Agent, trust.SourcesQuery{Query: "landlord"}).Sources[0]
	assert.Contains(t, again, `value="`+landlord.ID+`" checked`)
	ana.Post(address, url.Values{
		"kind": {
			"fact",
		},
		"content":   fact["content"],
		"source_id": {landlord.ID},
		"said_at":   {"2020-07-01T12:00"},
		"zone":      {"Europe/Paris"},
	}).Expect(http.StatusOK)
	saved := memorytest.Must(s.World, s.Nodes.Search, s.Reviewer, nodes.Search{Query: "lease"}).Nodes[0]
	assert.Equal(t, []any{true, 10}, []any{saved.Tainted, saved.ObservedAt.Hour()})
}
