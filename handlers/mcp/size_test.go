package mcp_test

import (
	"encoding/json"
	"fmt"
	"net/http"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"stale/handlers/handlertest"
	"stale/handlers/mcp"
	"stale/memory"
	"stale/memory/memorytest"
	"stale/memory/nodes"
)

type sizedList struct {
	memory.NodeList

	LeftOut string `json:"left_out"`
}

func TestASearchGivesTenCompactResults(t *testing.T) {
	t.Parallel()
	s := handlertest.New(t)
	source := s.Source("src_k3v7q2m4x6z5b2n7", memory.Trusted).ID
	texts := map[string]string{
		"short":   "A short note on the renewal",
		"long":    strings.Repeat("The long contract with Acme renews every year. ", 300),
		"figures": strings.Repeat("figures INV-20417 $9,000.50 2027-03-04 ", 50),
		"价格":      strings.Repeat("续约价格是九千美元。", 200),
	}
	for _, text := range texts {
		for range 12 {
			s.Fact("", text, source)
		}
	}
	client := handlertest.ConnectMCP(t, s.URL, s.Key)
	for query := range texts {
		response := client.Must("search_memory", `{"query":"`+query+`"}`)
		require.Less(t, len(response.Body), 2700, query)
		found := handlertest.Decoded[sizedList](response)
		require.Len(t, found.Nodes, 10)
		require.NotEmpty(t, found.NextCursor)
		require.Equal(t, query != "short", strings.Contains(found.LeftOut, "read_text"), query)
	}
}

func TestEveryAnswerFitsAndWhatIsLeftOutCanBeRead(t *testing.T) {
	t.Parallel()
	s := handlertest.New(t)
	memorytest.GrowTangle(s.World, 3000, 3300, func(int) []int { return []int{0} })
	var grounds []string
	for i := range 3000 {
		grounds = append(grounds, fmt.Sprint("n", i))
	}
	payload := `{"body":"` + strings.Repeat(`é\"\u0001`, 20000) + `"}`
	wide := nodes.NewAction{
		ID:        "wide",
		Content:   strings.Repeat("\x01", 32000),
		DependsOn: grounds,
		Payload:   []byte(payload),
	}
	memorytest.Must(s.World, s.Nodes.Propose, s.Agent, wide)
	memorytest.ProposeCall(s.World, "small", `{"secret":1}`, "n1")
	s.Replace("n0", "", "Moved", memorytest.Team)
	s.Replace("n1", "", "Moved too", memorytest.Team)
	client := handlertest.ConnectMCP(t, s.URL, s.Key)
	for _, call := range [][2]string{
		{"why", `{"id":"wide","limit":1000}`}, {"impact", `{"id":"n1"}`}, {"repair_plan", `{"limit":1000}`},
		{"search_memory", `{"limit":1000}`}, {"open_work", `{"limit":1000}`}, {"update_fact", `{"id":"wide","retract":true}`},
		{"resolve", `{"id":"wide"}`},
	} {
		body := client.Call(call[0], call[1]).Body
		require.LessOrEqual(t, len(body), mcp.MaxAnswer, call)
		require.True(t, json.Valid([]byte(body)), call)
		require.Contains(t, body, `"left_out":"`, call)
		require.NotContains(t, body, "secret", call)
	}
	require.Contains(t, client.Must("why", `{"id":"small"}`).Body, `{"secret":1}`)

	var read strings.Builder
	for piece := (nodes.TextPiece{}); read.Len() == 0 || piece.NextOffset > 0; read.WriteString(piece.Text) {
		arguments := fmt.Sprintf(`{"id":"wide","part":"payload","offset":%d}`, piece.NextOffset)
		piece = handlertest.Decoded[nodes.TextPiece](client.Must("read_text", arguments))
	}
	require.Equal(t, payload, read.String())

	seen := map[string]bool{}
	for cursor := ""; len(seen) == 0 || cursor != ""; {
		page := handlertest.Decoded[sizedList](client.Must("impact", `{"id":"n0","limit":1000,"cursor":"`+cursor+`"}`))
		for _, node := range page.Nodes {
			seen[node.ID] = true
		}
		cursor = page.NextCursor
	}
	require.Len(t, seen, 300, "a page that was made shorter skips nothing")
}

func TestAListOrAnObjectSentAsAStringIsRead(t *testing.T) {
	t.Parallel()
	s := handlertest.New(t)
	s.Fact("price", "nine", memorytest.Team)
	client := handlertest.ConnectMCP(t, s.URL, s.Key)
	const quoted = `{"id":"pay", "content":"[\"x\"]", "depends_on": "[\"price\"]", "payload": " {\"to\":9007199254740993}"}`
	action := handlertest.Decoded[memory.Node](client.Must("propose_action", quoted))
	require.Equal(t, []string{"price@1"}, action.DependsOn)
	require.Equal(t, `["x"]`, action.Content, "a text stays text")
	require.Contains(t, string(s.Get("pay").Payload), ":9007199254740993}")
	client.Must("search_memory", `{"limit":"1","include_tainted":"true"}`)
	refused := client.Call("propose_action", `{"content":"x","depends_on":"[price"}`).Expect(http.StatusBadRequest)
	require.Contains(t, refused.Body, "depends_on must be a list")
}
