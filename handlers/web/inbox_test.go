package web_test

import (
	"bytes"
	"io"
	"mime/multipart"
	"net/http"
	"net/url"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"stale/handlers/handlertest"
	"stale/memory"
	"stale/memory/ingest"
	"stale/memory/memorytest"
	"stale/memory/nodes"
	"stale/memory/reconcile"
)

func upload(t *testing.T, client *handlertest.Client, text, name string, data []byte) handlertest.Response {
	t.Helper()
	var body bytes.Buffer
	form := multipart.NewWriter(&body)
	require.NoError(t, form.WriteField("source_id", memorytest.Team))
	require.NoError(t, form.WriteField("text", text))
	file, err := form.CreateFormFile("file", name)
	require.NoError(t, err)
	_, err = io.Copy(file, bytes.NewReader(data))
	require.NoError(t, err)
	require.NoError(t, form.Close())
	return client.Do(http.MethodPost, handlertest.Path("/inbox/new"), form.FormDataContentType(), &body)
}

// drain processes what waits, as the jobs would.
func drain(s *handlertest.Server) {
	s.T.Helper()
	for _, message := range memorytest.Must(s.World, s.Inbox.List, s.Agent, ingest.ListQuery{State: reconcile.MessageWaiting}).Messages {
		_, err := s.Inbox.Process(s.T.Context(), ingest.Job{Workspace: s.Agent.WorkspaceID, Message: message.ID})
		require.NoError(s.T, err)
	}
}

func TestInboxOverPlainHTTP(t *testing.T) {
	t.Parallel()
	s := handlertest.New(t)
	ana, inbox := s.SignIn(handlertest.Email), handlertest.Path("/inbox")
	require.Contains(t, ana.Get(inbox).Expect(http.StatusOK).Body, "No messages yet")

	t.Run("a form with no source comes back filled in", func(t *testing.T) {
		body := ana.Post(inbox+"/new", url.Values{"text": {"The <b>fee</b> is $5."}}).Expect(http.StatusBadRequest).Body
		require.Contains(t, body, "The &lt;b&gt;fee&lt;/b&gt; is $5.")
		require.Contains(t, body, "Choose who says so")
		require.NotRegexp(t, `name="source_id"[^>]* checked`, body)
	})
	t.Run("a file over the usual limit is kept, fails with its cause, and can be retried", func(t *testing.T) {
		data := append([]byte("\x00\x01\x02"), make([]byte, memory.MaxBody)...)
		stored := upload(t, ana, "", `odd "name".bin`, data).Expect(http.StatusOK)
		require.Contains(t, stored.Body, "is being read")
		token := ana.Get(inbox + "/live").Body
		ana.Get(inbox + "/live?revision=" + token).Expect(http.StatusNoContent)
		drain(s)
		ana.Get(inbox + "/live?revision=" + token).Expect(http.StatusOK)
		require.Contains(t, ana.Get(inbox+"?state=failed").Body, "1 message could not be read")
		file := ana.Get(stored.Path + "/file").Expect(http.StatusOK)
		require.Len(t, file.Body, len(data))
		require.Equal(t, `attachment; filename="odd \"name\".bin"`, file.Header.Get("Content-Disposition"))
		require.Contains(t, ana.Post(stored.Path+"/retry", nil).Body, "Trying 1 message again.")
		drain(s)
	})
	t.Run("text and a file become two messages, and a missed passage a fact", func(t *testing.T) {
		require.Contains(
			t, upload(t, ana, "Is the <i>gate</i> code 4417?", "terms.txt", []byte("The late fee is $50.")).Body,
			"2 messages added.",
		)
		drain(s)
		messages := memorytest.Must(s.World, s.Inbox.List, s.Agent, ingest.ListQuery{}).Messages
		require.Contains(t, ana.Get(inbox+"/"+messages[0].ID).Body, "<mark>The late fee is $50.</mark>")
		facts := inbox + "/" + messages[1].ID + "/facts"
		require.Contains(
			t, ana.Post(facts, url.Values{"quote": {"not there"}}).Expect(http.StatusBadRequest).Body,
			"not in the message",
		)
		made := ana.Post(facts, url.Values{"quote": {"<i>gate</i> code 4417"}, "content": {"The gate code is 4417."}})
		made.Expect(http.StatusOK)
		require.Contains(t, made.Body, "<mark>&lt;i&gt;gate&lt;/i&gt; code 4417</mark>")
		require.Contains(t, ana.Get(handlertest.Path("/activity")).Expect(http.StatusOK).Body, inbox+"/"+messages[1].ID)
		fact := memorytest.Must(s.World, s.Nodes.Search, s.Agent, nodes.Search{Query: "gate code"}).Nodes[0]
		require.Contains(t, ana.Get(handlertest.Path("/nodes/"+fact.ID)).Body, inbox+"/"+messages[1].ID)
	})
	t.Run("a viewer only looks, and another workspace sees nothing", func(t *testing.T) {
		s.AddPerson("vic@example.com", memory.Viewer)
		vic := s.SignIn("vic@example.com")
		require.NotContains(t, vic.Get(inbox).Expect(http.StatusOK).Body, "Retry all")
		vic.Post(inbox+"/retry", nil).Expect(http.StatusForbidden)
		upload(t, vic, "The fee is $5.", "a.txt", nil).Expect(http.StatusForbidden)
		id := memorytest.Must(s.World, s.Inbox.List, s.Agent, ingest.ListQuery{}).Messages[0].ID
		other := s.Stores.World(t, s.Services)
		memorytest.Refused(other, memory.NotFound, s.Inbox.File, other.Reviewer, ingest.Query{ID: id})
	})
}

func TestInboxShowsVersionsAndQuietItems(t *testing.T) {
	t.Parallel()
	s := handlertest.New(t)
	ana := s.SignIn(handlertest.Email)
	read := func(name, content string) string {
		path := upload(t, ana, "", name, []byte(content)).Expect(http.StatusOK).Path
		drain(s)
		return ana.Get(path).Expect(http.StatusOK).Body
	}
	require.NotContains(t, read("prices.csv", "Item,Price\nBolt,$1\nNut,$2\nPin,$3\n"), "Changes from the version before")
	require.Regexp(
		t, `(?s)Changes from the version before.*Changed.*Bolt.*Removed.*The price of Nut is \$2.*1 claim unchanged`,
		read("prices.csv", "Item,Price\nBolt,$4\nNut,n/a\nPin,$3\n"),
	)
	require.Contains(t, ana.Get(handlertest.Path("/inbox")).Body, "New version")

	message := read("note.txt", "The price of Pin might be $9.")
	require.Contains(t, message, "Quiet")
	link := regexp.MustCompile(`href="([^"]+)">Open the review item`).FindStringSubmatch(message)
	require.NotNil(t, link)
	require.Regexp(t, `tray=quiet"[^>]* aria-current`, ana.Get(link[1]).Expect(http.StatusOK).Body)
	require.Contains(t, ana.Get(handlertest.Path("/review")).Body, "See the quiet items")
}

func TestIngestRoute(t *testing.T) {
	t.Parallel()
	s := handlertest.New(t).StartInbox()
	agent := s.WithKey(s.Key)
	post := func(body string) handlertest.Response { return agent.API(http.MethodPost, "/ingest", body) }
	first := handlertest.Decoded[ingest.Report](
		post(`{"text":"The fee is $5.","source_id":"team","observed_at":"2026-03-01T09:00:00+02:00"}`).Expect(http.StatusOK),
	)
	require.Equal(t, reconcile.ClaimAdded, first.Claims[0].Outcome)
	require.Equal(
		t, first.Claims,
		handlertest.Decoded[ingest.Report](agent.Get(strings.TrimPrefix(first.Link, s.URL)).Expect(http.StatusOK)).Claims,
	)
	require.Contains(t, post(`{"text":"Thanks!","source_id":"team"}`).Expect(http.StatusOK).Body, `"claims":[]`)
	post(`{"source_id":"team"}`).Expect(http.StatusBadRequest)
	post(`{"text":"a\u0000b","source_id":"team"}`).Expect(http.StatusBadRequest)
	post(`{"text":"` + strings.Repeat("a", 1<<20+1) + `","source_id":"team"}`).Expect(http.StatusRequestEntityTooLarge)

	idle := handlertest.New(t)
	id := memorytest.Must(idle.World, idle.Inbox.Receive, idle.Agent, []ingest.Message{{Text: "The fee is $5.", SourceID: memorytest.Team}})[0].ID
	idle.WithKey(idle.Key).Get("/api/v1/ingest/" + id).Expect(http.StatusAccepted)
}

func TestInboxInABrowser(t *testing.T) {
	s := handlertest.New(t)
	s.Fact("acme", "Acme's renewal price is $9,000 per year.", memorytest.Team)
	s.Fact("globex", "Globex's renewal price is $7,000 per year.", memorytest.Team)
	b := s.Browser(handlertest.Email)
	b.Go(handlertest.Path("/inbox/new"))
	b.Axe()
	b.Click("input[value=team]")
	b.Fill("Text", "The price is now $12k. Did you know the gate code is 4417?")
	b.Click("Add to the Inbox")
	b.WaitText("is being read")
	drain(s)
	b.WaitText("Quiet")

	b.Eval(`getSelection().selectAllChildren(document.querySelector("#text > :last-child"))`)
	b.WaitFor(`document.querySelector("[data-passage]").value === "Did you know the gate code is 4417?"`)
	b.Fill("input[name=content]", "The gate code is 4417.")
	b.Click("Make it a fact")
	b.WaitText("The passage is now a fact.")
	b.Axe()

	b.Click("Open the review item")
	b.WaitText("Which fact does it replace?")
	b.Axe()
	b.Click("#replace-acme")
	b.Click("Approve")
	b.WaitText("Approved")
	require.NotEmpty(t, s.Get("acme").SupersededBy)
	require.Empty(t, s.Get("globex").SupersededBy)
}
