package mcp_test

import (
	"encoding/json"
	"fmt"
	"net/http"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"stale/handlers/handlertest"
	"stale/handlers/mcp"
	"stale/memory"
	"stale/memory/importer"
	"stale/memory/memorytest"
	"stale/memory/recall"
	"stale/memory/recall/investigate"
)

// offer returns the door's tools, each with the values that its fields are limited to.
func offer(t *testing.T, client *handlertest.MCPClient) map[string]string {
	t.Helper()
	list, err := client.ListTools(t.Context(), nil)
	require.NoError(t, err)
	tools := map[string]string{}
	for _, tool := range list.Tools {
		encoded, err := json.Marshal(tool.InputSchema)
		require.NoError(t, err)
		var schema struct {
			Properties map[string]struct{ Enum []string }
		}
		require.NoError(t, json.Unmarshal(encoded, &schema))
		require.NotContains(t, schema.Properties, "id")
		tools[tool.Name] = strings.Join(
			append(schema.Properties["unit_id"].Enum, schema.Properties["recipient_id"].Enum...), " ",
		)
	}
	return tools
}

func door(s *handlertest.Server, in recall.Request) (string, *handlertest.MCPClient) {
	id := memorytest.Must(s.World, s.Recalls.Start, s.Reviewer, in).ID
	return id, handlertest.ConnectMCPAt(s.T, s.URL+mcp.RecallPath+id, s.Key)
}

func TestTheGraphDecidesWhatAnAgentMayDoInARecall(t *testing.T) {
	t.Parallel()
	s := handlertest.New(t)
	drift := s.Dairy()
	response := s.WithKey(s.Key).Do(http.MethodPost, mcp.RecallPath+"unknown", "application/json", strings.NewReader("{}"))
	response.Expect(http.StatusNotFound)

	id, client := door(s, recall.Request{Pack: "food", Reason: "Nothing.", Scope: recall.Scope{SourceID: memorytest.Team}})
	assert.Equal(t, map[string]string{"get_recall": ""}, offer(t, client))
	assert.Less(t, len(client.InitializeResult().Instructions), 2048)

	amend := func(scope recall.Scope) {
		memorytest.Must(s.World, s.Recalls.Amend, s.Reviewer, recall.Amendment{ID: id, Scope: scope})
	}
	amend(recall.Scope{FactIDs: []string{"probe-b2"}})
	reads := []string{
		"get_recall",
		"explain_unit",
		"list_questions",
		"shortest_path",
		"centrality",
		"connected_components",
	}
	with := func(others map[string]string) map[string]string {
		for _, name := range reads {
			others[name] = ""
		}
		return others
	}
	assert.Equal(t, with(map[string]string{"hold_unit": "b2"}), offer(t, client), "nobody received anything held")
	client.Call("add_to_notice", `{"recipient_id":"deli","text":"Hello."}`).Expect(http.StatusBadRequest)

	amend(drift.Scope)
	assert.Equal(
		t,
		with(
			map[string]string{
				"hold_unit":     "b1 b2 b3 b4",
				"add_to_notice": "cafe deli hotel",
				"list_notices":  "",
				"get_notice":    "",
			},
		),
		offer(t, client),
	)
	before := s.Counts().Revision
	for _, unit := range []string{"b5", "van", "milk", "nothing"} {
		assert.Contains(
			t,
			client.Call("hold_unit", `{"unit_id":"`+unit+`","reason":"A hunch."}`).Expect(http.StatusBadRequest).Body,
			"is not a batch that this recall traced",
		)
	}
	for _, recipient := range []string{"school", "b1", "nobody"} {
		assert.Contains(
			t,
			client.Call("add_to_notice", `{"recipient_id":"`+recipient+`","text":"Hello."}`).Expect(http.StatusBadRequest).Body,
			"there is no notice",
		)
	}
	client.Call("hold_unit", `{"id":"another","unit_id":"b2","reason":"A hunch."}`).Expect(http.StatusBadRequest)
	require.Equal(t, before, s.Counts().Revision)

	client.Must("hold_unit", `{"unit_id":"b2","reason":"It smells."}`)
	held := handlertest.Decoded[recall.Recall](client.Must("hold_unit", `{"unit_id":"b3","reason":"So does this."}`))
	assert.Equal(t, recall.DispositionCounts{Held: 4, Unaffected: 1}, held.Counts)
	assert.Equal(t, held.Counts, handlertest.Decoded[recall.Report](client.Must("get_recall", `{}`)).Counts)
	notice := handlertest.Decoded[recall.Notice](
		client.Must("add_to_notice", `{"recipient_id":"deli","text":"Both wheels."}`),
	)
	assert.Equal(
		t, recall.NoticeLine{Recipient: "deli", Units: []string{"b1", "b2"}, State: recall.NoticeDraft},
		notice.NoticeLine,
	)

	memorytest.Must(s.World, s.Recalls.Close, s.Reviewer, recall.Ending{ID: id})
	assert.Equal(t, with(map[string]string{"list_notices": "", "get_notice": ""}), offer(t, client))
	client.Call("hold_unit", `{"unit_id":"b1","reason":"Again."}`).Expect(http.StatusBadRequest)
	client.Call("add_to_notice", `{"recipient_id":"deli","text":"More."}`).Expect(http.StatusBadRequest)
}

func TestTooManyUnitsToListAreStillEnforced(t *testing.T) {
	t.Parallel()
	s := handlertest.New(t)
	in := importer.Import{Things: []importer.ThingRow{{ID: "salt", Type: "lot"}, {ID: "apart", Type: "batch"}}}
	for i := range recall.MaxChoices + 1 {
		id := fmt.Sprint("b", i)
		in.Things, in.Flows = append(in.Things, importer.ThingRow{ID: id, Type: "batch"}), append(
			in.Flows, importer.FlowRow{From: "salt", To: id},
		)
	}
	memorytest.Must(s.World, s.Importer.Import, s.Reviewer, in)
	_, client := door(s, recall.Request{Pack: "food", Reason: "An alert.", Scope: recall.Scope{ThingID: "salt"}})
	choices, offered := offer(t, client)["hold_unit"]
	assert.True(t, offered)
	assert.Empty(t, choices, "a part of the list would shut out the rest")
	client.Call("hold_unit", `{"unit_id":"apart","reason":"A hunch."}`).Expect(http.StatusBadRequest)
	client.Must("hold_unit", fmt.Sprintf(`{"unit_id":"b%d","reason":"A hunch."}`, recall.MaxChoices))
}

func TestAnAgentInvestigatesAnIncident(t *testing.T) {
	t.Parallel()
	s := handlertest.New(t)
	_, client := door(s, s.Dairy())
	path := func(from, to string) string {
		found := handlertest.Decoded[investigate.IncidentPath](
			client.Must("shortest_path", `{"from":"`+from+`","to":"`+to+`"}`),
		)
		words := fmt.Sprint(found.Connected, found.Downstream, found.Hops)
		for _, member := range found.Path {
			words += fmt.Sprintf(", %s %s %s%s", member.Type, member.ID, member.Disposition, member.Grade)
		}
		return words
	}
	assert.Equal(
		t,
		"true true 4, fact probe-b1 suspect, decision pass-b1 held, batch b1 held, shipment van held, customer cafe unaffected",
		path("probe-b1", "cafe"),
	)
	assert.Equal(t, "true false 2, batch b2 reaffirmed, lot milk unaffected, batch b3 escalated", path("b2", "b3"))
	assert.Equal(t, "false false 0", path("b1", "b4"))
	assert.Contains(
		t, client.Call("shortest_path", `{"from":"b4","to":"b5"}`).Expect(http.StatusBadRequest).Body,
		"not part of this incident",
	)

	ranking := func(arguments string) (words []string) {
		found := handlertest.Decoded[investigate.Centrality](client.Must("centrality", arguments))
		for _, central := range found.Ranking {
			words = append(words, fmt.Sprint(found.Measure, " ", central.ID, " ", central.Score))
		}
		return words
	}
	assert.Equal(t, []string{"degree milk 3", "degree cream 1"}, ranking(`{"measure":"degree","type":"Lot"}`))
	// From the reading and the decision to the van and both customers, and from the milk to the van.
	assert.Equal(t, []string{"betweenness b1 7"}, ranking(`{"limit":1}`))
	assert.Contains(t, ranking(`{"measure":"pagerank","limit":1}`)[0], "pagerank milk")

	parts := handlertest.Decoded[investigate.ComponentList](client.Must("connected_components", `{"limit":1}`))
	assert.Equal(t, recall.DispositionCounts{Held: 1, Reaffirmed: 1, Escalated: 1}, parts.Components[0].Units)
	assert.Equal(t, 2, parts.Components[0].Recipients)
	parts = handlertest.Decoded[investigate.ComponentList](
		client.Must("connected_components", `{"cursor":"`+parts.NextCursor+`"}`),
	)
	assert.Equal(t, memory.Listing{Total: 2}, parts.Listing)
	assert.Equal(t, 5, parts.Components[0].Size, "cream, the reading, the decision, b4 and the hotel")

	question := handlertest.Decoded[recall.QuestionList](client.Must("list_questions", `{}`)).Questions[0]
	assert.Equal(
		t, []string{"evidence:lab-b3", "lab-b3", "pass-b3", "b3"},
		[]string{question.ID, question.Node.ID, question.Decisions[0].ID, question.Things[0].ID},
	)
	explained := handlertest.Decoded[recall.UnitExplanation](client.Must("explain_unit", `{"unit_id":"b3"}`))
	var evidence []string
	for _, support := range explained.Decisions[0].Supports {
		evidence = append(evidence, fmt.Sprint(support.ID, " ", support.Grade, " ", support.Counted))
		assert.False(t, support.Required)
	}
	assert.Equal(t, []string{"probe-b3 suspect false", "chart-b3 sound true", "lab-b3 unverified false"}, evidence)
}
