package mcp_test

import (
	"encoding/json"
	"net/http"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"stale/handlers/handlertest"
	"stale/handlers/mcp"
	"stale/memory"
	"stale/memory/memorytest"
)

func TestMain(m *testing.M) { handlertest.Main(m) }

func TestToolsFitWhatHostsAccept(t *testing.T) {
	t.Parallel()
	s := handlertest.New(t)
	client := handlertest.ConnectMCP(t, s.URL, s.Key)
	// Claude Code cuts instructions and descriptions here.
	const hostLimit = 2048
	require.Equal(t, "stale-memory", client.InitializeResult().ServerInfo.Name)
	require.Contains(t, client.InitializeResult().Instructions, "execute_action")
	require.Less(t, len(client.InitializeResult().Instructions), hostLimit)

	require.NotNil(t, client.InitializeResult().Capabilities.Prompts, "it answers prompts/list")

	list, err := client.ListTools(t.Context(), nil)
	require.NoError(t, err)
	listed, err := json.Marshal(list.Tools)
	require.NoError(t, err)
	require.Less(t, len(listed), 4*2800, "at four bytes a token or more, that is 2,800 tokens")
	required := map[string]string{}
	for _, tool := range list.Tools {
		schema, err := json.Marshal(tool.InputSchema)
		require.NoError(t, err)
		for _, refused := range []string{`"type":[`, `"null"`, `$ref`, `anyOf`} {
			require.NotContains(t, string(schema), refused, tool.Name)
		}
		require.Contains(t, string(schema), `"properties"`, tool.Name)
		require.Less(t, len(tool.Description), hostLimit)
		if tool.Name == "remember" {
			require.Contains(t, string(schema), `"enum":["fact","belief","decision"]`)
		}
		var fields struct{ Required []string }
		require.NoError(t, json.Unmarshal(schema, &fields))
		required[tool.Name] = strings.Join(fields.Required, " ")
	}
	require.Equal(t, map[string]string{
		"register_source":   "name",
		"remember":          "kind content",
		"propose_action":    "content depends_on",
		"update_fact":       "id",
		"impact":            "id",
		"why":               "id",
		"search_memory":     "",
		"memory_overview":   "",
		"repair_plan":       "",
		"resolve":           "id",
		"check_action":      "id",
		"execute_action":    "id",
		"report_outcome":    "id outcome",
		"quarantine_source": "id",
		"restore_source":    "id",
		"open_work":         "",
		"list_sources":      "",
		"read_text":         "id part",
	}, required)
}

func TestToolsAndRoutesGiveTheSameJSON(t *testing.T) {
	t.Parallel()
	s := handlertest.NewDemo(t)
	client, rest := handlertest.ConnectMCP(t, s.URL, s.Key), s.WithKey(s.Key)
	for _, c := range []struct{ tool, arguments, route, body string }{
		{"why", `{"id":"hp-hotel-contract","limit":2}`, "GET /nodes/hp-hotel-contract/why?limit=2", ""},
		{"impact", `{"id":"hp-list-price","limit":1}`, "GET /nodes/hp-list-price/impact?limit=1", ""},
		{"open_work", `{"limit":3}`, "GET /open-work?limit=3", ""},
		{"memory_overview", `null`, "GET /overview", ""},
		{"repair_plan", `{"limit":1}`, "GET /repair-plan?limit=1", ""},
		{"check_action", `{"id":"hp-prepay-wire"}`, "GET /actions/hp-prepay-wire/check", ""},
		{"check_action", `{"id":"hp-hotel-contract","as_of":40}`, "GET /actions/hp-hotel-contract/check?as_of=40", ""},
		{"register_source", `{"id":"s","name":"S"}`, "POST /sources", `{"id":"s","name":"S"}`},
		{"remember", `{"id":"f","kind":"fact","content":"x","source_id":"s"}`, "POST /nodes", `{"id":"f","kind":"fact","content":"x","source_id":"s"}`},
		{"propose_action", `{"id":"a","content":"x","depends_on":["f"]}`, "POST /nodes", `{"id":"a","kind":"action","content":"x","depends_on":["f"]}`},
		{"update_fact", `{"id":"f","retract":true,"source_id":"s"}`, "POST /nodes/f/supersede", `{"retract":true,"source_id":"s"}`},
		{"restore_source", `{"id":"s"}`, "POST /sources/s/restore", ""},
		{"resolve", `{"id":"hp-hotel-quote"}`, "POST /nodes/hp-hotel-quote/resolve", ""},
		{"execute_action", `{"id":"a"}`, "POST /actions/a/execute", ""},
		{"quarantine_source", `{"id":"nobody"}`, "POST /sources/nobody/quarantine", ""},
		{"register_source", `{"name":7}`, "POST /sources", `{"name":7}`},
		{"register_source", `{"title":"x"}`, "POST /sources", `{"title":"x"}`},
	} {
		method, route, _ := strings.Cut(c.route, " ")
		tool, response := client.Call(c.tool, c.arguments), rest.API(method, route, c.body)
		require.Equal(t, response.Body, tool.Body, c.tool)
		require.Equal(t, response.Status == http.StatusOK, tool.Status == http.StatusOK, c.tool)
	}
}

func TestAPayloadKeepsItsDigits(t *testing.T) {
	t.Parallel()
	s := handlertest.New(t)
	s.Fact("price", "nine", memorytest.Team)
	client := handlertest.ConnectMCP(t, s.URL, s.Key)
	const payload = `{"to":9007199254740993,"amount":1.10}`
	require.Contains(
		t,
		client.Must("propose_action", `{"id":"pay","content":"pay","depends_on":["price"],"payload":`+payload+`}`).Body,
		payload,
	)
	response := client.Call("execute_action", `{"id":"pay","payload":{"to":9007199254740992,"amount":1.10}}`)
	response.Expect(http.StatusBadRequest)
	require.NotNil(
		t,
		handlertest.Decoded[memory.Node](client.Must("execute_action", `{"id":"pay","payload":`+payload+`}`)).ExecutedAt,
	)
}

func TestTheDoorIsStateless(t *testing.T) {
	t.Parallel()
	s := handlertest.New(t)
	agent := s.WithKey(s.Key)
	agent.Header.Set("Accept", "application/json, text/event-stream")
	response := agent.Do(
		http.MethodPost, mcp.Path, "application/json",
		strings.NewReader(`{"jsonrpc":"2.0","id":1,"method":"tools/call","params":{"name":"memory_overview"}}`),
	).Expect(http.StatusOK)
	require.Contains(t, response.Header.Get("Content-Type"), "application/json")
	require.Contains(t, response.Body, `"structuredContent":{"valid":0`)
	require.Empty(t, response.Header.Get("Mcp-Session-Id"))
	for _, method := range []string{http.MethodGet, http.MethodDelete} {
		agent.Do(method, mcp.Path, "", nil).Expect(http.StatusMethodNotAllowed)
	}
}
