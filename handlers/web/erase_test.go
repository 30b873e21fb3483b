package web_test

import (
	"fmt"
	"net/http"
	"net/url"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/require"

	"stale/handlers/handlertest"
	"stale/memory"
	"stale/memory/graph"
	"stale/memory/ingest"
	"stale/memory/ledger"
	"stale/memory/memorytest"
	"stale/memory/nodes"
)

func TestErasingAsksFirstAndThenListsWhatMayRepeatTheText(t *testing.T) {
	t.Parallel()
	s, word := handlertest.New(t).StartInbox(), memorytest.Marker()
	heard := memorytest.Must(
		s.World, s.Inbox.Ingest, s.Agent,
		ingest.Message{SourceID: memorytest.Team, Text: "The door code for the warehouse is " + word + "."},
	)
	fact := heard.Claims[0].NodeID
	s.Belief("entry", "The courier can let themselves in", fact)
	s.Action("tell", "Tell the courier "+word, "entry")
	item := s.Replace(fact, "", "It is no longer "+word, memorytest.Stranger).ReviewID
	ana, page := s.SignIn(handlertest.Email), handlertest.Path("/nodes/"+fact+"/erase")
	require.Contains(t, ana.Get(handlertest.Path("/nodes/"+fact)).Body, page)

	asked := ana.Get(page).Expect(http.StatusOK)
	for _, shown := range []string{word, "1 version", "1 review item", "1 message", "1 action would be blocked"} {
		require.Contains(t, asked.Body, shown)
	}
	form := carried(t, asked, "basis")
	form.Set("reason", "It is a credential")
	require.Contains(
		t, ana.Post(page, form).Expect(http.StatusBadRequest).Body, "It is a credential",
		"unconfirmed, the form comes back filled in",
	)
	ana.Post(page, url.Values{"understood": {"true"}}).Expect(http.StatusBadRequest)
	require.False(t, s.Get(fact).Erased)

	form.Set("understood", "true")
	after := ana.Post(page, form).Expect(http.StatusOK).Body
	require.Contains(t, after, "This fact is erased")
	require.Contains(t, after, handlertest.Path("/nodes/tell/erase"))
	s.EraseNode("tell")

	source := handlertest.Path("/sources/team/erase")
	form = carried(t, ana.Get(source), "basis")
	form.Set("reason", "The team is gone")
	form.Set("understood", "true")
	ana.Post(source, form).Expect(http.StatusOK)
	for _, path := range []string{
		"/nodes/" + fact, "/nodes/entry", "/nodes/tell", "/actions/tell", "/actions/tell/dossier", "/repair", "/activity",
		"/review/" + item, "/inbox/" + heard.ID, "/sources", "/sources/team",
	} {
		body := ana.Get(handlertest.Path(path)).Expect(http.StatusOK).Body
		require.NotContains(t, body, word, path)
		require.Contains(t, body, memory.ErasedText, path)
	}
}

// A page with a revision newer than what it shows would never learn that it is out of date.
func TestTheErasePageNoticesAChangeMadeWhileItIsRead(t *testing.T) {
	t.Parallel()
	s := handlertest.New(t)
	shown := s.Counts().Revision
	var second secondServer
	var changed atomic.Bool
	second = serveOver(
		t, s, s.SignIn(handlertest.Email), s.Stores.Ledger,
		watchedGraphs{s.Stores.Graphs, func(ledger.Keys) (err error) {
			if !changed.Swap(true) {
				_, err = second.Nodes.Remember(
					t.Context(), s.Agent,
					nodes.Statement{Kind: graph.Fact, Content: "Said meanwhile", SourceID: memorytest.Team},
				)
			}
			return err
		}},
	)
	_, body, err := second.download(handlertest.Path("/sources/team/erase"))
	require.NoError(t, err)
	require.Greater(t, s.Counts().Revision, shown)
	require.Contains(t, body, fmt.Sprintf(`data-revision="%d"`, shown))
}
