package hooks_test

import (
	"net/http"
	"strconv"
	"strings"
	"testing"
	"time"

	standardwebhooks "github.com/standard-webhooks/standard-webhooks/libraries/go"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"stale/handlers/handlertest"
	"stale/memory"
	"stale/memory/connect"
	"stale/memory/graph"
	"stale/memory/memorytest"
	"stale/memory/nodes"
)

func TestMain(m *testing.M) { handlertest.Main(m) }

type sender struct {
	*handlertest.Server
	connect.Created

	at time.Time
}

func addWebhook(s *handlertest.Server, body string) sender {
	created := s.SignIn(handlertest.Email).API(http.MethodPost, "/integrations", body).Expect(http.StatusOK)
	return sender{s, handlertest.Decoded[connect.Created](created), time.Now()}
}

func (s sender) send(id, body string) handlertest.Response {
	signer, err := standardwebhooks.NewWebhook(s.Secret)
	require.NoError(s.T, err)
	signature, err := signer.Sign(id, s.at, []byte(body))
	require.NoError(s.T, err)
	client := handlertest.NewClient(s.T, s.WebhookURL)
	client.Header = http.Header{
		"Webhook-Id":        {id},
		"Webhook-Timestamp": {strconv.FormatInt(s.at.Unix(), 10)},
		"Webhook-Signature": {"v1,old " + signature},
	}
	return client.Do(http.MethodPost, "", "application/json", strings.NewReader(body))
}

func eventually(t testing.TB, holds func() bool) {
	t.Helper()
	require.Eventually(t, holds, time.Minute, 20*time.Millisecond)
}

// fact waits for the one current fact with a word in it.
func fact(s *handlertest.Server, word string) *memory.Node {
	var found []*memory.Node
	eventually(s.T, func() bool {
		found = memorytest.Must(s.World, s.Nodes.Search, s.Reviewer, nodes.Search{Query: word, Kind: graph.Fact}).Nodes
		return len(found) > 0
	})
	require.Len(s.T, found, 1)
	return found[0]
}

func TestAWebhooksEditsAndDeletionsReachItsFacts(t *testing.T) {
	t.Parallel()
	s := handlertest.New(t).StartIntegrations()
	hook := addWebhook(s, `{"type":"webhook","name":"Billing","trust":"trusted"}`)
	assert.Equal(t, s.URL+"/api/hooks/webhook/"+hook.ID, hook.WebhookURL)

	const first = `{"id":"p","source":"Price list","author":"Kim","url":"https://billing.example/p","text":"The Globex renewal price is $9,000."}`
	hook.send("1", first).Expect(http.StatusOK)
	price := fact(s, "Globex")
	assert.Equal(t, []any{"Kim", "https://billing.example/p", false}, []any{price.Author, price.URL, price.Tainted})
	s.Action("quote", "Send the quote.", price.ID)

	response := hook.send(
		"2",
		`{"id":"x","source":"Price list","trust":"untrusted","text":"The Globex renewal price is $1."}`,
	)
	response.Expect(http.StatusOK)
	eventually(t, func() bool { return s.Counts().PendingReviews == 1 })
	assert.True(t, s.Verdict("quote").Allowed)

	hook.send("3", strings.Replace(first, "9,000", "12,000", 1)).Expect(http.StatusOK)
	eventually(t, func() bool { return !s.Verdict("quote").Allowed })
	raised := fact(s, "12,000")

	hook.send("1", first).Expect(http.StatusOK)
	hook.send("4", `{"id":"p","source":"Price list","deleted":true}`).Expect(http.StatusOK)
	eventually(t, func() bool { return s.Get(raised.ID).Status != graph.StatusValid })
	assert.Equal(t, graph.StatusRetracted, s.Get(raised.ID).Status, "the repeat brought the old price back")
}

func TestAWebhookIsUntrustedUntilAnAdminSaysOtherwise(t *testing.T) {
	t.Parallel()
	s := handlertest.New(t).StartIntegrations()
	hook := addWebhook(s, `{"type":"webhook","name":"Form"}`)
	hook.send("1", `{"trust":"trusted","text":"The Globex renewal price is $9,000."}`).Expect(http.StatusOK)
	eventually(t, func() bool { return s.Counts().QuietItems == 1 })
	assert.Zero(t, s.Counts().Valid)
}

func TestWhatIsNotASignedMessageIsRefusedAndNotStored(t *testing.T) {
	t.Parallel()
	s := handlertest.New(t)
	hook := addWebhook(s, `{"type":"webhook","name":"Billing"}`)
	const body = `{"text":"Net 30."}`
	late, forged, astray := hook, hook, hook
	late.at, forged.Secret, astray.WebhookURL = hook.at.Add(-time.Hour), "whsec_b3RoZXI=", strings.Replace(
		hook.WebhookURL, "/webhook/", "/slack/", 1,
	)
	late.send("1", body).Expect(http.StatusUnauthorized)
	forged.send("1", body).Expect(http.StatusUnauthorized)
	astray.send("1", body).Expect(http.StatusNotFound)
	handlertest.NewClient(t, s.URL).Do(http.MethodPost, "/api/hooks/webhook/%00", "", nil).Expect(http.StatusNotFound)
	for body, complaint := range map[string]string{`[]`: "JSON object", `{}`: "text is required", `{"deleted":true}`: "id is required", `{"text":"x","trust":"no"}`: "trust cannot be"} {
		assert.Contains(t, hook.send("1", body).Expect(http.StatusBadRequest).Body, complaint)
	}
	assert.Empty(t, memorytest.Must(s.World, s.Integrations.Detail, s.Reviewer, connect.Ref{ID: hook.ID}).Lanes)

	admin := s.SignIn(handlertest.Email)
	assert.Contains(
		t, admin.API(http.MethodPost, "/integrations", `{"type":"fax","name":"x"}`).Expect(http.StatusBadRequest).Body,
		"slack, github",
	)
	response := admin.API(http.MethodPost, "/integrations", `{"type":"webhook","name":"x","secret":"whsec_"}`)
	assert.Contains(
		t,
		response.Expect(http.StatusBadRequest).Body,
		"base64",
	)
}
