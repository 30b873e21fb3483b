package api_test

import (
	"fmt"
	"io"
	"net/http"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"stale/handlers/handlertest"
	"stale/memory"
	"stale/memory/memorytest"
)

func TestMain(m *testing.M) { handlertest.Main(m) }

func TestBadInputNamesItsCauseAndChangesNothing(t *testing.T) {
	t.Parallel()
	s := handlertest.New(t)
	s.Fact("old", "nine", memorytest.Team)
	s.Belief("stale", "on the old price", "old")
	s.Replace("old", "price", "twelve", memorytest.Team)
	s.Action("pay", "pay", "price")
	agent, before := s.WithKey(s.Key), s.Counts().Revision

	fact := func(fields string) string { return `{"kind":"fact","source_id":"team",` + fields + `}` }
	action := func(payload string) string {
		return `{"kind":"action","content":"x","depends_on":["price"],"payload":` + payload + `}`
	}
	long := func(n int) string { return `"` + strings.Repeat("x", n) + `"` }
	repeated := func(entry string, n int) string { return "[" + strings.Repeat(entry+",", n-1) + entry + "]" }
	for _, c := range []struct {
		call, body string
		status     int
		field      string
		says       string
	}{
		{"GET /nodes/missing", "", 404, "id", `no node "missing"`},
		{"GET /nodes/price@7", "", 404, "id", "newest version is price@1"},
		{"GET /nodes/price@x", "", 400, "id", "not an id or a ref"},
		{"GET /nodes/a%00b", "", 400, "id", "NUL"},
		{"GET /nodes/%ff", "", 400, "id", "UTF-8"},
		{"GET /nodes/price?as_of=yesterday", "", 400, "as_of", "Give a revision"},
		{"GET /nodes/price?as_of=999", "", 400, "as_of", "not reached revision 999"},
		{"GET /nodes/price?as_of=1", "", 404, "id", "at revision 1"},
		{"GET /nodes/price?as_of=2001-01-01T00:00:00Z", "", 404, "id", "at revision 0"},
		{"GET /actions/price/check", "", 400, "id", "not an action"},
		{"GET /nodes?q=price", "", 400, "q", "The fields are: query"},
		{"GET /nodes?kind=rumour", "", 400, "kind", "fact, belief, decision, action"},
		{"GET /nodes?limit=ten", "", 400, "limit", "whole number"},
		{"GET /nodes?limit=-1", "", 400, "limit", "negative"},
		{"GET /nodes?limit=1001", "", 413, "limit", "1000 at most"},
		{"GET /nodes?cursor=abc", "", 400, "cursor", "next_cursor"},
		{"GET /nodes?include_tainted=maybe", "", 400, "include_tainted", "true or false"},
		{"GET /overview?x=1", "", 400, "x", "takes no fields"},
		{"GET /events?node=missing", "", 404, "node", "no node"},
		{"GET /nothing", "", 404, "", "openapi.json"},
		{"DELETE /nodes/price", "", 404, "", "openapi.json"},
		{"POST /nodes", ``, 400, "kind", "required"},
		{"POST /nodes", `{"kind":`, 400, "kind", "not valid JSON"},
		{"POST /nodes", `[]`, 400, "", "JSON object"},
		{"POST /nodes", `{"kind":"fact","content":"x"}`, 400, "source_id", "register_source"},
		{"POST /nodes", `{"kind":"fact","content":"x","source_id":"nobody"}`, 404, "source_id", "Register it first"},
		{"POST /nodes", `{"kind":"belief","content":"x"}`, 400, "depends_on", "rests on"},
		{"POST /nodes", `{"kind":"belief","content":"x","depends_on":"price"}`, 400, "depends_on", "a list"},
		{"POST /nodes", `{"kind":"belief","content":"x","depends_on":[7]}`, 400, "depends_on[0]", "a string"},
		{"POST /nodes", `{"kind":"belief","content":"x","depends_on":["missing"]}`, 404, "depends_on", "no node"},
		{"POST /nodes", `{"kind":"belief","content":"x","depends_on":["price","stale"]}`, 409, "depends_on", "Recheck it first"},
		{"POST /nodes", `{"kind":"belief","content":"x","depends_on":` + repeated(`"price"`, 10001) + `}`, 413, "depends_on", "10,000"},
		{"POST /nodes", fact(`"content":7`), 400, "content", "a string"},
		{"POST /nodes", fact(`"content":"  "`), 400, "content", "blank"},
		{"POST /nodes", fact(`"content":"a\u0000b"`), 400, "content", "NUL"},
		{"POST /nodes", fact(`"content":"\ud800"`), 400, "content", "not valid JSON"},
		{"POST /nodes", fact(`"content":"x","content":"y"`), 400, "content", "duplicate"},
		{"POST /nodes", fact(`"Content":"x"`), 400, "Content", "Unknown field"},
		{"POST /nodes", fact(`"content":` + long(32769)), 413, "content", "32,768"},
		{"POST /nodes", fact(`"content":"x","quote":` + long(32769)), 413, "quote", "32,768"},
		{"POST /nodes", fact(`"content":"x","id":"has space"`), 400, "id", "1 to 64"},
		{"POST /nodes", fact(`"content":"x","id":".."`), 400, "id", "URL"},
		{"POST /nodes", fact(`"content":"x","id":` + long(65)), 400, "id", "1 to 64"},
		{"POST /nodes", fact(`"content":"x","confidence":1.5`), 400, "confidence", "0 to 1"},
		{"POST /nodes", fact(`"content":"x","observed_at":"Tuesday"`), 400, "observed_at", "RFC 3339"},
		{"POST /nodes", fact(`"content":"x","depends_on":["price"]`), 400, "depends_on", "source alone"},
		{"POST /nodes", fact(`"content":"x","payload":{}`), 400, "payload", "Only an action"},
		{"POST /nodes", action(`[1]`), 400, "payload", "JSON object"},
		{"POST /nodes", action(`{"a":"\u0000"}`), 400, "payload", "NUL"},
		{"POST /nodes", action(`{"to":"me","to":"you"}`), 400, "payload.to", "duplicate"},
		{"POST /nodes", action(`{"a":` + long(256<<10) + `}`), 413, "payload", "262,144"},
		{"POST /nodes", action(`{"a":` + strings.Repeat("[", 100) + strings.Repeat("]", 100) + `}`), 413, "payload", "nested"},
		{"POST /nodes?dry_run=true", fact(`"content":"x"`), 400, "", "JSON body"},
		{"POST /nodes/batch", `{"nodes":[]}`, 400, "nodes", "at least one"},
		{"POST /nodes/batch", `{"nodes":[` + fact(`"content":"x"`) + `,` + fact(`"contnet":"x"`) + `]}`, 400, "nodes[1].contnet", "Unknown field"},
		{"POST /nodes/batch", `{"nodes":[` + fact(`"content":"x"`) + `,` + fact(`"content":""`) + `]}`, 400, "content", "nodes[1]"},
		{"POST /nodes/batch", `{"nodes":` + repeated(fact(`"content":"x"`), 10001) + `}`, 413, "nodes", "10,000"},
		{"POST /nodes/price/supersede", `{}`, 400, "new_content", "either"},
		{"POST /nodes/price/supersede", `{"new_content":"x","retract":true}`, 400, "new_content", "not both"},
		{"POST /nodes/price/supersede", `{"id":"old","retract":true}`, 400, "id", "path"},
		{"POST /nodes/old/supersede", `{"retract":true}`, 409, "", "replaced by price@1"},
		{"POST /nodes/price/resolve", ``, 400, "id", "update_fact"},
		{"POST /sources", `{"name":"x","trust":"very"}`, 400, "trust", "trusted, untrusted"},
		{"POST /sources/team/trust", `{}`, 400, "trust", "required"},
		{"POST /sources/nobody/quarantine", ``, 404, "id", "no source"},
		{"POST /actions/pay/execute", `{"payload":{"a":1}}`, 409, "payload", "not the one"},
	} {
		method, route, _ := strings.Cut(c.call, " ")
		response := agent.API(method, route, c.body)
		refusal, where := handlertest.Decoded[memory.Error](response), fmt.Sprintf(
			"%s %.90s: %.300s", c.call, c.body, response.Body,
		)
		assert.Equal(t, c.status, response.Status, where)
		assert.Equal(t, c.field, refusal.Details.Field, where)
		assert.Contains(t, refusal.Message, c.says, where)
	}
	require.Equal(t, before, s.Counts().Revision)

	agent.API("POST", "/nodes", fact(`"content":`+long(32768))).Expect(http.StatusOK)
}

func TestABodyOverTheLimitIsRefused(t *testing.T) {
	t.Parallel()
	s := handlertest.New(t)
	body := `{"name":"` + strings.Repeat("x", memory.MaxBody) + `"}`
	for name, reader := range map[string]io.Reader{"declared": strings.NewReader(body), "chunked": io.MultiReader(strings.NewReader(body))} {
		response := s.WithKey(s.Key).Do(http.MethodPost, "/api/v1/sources", "application/json", reader)
		response.Expect(http.StatusRequestEntityTooLarge)
		require.Contains(t, response.Body, "16 MB", name)
	}
}

func TestIDsAreReadHoweverTheyAreEncoded(t *testing.T) {
	t.Parallel()
	s := handlertest.New(t)
	agent := s.WithKey(s.Key)
	for _, id := range []string{"crm:deal.7", "batch"} {
		s.Fact(id, "a fact", memorytest.Team)
	}
	for path, want := range map[string]string{"crm:deal.7@1": "crm:deal.7", "crm%3Adeal.7%401": "crm:deal.7", "batch": "batch"} {
		require.Equal(
			t, want, handlertest.Decoded[memory.Node](agent.API("GET", "/nodes/"+path, "").Expect(http.StatusOK)).ID,
		)
		agent.API("GET", "/nodes/"+path+"/why", "").Expect(http.StatusOK)
	}
}

func TestAStoreThatIsDownIsNeverAnAllowed(t *testing.T) {
	t.Parallel()
	s := handlertest.New(t)
	s.Fact("price", "nine", memorytest.Team)
	s.Action("pay", "pay", "price")
	agent := s.WithKey(s.Key)
	agent.Get("/readyz").Expect(http.StatusOK)

	s.Stores.Ledger.Close()
	for _, call := range []string{"GET /actions/pay/check", "POST /actions/pay/execute"} {
		method, route, _ := strings.Cut(call, " ")
		require.NotContains(
			t, agent.API(method, route, "").Expect(http.StatusServiceUnavailable).Body, "pool",
			"the cause belongs in the log",
		)
	}
	agent.Get("/readyz").Expect(http.StatusServiceUnavailable)
	agent.Get("/healthz").Expect(http.StatusOK)
}
