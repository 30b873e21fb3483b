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
	"stale/memory/memorytest"
)

var (
	fieldError = regexp.MustCompile(`(?s)<p id="field-([a-z_]+)-error".*?</svg>(.*?)</p>`)
	htmlTag    = regexp.MustCompile(`<[^>]*>`)
	apiName    = regexp.MustCompile(`(^|\s)[a-z]+_[a-z_]+|\{label}`)
)

func TestEveryFormShowsAllItsFaultsInItsOwnWords(t *testing.T) {
	ana := ticketServer(t).SignIn(handlertest.Email)
	long := strings.Repeat("x", 9000)
	for _, form := range []struct {
		page   string
		values url.Values
		starts map[string]string
	}{
		{
			"/standing-approvals/new",
			url.Values{"name": {" "}, "daily_count": {"ten"}, "min_amount": {"9"}, "max_amount": {"1"}, "condition": {"1 +"}},
			map[string]string{
				"name": "“Name” is required", "agent": "“Agent” is required", "source_type": "“Type of source” is required",
				"daily_count": "“Actions in 24 hours” must be a whole number", "condition": "“Condition” has a mistake",
				"amount_field": "“Amount in the payload” is required", "min_amount": "“Smallest amount” is above the largest",
			},
		},
		{
			"/settings",
			url.Values{"confidence_threshold": {"7"}, "approving": {"chosen"}},
			map[string]string{"confidence_threshold": "“Confidence threshold” cannot be 7", "approving": "Tick at least one"},
		},
		{
			"/settings/people",
			url.Values{"email": {"jo"}, "role": {"owner"}},
			map[string]string{"email": `"jo" is not an email address`, "role": "The role cannot be"},
		},
		{
			"/settings/agents",
			url.Values{"agent": {"my bot"}, "role": {"member"}, "days": {"-1"}},
			map[string]string{"agent": `"my bot" cannot be`, "vouch": "This is a new agent", "days": "A key can last"},
		},
		{
			"/settings/notifications",
			url.Values{"kind": {"slack"}, "name": {" "}, "url": {"hooks"}},
			map[string]string{"name": "“Name” is required", "url": "Give the whole address", "topics": "Choose at least one"},
		},
		{
			"/memory/new",
			url.Values{"kind": {"action"}, "content": {" "}, "payload": {"[1]"}},
			map[string]string{
				"content": "“What is to be done” is required", "payload": "“The exact call” must be", "find": "Tick at least one",
			},
		},
		{
			"/memory/new",
			url.Values{"kind": {"fact"}, "content": {"It is so."}, "url": {long}, "said_at": {"noon"}},
			map[string]string{"find": "Choose who says so", "url": "“Link” is 9,000 bytes", "said_at": `"noon" is not a date`},
		},
		{"/nodes/torn/replace", url.Values{"content": {" "}}, map[string]string{"content": "“What is true” cannot be blank"}},
		{
			"/nodes/torn/replace",
			url.Values{"content": {"It was whole."}, "url": {long}, "said_at": {"noon"}},
			map[string]string{"url": "“Link” is 9,000 bytes", "said_at": `"noon" is not a date`},
		},
		{
			"/nodes/torn/erase",
			url.Values{"reason": {" "}},
			map[string]string{"reason": "“Reason” is required", "understood": "Tick this to confirm"},
		},
		{
			"/recalls/new",
			url.Values{"by": {"source"}, "pack": {"food"}, "from": {"2026-02-01T00:00"}, "to": {"2026-01-01T00:00"}},
			map[string]string{
				"find": "Choose", "reason": "“What went wrong” is required", "to": "“Up to and including” is before the start",
			},
		},
	} {
		body := ana.Post(handlertest.Path(form.page), form.values).Expect(http.StatusBadRequest).Body
		shown := fieldError.FindAllStringSubmatch(body, -1)
		assert.Len(t, shown, len(form.starts), form.page)
		for _, match := range shown {
			text := strings.TrimSpace(html.UnescapeString(htmlTag.ReplaceAllString(match[2], "")))
			require.Contains(t, form.starts, match[1], "%s: %s", form.page, text)
			assert.True(t, strings.HasPrefix(text, form.starts[match[1]]), "%s: %s", form.page, text)
			assert.NotRegexp(t, apiName, text)
		}
	}
}

func TestAFormNamesNoToolWhenItsGroundsAreStale(t *testing.T) {
	s := ticketServer(t)
	s.Fact("late", "The bag came late", memorytest.Team)
	s.Belief("careless", "The courier was careless", "late")
	require.Equal(t, memory.Applied, s.Replace("late", "prompt", "The bag came on time", memorytest.Team).Outcome)
	values := url.Values{"kind": {"decision"}, "content": {"Change the courier"}, "depends_on": {"careless"}}
	body := s.SignIn(handlertest.Email).Post(handlertest.Path("/memory/new"), values).Expect(http.StatusConflict).Body
	assert.Contains(t, body, "careless is stale. Recheck it first, under Repair.")
	assert.NotContains(t, body, "repair_plan")
}

func TestAStandingApprovalsFormKeepsWhatWasTypedAndSignsNoStraySpace(t *testing.T) {
	s := ticketServer(t)
	b := s.Browser(handlertest.Email)
	b.AllowErrors("400")
	b.Go(handlertest.Path("/standing-approvals/new"))
	b.Fill("Tool", "refund ")
	b.Fill("Amount in the payload", "usd\u200b")
	b.Fill("Actions in 24 hours", "ten")
	b.Press("Enter")
	b.WaitText("“Actions in 24 hours” must be a whole number.")
	assert.Equal(t, 5, b.Count(".field-error"))
	assert.Equal(t, "ten", b.Value("Actions in 24 hours"))
	b.Axe()

	b.Eval(`document.querySelector("#field-agent").value = "agent:billing"`)
	b.Fill("Name", "Refunds")
	b.Fill("Type of source", " ticket ")
	b.Fill("Actions in 24 hours", "10 ")
	b.Fill("Sum in 24 hours", "50 ")
	b.Press("Enter")
	b.WaitText("It would have covered 1 of 2 tainted actions")
	b.Fill("Tool", "refund ")
	b.Click("button[name=sign]")
	b.Click("[data-confirm-accept]")
	b.WaitText("In force")
	signed := memorytest.Must(s.World, s.Firewall.StandingApprovals, s.Reviewer, memory.Page{}).StandingApprovals[0]
	assert.Equal(t, memory.StandingTerms{
		Agent: "agent:billing", SourceType: "ticket", Tool: "refund", AmountField: "usd", DailyCount: 10, DailySum: "50",
	}, signed.StandingTerms)
}
