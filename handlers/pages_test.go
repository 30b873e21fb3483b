package handlers_test

import (
	"fmt"
	"net/http"
	"net/url"
	"regexp"
	"strings"
	"testing"

	"github.com/go-json-experiment/json/jsontext"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"stale/handlers/handlertest"
	"stale/memory"
	"stale/memory/memorytest"
	"stale/memory/nodes"
	"stale/memory/trust"
)

func TestAPageOfLargeNodesEndsEarlyAndSkipsNone(t *testing.T) {
	t.Parallel()
	s := handlertest.New(t)
	s.Fact("price", "It costs $9,000.", memorytest.Team)
	const actions = 40
	for i := range actions {
		payload := jsontext.Value(fmt.Sprintf(`{"n":%d,"body":%q}`, i, strings.Repeat("x", 250_000)))
		action := nodes.NewAction{Content: fmt.Sprint("Send ", i), DependsOn: []string{"price"}, Payload: payload}
		memorytest.Must(s.World, s.Nodes.Propose, s.Agent, action)
	}
	seen := map[string]bool{}
	for cursor, more := "", true; more; more = cursor != "" {
		answer := s.WithKey(s.Key).API("GET", "/nodes/price/impact?limit=1000&cursor="+cursor, "").Expect(http.StatusOK)
		require.Less(t, len(answer.Body), memory.MaxPageText+100_000)
		page := handlertest.Decoded[memory.NodeList](answer)
		require.NotEmpty(t, page.Nodes)
		for _, node := range page.Nodes {
			require.False(t, seen[node.ID])
			require.Greater(t, len(node.Payload), 250_000)
			seen[node.ID] = true
		}
		cursor = page.NextCursor
	}
	assert.Len(t, seen, actions)
}

func TestSettingsPagesItsListsAndSavesOnlyWhatItShows(t *testing.T) {
	t.Parallel()
	s := handlertest.New(t)
	for i := range 60 {
		id := fmt.Sprintf("book-%02d", i)
		memorytest.Must(s.World, s.Trust.RegisterSource, s.Reviewer, trust.NewSource{ID: id, Name: "Ledger " + id})
		_, err := s.Access.Invite(t.Context(), s.Reviewer, id+"@example.com", memory.Viewer)
		require.NoError(t, err)
	}
	open := memory.SettingsChange{OpenSources: []string{"book-00", "book-59"}}
	memorytest.Must(s.World, s.Settings.Change, s.Reviewer, open)
	admin, path := s.SignIn(handlertest.Email), handlertest.Path("/settings")
	listed := func(query string) (ids []string) {
		page := admin.Get(path + query).Expect(http.StatusOK).Body
		for _, match := range regexp.MustCompile(`name="listed" value="([^"]+)"`).FindAllStringSubmatch(page, -1) {
			ids = append(ids, match[1])
		}
		return ids
	}
	assert.Equal(t, []string{"book-07"}, listed("?query=book-07"))
	first := listed("")
	require.Len(t, first, memory.DefaultLimit)
	admin.Post(path, url.Values{
		"confidence_threshold": {"0.7"}, "approving": {"all"}, "listed": first, "open_sources": {"book-58"},
	}).Expect(http.StatusOK)
	stored := memorytest.Must(s.World, s.Settings.Get, s.Reviewer, struct{}{})
	assert.Equal(t, []string{"book-00", "book-58"}, stored.OpenSources)

	people := admin.Get(path + "/people").Body
	assert.Contains(t, people, "/settings/people?invited=2")
	assert.NotContains(t, people, "book-59@")
	assert.Contains(t, admin.Get(path+"/people?invited=2").Body, "book-59@")
}
